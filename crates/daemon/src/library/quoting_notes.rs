//! Finds the notes that quote some lines. A note is its author's text, so it is forgotten only if the user says so.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};

use earmark_core::digest::quoting::{quotations, revealing_terms};
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Collection, Line};
use earmark_core::search::CARD;
use earmark_core::text::content_terms;
use earmark_store::Reader;

use crate::runtime::error::Result;

/// Returns the notes that quote any of `lines`, each of which is given with its memory, oldest first.
pub(crate) fn quoting_notes(store: &Reader, lines: &[(MemoryKey, &Line)]) -> Result<BTreeSet<MemoryKey>> {
    let mut found = BTreeSet::new();
    if store.collection_totals(Collection::Notes)?.memories == 0 {
        return Ok(found);
    }
    let mut notes = NoteIndex { store, with_term: HashMap::new(), terms: HashMap::new() };
    let quoted: HashSet<(MemoryKey, u32)> = lines.iter().map(|(key, line)| (*key, line.number)).collect();
    let is_elsewhere = |place: &(MemoryKey, u32)| place.1 != CARD && !quoted.contains(place);

    for term in BTreeSet::from_iter(lines.iter().flat_map(|(_, line)| revealing_terms(&line.text))) {
        let candidates = notes.with_terms(std::slice::from_ref(&term))?;
        if !candidates.is_empty()
            && !store.occurrences(Collection::Recordings, &term)?.iter().any(is_elsewhere)
        {
            found.extend(candidates);
        }
    }
    for run in BTreeSet::from_iter(lines.iter().flat_map(|(_, line)| quotations(&line.text))) {
        for note in notes.with_terms(&run)? {
            if !found.contains(&note) && notes.terms_of(note)?.windows(run.len()).any(|own| own == run) {
                found.insert(note);
            }
        }
    }
    Ok(found)
}

/// Reads each term's notes, and each note's terms, at most once.
struct NoteIndex<'a> {
    store: &'a Reader<'a>,
    with_term: HashMap<String, HashSet<MemoryKey>>,
    terms: HashMap<MemoryKey, Vec<String>>,
}

impl NoteIndex<'_> {
    /// The notes that have all of `terms`, in any order.
    fn with_terms(&mut self, terms: &[String]) -> Result<Vec<MemoryKey>> {
        for term in terms {
            if let Entry::Vacant(entry) = self.with_term.entry(term.clone()) {
                let places = self.store.occurrences(Collection::Notes, term)?;
                entry.insert(
                    places.into_iter().filter(|place| place.1 != CARD).map(|place| place.0).collect(),
                );
            }
        }
        let sets = || terms.iter().map(|term| &self.with_term[term]);
        let fewest = sets().min_by_key(|notes| notes.len()).into_iter().flatten();
        Ok(fewest.copied().filter(|note| sets().all(|notes| notes.contains(note))).collect())
    }

    fn terms_of(&mut self, note: MemoryKey) -> Result<&[String]> {
        Ok(match self.terms.entry(note) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(content_terms(&text_of_note(self.store, note)?)),
        })
    }
}

pub(crate) fn text_of_note(store: &Reader, note: MemoryKey) -> Result<String> {
    Ok(store.all_lines(note)?.into_iter().map(|part| part.text).collect())
}
