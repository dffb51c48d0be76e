//! What searches keep from one call to the next.

use earmark_core::model::memory::Collection;
use earmark_core::search::Request;
use earmark_core::time::TimeReader;
use earmark_store::{Reader, Selection};
use jiff::tz::TimeZone;

use super::note_cache::NoteCache;
use super::query::{Query, check_length};
use super::search::Search;
use crate::library::commitments::find_promises;
use crate::pipeline::embedding::EmbeddingProgress;
use crate::runtime::error::Result;

/// A name in this many lines is someone whom the user talks with or about all the time.
const MIN_LINES_OF_FREQUENT_NAME: u64 = 10;

/// Starts searches. One `Retrieval` serves one store, since it keeps a copy of what ranking needs of its notes.
pub(crate) struct Retrieval {
    embedding: EmbeddingProgress,
    notes: NoteCache,
}

impl Retrieval {
    pub fn new(embedding: EmbeddingProgress) -> Self {
        Self { embedding, notes: NoteCache::default() }
    }

    /// Prepares a query. It waits while the text model is read from the disk, but not for its download.
    ///
    /// This runs the model, so it is called before a snapshot of the store is opened.
    pub(in crate::query) fn query(&self, query: &str) -> Result<Query> {
        check_length(query)?;
        self.embedding.wait_for_load();
        let is_frequent = |term: &str| {
            let lines =
                self.embedding.library.read(|store| store.count_occurrences(Collection::Recordings, term))?;
            Ok(lines >= MIN_LINES_OF_FREQUENT_NAME)
        };
        Query::new(query, self.embedding.text_model.ready().as_deref(), is_frequent)
    }

    /// Reads the words of time in a query, and whether it has a subject at all.
    pub(in crate::query) fn request(&self, query: &str, times: &TimeReader) -> Result<Request> {
        check_length(query)?;
        let request = Request::read(query, times.now, &times.zone);
        if request.promises.is_some() {
            self.find_promises(&times.zone)?;
        }
        Ok(request)
    }

    /// Prepares the query for the subject of a request, if it has one.
    pub(in crate::query) fn query_for(&self, request: &Request) -> Result<Vec<Query>> {
        let Some(subject) = &request.subject else { return Ok(Vec::new()) };
        let mut query = self.query(subject)?;
        if let Some(time) = request.time.as_ref().filter(|time| !time.is_just_now) {
            query.add_minor_words(&time.words);
        }
        Ok(vec![query])
    }

    pub(in crate::query) fn find_promises(&self, zone: &TimeZone) -> Result<()> {
        find_promises(&self.embedding.library, zone)
    }

    /// Looks up the words of `queries` in the collections of `selection`, which is of the snapshot `store`.
    pub(in crate::query) fn search<'a>(
        &'a self,
        store: &'a Reader<'a>,
        selection: &Selection,
        queries: Vec<Query>,
    ) -> Result<Search<'a>> {
        Search::new(store, &self.notes, selection.collections(), queries)
    }
}
