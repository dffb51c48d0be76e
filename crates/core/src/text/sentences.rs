//! Splits a line into sentences.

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
