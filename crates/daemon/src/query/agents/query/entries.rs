//! Ranks memories for the queries of one call, and picks the lines that each entry shows.

use earmark_core::model::memory::Memory;
use earmark_core::render::query::Entry;
use earmark_core::search::picking::Card;
use earmark_core::search::{Match, Threshold};
use earmark_store::Selection;

use crate::query::retrieval::{Found, RankOptions, Results, Search, shorten_lines};
use crate::runtime::error::Result;

/// How many parts of a note an entry shows.
pub(super) const NOTE_PARTS: u32 = 5;
/// How many lines are shown of a recording that was listed for its actor, or that has no summary yet.
const SAMPLE_LINES: usize = 3;
/// A ranking is followed no deeper than this, whether by pages or to count it.
pub(super) const MAX_RANKING_DEPTH: usize = 500;

pub(super) struct EntryFinder<'a> {
    /// Its selection is all that the call's filter lets through.
    pub results: Results<'a>,
    pub search: Search<'a>,
    pub threshold: Threshold,
}

impl EntryFinder<'_> {
    /// A call without a query lists memories instead of ranking them.
    pub fn is_listing(&self) -> bool {
        !self.search.has_queries()
    }

    /// Ranks the memories of `among`, which must be the call's selection or a part of it.
    pub fn rank(&mut self, among: &Selection, wanted: usize) -> Result<Vec<Match>> {
        self.search.rank(among, &RankOptions { threshold: self.threshold, ..RankOptions::best(wanted) })
    }

    /// The same without the weak matches.
    pub fn rank_sure(&mut self, among: &Selection, wanted: usize) -> Result<Vec<Match>> {
        Ok(self.rank(among, wanted)?.into_iter().filter(|each| each.is_sure).collect())
    }

    pub fn found<'m>(&self, matches: impl IntoIterator<Item = &'m Match>) -> Result<Vec<Found>> {
        matches
            .into_iter()
            .filter_map(|each| self.results.of_match(&self.search, each, f32::MIN).transpose())
            .collect()
    }

    /// One entry for each of `matches`, with the lines that answer.
    pub fn ranked_entries<'m>(&self, matches: impl IntoIterator<Item = &'m Match>) -> Result<Vec<Entry>> {
        Ok(Results::cards(self.found(matches)?).into_iter().map(Entry::from).collect())
    }

    pub fn listed_entries(&self, memories: Vec<Memory>) -> Result<Vec<Entry>> {
        memories.into_iter().map(|memory| self.listed_entry(memory)).collect()
    }

    /// The entry for a listed memory. A recording has lines only where its card does not show why it was listed.
    pub fn listed_entry(&self, memory: Memory) -> Result<Entry> {
        let selection = self.results.selection;
        let mut lines = if memory.is_note() {
            selection.lines_from(memory.key, 1, NOTE_PARTS as usize)?
        } else if let Some(mention) = selection.first_mention(memory.key) {
            selection.lines_from(memory.key, mention, 1)?
        } else if !memory.is_finished() {
            selection.lines_up_to(memory.key, memory.total, SAMPLE_LINES)?
        } else if selection.has_actor() {
            selection.lines_from(memory.key, 1, SAMPLE_LINES)?
        } else {
            Vec::new()
        };
        shorten_lines(&mut lines, &[]);
        Ok(Card::listed(memory, lines).into())
    }
}
