//! Reads from the index where a query's terms occur, also as other spellings, as other names of a person, and as the
//! starts of longer words.

use std::collections::HashMap;

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Collection;
use earmark_core::render::caveats::UnsaidWord;
use earmark_core::search::{
    CollectionTotals, CountedTerm, Postings, TermMatches, VisibleLines, within_budget,
};
use earmark_core::text::{
    Name, QueryWord, content_terms, fold, homophones, other_forms, skeleton, sounds_the_same, stem,
    written_forms,
};
use earmark_store::Reader;

use super::query::Query;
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

/// A misheard word is looked for among this many terms with the same first two letters.
const MAX_TERMS_COMPARED: u32 = 2000;
/// A shorter word has too many halves that are words by chance.
const MIN_LETTERS_OF_SPLIT_WORD: usize = 7;
/// This many lines that have both halves of a word are read, to see whether the halves stand together.
const MAX_LINES_OF_SPLIT_WORD: usize = 50;

/// Terms that are searched for in addition to one of the query's.
pub(super) struct StandIn {
    pub for_term: String,
    /// A line must have all of these.
    pub terms: Vec<String>,
    /// The words, as a line has them.
    pub written: String,
    /// Whether it only sounds alike. If not, it is the same word or the same person.
    pub is_other_spelling: bool,
}

/// What one collection has of one query's terms.
pub(super) struct Lookup {
    pub matches: TermMatches,
    /// The terms that occur nowhere as the query has them.
    pub absent_terms: Vec<String>,
    pub stand_ins: Vec<StandIn>,
    pub totals: CollectionTotals,
    /// The memories whose hidden lines have been taken out of `matches`. It stays empty if the filter hides no lines.
    pub visible_lines: HashMap<MemoryKey, VisibleLines>,
}

type Places = Vec<(MemoryKey, u32)>;

pub(super) struct Index<'a> {
    pub store: &'a Reader<'a>,
    pub collection: Collection,
    pub totals: CollectionTotals,
}

impl Index<'_> {
    pub fn look_up(&self, query: &Query) -> Result<Lookup> {
        let mut counted = Vec::new();
        for term in query.terms.iter().filter(|term| self.totals.is_worth_looking_up(term)) {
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
                && let Some(missing) = MissingTerm::of(query, &term.text, exact.is_empty())
            {
                searches_left -= 1;
                found = self.completions(&missing)?;
                // A word that begins another is no misspelled name.
                if found.is_empty() || missing.word.is_some_and(|word| word.is_name) {
                    found.extend(self.other_spellings(&missing)?);
                }
                if found.is_empty() && exact.is_empty() {
                    found = self.misheard(&missing)?;
                }
            }
            // A word that only helps to rank must not count against every memory when none has it.
            if term.is_minor && exact.is_empty() && found.is_empty() {
                continue;
            }
            if exact.is_empty() {
                absent_terms.push(term.text.clone());
            }
            // Another name of the same person is as good as the name itself.
            for (stand_in, places) in self.other_names(query, &term.text)? {
                stand_ins.push(stand_in);
                exact.extend(places);
                exact.sort();
            }
            let (new_stand_ins, places): (Vec<StandIn>, Vec<Places>) = found.into_iter().unzip();
            stand_ins.extend(new_stand_ins);
            let inferred = self.store.inferred_occurrences(self.collection, &term.text)?;
            postings.push(Postings {
                is_minor: term.is_minor,
                exact,
                inferred,
                other_spellings: places.concat(),
            });
        }
        Ok(Lookup {
            matches: TermMatches::new(postings, self.totals),
            absent_terms,
            stand_ins,
            totals: self.totals,
            visible_lines: HashMap::new(),
        })
    }

    fn other_spellings(&self, missing: &MissingTerm) -> Result<Vec<(StandIn, Places)>> {
        let Some(name) = &missing.name else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for term in self.store.spellings_of(self.collection, name)? {
            let Some((places, written)) = self.read_if_rare(&term)? else { continue };
            if !term.is_ascii() || missing.word.is_some_and(|word| word.is_spelled_as(&written)) {
                let written = written.into_iter().next().unwrap_or_else(|| term.clone());
                found.push((
                    StandIn {
                        for_term: missing.term.to_owned(),
                        terms: vec![term],
                        written,
                        is_other_spelling: true,
                    },
                    places,
                ));
            }
        }
        Ok(found)
    }

    fn completions(&self, missing: &MissingTerm) -> Result<Vec<(StandIn, Places)>> {
        let Some(start) = &missing.start else { return Ok(Vec::new()) };
        let mut terms = self.store.terms_starting_with(self.collection, start, MAX_COMPLETIONS)?;
        // "Restaura" reaches beyond the stem of "restaurant".
        terms.extend(
            (start.len().saturating_sub(MAX_ENDING_LETTERS).max(3)..start.len())
                .map(|end| start[..end].to_owned()),
        );
        terms.retain(|term| term != missing.term);
        let mut found = Vec::new();
        for term in terms {
            if let Some((places, written)) = self.read_if_rare(&term)?
                && let Some(written) = written.into_iter().find(|word| fold(word).starts_with(start))
            {
                found.push((
                    StandIn {
                        for_term: missing.term.to_owned(),
                        terms: vec![term],
                        written,
                        is_other_spelling: false,
                    },
                    places,
                ));
            }
        }
        Ok(found)
    }

    /// Finds a rare word by its sound: "amlodipine" as "amlodapine" or "am lodipine", and 接缝 as 街缝.
    fn misheard(&self, missing: &MissingTerm) -> Result<Vec<(StandIn, Places)>> {
        let term = missing.term;
        let mut alike: Vec<Vec<String>> = Vec::new();
        if !term.is_ascii() {
            alike.extend(homophones(term).into_iter().map(|other| vec![other]));
        } else if let Some(word) = &missing.start {
            let same_start =
                self.store.terms_starting_with(self.collection, &word[..2], MAX_TERMS_COMPARED)?;
            alike.extend(
                same_start.into_iter().filter(|other| sounds_the_same(term, other)).map(|other| vec![other]),
            );
            let halves = (2..word.len() - 2).filter(|_| word.len() >= MIN_LETTERS_OF_SPLIT_WORD);
            alike.extend(halves.map(|middle| vec![stem(&word[..middle]), stem(&word[middle..])]));
        }
        let mut found = Vec::new();
        for terms in alike {
            let mut places = self.store.occurrences_of_all(self.collection, &terms)?;
            let Some(&(memory, number)) = places.first() else { continue };
            let mut written = written_forms(&self.store.indexed_text(memory, number)?, &terms[0])
                .pop()
                .unwrap_or_else(|| terms[0].clone());
            if let (Some(word), [_, _]) = (&missing.start, &terms[..]) {
                places.truncate(MAX_LINES_OF_SPLIT_WORD);
                places.retain(|&(memory, number)| {
                    self.store.indexed_text(memory, number).is_ok_and(|text| skeleton(&text).contains(word))
                });
                written = format!("{written} {}", word.get(written.len()..).unwrap_or_default());
            }
            if !places.is_empty() && self.totals.is_rare(places.len() as u64) {
                found.push((
                    StandIn { for_term: term.to_owned(), terms, written, is_other_spelling: true },
                    places,
                ));
            }
        }
        Ok(found)
    }

    /// Where a person is called by another name than the one that has `term`.
    fn other_names(&self, query: &Query, term: &str) -> Result<Vec<(StandIn, Places)>> {
        let mut found = Vec::new();
        for (_, names) in
            query.other_names.iter().filter(|(used, _)| content_terms(used).iter().any(|each| each == term))
        {
            for name in names {
                let terms = content_terms(name);
                let places = self.store.occurrences_of_all(self.collection, &terms)?;
                if !places.is_empty() {
                    found.push((
                        StandIn {
                            for_term: term.to_owned(),
                            terms,
                            written: name.clone(),
                            is_other_spelling: false,
                        },
                        places,
                    ));
                }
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
struct MissingTerm<'a> {
    term: &'a str,
    word: Option<&'a QueryWord>,
    /// It is set if the term may be a name that was heard in another spelling.
    name: Option<Name>,
    /// It is set if the term may be the start of a word.
    start: Option<String>,
}

impl<'a> MissingTerm<'a> {
    fn of(query: &'a Query, term: &'a str, is_absent: bool) -> Option<Self> {
        let word = query.words.iter().find(|word| word.terms == [term]);
        // A word that was never said may be a name even in lower case.
        let name = Name::of(term).filter(|name| (is_absent && term.is_ascii()) || query.names.contains(name));
        let may_be_unfinished = is_absent || query.terms.len() == 1;
        let start = if may_be_unfinished { word.and_then(QueryWord::as_start) } else { None };
        let is_rare_chinese = is_absent
            && !term.is_ascii()
            && query.words.iter().any(|word| word.is_rare && word.terms.iter().any(|each| each == term));
        if name.is_none() && start.is_none() && !is_rare_chinese {
            None
        } else {
            Some(Self { term, word, name, start })
        }
    }
}

/// The names and rare words among `words` that none of the `lookups` has found, whole or as the start of a word.
pub(super) fn unsaid_words(words: &[QueryWord], lookups: &[&Lookup]) -> Vec<UnsaidWord> {
    let stand_ins = || lookups.iter().flat_map(|lookup| &lookup.stand_ins);
    let mut unsaid = Vec::new();
    for word in words.iter().filter(|word| word.is_rare) {
        let is_absent = |term: &&String| lookups.iter().all(|lookup| lookup.absent_terms.contains(term));
        let absent: Vec<&String> = word.terms.iter().filter(is_absent).collect();
        let own_stand_ins = || stand_ins().filter(|each| absent.contains(&&each.for_term));
        if absent.is_empty() || own_stand_ins().any(|each| !each.is_other_spelling) {
            continue;
        }
        let has_stand_ins = absent.iter().all(|&term| own_stand_ins().any(|each| each.for_term == *term));
        let sounds_like =
            if has_stand_ins { own_stand_ins().next().map(|each| each.written.clone()) } else { None };
        unsaid.push(UnsaidWord { text: word.text.clone(), is_name: word.is_name, sounds_like });
    }
    unsaid
}
