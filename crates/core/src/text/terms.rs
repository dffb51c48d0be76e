//! The terms by which text is indexed and found.
//!
//! SQLite's tokenizers cannot find 小王 inside a sentence, so CJK text becomes single characters and
//! overlapping pairs here. A term holds only letters and digits, which keeps query syntax out.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

use super::{fold, is_cjk, is_han, skeleton, stopwords};

/// Longer runs of letters are not words, and only bloat the index.
const MAX_WORD_CHARS: usize = 64;

enum Run {
    Word(String),
    Cjk(Vec<char>),
}

fn runs(folded: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    for chunk in folded.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)) {
        let chars: Vec<char> = chunk.chars().collect();
        runs.extend(chars.chunk_by(|&a, &b| is_cjk(a) == is_cjk(b)).map(|run| match run {
            [first, ..] if is_cjk(*first) => Run::Cjk(run.to_vec()),
            _ => Run::Word(run.iter().take(MAX_WORD_CHARS).collect()),
        }));
    }
    runs
}

pub(crate) fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

fn pairs(run: &[char]) -> impl Iterator<Item = String> {
    run.windows(2).map(|pair| pair.iter().collect())
}

/// Every term under which `text` can be found.
pub fn index_terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for run in runs(&fold(text)) {
        match run {
            Run::Word(word) => terms.push(stem(&word)),
            Run::Cjk(run) => terms.extend(run.iter().map(char::to_string).chain(pairs(&run))),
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
    narrowest_terms(&folded, |word| !stopwords::is_english(word))
}

fn narrowest_terms(folded: &str, keep: impl Fn(&str) -> bool) -> Vec<String> {
    let mut terms = Vec::new();
    for run in runs(folded) {
        match run {
            Run::Word(word) => terms.extend(keep(&word).then(|| stem(&word))),
            Run::Cjk(run) if run.len() == 1 => terms.push(run[0].to_string()),
            Run::Cjk(run) => terms.extend(pairs(&run)),
        }
    }
    terms
}

/// A term to look for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueryTerm {
    pub text: String,
    /// One character of a longer CJK word. It helps to rank, but answers nothing alone.
    pub is_minor: bool,
}

/// The distinct terms of `query`. One of common words alone is taken literally.
pub fn query_terms(query: &str) -> Vec<QueryTerm> {
    let mut major = content_terms(query);
    let is_asking = |term: &String| stopwords::is_asking(term);
    if !major.iter().all(is_asking) {
        major.retain(|term| !is_asking(term));
    }
    if major.is_empty() {
        major = narrowest_terms(&fold(query), |_| true);
    }
    let characters = major.iter().flat_map(|term| term.chars()).filter(|&c| is_han(c));
    let mut terms: Vec<_> = characters.map(|c| QueryTerm { text: c.to_string(), is_minor: true }).collect();
    terms.extend(major.into_iter().map(|text| QueryTerm { text, is_minor: false }));
    terms.sort();
    terms.dedup_by(|later, first| later.text == first.text);
    terms
}

/// `query` without an opening such as "what did we say about", which would make it like any other question.
pub fn subject_of(query: &str) -> &str {
    let (mut rest, mut asks) = (query, false);
    let mut subject = query;
    while !rest.is_empty() {
        let word = stopwords::chinese_opening(rest).unwrap_or_else(|| rest.split(' ').next().unwrap_or(rest));
        let term = stem(&skeleton(word));
        asks |= stopwords::is_asking(&term);
        if !stopwords::is_asking(&term) && !content_terms(word).is_empty() {
            return if asks { subject } else { query };
        }
        rest = rest[word.len()..].trim_start();
        subject = rest;
    }
    query
}

/// Where `terms` are in `text`, as runs of code points that do not touch.
pub fn places_of(terms: &[QueryTerm], text: &str) -> Vec<Range<usize>> {
    let chars: Vec<char> = text.chars().collect();
    let is_sought = |term: &String| terms.iter().any(|sought| !sought.is_minor && sought.text == *term);
    let is_letter = |c: &char| (c.is_alphanumeric() || is_combining_mark(*c)) && !is_cjk(*c);
    let mut places: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for run in chars.chunk_by(|a, b| is_letter(a) && is_letter(b)) {
        // A word is one run. A CJK character is one too, and may begin a pair.
        let pair =
            (is_cjk(run[0]) && chars.get(start + 1).is_some_and(|&next| is_cjk(next))).then_some(start + 2);
        for end in [Some(start + run.len()), pair].into_iter().flatten() {
            if index_terms(&String::from_iter(&chars[start..end])).last().is_some_and(is_sought) {
                match places.last_mut() {
                    Some(last) if last.end >= start => last.end = end,
                    _ => places.push(start..end),
                }
            }
        }
        start += run.len();
    }
    places
}
