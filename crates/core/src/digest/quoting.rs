//! The signs by which a text, such as a note, is seen to quote a line.

use super::topics::is_commonplace;
use crate::text::{content_terms, is_han, names_in};

/// This many terms in a row are a quotation, and no coincidence.
pub(super) const QUOTATION_TERMS: usize = 3;
/// Chinese terms are pairs of characters that overlap, so this many are about three words.
const CHINESE_QUOTATION_TERMS: usize = 5;

/// The runs of content terms that a text is unlikely to share with `line` by chance.
pub fn quotations(line: &str) -> Vec<Vec<String>> {
    let terms = content_terms(line);
    let length = if line.contains(is_han) { CHINESE_QUOTATION_TERMS } else { QUOTATION_TERMS };
    // A short line can be quoted only whole, and one that is under half as long is no more than a word.
    if terms.len() <= length / 2 {
        return Vec::new();
    }
    let runs = terms.windows(length.min(terms.len()));
    runs.filter(|run| !run.iter().all(|term| is_commonplace(term))).map(<[String]>::to_vec).collect()
}

/// The terms that give `line` away even alone, if no other line has them: names, numbers, or its only word.
pub fn revealing_terms(line: &str) -> Vec<String> {
    let (mut terms, names) = (content_terms(line), names_in(line));
    if terms.len() > 1 {
        terms.retain(|term| names.iter().any(|name| name.term == *term) || is_long_number(term));
    }
    terms.retain(|term| !is_commonplace(term));
    terms
}

/// A day, an hour or a count has at most two digits, and turns up anywhere.
fn is_long_number(term: &str) -> bool {
    term.matches(char::is_numeric).count() > 2
}
