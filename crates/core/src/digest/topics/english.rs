//! The part that an English word plays is guessed from lists, from the word before it, and from its capitals.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::english_words::{
    ACTIONS, ADJECTIVES, ALSO_NOUNS, ARTICLES, BEFORE_LISTENERS, BEFORE_VERBS, COMMONPLACE, LINKS,
    OTHER_DETERMINERS, OTHER_PREPOSITIONS, TELLING_ADJECTIVES, VERBS,
};
use super::word::{NOUN_WEIGHT, Role, Word, tokens};
use crate::text::stopwords::{self, is_listed};
use crate::text::{fold, stem};

pub(super) static COMMONPLACE_STEMS: LazyLock<HashSet<String>> =
    LazyLock::new(|| COMMONPLACE.split(' ').map(stem).collect());
static VERB_STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| VERBS.split(' ').map(stem).collect());

const NAME_WEIGHT: f32 = 0.7;
/// The weight of a word after a preposition, or after a determiner and an adjective.
const LIKELY_NOUN_WEIGHT: f32 = 0.6;
/// The weight of a word about which nothing is known.
const UNKNOWN_WEIGHT: f32 = 0.25;
/// The weight of a verb or an adjective, which says less about a topic than the noun beside it.
const MINOR_WEIGHT: f32 = 0.2;

/// The sentence's words, with `None` for those that can be no part of a title.
pub(super) fn words(sentence: &str) -> Vec<Option<Word>> {
    let tokens = tokens(sentence);
    let first_word = tokens.iter().position(|token| !token.is_empty());
    let mut tagger = Tagger { previous: String::new(), next_weight: UNKNOWN_WEIGHT };
    let mut words = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let ends_clause = tokens.get(index + 1).is_none_or(|next| next.is_empty());
        let word = tagger.read(token, Some(index) == first_word, ends_clause);
        let is_name = word.as_ref().is_some_and(|word| word.role == Role::Name);
        words.push(word);
        // In "the portfolio's strong", the ending is "is", so no phrase reaches across it.
        if without_possessive(token) != *token && !is_name {
            words.push(None);
        }
        tagger.previous = fold(token).replace('’', "'");
    }
    words
}

/// Reads a sentence from left to right.
struct Tagger {
    /// The last token, folded. It is empty after punctuation.
    previous: String,
    /// The weight that the words so far give to the next one as a noun.
    next_weight: f32,
}

impl Tagger {
    fn read(&mut self, token: &str, opens_sentence: bool, ends_clause: bool) -> Option<Word> {
        let folded = fold(without_possessive(token));
        let weight = std::mem::replace(&mut self.next_weight, UNKNOWN_WEIGHT);
        let follows_verb_sign = is_listed(&self.previous, BEFORE_VERBS) || self.previous.ends_with("'ll");
        if is_listed(&folded, ARTICLES) {
            self.next_weight = NOUN_WEIGHT;
            // "My" and "your" would mislead a reader who does not know who spoke.
            let is_indefinite = matches!(folded.as_str(), "a" | "an");
            return Some(Word::without_weight(if is_indefinite { &folded } else { "the" }, Role::Article));
        }
        if is_listed(&folded, LINKS) {
            // "To" is as often followed by a verb.
            self.next_weight = if folded == "to" { UNKNOWN_WEIGHT } else { LIKELY_NOUN_WEIGHT };
            return Some(Word::without_weight(&folded, Role::Link));
        }
        if is_listed(&folded, OTHER_DETERMINERS) || is_listed(&folded, OTHER_PREPOSITIONS) {
            self.next_weight = LIKELY_NOUN_WEIGHT;
            return None;
        }
        if is_listed(&folded, ACTIONS) && (follows_verb_sign || self.previous == "to") {
            self.next_weight = LIKELY_NOUN_WEIGHT;
            return Some(Word {
                key: stem(&folded),
                text: gerund(&folded),
                role: Role::Verb,
                weight: MINOR_WEIGHT,
            });
        }
        if !is_content_word(&folded) {
            return None;
        }

        let key = stem(&folded);
        let is_name = !opens_sentence && token.starts_with(char::is_uppercase);
        let is_adjective = is_listed(&folded, ADJECTIVES) || is_listed(&folded, TELLING_ADJECTIVES);
        if is_adjective && !is_name {
            // The noun is still to come, as in "the new lease".
            self.next_weight = weight.max(LIKELY_NOUN_WEIGHT);
            return Some(Word { key, text: folded, role: Role::Adjective, weight: 0.0 });
        }
        if COMMONPLACE_STEMS.contains(&key) || stopwords::is_english(&key) {
            self.next_weight = weight.min(LIKELY_NOUN_WEIGHT);
            return None;
        }
        if is_name {
            let is_listener =
                ends_clause && (self.previous.is_empty() || is_listed(&self.previous, BEFORE_LISTENERS));
            let text = if ends_clause { without_possessive(token) } else { token };
            return if is_listener {
                None
            } else {
                Some(Word { key, text: text.to_owned(), role: Role::Name, weight: NAME_WEIGHT })
            };
        }
        let follows_article = is_listed(&self.previous, ARTICLES);
        let has_verb_ending = (folded.ends_with("ed") && !folded.ends_with("eed") && folded.len() > 3)
            || folded.ends_with("ly");
        let is_verb = follows_verb_sign
            || (has_verb_ending && folded != "family")
            || (weight >= LIKELY_NOUN_WEIGHT
                && !follows_article
                && !ends_clause
                && is_action_with_s(&folded))
            || (VERB_STEMS.contains(&key) && !follows_article);
        // A word that stands alone before a comma is mostly the listener's name, or an exclamation.
        if is_verb || (opens_sentence && ends_clause) {
            return None;
        }
        // What follows a plural is seldom part of its phrase.
        if !folded.ends_with('s') || folded.ends_with("ss") {
            self.next_weight = weight;
        }
        // A capital that only marks the start of the sentence does not belong to the word.
        let text = without_possessive(token);
        let has_only_opening_capital = opens_sentence && !text.chars().skip(1).any(char::is_uppercase);
        Some(Word::noun(
            key,
            if has_only_opening_capital { text.to_lowercase() } else { text.to_owned() },
            weight,
        ))
    }
}

/// In "the insurance renews soon", the word that looks like a plural is a verb.
fn is_action_with_s(word: &str) -> bool {
    word.strip_suffix('s').is_some_and(|verb| is_listed(verb, ACTIONS) && !is_listed(verb, ALSO_NOUNS))
}

fn without_possessive(token: &str) -> &str {
    token.strip_suffix("'s").or(token.strip_suffix("’s")).unwrap_or(token)
}

/// The "-ing" form of one of the [`ACTIONS`]. "Cancelling the trip" names a topic, and does not say that it was done.
fn gerund(verb: &str) -> String {
    match verb {
        "cancel" | "cut" | "plan" | "quit" | "run" | "ship" | "submit" => {
            format!("{verb}{}ing", &verb[verb.len() - 1..])
        }
        "see" => "seeing".to_owned(),
        _ => format!("{}ing", verb.trim_end_matches('e')),
    }
}

/// Whether `folded` is a word, and neither a stopword nor a contraction.
fn is_content_word(folded: &str) -> bool {
    folded.len() > 1
        && folded.starts_with(char::is_alphabetic)
        && !folded.contains(['\'', '’', '_', ':'])
        && !folded.split('-').all(stopwords::is_english)
}
