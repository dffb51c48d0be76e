//! Reads from the index where a question's terms occur, also as other spellings and as the starts of longer words.

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Collection;
use earmark_core::search::{CollectionTotals, CountedTerm, Postings, TermMatches, within_budget};
use earmark_core::text::{Name, QueryWord, fold, other_forms, written_forms};
use earmark_store::Reader;

use super::question::Question;
use crate::runtime::error::Result;

/// Stand-ins are found for at most this many of a query's terms, since that costs several lookups each.
const MAX_TERMS_WITH_STAND_INS: usize = 8;
/// The start of a word is completed to at most this many terms.
const MAX_COMPLETIONS: u32 = 12;
/// A stem is at most this many letters shorter than its word.
const MAX_ENDING_LETTERS: usize = 4;
/// Another form of a word, such as "made" for "make", is not read if it is in more lines. It then says little.
const MAX_LINES_OF_OTHER_FORM: u64 = 3000;
/// The index has only stems. So this many of a term's lines are read, to see which words it stands for.
const SAMPLE_LINES: usize = 5;

/// A term that is searched for in addition to one of the query's.
pub(super) struct StandIn {
    pub for_term: String,
    pub term: String,
    /// A word that has this term, as a line has it.
    pub written: String,
    /// Whether it is a name that sounds alike. If not, the query has the start of it.
    pub is_other_spelling: bool,
}

/// What one collection has of one question's terms.
pub(super) struct Lookup {
    pub matches: TermMatches,
    /// The terms that occur nowhere as the query has them.
    pub absent_terms: Vec<String>,
    pub stand_ins: Vec<StandIn>,
}

type Places = Vec<(MemoryKey, u32)>;

pub(super) struct Index<'a> {
    pub store: &'a Reader<'a>,
    pub collection: Collection,
    pub totals: CollectionTotals,
}

impl Index<'_> {
    pub fn look_up(&self, question: &Question) -> Result<Lookup> {
        let mut counted = Vec::new();
        for term in question.terms.iter().filter(|term| self.totals.is_worth_looking_up(term)) {
            counted.push(CountedTerm {
                term,
                lines: self.store.count_occurrences(self.collection, &term.text)?,
            });
        }
        let (mut postings, mut absent_terms, mut stand_ins) = (Vec::new(), Vec::new(), Vec::new());
        let mut searches_left = MAX_TERMS_WITH_STAND_INS;
        for CountedTerm { term, .. } in within_budget(counted, self.totals) {
            let mut exact = self.store.occurrences(self.collection, &term.text)?;
            for form in other_forms(&term.text) {
                if self.store.count_occurrences(self.collection, &form)? <= MAX_LINES_OF_OTHER_FORM {
                    exact.extend(self.store.occurrences(self.collection, &form)?);
                    exact.sort();
                }
            }
            let mut found = Vec::new();
            if !term.is_minor
                && searches_left > 0
                && let Some(query_term) = QueryTerm::of(question, &term.text, exact.is_empty())
            {
                searches_left -= 1;
                found = self.completions(&query_term)?;
                // A word that begins another is no misspelled name.
                if found.is_empty() || query_term.word.is_some_and(|word| word.is_name) {
                    found.extend(self.other_spellings(&query_term)?);
                }
            }
            if exact.is_empty() {
                absent_terms.push(term.text.clone());
            }
            let (new_stand_ins, places): (Vec<StandIn>, Vec<Places>) = found.into_iter().unzip();
            stand_ins.extend(new_stand_ins);
            postings.push(Postings { is_minor: term.is_minor, exact, other_spellings: places.concat() });
        }
        Ok(Lookup { matches: TermMatches::new(postings, self.totals), absent_terms, stand_ins })
    }

    fn other_spellings(&self, query_term: &QueryTerm) -> Result<Vec<(StandIn, Places)>> {
        let Some(name) = &query_term.name else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for term in self.store.spellings_of(self.collection, name)? {
            let Some((places, written)) = self.read_if_rare(&term)? else { continue };
            if !term.is_ascii() || query_term.word.is_some_and(|word| word.is_spelled_as(&written)) {
                let written = written.into_iter().next().unwrap_or_else(|| term.clone());
                found.push((
                    StandIn { for_term: query_term.term.to_owned(), term, written, is_other_spelling: true },
                    places,
                ));
            }
        }
        Ok(found)
    }

    fn completions(&self, query_term: &QueryTerm) -> Result<Vec<(StandIn, Places)>> {
        let Some(start) = &query_term.start else { return Ok(Vec::new()) };
        let mut terms = self.store.terms_starting_with(self.collection, start, MAX_COMPLETIONS)?;
        // "Restaura" reaches beyond the stem of "restaurant".
        terms.extend(
            (start.len().saturating_sub(MAX_ENDING_LETTERS).max(3)..start.len())
                .map(|end| start[..end].to_owned()),
        );
        terms.retain(|term| term != query_term.term);
        let mut found = Vec::new();
        for term in terms {
            if let Some((places, written)) = self.read_if_rare(&term)?
                && let Some(written) = written.into_iter().find(|word| fold(word).starts_with(start))
            {
                found.push((
                    StandIn { for_term: query_term.term.to_owned(), term, written, is_other_spelling: false },
                    places,
                ));
            }
        }
        Ok(found)
    }

    /// Where `term` occurs, and some of the words that it stands for. `None` if it is common, or occurs nowhere.
    fn read_if_rare(&self, term: &str) -> Result<Option<(Places, Vec<String>)>> {
        if !self.totals.is_rare(self.store.count_occurrences(self.collection, term)?) {
            return Ok(None);
        }
        let places = self.store.occurrences(self.collection, term)?;
        let mut written = Vec::new();
        for &(memory, number) in places.iter().take(SAMPLE_LINES) {
            written.extend(written_forms(&self.store.indexed_text(memory, number)?, term));
        }
        Ok(if places.is_empty() { None } else { Some((places, written)) })
    }
}

/// A term that may need stand-ins.
struct QueryTerm<'a> {
    term: &'a str,
    word: Option<&'a QueryWord>,
    /// It is set if the term may be a name that was heard in another spelling.
    name: Option<Name>,
    /// It is set if the term may be the start of a word.
    start: Option<String>,
}

impl<'a> QueryTerm<'a> {
    fn of(question: &'a Question, term: &'a str, is_absent: bool) -> Option<Self> {
        let word = question.words.iter().find(|word| word.terms == [term]);
        // A word that was never said may be a name even in lower case.
        let name =
            Name::of(term).filter(|name| (is_absent && term.is_ascii()) || question.names.contains(name));
        let may_be_unfinished = is_absent || question.traits.is_one_word;
        let start = if may_be_unfinished { word.and_then(QueryWord::as_start) } else { None };
        if name.is_none() && start.is_none() { None } else { Some(Self { term, word, name, start }) }
    }
}
