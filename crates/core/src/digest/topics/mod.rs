//! Finds the words that could name a topic. They are mostly nouns, which each language shows in its own way.

mod candidates;
mod chinese;
mod english;
mod english_words;
mod japanese;
mod korean;
mod other_languages;
mod word;

pub(crate) use candidates::{Candidates, find};
pub(crate) use word::{Role, Word};

/// Whether a term turns up whatever the topic is, as "good", "Friday" and 事情 do.
pub fn is_commonplace(term: &str) -> bool {
    english::COMMONPLACE_STEMS.contains(term) || crate::text::stopwords::is_listed(term, chinese::COMMONPLACE)
}
