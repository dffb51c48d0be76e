//! The words of a query as they were typed, and the other words that may stand in for one.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::chinese_words::DICTIONARY;
use super::folding::fold;
use super::names::{Name, is_spaced_letter, starts_with_surname};
use super::script::is_han;
use super::sentences::sentences;
use super::stopwords::is_listed;
use super::terms::{QueryTerm, content_terms, stem};

/// These have a capital without being anyone's name.
const CALENDAR_WORDS: &str = "monday tuesday wednesday thursday friday saturday sunday january february march april may \
    june july august september october november december";
/// In a query of more words, the first one has its capital only because it opens a sentence.
const MAX_WORDS_OF_KEYWORD_QUERY: usize = 3;
/// A Chinese word that jieba's dictionary has counted more often than this is an everyday word.
const MAX_FREQUENCY_OF_RARE_WORD: usize = 5000;
/// A shorter start fits too many words.
const MIN_LETTERS_OF_START: usize = 4;

static COMMON_ENGLISH: LazyLock<HashSet<&str>> =
    LazyLock::new(|| stop_words::get("en").iter().copied().collect());

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct QueryWord {
    pub text: String,
    /// A memory has the word if it has all of these. A Chinese word has one for each pair of its characters.
    pub terms: Vec<String>,
    pub is_name: bool,
    /// Whether it tells the reader something if nobody said it.
    pub is_rare: bool,
}

/// The distinct words of `query` that are among its `terms`. Korean and Japanese words are not told apart.
pub fn query_words(query: &str, terms: &[QueryTerm]) -> Vec<QueryWord> {
    let mut words = spaced_words(query);
    if query.contains(is_han) {
        words.extend(chinese_words(query));
    }
    let is_in_query = |text: &String| terms.iter().any(|term| !term.is_minor && term.text == *text);
    let mut seen = HashSet::new();
    words.retain(|word| {
        !word.terms.is_empty() && word.terms.iter().all(is_in_query) && seen.insert(word.terms.clone())
    });
    words
}

fn spaced_words(query: &str) -> Vec<QueryWord> {
    let typed: Vec<&str> = query.split(|c| !is_spaced_letter(c)).filter(|word| !word.is_empty()).collect();
    let mut words = Vec::new();
    for (index, text) in typed.iter().enumerate() {
        let folded = fold(text);
        let is_common = COMMON_ENGLISH.contains(folded.as_str()) || is_listed(&folded, CALENDAR_WORDS);
        let is_keyword = typed.len() <= MAX_WORDS_OF_KEYWORD_QUERY || typed.get(1) == Some(&"s");
        let is_name = text.starts_with(char::is_uppercase) && !is_common && (index > 0 || is_keyword);
        words.push(QueryWord {
            text: (*text).to_owned(),
            terms: vec![stem(&folded)],
            is_name,
            is_rare: !is_common,
        });
    }
    words
}

fn chinese_words(query: &str) -> Vec<QueryWord> {
    let folded = fold(query);
    let mut words = Vec::new();
    for tagged in DICTIONARY.tag(&folded, true) {
        if tagged.end - tagged.start < 2 || !tagged.word.chars().all(is_han) {
            continue;
        }
        let is_known = DICTIONARY.has_word(tagged.word);
        let is_name = starts_with_surname(tagged.word) && (!is_known || tagged.tag.starts_with("nr"));
        // What the dictionary lacks is a name, or else characters that were joined by a wrong guess.
        let is_rare =
            is_name || (is_known && DICTIONARY.suggest_freq(tagged.word) <= MAX_FREQUENCY_OF_RARE_WORD);
        words.push(QueryWord {
            text: tagged.word.to_owned(),
            terms: content_terms(tagged.word),
            is_name,
            is_rare,
        });
    }
    words
}

impl QueryWord {
    /// The word in folded form, if it is long enough to be taken for the start of another.
    pub fn as_start(&self) -> Option<String> {
        let folded = fold(&self.text);
        // Short names are often the start of a plain word, as "Rob" is of "robot".
        let min_letters = MIN_LETTERS_OF_START + usize::from(self.is_name);
        let is_start = folded.len() >= min_letters && folded.bytes().all(|byte| byte.is_ascii_lowercase());
        if is_start && self.is_rare { Some(folded) } else { None }
    }

    /// Whether the `written` forms of one term are this name in another spelling.
    ///
    /// The index has only stems, and the stem of "Incredible" sounds like "Ingrid". So whole words are compared.
    pub fn is_spelled_as(&self, written: &[String]) -> bool {
        let name_of = |word: &str| Name::of(&fold(word));
        let Some(own) = name_of(&self.text) else { return false };
        written.iter().all(|word| !word.starts_with(char::is_lowercase))
            && written.iter().filter_map(|word| name_of(word)).any(|other| own.is_like(&other))
    }
}

/// The words of a sentence that are written as names, months or weekdays. The first word of a sentence has a capital
/// in any case, so it counts only if it is a possessive.
pub(crate) fn proper_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for sentence in sentences(text) {
        let typed: Vec<&str> =
            sentence.split(|c| !is_spaced_letter(c)).filter(|word| !word.is_empty()).collect();
        for (index, &word) in typed.iter().enumerate() {
            let is_capitalised = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
            let is_common = COMMON_ENGLISH.contains(fold(word).as_str()) && !is_calendar_word(word);
            if is_capitalised && !is_common && (index > 0 || typed.get(1) == Some(&"s")) {
                words.push(word.to_owned());
            }
        }
    }
    words
}

pub(crate) fn is_calendar_word(word: &str) -> bool {
    is_listed(&fold(word), CALENDAR_WORDS)
}

/// `query` without the `names`, which are words of it, and without their possessive endings.
pub fn without_names(query: &str, names: &[&str]) -> String {
    let mut rest = String::new();
    for piece in query.split_inclusive(' ') {
        let word = piece.trim_end_matches(|c| !is_spaced_letter(c));
        let name = word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word);
        rest += if names.contains(&name) { piece[word.len()..].trim_start() } else { piece };
    }
    rest
}

/// The words of `text` that are indexed under `term`, which is no Chinese one.
pub fn written_forms(text: &str, term: &str) -> Vec<String> {
    let words = text.split(|c| !is_spaced_letter(c));
    words.filter(|word| !word.is_empty() && stem(&fold(word)) == term).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::terms::query_terms;

    fn names(query: &str) -> Vec<String> {
        let words = query_words(query, &query_terms(query));
        words.into_iter().filter(|word| word.is_name).map(|word| word.text).collect()
    }

    #[test]
    fn a_capital_makes_a_name_unless_it_opens_a_sentence_or_a_weekday() {
        assert_eq!(names("Ingrid"), ["Ingrid"]);
        assert_eq!(names("Summarise what Rashid said on Monday"), ["Rashid"]);
        assert_eq!(names("Tamara's plans for the garden"), ["Tamara"]);
        assert_eq!(names("王芳说了什么？"), ["王芳"]);
        assert_eq!(names("程序的任务"), [""; 0]);
    }

    #[test]
    fn another_spelling_is_a_whole_word_that_is_always_written_as_a_name() {
        let is_spelled_as = |name: &str, written: &[&str]| {
            let written: Vec<String> = written.iter().map(|&word| word.to_owned()).collect();
            query_words(name, &query_terms(name))[0].is_spelled_as(&written)
        };
        assert!(is_spelled_as("Kathryn", &["Catherine"]));
        assert!(!is_spelled_as("Ingrid", &["Incredible"]));
        assert!(!is_spelled_as("Marc", &["Mark", "mark"]));
    }
}
