//! Splits a line into sentences.

use super::{QueryTerm, index_terms};

const TITLES: [&str; 6] = ["Dr", "Mr", "Mrs", "Ms", "Prof", "St"];

/// The sentences of `line` that have words, each with its closing mark.
pub fn sentences(line: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (index, c) in line.char_indices() {
        let end = index + c.len_utf8();
        let ends_latin = matches!(c, '.' | '?' | '!') && line[end..].starts_with(' ');
        // "Mr. Lee", "J. Smith" and "9 a.m. sharp" go on.
        let last_word = || line[start..index].rsplit([' ', '.']).next().unwrap_or_default();
        let is_initial = || last_word().len() == 1 && last_word().starts_with(char::is_alphabetic);
        let abbreviated = || c == '.' && (is_initial() || TITLES.contains(&last_word()));
        if matches!(c, '。' | '？' | '！') || (ends_latin && !abbreviated()) {
            sentences.push(line[start..end].trim());
            start = end;
        }
    }
    sentences.push(line[start..].trim());
    sentences.retain(|sentence| sentence.chars().any(char::is_alphanumeric));
    sentences
}

/// At most `room` characters of a line, from the sentence that has most of `terms`. An ellipsis shows what is cut.
pub fn focus(line: &str, terms: &[QueryTerm], room: usize) -> String {
    if line.chars().count() <= room {
        return line.to_owned();
    }
    let fit = |sentence: &&str| {
        let found = index_terms(sentence);
        terms.iter().filter(|term| found.contains(&term.text)).count()
    };
    let best = sentences(line).into_iter().rev().max_by_key(fit);
    let start = best.and_then(|sentence| line.find(sentence)).unwrap_or(0);
    let rest: String = line[start..].chars().take(room).collect();
    let opening = if start > 0 { "… " } else { "" };
    let closing = if start + rest.len() < line.len() { " …" } else { "" };
    format!("{opening}{rest}{closing}")
}
