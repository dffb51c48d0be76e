//! The words of a sentence.

use unicode_normalization::char::is_combining_mark;

/// The weight of a plain noun, against which the weights of other words are set.
pub(super) const NOUN_WEIGHT: f32 = 1.0;

/// The part that a word can play in a title.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Noun,
    /// It names a person or a place.
    Name,
    /// One Chinese character that may complete the noun before it, where the dictionary lacks the whole word.
    Ending,
    Verb,
    Article,
    Adjective,
    /// It joins two nouns, as "of" and 的 do.
    Link,
}

/// One mention of a word that could be part of a title.
#[derive(Debug)]
pub(crate) struct Word {
    /// What all forms of the word have in common.
    pub key: String,
    /// The word as a title would show it.
    pub text: String,
    pub role: Role,
    /// How strongly this mention suggests that the word is a topic.
    pub weight: f32,
}

impl Word {
    pub(super) fn noun(key: String, text: String, weight: f32) -> Self {
        Self { key, text, role: Role::Noun, weight }
    }

    /// A word that may hold a phrase together, but is no topic itself.
    pub(super) fn without_weight(text: &str, role: Role) -> Self {
        Self { key: text.to_owned(), text: text.to_owned(), role, weight: 0.0 }
    }

    pub fn is_noun_or_name(&self) -> bool {
        matches!(self.role, Role::Noun | Role::Name)
    }
}

/// Splits a sentence at its spaces. Punctuation becomes an empty token, so that no phrase reaches across it.
pub(super) fn tokens(sentence: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for piece in sentence.split_whitespace() {
        // Transcribers put their comments, such as {pause}, in brackets.
        if piece.starts_with(['{', '[', '<']) {
            tokens.push("");
            continue;
        }
        let word = piece.trim_matches(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
        if !piece.starts_with(word) {
            tokens.push("");
        }
        tokens.push(word);
        if !piece.ends_with(word) {
            tokens.push("");
        }
    }
    tokens
}
