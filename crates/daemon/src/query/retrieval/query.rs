//! A query that is ready to be searched for: split into terms, and embedded.

use std::cmp::Reverse;

use earmark_core::message;
use earmark_core::ports::TextEncoder;
use earmark_core::search::QueryTraits;
use earmark_core::text::{self, Name, QueryTerm, QueryWord, Script};
use earmark_store::{Reader, Relation};

use crate::runtime::error::{Error, Result};

const MAX_QUERY_CHARS: usize = 2000;
/// A query with more terms is a pasted text rather than a question. Only its longest words are looked up.
const MAX_TERMS: usize = 64;

pub(in crate::query) struct Query {
    text: String,
    pub(super) terms: Vec<QueryTerm>,
    pub(super) words: Vec<QueryWord>,
    /// The terms that are written like names.
    pub(super) names: Vec<Name>,
    /// For each person whom it mentions: the name that it uses, and that person's other names.
    pub(super) other_names: Vec<(String, Vec<String>)>,
    /// How lines spell the names of those people.
    pub(super) speakers: Vec<String>,
    pub(super) lacks_text_model: bool,
    pub traits: QueryTraits,
}

impl Query {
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
        let is_in_name =
            |term: &QueryTerm| words.iter().any(|word| word.is_name && word.terms.contains(&term.text));
        // The model would find similar passages even for a query that is only names or punctuation.
        let has_meaning = !terms.iter().all(|term| term.is_minor || is_in_name(term));
        let mut traits =
            QueryTraits { is_cjk: Script::of([query]) != Script::Spaced, ..QueryTraits::default() };
        if let Some(model) = text_model.filter(|_| has_meaning) {
            // With a friend's name in it, any question is closest to "Hi, Kim!". The words find the name anyway.
            let mut frequent_names = Vec::new();
            for word in words.iter().filter(|word| word.is_name) {
                if is_frequent(&word.terms[0])? {
                    frequent_names.push(word.text.as_str());
                }
            }
            traits.vector =
                Some(model.embed_query(text::subject_of(&text::without_names(query, &frequent_names)))?);
        }
        Ok(Self {
            text: query.to_owned(),
            names: text::names_in(query),
            other_names: Vec::new(),
            speakers: Vec::new(),
            lacks_text_model: has_meaning && text_model.is_none(),
            terms,
            words,
            traits,
        })
    }

    /// Lets the request's words of time help to rank, since a talk on another day may say them: "the notes from Monday".
    pub(super) fn add_minor_words(&mut self, words: &str) {
        for term in text::content_terms(words) {
            if self.terms.iter().all(|own| own.text != term) {
                self.terms.push(QueryTerm { text: term, is_minor: true });
            }
        }
    }

    /// Looks up the people whom the query mentions, by any of their names.
    pub(super) fn find_people(&mut self, store: &Reader) -> Result<()> {
        let groups = store.name_groups()?;
        let mut known = [groups.all().concat(), store.known_names(Relation::With)?].concat();
        known.retain(|name| text::mentions(&self.text, name));
        known.sort_unstable();
        known.dedup();
        for name in known {
            let mut names = groups.names_of(&name);
            for each in &names {
                self.speakers.extend(store.spellings_on_lines(each)?);
            }
            text::remove_name(&mut names, &name);
            self.other_names.push((name, names));
        }
        Ok(())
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
