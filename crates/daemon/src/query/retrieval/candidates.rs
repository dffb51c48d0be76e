//! The first pass of a search, which reads every selected memory of a collection and compares its sketches.
//!
//! The reading is most of its cost, so the memories are read once for all of a search's queries.

use std::collections::HashMap;

use earmark_core::model::memory::Collection;
use earmark_core::search::Candidate;
use earmark_core::search::vector::{Sketch, SketchSimilarity};
use earmark_store::{Reader, Selection};

use super::note_cache::NoteCache;
use crate::runtime::error::Result;

pub(super) struct Candidates {
    pub memories: Vec<Candidate>,
    /// One list for each query, in the order of `memories`. A value is `None` where either has no sketch.
    pub similarities: Vec<Vec<Option<SketchSimilarity>>>,
}

impl Candidates {
    /// `queries` has the sketch of each query that has a vector.
    pub fn of_notes(
        store: &Reader,
        cache: &NoteCache,
        selection: &Selection,
        queries: &[Option<Sketch>],
    ) -> Result<Self> {
        let note_count = store.collection_totals(Collection::Notes)?.memories as usize;
        let mut candidates = Self::with_capacity(queries.len(), note_count);
        let needs_sketches = queries.iter().any(Option::is_some);
        cache.for_each(store, selection, needs_sketches, |note, sketches| {
            candidates.push(note, compare(queries, sketches));
        })?;
        Ok(candidates)
    }

    /// If there are no more than `shortlist_size` recordings, all are scored in full, so no sketches are read.
    pub fn of_recordings(
        store: &Reader,
        selection: &Selection,
        queries: &[Option<Sketch>],
        shortlist_size: usize,
    ) -> Result<Self> {
        let recordings = selection.recording_candidates()?;
        let keys = || recordings.iter().map(|recording| recording.key);
        let mut similarities = HashMap::new();
        if recordings.len() > shortlist_size
            && queries.iter().any(Option::is_some)
            && let (Some(first), Some(last)) = (keys().min(), keys().max())
        {
            similarities
                .extend(store.sketches(first..=last, |sketches| Vec::from_iter(compare(queries, sketches)))?);
        }
        let mut candidates = Self::with_capacity(queries.len(), recordings.len());
        for recording in recordings {
            match similarities.remove(&recording.key) {
                Some(similarities) => candidates.push(recording, similarities),
                None => candidates.push(recording, std::iter::repeat(None)),
            }
        }
        Ok(candidates)
    }

    fn with_capacity(query_count: usize, memory_count: usize) -> Self {
        let similarities = (0..query_count).map(|_| Vec::with_capacity(memory_count)).collect();
        Self { memories: Vec::with_capacity(memory_count), similarities }
    }

    /// Adds a memory with its similarity to each query.
    fn push(&mut self, memory: Candidate, similarities: impl IntoIterator<Item = Option<SketchSimilarity>>) {
        self.memories.push(memory);
        for (of_query, similarity) in self.similarities.iter_mut().zip(similarities) {
            of_query.push(similarity);
        }
    }
}

fn compare(
    queries: &[Option<Sketch>],
    sketches: &[Sketch],
) -> impl Iterator<Item = Option<SketchSimilarity>> {
    queries.iter().map(|query| SketchSimilarity::between(query.as_ref()?, sketches))
}
