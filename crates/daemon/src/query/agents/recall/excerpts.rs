//! Finds the excerpts for a request, and puts them in the order in which they should be read.

use earmark_core::model::memory::{Line, Memory};
use earmark_core::render::caveats::Caveats;
use earmark_core::search::filter::Filter;
use earmark_core::search::follow_up::FollowUp;
use earmark_core::search::recall::{self, Excerpt, order};
use earmark_core::search::{Request, ScoredLine, TimePreference};
use earmark_core::time::Window;
use earmark_store::{Reader, Selection};

use crate::query::agents::shown_lines::{parts_around_best, shorten_lines};
use crate::query::retrieval::{
    FollowUpFinder, MAX_READ_WITHOUT_SUBJECT, RankOptions, Ranked, Ranking, Search, lines_for,
    lines_without_subject,
};
use crate::runtime::error::Result;

/// How many parts of a note make an excerpt. They hold about 800 bytes.
pub(super) const NOTE_PARTS: u32 = 2;
/// How many lines stand for a recording in which no line matched.
const SAMPLE_LINES: usize = 3;
/// Later memories are found for this many of the best.
const FOLLOWED_MEMORIES: usize = 3;
/// How many lines are shown of each of those later memories.
const FOLLOW_UP_LINES: usize = 4;
/// No further line of one is shown after this many bytes, so that it leaves room for the matches themselves.
const FOLLOW_UP_BYTES: usize = 300;
/// For the same reason, no further memory is followed once the later excerpts have this many bytes together.
const ALL_FOLLOW_UPS_BYTES: usize = 600;
/// A packet is read before every answer, so it is not filled up with more weak matches than this.
const MAX_WEAK_MEMORIES: usize = 5;
/// This many weak matches from the time that was asked about come before the sure ones from other times.
const LEADING_WEAK_MEMORIES: usize = 2;
/// A weak match, and a conversation that is shown only for its time, gives at most this many excerpts.
const EXCERPTS_OF_A_GLANCE: usize = 2;
/// A later excerpt scores this much less than the one before it in the chain, which keeps them together.
const SCORE_STEP_IN_CHAIN: f32 = 1e-4;

pub(super) struct ExcerptFinder<'a> {
    pub store: &'a Reader<'a>,
    pub filter: &'a Filter,
    /// What `filter` lets through.
    pub selection: &'a Selection<'a>,
    pub request: &'a Request,
    /// What the arguments `recent` and `around` ask for.
    pub time_preference: TimePreference,
    pub limit: usize,
}

impl ExcerptFinder<'_> {
    /// The time that the request names comes first, then the sure matches from other times, and then the weak ones.
    pub fn answering(
        &self,
        search: &mut Search,
        uses_assistant_vectors: bool,
    ) -> Result<(Vec<Excerpt>, Caveats)> {
        let period = self.request.period();
        let time_preference =
            TimePreference { around: period.or(self.time_preference.around), ..self.time_preference };
        let options =
            RankOptions { time_preference, uses_assistant_vectors, ..RankOptions::best(self.limit) };
        let Ranking { sure, weak } = search.rank(self.selection, options)?;
        let is_in_period = |ranked: &Ranked| ranked.best().scored.is_in(period);
        let (sure_then, mut sure): (Vec<Ranked>, Vec<Ranked>) = sure.into_iter().partition(is_in_period);
        // A preferred time can raise any match. Without one, only the best can be shown, and one more tells of the rest.
        if !self.time_preference.newest && self.time_preference.around.is_none() {
            sure.truncate(self.limit + 1);
        }
        let (mut weak_then, mut weak): (Vec<Ranked>, Vec<Ranked>) = weak.into_iter().partition(is_in_period);
        let caveats =
            Caveats { is_time_empty: sure_then.is_empty() && weak_then.is_empty(), ..search.caveats() };
        let leading_count = if sure_then.is_empty() { LEADING_WEAK_MEMORIES.min(weak_then.len()) } else { 0 };
        weak.splice(0..0, weak_then.split_off(leading_count));
        weak.sort_by_key(|ranked| !ranked.best().scored.is_in(time_preference.around));
        weak.truncate(MAX_WEAK_MEMORIES);

        let mut excerpts = Vec::new();
        for group in [
            self.of_sure(search, &sure_then)?,
            self.of_weak(search, &weak_then)?,
            self.of_sure(search, &sure)?,
            self.of_weak(search, &weak)?,
        ] {
            for excerpt in group {
                // A memory may be both a match and another's follow-up. Its lines then stand where they come first.
                if !excerpts.iter().any(|shown| excerpt.overlaps(shown)) {
                    excerpts.push(excerpt);
                }
            }
        }
        Ok((excerpts, caveats))
    }

    fn of_sure(&self, search: &Search, ranking: &[Ranked]) -> Result<Vec<Excerpt>> {
        let follow_ups = FollowUpFinder { store: self.store, visible: self.selection };
        let mut excerpts = Vec::new();
        let mut later_bytes = 0;
        for (rank, ranked) in ranking.iter().enumerate() {
            let Some(memory) = self.store.memory(ranked.key())? else { continue };
            let scored = lines_for(self.store, self.request, search, ranked, &memory)?;
            let own = self.of_match(search, ranked, &memory, &scored)?;
            if rank < FOLLOWED_MEMORIES
                && later_bytes < ALL_FOLLOW_UPS_BYTES
                && let Some(best) = own.first()
            {
                let later = self.of_follow_ups(best, follow_ups.after_best(&memory, &scored)?)?;
                later_bytes += later.iter().map(|excerpt| text_bytes(&excerpt.lines)).sum::<usize>();
                excerpts.extend(later);
            }
            excerpts.extend(own);
        }
        order(&mut excerpts, self.time_preference);
        Ok(excerpts)
    }

    fn of_weak(&self, search: &Search, ranking: &[Ranked]) -> Result<Vec<Excerpt>> {
        let mut excerpts = Vec::new();
        for ranked in ranking {
            let Some(memory) = self.store.memory(ranked.key())? else { continue };
            let own = self.of_match(search, ranked, &memory, &search.scored_lines(ranked.best()))?;
            excerpts.extend(
                own.into_iter()
                    .take(EXCERPTS_OF_A_GLANCE)
                    .map(|excerpt| Excerpt { is_weak: true, ..excerpt }),
            );
        }
        Ok(excerpts)
    }

    fn of_match(
        &self,
        search: &Search,
        ranked: &Ranked,
        memory: &Memory,
        scored: &[ScoredLine],
    ) -> Result<Vec<Excerpt>> {
        let memory_score = ranked.best().scored.score;
        if memory.is_note() {
            let score = memory_score + scored.first().map_or(0.0, |part| part.score);
            let parts = parts_around_best(self.selection, memory, scored, NOTE_PARTS)?;
            return Ok(Vec::from_iter(Excerpt::new(memory, parts, score)));
        }
        let mut found = self.around_lines(memory, memory_score, scored)?;
        if found.is_empty() {
            // The recording matched by its title or its people, so its weightiest lines stand for it.
            found = self.around_lines(
                memory,
                0.0,
                &lines_without_subject(self.store, &Request::default(), memory)?,
            )?;
            found.truncate(1);
            if found.is_empty() {
                found.extend(Excerpt::new(
                    memory,
                    self.selection.lines_from(memory.key, 1, SAMPLE_LINES)?,
                    0.0,
                ));
            }
            for excerpt in &mut found {
                excerpt.score = memory_score;
            }
        }
        for excerpt in &mut found {
            shorten_lines(&mut excerpt.lines, search.terms(ranked.best()));
        }
        Ok(found)
    }

    fn around_lines(
        &self,
        memory: &Memory,
        memory_score: f32,
        scored: &[ScoredLine],
    ) -> Result<Vec<Excerpt>> {
        Ok(recall::excerpts(memory, memory_score, scored, |number| self.selection.line(memory.key, number))?)
    }

    /// A change is mostly agreed in the lines after the one that brings the matter up, so those are included.
    fn of_follow_ups(&self, earlier: &Excerpt, follow_ups: Vec<FollowUp>) -> Result<Vec<Excerpt>> {
        let mut excerpts = Vec::new();
        let mut score = earlier.score;
        for FollowUp { memory, line, .. } in follow_ups {
            score -= SCORE_STEP_IN_CHAIN;
            let mut lines = self.selection.lines_from(memory.key, line, FOLLOW_UP_LINES)?;
            shorten_lines(&mut lines, &[]);
            while lines.split_last().is_some_and(|(_, before)| text_bytes(before) >= FOLLOW_UP_BYTES) {
                lines.pop();
            }
            let follows = Some(earlier.memory.id.clone());
            excerpts
                .extend(Excerpt::new(&memory, lines, score).map(|excerpt| Excerpt { follows, ..excerpt }));
        }
        Ok(excerpts)
    }

    /// For a request that names only a time or asks for promises, and for a call without a request.
    pub fn without_subject(&self) -> Result<(Vec<Excerpt>, Caveats)> {
        if self.request.time.is_none() && self.request.promises.is_none() {
            return Ok((self.newest()?, Caveats::default()));
        }
        let window = self.request.period().or(self.time_preference.around).unwrap_or_default();
        let mut excerpts = Vec::new();
        for memory in
            self.store.select(&Filter { window, ..self.filter.clone() })?.newest(MAX_READ_WITHOUT_SUBJECT)?
        {
            if excerpts.len() > self.limit {
                break;
            }
            excerpts.extend(self.weightiest(&memory)?);
        }
        // A note may be only the assistant's own turn of a moment ago, so what was spoken comes first.
        excerpts.sort_by_key(|excerpt| (excerpt.memory.is_media, excerpt.memory.is_note()));
        let caveats = Caveats { is_time_empty: excerpts.is_empty(), ..Caveats::default() };
        if excerpts.is_empty() && self.request.promises.is_none() {
            excerpts.extend(
                self.newest()?
                    .into_iter()
                    .take(MAX_WEAK_MEMORIES)
                    .map(|excerpt| Excerpt { is_weak: true, ..excerpt }),
            );
        }
        Ok((excerpts, caveats))
    }

    fn weightiest(&self, memory: &Memory) -> Result<Vec<Excerpt>> {
        let wants_all = self.request.promises.is_some() || self.request.is_just_now();
        if memory.is_note() {
            let parts = self.selection.lines_from(memory.key, 1, NOTE_PARTS as usize)?;
            return Ok(if self.request.promises.is_some() {
                Vec::new()
            } else {
                Vec::from_iter(Excerpt::new(memory, parts, 0.0))
            });
        }
        let mut found =
            self.around_lines(memory, 0.0, &lines_without_subject(self.store, self.request, memory)?)?;
        if !wants_all {
            found.truncate(EXCERPTS_OF_A_GLANCE);
        }
        for excerpt in &mut found {
            shorten_lines(&mut excerpt.lines, &[]);
        }
        Ok(found)
    }

    /// One excerpt of each of the newest memories in the period `around`, and of each of the newest of all.
    fn newest(&self) -> Result<Vec<Excerpt>> {
        let mut excerpts: Vec<Excerpt> = Vec::new();
        for window in self.time_preference.around.into_iter().chain([Window::default()]) {
            let selection = self.store.select(&Filter { window, ..self.filter.clone() })?;
            // One more is read, so that the packet can say that there is more.
            for memory in selection.newest(self.limit + 1)? {
                if excerpts.iter().any(|excerpt| excerpt.memory.key == memory.key) {
                    continue;
                }
                let mut lines = if memory.is_note() {
                    selection.lines_from(memory.key, 1, NOTE_PARTS as usize)?
                } else {
                    selection.lines_up_to(memory.key, memory.total, SAMPLE_LINES)?
                };
                shorten_lines(&mut lines, &[]);
                excerpts.extend(Excerpt::new(&memory, lines, 0.0));
            }
        }
        order(&mut excerpts, self.time_preference);
        Ok(excerpts)
    }
}

fn text_bytes(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.text.len()).sum()
}
