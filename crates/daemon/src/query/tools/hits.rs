//! Finds the memories that `search_memory` shows, and the lines of each.

use earmark_core::model::commitment::State;
use earmark_core::model::memory::Memory;
use earmark_core::render::search::{Findings, Hit};
use earmark_core::search::filter::Filter;
use earmark_core::search::picking::Card;
use earmark_core::search::{Match, Request, TimePreference};
use earmark_store::{Reader, Selection};

use crate::query::retrieval::{
    Found, MAX_READ_WITHOUT_SUBJECT, RankOptions, Results, Search, asked_commitments,
};
use crate::runtime::error::Result;

/// Every page ranks this many, so that all pages agree on the order.
const MAX_PAGED_MATCHES: usize = 500;
const MAX_FURTHER_LINES: usize = 30;
/// A conversation that is shown only for its time gives at most this many excerpts.
const KEY_EXCERPTS: usize = 5;

pub(super) struct HitFinder<'a> {
    pub store: &'a Reader<'a>,
    pub request: &'a Request,
    /// It lets through the finished memories that may be shown.
    pub filter: Filter,
    /// The ongoing memories that may be shown.
    pub ongoing: Vec<Memory>,
    pub limit: usize,
    /// How many sure matches to skip, if the caller pages through them.
    pub offset: Option<usize>,
}

impl<'a> HitFinder<'a> {
    pub fn find(&self, search: &mut Search) -> Result<Findings> {
        let finished = self.store.select(&self.filter)?;
        let ongoing =
            self.store.select(&Filter::default())?.among(self.ongoing.iter().map(|memory| memory.key));
        if self.request.promises.is_some() {
            let (mut found, mut has_topic) = (Vec::new(), false);
            for selection in [&ongoing, &finished] {
                let mut open = selection.commitments()?;
                open.retain(|each| each.state == State::Open);
                has_topic = asked_commitments(self.store, selection, self.request, search, &mut open)?;
                found.extend(self.results(selection).of_commitments(&open)?);
            }
            if !found.is_empty() || !has_topic {
                return self.listing(found, search);
            }
        }
        if search.has_queries() {
            self.answering(search, &finished, &ongoing)
        } else {
            self.listing(self.of_the_time(&finished, &ongoing)?, search)
        }
    }

    fn results(&self, selection: &'a Selection<'a>) -> Results<'a> {
        Results { store: self.store, selection, note_parts: 1 }
    }

    fn answering(&self, search: &mut Search, finished: &Selection, ongoing: &Selection) -> Result<Findings> {
        let found = |search: &Search, selection: &Selection, matches: &[Match]| -> Result<Vec<Found>> {
            let results = self.results(selection);
            matches.iter().filter_map(|each| results.of_match(search, each, f32::MIN).transpose()).collect()
        };
        let mut pinned = Vec::new();
        for memory in &self.ongoing {
            // Each is ranked alone, so that no better match pushes it out.
            let mut matches = search.rank(&ongoing.among([memory.key]), &RankOptions::best(1))?;
            // What was said just now is in the ongoing memory, whatever words were used for it.
            matches.retain(|each| each.is_sure || self.request.is_just_now());
            pinned.extend(
                Results::cards(found(search, ongoing, &matches)?)
                    .into_iter()
                    .map(|card| Card { is_weak: false, ..card }),
            );
        }
        pinned.retain(|card| !card.lines.is_empty());

        let time_preference = TimePreference { newest: false, periods: self.request.periods() };
        let is_in_time = |each: &Match| time_preference.covers(each.memory.started, each.memory.ended);
        let wanted = if self.offset.is_some() { MAX_PAGED_MATCHES } else { self.limit };
        let mut matches = search.rank(
            finished,
            &RankOptions { time_preference: time_preference.clone(), ..RankOptions::best(wanted) },
        )?;
        matches.sort_by_key(|each| (!each.is_sure, each.memory.is_media, !is_in_time(each)));
        let sure_count = matches.iter().filter(|each| each.is_sure).count().min(MAX_PAGED_MATCHES);
        let mut findings =
            Findings { caveats: search.caveats(), total: pinned.len() + sure_count, ..Findings::default() };
        findings.caveats.is_time_empty = pinned.is_empty() && !matches.iter().any(is_in_time);

        let cards = if let Some(offset) = self.offset {
            let skipped = offset - pinned.drain(..offset.min(pinned.len())).count();
            matches.drain(..skipped.min(sure_count));
            matches.truncate(self.limit);
            findings.has_more = sure_count > skipped + self.limit;
            Results::cards(found(search, finished, &matches)?)
        } else {
            // Sure matches from other times must leave a place for the closest from the time that was asked about.
            if let Some(index) =
                matches.iter().position(is_in_time).filter(|&index| index >= self.limit && self.limit > 1)
            {
                matches.swap(self.limit - 1, index);
            }
            matches.truncate(self.limit);
            let cards = self.results(finished).cards_with_latest_words(
                &found(search, finished, &matches)?,
                self.limit,
                &[],
            )?;
            findings.has_more = cards.iter().filter(|card| !card.is_weak).count() < sure_count;
            cards
        };
        for card in pinned.into_iter().chain(cards) {
            let list = if card.is_weak { &mut findings.weak } else { &mut findings.hits };
            list.push(self.hit(card, search)?);
        }
        Ok(findings)
    }

    /// The newest memories of the request's time, each with the lines that settle or promise something.
    fn of_the_time(&self, finished: &Selection, ongoing: &Selection) -> Result<Vec<Found>> {
        let mut memories = Vec::new();
        for window in self.request.periods() {
            memories.extend(
                self.store
                    .select(&Filter { window, ..self.filter.clone() })?
                    .newest(MAX_READ_WITHOUT_SUBJECT)?,
            );
        }
        memories.sort_by_key(|memory| memory.is_media);
        // One more is read, to learn whether there are more.
        let wanted = if self.offset.is_some() { usize::MAX } else { self.ongoing.len() + self.limit + 1 };
        let mut found = Vec::new();
        for memory in self.ongoing.iter().cloned().chain(memories) {
            let selection = if memory.is_finished() { finished } else { ongoing };
            let excerpts = self.results(selection).of_key_lines(&memory, self.request, KEY_EXCERPTS)?;
            if !excerpts.is_empty() {
                found.push(Found::listed(memory, excerpts));
            }
            if found.len() == wanted {
                break;
            }
        }
        Ok(found)
    }

    /// The findings for memories that were not ranked. The ongoing ones come first.
    fn listing(&self, found: Vec<Found>, search: &Search) -> Result<Findings> {
        let mut findings = Findings { total: found.len(), ..Findings::default() };
        findings.caveats.is_time_empty = found.is_empty();
        let found: Vec<Found> = found.into_iter().skip(self.offset.unwrap_or(0)).collect();
        let limit = self.limit + found.iter().filter(|each| !each.card.memory.is_finished()).count();
        findings.has_more = found.len() > limit;
        for card in Results::cards(found.into_iter().take(limit).collect()) {
            findings.hits.push(self.hit(card, search)?);
        }
        Ok(findings)
    }

    fn hit(&self, mut card: Card, search: &Search) -> Result<Hit> {
        let mut others = search.lines_with_words(card.memory.key);
        others.retain(|&number| card.lines.iter().all(|line| line.number != number));
        let mut further_lines = Vec::new();
        for &number in others.iter().take(if self.offset.is_some() { MAX_FURTHER_LINES } else { 0 }) {
            further_lines.extend(self.store.line(card.memory.key, number)?);
        }
        if card.memory.is_finished() && self.offset.is_none() {
            // These lines are shown without their neighbours. A model must read the page before it says who spoke one.
            for line in &mut card.lines {
                (line.mark, line.person) = (None, None);
            }
        }
        Ok(Hit { more_lines: if card.is_weak { 0 } else { others.len() }, card, further_lines })
    }
}
