//! The terms by which text is indexed and found.
//!
//! SQLite's tokenizers cannot find 小王 inside a sentence, so CJK text becomes single characters and
//! overlapping pairs here. A term holds only letters and digits, which keeps query syntax out.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

use super::folding::{fold, skeleton};
use super::length::word_count;
use super::numbers::{numbers_in, term_of};
use super::script::{is_cjk, is_han};
use super::stopwords;

/// A longer run of letters is not a word. It is cut to this length, so that it does not bloat the index.
const MAX_WORD_CHARS: usize = 64;
/// A sentence of fewer words, such as "sounds good", says nothing of substance.
const MIN_WORDS_OF_SUBSTANCE: usize = 3;

/// Letters that stand together, without a space or punctuation between them.
enum Run {
    Word(String),
    Cjk(Vec<char>),
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

fn runs(folded: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    for piece in folded.split(|c: char| !is_word_character(c)) {
        let chars: Vec<char> = piece.chars().collect();
        for run in chars.chunk_by(|&a, &b| is_cjk(a) == is_cjk(b)) {
            if is_cjk(run[0]) {
                runs.push(Run::Cjk(run.to_vec()));
            } else {
                runs.push(Run::Word(run.iter().take(MAX_WORD_CHARS).collect()));
            }
        }
    }
    runs
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

fn overlapping_pairs(run: &[char]) -> impl Iterator<Item = String> {
    run.windows(2).map(String::from_iter)
}

/// Every term under which `text` can be found.
pub fn index_terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for run in runs(&fold(text)) {
        match run {
            Run::Word(word) => terms.push(stem(&word)),
            Run::Cjk(run) => terms.extend(run.iter().map(char::to_string).chain(overlapping_pairs(&run))),
        }
    }
    terms
}

/// The terms of `text` that may say what it is about, with repeats.
pub fn content_terms(text: &str) -> Vec<String> {
    let mut folded = fold(text);
    if !folded.is_ascii() {
        for stopword in stopwords::CHINESE.split(' ') {
            folded = folded.replace(stopword, " ");
        }
    }
    let mut runs = runs(&folded);
    runs.retain(|run| !matches!(run, Run::Word(word) if stopwords::is_english(word)));
    most_specific_terms(runs)
}

/// Whether `text` says more than "yeah, okay".
pub fn has_substance(text: &str) -> bool {
    word_count(text) >= MIN_WORDS_OF_SUBSTANCE && !content_terms(text).is_empty()
}

/// Stems and pairs of characters. A single CJK character is a term only where it stands alone.
fn most_specific_terms(runs: Vec<Run>) -> Vec<String> {
    let mut terms = Vec::new();
    for run in runs {
        match run {
            Run::Word(word) => terms.push(stem(&word)),
            Run::Cjk(run) if run.len() == 1 => terms.push(run[0].to_string()),
            Run::Cjk(run) => terms.extend(overlapping_pairs(&run)),
        }
    }
    terms
}

/// A term to look for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueryTerm {
    pub text: String,
    /// Whether it is one character of a longer Chinese word. Such a term helps to rank, but is no match alone.
    pub is_minor: bool,
}

/// The distinct terms of `query`. Its stopwords are left out, unless it has no other words.
pub fn query_terms(query: &str) -> Vec<QueryTerm> {
    let (mut rest, mut major) = (query.to_owned(), Vec::new());
    for number in numbers_in(query).into_iter().rev() {
        let value = number.value.to_string();
        // A code such as 007 is no number, and single digits are found through their other forms.
        if value.len() > 1
            && !query[number.bytes.start..].starts_with('0')
            && !is_in_word(query, &number.bytes)
        {
            let suffix =
                ["st", "nd", "rd", "th"].into_iter().find(|end| query[number.bytes.end..].starts_with(end));
            rest.replace_range(number.bytes.start..number.bytes.end + suffix.map_or(0, str::len), " ");
            major.push(term_of(&value));
        }
    }
    major.extend(content_terms(&rest));
    if !major.iter().all(|term| stopwords::is_asking(term)) {
        major.retain(|term| !stopwords::is_asking(term));
    }
    if major.is_empty() {
        major = most_specific_terms(runs(&fold(query)));
    }
    let characters = major.iter().flat_map(|term| term.chars()).filter(|&c| is_han(c));
    let mut terms: Vec<_> = characters.map(|c| QueryTerm { text: c.to_string(), is_minor: true }).collect();
    terms.extend(major.into_iter().map(|text| QueryTerm { text, is_minor: false }));
    // A term that is both major and minor sorts as major first, and that is the one that stays.
    terms.sort();
    terms.dedup_by(|later, first| later.text == first.text);
    terms
}

/// Whether a letter comes directly before these bytes, as it does before the digits of "B12".
fn is_in_word(text: &str, bytes: &Range<usize>) -> bool {
    text[..bytes.start].ends_with(|c: char| c.is_ascii_alphabetic())
}

/// `query` without an opening such as "what did we say about", which would make it like any other question.
pub fn subject_of(query: &str) -> &str {
    let mut rest = query;
    let mut opening_asks = false;
    while !rest.is_empty() {
        let spaced_word = rest.split(' ').next().unwrap_or(rest);
        let word = stopwords::leading_chinese_word(rest).unwrap_or(spaced_word);
        if stopwords::is_asking(&stem(&skeleton(word))) {
            opening_asks = true;
        } else if !content_terms(word).is_empty() {
            return if opening_asks { rest } else { query };
        }
        rest = rest[word.len()..].trim_start();
    }
    query
}

/// Where the major `terms` are in `text`, as ranges of code points. Ranges that touch are joined.
pub fn places_of(terms: &[QueryTerm], text: &str) -> Vec<Range<usize>> {
    let chars: Vec<char> = text.chars().collect();
    let is_in_query = |term: &String| terms.iter().any(|wanted| !wanted.is_minor && wanted.text == *term);
    let mut found = possible_term_ranges(&chars);
    // The last term of a pair of characters is the pair itself.
    found.retain(|range| {
        index_terms(&String::from_iter(&chars[range.clone()])).last().is_some_and(is_in_query)
    });
    for number in numbers_in(text).iter().filter(|number| is_in_query(&term_of(&number.value.to_string()))) {
        found.push(text[..number.bytes.start].chars().count()..text[..number.bytes.end].chars().count());
    }
    found.sort_by_key(|range| range.start);
    let mut matches: Vec<Range<usize>> = Vec::new();
    for range in found {
        match matches.last_mut() {
            Some(previous) if previous.end >= range.start => previous.end = previous.end.max(range.end),
            _ => matches.push(range),
        }
    }
    matches
}

/// The range of each word, of each other character, and of each pair of CJK characters, in order.
fn possible_term_ranges(chars: &[char]) -> Vec<Range<usize>> {
    let is_spaced_letter = |c: char| is_word_character(c) && !is_cjk(c);
    let mut ranges = Vec::new();
    let mut start = 0;
    for run in chars.chunk_by(|&a, &b| is_spaced_letter(a) && is_spaced_letter(b)) {
        ranges.push(start..start + run.len());
        if is_cjk(run[0]) && chars.get(start + 1).is_some_and(|&next| is_cjk(next)) {
            ranges.push(start..start + 2);
        }
        start += run.len();
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    fn major_terms(query: &str) -> Vec<String> {
        query_terms(query).into_iter().filter(|term| !term.is_minor).map(|term| term.text).collect()
    }

    #[test]
    fn words_are_indexed_by_stem_and_chinese_by_characters_and_pairs() {
        assert_eq!(index_terms("Ferries, \"API\"周五见"), ["ferri", "api", "周", "五", "见", "周五", "五见"]);
    }

    #[test]
    fn a_query_drops_its_stopwords_unless_it_has_nothing_else() {
        assert_eq!(major_terms("what did we discuss about the budget"), ["budget"]);
        assert_eq!(major_terms("to be or not"), ["be", "not", "or", "to"]);
        assert_eq!(major_terms("我们的预算"), ["预算"]);
    }

    #[test]
    fn only_an_opening_that_asks_is_cut_from_a_query() {
        assert_eq!(subject_of("what did we say about the red ferry"), "red ferry");
        assert_eq!(subject_of("where is the red ferry"), "where is the red ferry");
        assert_eq!(subject_of("我们聊过预算吗"), "预算吗");
    }

    #[test]
    fn matches_are_counted_in_code_points_and_joined_where_they_touch() {
        assert_eq!(places_of(&query_terms("cafe 支付接口"), "Cafés 的支付接口"), [0..5, 7..11]);
    }

    #[test]
    fn agreeing_is_not_substance() {
        assert!(!has_substance("Yeah, okay, sure."));
        assert!(has_substance("Friday works best."));
    }
}
