//! Looks through the conversations after a hit for those that take up its matter.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Collection, Memory};
use earmark_core::search::follow_up::{
    self, Clue, ClueMatch, FollowUp, LIFE_OF_A_DATE, MAX_LATER_MEMORIES, NEARBY_LINES,
};
use earmark_core::search::vector::{SketchSimilarity, TextVector};
use earmark_core::search::{CARD, Position, ScoredLine};
use earmark_core::time::Millis;
use earmark_store::{Reader, Selection};

use crate::runtime::error::Result;

/// This many of the next conversations are searched for words and days. That is a month or two of a talkative life.
const SEARCHED_BY_CLUES: usize = 300;
/// Meaning alone is compared with this many. It is weaker evidence, and costs more to read.
const SEARCHED_BY_MEANING: usize = 40;
/// This many conversations with the best clues are judged in full.
const JUDGED_FOR_CLUES: usize = 6;
/// So are this many with the closest meaning.
const JUDGED_FOR_MEANING: usize = 2;
/// A term in more lines than this is no clue, so no more of them are read.
const MAX_LINES_OF_CLUE: u32 = 150;

/// `visible` holds all that the caller may be told about. It should have no limit on time but the caller's `as_of`.
pub(in crate::query) struct FollowUpFinder<'a> {
    pub store: &'a Reader<'a>,
    pub visible: &'a Selection<'a>,
}

impl FollowUpFinder<'_> {
    /// The later memories that take up what `memory` says in the best of its `scored` lines, directly or by way
    /// of one another.
    pub fn after_best(&self, memory: &Memory, scored: &[ScoredLine]) -> Result<Vec<FollowUp>> {
        let mut found = self.all_direct(memory, scored)?;
        let mut reached = memory.started;
        // Each step goes on from the surest follow-up that is later than the last one taken.
        for _ in 1..MAX_LATER_MEMORIES {
            let ahead = found.iter().filter(|each| each.memory.started > reached);
            let Some(step) = ahead.max_by(|a, b| a.evidence.total_cmp(&b.evidence)) else { break };
            reached = step.memory.started;
            for next in self.direct(&step.memory, step.line)? {
                if found.iter().all(|each| each.memory.key != next.memory.key) {
                    found.push(next);
                }
            }
        }
        Ok(follow_up::most_useful(found))
    }

    /// Like [`Self::after_best`], but it takes only the first step of each chain, which is quicker.
    pub fn directly_after_best(&self, memory: &Memory, scored: &[ScoredLine]) -> Result<Vec<FollowUp>> {
        Ok(follow_up::most_useful(self.all_direct(memory, scored)?))
    }

    fn all_direct(&self, memory: &Memory, scored: &[ScoredLine]) -> Result<Vec<FollowUp>> {
        match scored.first() {
            Some(best) if !memory.is_note() && !memory.is_media => self.direct(memory, best.number),
            _ => Ok(Vec::new()),
        }
    }

    fn direct(&self, earlier: &Memory, line: u32) -> Result<Vec<FollowUp>> {
        let later = self.visible.conversations_after(earlier.started, SEARCHED_BY_CLUES)?;
        if later.is_empty() {
            return Ok(Vec::new());
        }
        let nearby = self.visible.lines_from(
            earlier.key,
            line.saturating_sub(NEARBY_LINES),
            2 * NEARBY_LINES as usize + 1,
        )?;
        let vectors = self.store.passages_over(earlier.key, line..=line + 1, |_, vector| vector)?;

        let mut places =
            self.best_places(&follow_up::clues_in(&nearby, &earlier.people), &later, earlier.started)?;
        places.truncate(JUDGED_FOR_CLUES);
        let mut found = Vec::new();
        for (key, line, from_clues) in places {
            let closest = self.closest_passage(key, line.saturating_sub(1).max(1)..=line + 1, &vectors)?;
            found.extend(self.judge(
                earlier,
                key,
                line,
                from_clues,
                closest.map(|(_, similarity)| similarity),
            )?);
        }
        for key in self.closest_by_sketches(&later, &vectors)? {
            if found.iter().all(|each| each.memory.key != key)
                && let Some((line, similarity)) = self.closest_passage(key, 1..=u32::MAX, &vectors)?
            {
                found.extend(self.judge(earlier, key, line, 0.0, Some(similarity))?);
            }
        }
        Ok(found)
    }

    fn judge(
        &self,
        earlier: &Memory,
        key: MemoryKey,
        line: u32,
        from_clues: f32,
        similarity: Option<f32>,
    ) -> Result<Option<FollowUp>> {
        let (Some(memory), Some(_)) = (self.store.memory(key)?, self.visible.line(key, line)?) else {
            return Ok(None);
        };
        let evidence = follow_up::evidence_for(earlier, &memory, from_clues, similarity);
        Ok(evidence.map(|evidence| FollowUp { memory, line, evidence }))
    }

    /// For each `later` memory that has any of the `clues`: its best line, and the evidence there. The best come first.
    fn best_places(
        &self,
        clues: &[Clue],
        later: &[Position],
        spoken: Millis,
    ) -> Result<Vec<(MemoryKey, u32, f32)>> {
        let keys_until =
            |end: Millis| later.iter().filter(|each| each.started <= end).map(|each| each.key).collect();
        let (all_keys, keys_for_days) = (keys_until(Millis::MAX), keys_until(spoken + LIFE_OF_A_DATE));
        let mut matches: BTreeMap<MemoryKey, Vec<ClueMatch>> = BTreeMap::new();
        for (clue_index, clue) in clues.iter().enumerate() {
            let places = self.places_of(clue, if clue.day.is_some() { &keys_for_days } else { &all_keys })?;
            let evidence = clue.evidence(places.iter().map(|(key, _)| key).collect::<BTreeSet<_>>().len());
            if evidence > 0.0 {
                for (key, line) in places {
                    matches.entry(key).or_default().push(ClueMatch { line, clue_index, evidence });
                }
            }
        }
        let mut places = Vec::new();
        for (key, matches) in matches {
            places.extend(follow_up::best_place(&matches).map(|(line, evidence)| (key, line, evidence)));
        }
        places.sort_by(|a, b| b.2.total_cmp(&a.2));
        Ok(places)
    }

    fn places_of(&self, clue: &Clue, among: &BTreeSet<MemoryKey>) -> Result<Vec<(MemoryKey, u32)>> {
        let (Some(&first), Some(&last)) = (among.first(), among.last()) else { return Ok(Vec::new()) };
        let mut places = Vec::new();
        for term in &clue.terms {
            let occurrences =
                self.store.occurrences_in(Collection::Recordings, term, first..=last, MAX_LINES_OF_CLUE)?;
            if occurrences.len() == MAX_LINES_OF_CLUE as usize {
                continue;
            }
            for (key, number) in occurrences {
                if number != CARD
                    && among.contains(&key)
                    && (clue.day.is_none()
                        || self.visible.line(key, number)?.is_some_and(|line| clue.is_in(&line)))
                {
                    places.push((key, number));
                }
            }
        }
        Ok(places)
    }

    fn closest_by_sketches(&self, later: &[Position], vectors: &[TextVector]) -> Result<Vec<MemoryKey>> {
        let own: Vec<_> = vectors.iter().map(TextVector::sketch).collect();
        let mut estimates = Vec::new();
        for Position { key, .. } in later.iter().take(SEARCHED_BY_MEANING) {
            estimates.extend(self.store.sketches(*key..=*key, |sketches| {
                let each = own.iter().filter_map(|sketch| SketchSimilarity::between(sketch, sketches));
                each.map(|similarity| similarity.highest).fold(0.0, f32::max)
            })?);
        }
        estimates.retain(|&(_, estimate)| follow_up::may_be_enough_alone(estimate));
        estimates.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(estimates.into_iter().take(JUDGED_FOR_MEANING).map(|(key, _)| key).collect())
    }

    /// The first line and the similarity of the passage over `lines` that is closest to any of `vectors`.
    fn closest_passage(
        &self,
        key: MemoryKey,
        lines: RangeInclusive<u32>,
        vectors: &[TextVector],
    ) -> Result<Option<(u32, f32)>> {
        if vectors.is_empty() {
            return Ok(None);
        }
        let passages = self.store.passages_over(key, lines, |span, vector| {
            (span.first, vectors.iter().map(|own| own.similarity(&vector)).fold(-1.0, f32::max))
        })?;
        Ok(passages.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)))
    }
}
