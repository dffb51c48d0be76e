//! A query that is ready to be searched for: split into terms, and embedded.

use std::cmp::Reverse;

use earmark_core::message;
use earmark_core::ports::TextEncoder;
use earmark_core::search::QueryTraits;
use earmark_core::search::vector::TextVector;
use earmark_core::text::{self, Name, QueryTerm, QueryWord, Script};

use crate::runtime::error::{Error, Result};

const MAX_QUERY_CHARS: usize = 2000;
/// A query with more terms is a pasted text rather than a question. Only its longest words are looked up.
const MAX_TERMS: usize = 64;

pub(in crate::query) struct Question {
    pub terms: Vec<QueryTerm>,
    pub(super) words: Vec<QueryWord>,
    /// The terms that are written like names.
    pub(super) names: Vec<Name>,
    /// The query's embedding. It is `None` without the text model.
    pub(super) vector: Option<TextVector>,
    pub(super) traits: QueryTraits,
}

impl Question {
    /// `is_frequent` says whether many lines have a term.
    pub(super) fn new(
        query: &str,
        text_model: Option<&dyn TextEncoder>,
        is_frequent: impl Fn(&str) -> Result<bool>,
    ) -> Result<Self> {
        let mut terms = text::query_terms(query);
        terms.sort_by_key(|term| (term.is_minor, Reverse(term.text.len())));
        terms.truncate(MAX_TERMS);
        let words = text::query_words(query, &terms);
        let is_all_of_query = |is_counted: fn(&QueryWord) -> bool| {
            let is_in_word = |term: &QueryTerm| {
                words.iter().any(|word| is_counted(word) && word.terms.contains(&term.text))
            };
            !words.is_empty() && terms.iter().all(|term| term.is_minor || is_in_word(term))
        };
        let traits = QueryTraits {
            is_cjk: Script::of([query]) != Script::Spaced,
            has_only_names: is_all_of_query(|word| word.is_name),
            is_one_word: words.len() == 1 && is_all_of_query(|_| true),
            has_unsaid_name: false,
        };
        let vector = match text_model {
            // The model would find similar passages even for a query that is only punctuation.
            Some(model) if !terms.is_empty() => {
                // With a friend's name in it, any question is closest to "Hi, Kim!". The words find the name anyway.
                let mut frequent_names = Vec::new();
                for word in words.iter().filter(|word| word.is_name && !traits.has_only_names) {
                    if is_frequent(&word.terms[0])? {
                        frequent_names.push(word.text.as_str());
                    }
                }
                Some(model.embed_query(text::subject_of(&text::without_names(query, &frequent_names)))?)
            }
            _ => None,
        };
        Ok(Self { terms, words, names: text::names_in(query), vector, traits })
    }
}

pub(super) fn check_length(query: &str) -> Result<()> {
    let length = query.chars().count();
    if length > MAX_QUERY_CHARS {
        return Err(Error::invalid(message!(
            "[query] has {} characters; shorten it to {}",
            length,
            MAX_QUERY_CHARS
        )));
    }
    Ok(())
}
