//! The one way in which memories are searched: it reads the indexes, and has the core rank them.

use earmark_core::meaning::Meaning;
use earmark_core::search::{
    Candidate, Library, Match, Postings, ScoredLine, Wording, Words, affordable, judge, promise,
};
use earmark_core::text::{self, Name, QueryTerm, Script};
use earmark_store::Reader;

use crate::State;
use crate::error::Result;

/// How many memories are judged on their whole vectors, beyond the number wanted.
const SHORTLIST_MARGIN: usize = 25;
/// A match with a smaller share of the best one's score would only distract.
const MIN_SHARE: f32 = 0.4;
/// More terms than this are a pasted text, not a question. Its longest words stand for it.
const MAX_TERMS: usize = 64;
/// How many of a query's terms are also sought in other spellings.
const MAX_NAMES: usize = 8;

/// A query, ready to be looked for.
pub(crate) struct Question {
    terms: Vec<QueryTerm>,
    /// The terms that are written like names.
    names: Vec<Name>,
    /// `None` without the text model.
    meaning: Option<Meaning>,
    is_cjk: bool,
}

impl Question {
    pub fn new(state: &State, query: &str) -> Result<Self> {
        let mut terms = text::query_terms(query);
        terms.sort_by_key(|term| (term.is_minor, std::cmp::Reverse(term.text.len())));
        terms.truncate(MAX_TERMS);
        // The model finds a likeness even for punctuation.
        let encoder = state.models.text.ready().filter(|_| !terms.is_empty());
        Ok(Self {
            terms,
            names: text::names_in(query),
            meaning: encoder.map(|encoder| encoder.embed_query(text::subject_of(query))).transpose()?,
            is_cjk: Script::of([query]) != Script::Spaced,
        })
    }
}

/// A question, with where its words occur in one snapshot.
pub(crate) struct Search<'a> {
    store: &'a Reader<'a>,
    question: &'a Question,
    library: Library,
    words: Words,
}

impl<'a> Search<'a> {
    pub fn new(store: &'a Reader<'a>, question: &'a Question) -> Result<Self> {
        let library = store.library()?;
        let count = |term: &QueryTerm| Ok((term.clone(), store.count_occurrences(&term.text)?));
        let counted = question
            .terms
            .iter()
            .filter(|term| library.is_worth_counting(term))
            .map(count)
            .collect::<Result<_>>()?;
        let mut postings = Vec::new();
        let mut names_left = MAX_NAMES;
        for (QueryTerm { text, is_minor }, lines) in affordable(counted, library) {
            // A word that was never said may be a name too, whatever its case.
            let may_be_name = |name: &Name| question.names.contains(name) || (lines == 0 && text.is_ascii());
            let mut respelled = Vec::new();
            if let Some(name) = Name::of(&text).filter(may_be_name).filter(|_| names_left > 0) {
                names_left -= 1;
                for spelling in store.spellings_of(&name)? {
                    if library.is_rare(store.count_occurrences(&spelling)?) {
                        respelled.extend(store.occurrences(&spelling)?);
                    }
                }
            }
            postings.push(Postings { is_minor, exact: store.occurrences(&text)?, respelled });
        }
        Ok(Self { store, question, library, words: Words::new(postings, library) })
    }

    /// The best of `candidates` that answer, best first: the `wanted` number if there are so many, and often more.
    pub fn rank(&self, candidates: Vec<Candidate>, wanted: usize) -> Result<Vec<Match>> {
        let keys = || candidates.iter().map(|memory| memory.key);
        let sketched = match (&self.question.meaning, keys().min().zip(keys().max())) {
            (Some(meaning), Some((first, last))) => {
                self.store.nearest_sketches(first..=last, &meaning.sketch())?
            }
            _ => Default::default(),
        };
        let mut promising: Vec<(f32, Candidate, Wording)> = Vec::new();
        for memory in candidates {
            let wording = self.words.wording(&memory);
            let sketched = sketched.get(&memory.key).copied();
            promising.push((promise(&memory, wording, sketched, self.question.is_cjk), memory, wording));
        }
        let order = |a: (f32, Candidate), b: (f32, Candidate)| {
            b.0.total_cmp(&a.0).then((b.1.started, b.1.key).cmp(&(a.1.started, a.1.key)))
        };
        promising.sort_unstable_by(|a, b| order((a.0, a.1), (b.0, b.1)));

        let mut matches = Vec::new();
        for (_, memory, wording) in promising.into_iter().take(wanted + SHORTLIST_MARGIN) {
            let nearness = match &self.question.meaning {
                Some(wanted) => {
                    self.store.passages(memory.key, |span, meaning| (span, wanted.similarity(&meaning)))?
                }
                None => Vec::new(),
            };
            matches.push(judge(memory, wording, nearness, self.library, self.question.is_cjk));
        }
        matches.retain(|found| found.answers);
        matches.sort_by(|a, b| order((a.score, a.memory), (b.score, b.memory)));
        let floor = matches.first().map_or(0.0, |best| best.score * MIN_SHARE);
        matches.retain(|found| found.score >= floor || found.has_every_word);
        Ok(matches)
    }

    /// The lines of a match that may be the answer, best first.
    pub fn lines(&self, found: &Match) -> Vec<ScoredLine> {
        found.lines(&self.words)
    }
}
