//! Finds the excerpts for a request, in the order in which they should fill the packet.

use std::cmp::Reverse;

use earmark_core::model::commitment::State;
use earmark_core::model::memory::Memory;
use earmark_core::render::caveats::Caveats;
use earmark_core::search::excerpt::Excerpt;
use earmark_core::search::filter::Filter;
use earmark_core::search::picking::Order;
use earmark_core::search::{Request, TimePreference};
use earmark_core::time::Window;

use crate::query::retrieval::{
    MAX_READ_WITHOUT_SUBJECT, RankOptions, Results, Search, asked_commitments, shorten_lines,
};
use crate::runtime::error::Result;

/// How many parts of a note make an excerpt.
pub(super) const NOTE_PARTS: u32 = 2;
/// How many lines stand for a recording in which no line matched.
const SAMPLE_LINES: usize = 3;
/// This many passages are read for each excerpt that is wanted, since some are merged and some do not fit.
const PASSAGES_PER_EXCERPT: usize = 3;
/// A conversation that is shown only for its time gives at most this many excerpts.
const EXCERPTS_OF_A_GLANCE: usize = 2;
/// If the time that was asked about has nothing, this many of the newest memories are shown as weak.
const MAX_WEAK_MEMORIES: usize = 5;
/// When the newest come first, relevance does not order the excerpts. So each needs this fraction of the best score.
const MIN_FRACTION_OF_BEST_WHEN_RECENT: f32 = 0.4;

pub(super) struct ExcerptFinder<'a> {
    pub results: Results<'a>,
    /// The filter of the selection of `results`.
    pub filter: &'a Filter,
    pub request: &'a Request,
    /// What the arguments `recent` and `around`, and the request's words of time, ask for.
    pub time_preference: TimePreference,
    pub about_assistant: bool,
    pub limit: usize,
}

impl ExcerptFinder<'_> {
    pub fn find(&self, search: &mut Search) -> Result<(Vec<Excerpt>, Order, Caveats)> {
        let Results { store, selection, .. } = self.results;
        if self.request.promises.is_some() {
            let mut open = selection.commitments()?;
            open.retain(|each| each.state == State::Open && !each.is_shared);
            let has_topic = asked_commitments(store, selection, self.request, search, &mut open)?;
            if !open.is_empty() || !has_topic {
                open.truncate(self.limit + 1);
                let excerpts = self
                    .results
                    .of_commitments(&open)?
                    .into_iter()
                    .flat_map(|found| found.excerpts)
                    .collect();
                return Ok((
                    excerpts,
                    Order::AsRanked,
                    Caveats { is_time_empty: open.is_empty(), ..Caveats::default() },
                ));
            }
        }
        let (found, order, caveats) = if search.has_queries() {
            let order = if self.time_preference.newest { Order::NewestFirst } else { Order::AsSpoken };
            (self.answering(search)?, order, search.caveats())
        } else if self.request.time.is_some() {
            (self.of_the_time()?, Order::AsRanked, Caveats::default())
        } else {
            (self.newest()?, Order::AsRanked, Caveats::default())
        };
        let is_time_empty = !found.iter().any(|excerpt| excerpt.is_preferred);

        let mut ranked = Vec::new();
        for (rank, excerpt) in found.iter().enumerate() {
            ranked.extend(if rank == 0 {
                self.results.with_history(excerpt)?
            } else {
                self.results.after_latest_words(excerpt)?
            });
        }
        Ok((ranked, order, Caveats { is_time_empty, ..caveats }))
    }

    fn answering(&self, search: &mut Search) -> Result<Vec<Excerpt>> {
        let time_preference = self.time_preference.clone();
        let options = RankOptions {
            time_preference,
            uses_assistant_vectors: self.about_assistant,
            ..RankOptions::best(self.limit)
        };
        let mut matches = search.rank(self.results.selection, &options)?;
        let mut scores: Vec<f32> =
            matches.iter().flat_map(|each| &each.passages).map(|passage| passage.score).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        let mut min_score = scores.get(PASSAGES_PER_EXCERPT * self.limit).copied().unwrap_or(f32::MIN);
        if self.time_preference.newest
            && let Some(best) = matches.first().filter(|best| best.is_sure)
        {
            min_score = best.score * MIN_FRACTION_OF_BEST_WHEN_RECENT;
            matches.sort_by_key(|each| (!each.is_sure, Reverse(each.memory.started)));
            matches.truncate(self.limit + 1);
        }

        let mut excerpts = Vec::new();
        for matched in matches.iter().filter(|each| each.score >= min_score) {
            let Some(found) = self.results.of_match(search, matched, min_score)? else { continue };
            if found.excerpts.is_empty() && matched.is_sure {
                // The recording matched by its title or its people, so its weightiest lines stand for it.
                let sample = self.weightiest(&found.card.memory, &Request::default(), 1)?.pop();
                excerpts.extend(sample.map(|excerpt| Excerpt { score: matched.score, ..excerpt }));
            }
            excerpts.extend(found.excerpts);
        }
        for excerpt in &mut excerpts {
            excerpt.is_preferred = self.time_preference.covers(excerpt.memory.started, excerpt.memory.ended);
        }
        excerpts.sort_by(|a, b| a.memory.is_media.cmp(&b.memory.is_media).then(b.score.total_cmp(&a.score)));
        if self.time_preference.newest {
            Order::NewestFirst.sort(&mut excerpts);
        }
        excerpts.truncate(PASSAGES_PER_EXCERPT * self.limit);
        Ok(excerpts)
    }

    /// For a request that names only a time.
    fn of_the_time(&self) -> Result<Vec<Excerpt>> {
        let limit_of_each = if self.request.is_just_now() { self.limit } else { EXCERPTS_OF_A_GLANCE };
        let mut excerpts = Vec::new();
        for &window in &self.time_preference.periods {
            let enough = excerpts.len() + self.limit;
            for memory in self
                .results
                .store
                .select(&Filter { window, ..self.filter.clone() })?
                .newest(MAX_READ_WITHOUT_SUBJECT)?
            {
                if excerpts.len() > enough {
                    break;
                }
                let own = self.weightiest(&memory, self.request, limit_of_each)?;
                excerpts.extend(own.into_iter().map(|excerpt| Excerpt { is_preferred: true, ..excerpt }));
            }
        }
        // A note may be only the assistant's own turn of a moment ago, so what was spoken comes first.
        excerpts.sort_by_key(|excerpt| (excerpt.memory.is_media, excerpt.memory.is_note()));
        if excerpts.is_empty() {
            let newest = self.newest()?.into_iter().take(MAX_WEAK_MEMORIES);
            excerpts.extend(newest.map(|excerpt| Excerpt { is_weak: true, is_preferred: false, ..excerpt }));
        }
        Ok(excerpts)
    }

    fn weightiest(&self, memory: &Memory, request: &Request, limit: usize) -> Result<Vec<Excerpt>> {
        let found =
            if memory.is_note() { Vec::new() } else { self.results.of_key_lines(memory, request, limit)? };
        if found.is_empty() && (memory.is_note() || request.time.is_none()) {
            return Ok(Vec::from_iter(self.sample(memory)?));
        }
        Ok(found)
    }

    /// The start of a note, or the end of a recording.
    fn sample(&self, memory: &Memory) -> Result<Option<Excerpt>> {
        let selection = self.results.selection;
        let mut lines = if memory.is_note() {
            selection.lines_from(memory.key, 1, NOTE_PARTS as usize)?
        } else {
            selection.lines_up_to(memory.key, memory.total, SAMPLE_LINES)?
        };
        shorten_lines(&mut lines, &[]);
        Excerpt::new(memory, lines, 0.0).map(|excerpt| self.results.with_labels(excerpt)).transpose()
    }

    /// One excerpt of each of the newest memories in the preferred time, and of each of the newest of all.
    fn newest(&self) -> Result<Vec<Excerpt>> {
        let mut excerpts: Vec<Excerpt> = Vec::new();
        for window in self.time_preference.periods.iter().copied().chain([Window::default()]) {
            // One more is read, so that the packet can say that there is more.
            for memory in self
                .results
                .store
                .select(&Filter { window, ..self.filter.clone() })?
                .newest(self.limit + 1)?
            {
                if excerpts.iter().all(|excerpt| excerpt.memory.key != memory.key) {
                    excerpts.extend(
                        self.sample(&memory)?
                            .map(|excerpt| Excerpt { is_preferred: window != Window::default(), ..excerpt }),
                    );
                }
            }
        }
        Order::NewestFirst.sort(&mut excerpts);
        Ok(excerpts)
    }
}
