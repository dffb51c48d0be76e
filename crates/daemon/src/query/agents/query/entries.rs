//! Ranks memories for the questions of one call, and picks the lines that each entry shows.

use earmark_core::model::memory::Memory;
use earmark_core::render::query::Entry;
use earmark_core::render::search::{MAX_MATCHED_LINES, MAX_WEAK_LINES};
use earmark_core::search::{Threshold, pick_lines};
use earmark_store::Selection;

use crate::query::agents::shown_lines::{parts_around_best, shorten_lines};
use crate::query::retrieval::{FollowUpFinder, RankOptions, Ranked, Ranking, Search};
use crate::runtime::error::Result;

/// How many parts of a note an entry shows. They hold about 2,000 bytes.
const NOTE_PARTS: u32 = 5;
/// How many lines are shown of a recording that was listed for its actor, or that has no summary yet.
const SAMPLE_LINES: usize = 3;
/// Later memories are found for this many entries of a page.
const FOLLOWED_ENTRIES: usize = 5;
/// A ranking is followed no deeper than this, whether by pages or to count it.
pub(super) const MAX_RANKING_DEPTH: usize = 500;

pub(super) struct EntryFinder<'a> {
    /// All that the call's filter lets through. It decides which lines may be shown.
    pub selection: &'a Selection<'a>,
    pub search: Search<'a>,
    pub threshold: Threshold,
    pub follow_ups: FollowUpFinder<'a>,
}

impl EntryFinder<'_> {
    /// A call without a question lists memories instead of ranking them.
    pub fn is_listing(&self) -> bool {
        !self.search.has_questions()
    }

    /// Ranks the memories of `among`, which must be the call's selection or a part of it.
    pub fn rank(&mut self, among: &Selection, wanted: usize) -> Result<Ranking> {
        self.search.rank(among, RankOptions { threshold: self.threshold, ..RankOptions::best(wanted) })
    }

    /// The entries for the first `limit` memories of a ranking.
    pub fn ranked_entries(&self, ranking: &[Ranked], limit: usize) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for ranked in ranking.iter().take(limit) {
            entries.extend(self.ranked_entry(ranked)?);
        }
        Ok(entries)
    }

    /// The same, where the best entries also name the later memories that take up their matter.
    pub fn followed_entries(&self, ranking: &[Ranked], limit: usize) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for ranked in ranking.iter().take(limit) {
            let Some(mut entry) = self.ranked_entry(ranked)? else { continue };
            if entries.len() < FOLLOWED_ENTRIES {
                entry.later =
                    self.follow_ups.after_best(&entry.memory, &self.search.scored_lines(ranked.best()))?;
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    /// Short entries for the first `limit` weak matches.
    pub fn weak_entries(&self, ranking: &[Ranked], limit: usize) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for ranked in ranking.iter().take(limit) {
            entries.extend(self.entry_with(ranked, MAX_WEAK_LINES, 1)?);
        }
        Ok(entries)
    }

    /// The entry for a ranked memory, with the lines that answer.
    pub fn ranked_entry(&self, ranked: &Ranked) -> Result<Option<Entry>> {
        self.entry_with(ranked, MAX_MATCHED_LINES, NOTE_PARTS)
    }

    fn entry_with(&self, ranked: &Ranked, max_lines: usize, note_parts: u32) -> Result<Option<Entry>> {
        let Some(memory) = self.selection.memory(ranked.key())? else { return Ok(None) };
        let mut lines = Vec::new();
        if memory.is_note() {
            lines = parts_around_best(
                self.selection,
                &memory,
                &self.search.scored_lines(ranked.best()),
                note_parts,
            )?;
        } else {
            let lines_per_question = max_lines.div_ceil(ranked.answers.len());
            for answer in &ranked.answers {
                let read = |number| self.selection.line(memory.key, number);
                let mut picked = pick_lines(&self.search.scored_lines(answer), lines_per_question, read)?;
                shorten_lines(&mut picked, self.search.terms(answer));
                lines.extend(picked);
            }
            lines.sort_by_key(|line| line.number);
            lines.dedup_by_key(|line| line.number);
        }
        let relevance = Some(ranked.best().scored.relevance());
        Ok(Some(Entry { relevance, ..Entry::listed(memory, lines) }))
    }

    pub fn listed_entries(&self, memories: Vec<Memory>) -> Result<Vec<Entry>> {
        memories.into_iter().map(|memory| self.listed_entry(memory)).collect()
    }

    /// The entry for a listed memory. A recording has lines only where its card does not show why it was listed.
    pub fn listed_entry(&self, memory: Memory) -> Result<Entry> {
        let selection = self.selection;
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
        Ok(Entry::listed(memory, lines))
    }
}
