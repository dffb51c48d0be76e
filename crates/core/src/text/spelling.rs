//! Replaces a misheard name with its right spelling, wherever it stands as whole words.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::chinese_words::word_starts;
use super::folding::{fold, fold_name};
use super::names::is_spaced_letter;
use super::script::is_han;

const APOSTROPHES: [char; 2] = ['\'', '’'];

/// Words as the recogniser writes them, and as they should be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spelling {
    pub misheard: String,
    pub right: String,
}

/// One character of a text as it is compared, and the bytes of the text that it stands for.
struct Letter {
    folded: char,
    bytes: Range<usize>,
}

impl Spelling {
    /// Returns `text` with the right spelling, or `None` if nothing in it changes.
    ///
    /// Accents and the Chinese script do not matter. Case does not either, except that words which are given
    /// with a capital match only words with one. So "Mark" leaves "mark the date" alone.
    pub fn apply(&self, text: &str) -> Option<String> {
        if !fold_name(text).contains(&fold_name(&self.misheard)) {
            return None;
        }
        let letters = letters_of(text);
        let has_other_letters = fold_name(&self.right) != fold_name(&self.misheard);
        // Where "Ann" should be "Ann Lee", an "Ann Lee" must not become "Ann Lee Lee".
        let already_right = if has_other_letters { places(&letters, &self.right) } else { Vec::new() };
        let needs_capital = self.misheard.starts_with(char::is_uppercase);

        let (mut corrected, mut copied_bytes) = (String::new(), 0);
        for place in places(&letters, &self.misheard) {
            let next_right = already_right.get(already_right.partition_point(|right| right.end < place.end));
            let is_right = next_right.is_some_and(|right| right.start <= place.start);
            let lacks_capital = needs_capital && !text[place.start..].starts_with(char::is_uppercase);
            if !is_right && !lacks_capital && place.start >= copied_bytes {
                corrected.extend([&text[copied_bytes..place.start], &self.right]);
                copied_bytes = place.end;
            }
        }
        corrected += &text[copied_bytes..];
        if corrected == text { None } else { Some(corrected) }
    }
}

/// Applies each of `spellings` to `text`, in order.
pub fn respelled(text: String, spellings: &[Spelling]) -> String {
    spellings.iter().fold(text, |text, spelling| spelling.apply(&text).unwrap_or(text))
}

/// The right words of `spellings`, those that were learnt last first.
pub fn right_spellings(spellings: &[Spelling]) -> Vec<String> {
    spellings.iter().rev().map(|spelling| spelling.right.clone()).collect()
}

/// A run of spaces is one letter, and an accent belongs to the letter before it.
fn letters_of(text: &str) -> Vec<Letter> {
    let mut letters: Vec<Letter> = Vec::new();
    for (start, character) in text.char_indices() {
        let bytes = start..start + character.len_utf8();
        let folded = if character.is_whitespace() { " ".to_owned() } else { fold(&text[bytes.clone()]) };
        match letters.last_mut() {
            Some(last) if folded.is_empty() || (folded == " " && last.folded == ' ') => {
                last.bytes.end = bytes.end
            }
            _ => letters.extend(folded.chars().map(|folded| Letter { folded, bytes: bytes.clone() })),
        }
    }
    letters
}

/// The bytes of each place where `words` stand whole, in order.
fn places(letters: &[Letter], words: &str) -> Vec<Range<usize>> {
    let folded = |letters: &[Letter]| letters.iter().map(|letter| letter.folded).collect::<Vec<_>>();
    let (text, wanted) = (folded(letters), folded(&letters_of(words.trim())));
    if wanted.is_empty() {
        return Vec::new();
    }
    let has_chinese = wanted.iter().any(|&letter| is_han(letter));
    let chinese_starts = if has_chinese { word_starts(&String::from_iter(&text)) } else { Vec::new() };
    let is_edge = |position: usize| is_edge_of_word(&text, position, &chinese_starts);

    let mut places = Vec::new();
    for (start, window) in text.windows(wanted.len()).enumerate() {
        let end = start + wanted.len();
        if window == wanted && is_edge(start) && is_edge(end) {
            places.push(letters[start].bytes.start..letters[end - 1].bytes.end);
        }
    }
    places
}

/// Whether a word begins or ends directly before `position`.
fn is_edge_of_word(text: &[char], position: usize, chinese_starts: &[usize]) -> bool {
    match text.split_at(position) {
        ([.., left], [right, ..]) if is_han(*left) && is_han(*right) => {
            chinese_starts.binary_search(&position).is_ok()
        }
        // "Don't" and "O'Neil" are one word each, but "Kim's" and "Kim'll" have the name Kim.
        ([.., 'n'], [apostrophe, 't', ..]) if APOSTROPHES.contains(apostrophe) => false,
        ([.., left, apostrophe], [right, ..]) if APOSTROPHES.contains(apostrophe) => {
            !(is_spaced_letter(*left) && is_spaced_letter(*right))
        }
        ([.., left], [right, ..]) => !(is_spaced_letter(*left) && is_spaced_letter(*right)),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_replaced() {
        for (misheard, right, text, expected) in [
            ("Kim", "Kym", "Kim's kimchi, KIM, Kimberly.", "Kym's kimchi, Kym, Kimberly."),
            ("Mark", "Marc", "Mark will mark it.", "Marc will mark it."),
            ("cube netties", "Kubernetes", "Cube  netties is down", "Kubernetes is down"),
            ("kim", "Kim", "kim and Kim", "Kim and Kim"),
            ("Don", "Dawn", "Don't ask Don.", "Don't ask Dawn."),
            ("Neil", "Niall", "O'Neil met 'Neil'", "O'Neil met 'Niall'"),
            ("Ann", "Ann Lee", "Ann is Ann Lee.", "Ann Lee is Ann Lee."),
            ("Ann Lee", "Ann", "Ann Lee is here.", "Ann is here."),
            ("Jose", "José", "Jose and Jose\u{301}", "José and José"),
            ("C.", "$1\\", "Plan C. Plan Cx", "Plan $1\\ Plan Cx"),
            ("李伟", "黎玮", "我和李伟说过，李偉知道。", "我和黎玮说过，黎玮知道。"),
            ("大学", "大雪", "大学生去了大学。", "大学生去了大雪。"),
            ("Kim", "Kym", "我问过Kim了", "我问过Kym了"),
        ] {
            let spelling = Spelling { misheard: misheard.to_owned(), right: right.to_owned() };
            assert_eq!(spelling.apply(text).as_deref(), Some(expected));
            assert_eq!(spelling.apply(expected), None, "{expected}");
        }
    }
}
