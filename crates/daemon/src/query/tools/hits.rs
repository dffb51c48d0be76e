//! Finds the memories that `search_memory` shows, and the lines of each.

use earmark_core::model::memory::Memory;
use earmark_core::render::search::{Findings, Hit, MAX_MATCHED_LINES, MAX_WEAK_LINES};
use earmark_core::search::filter::Filter;
use earmark_core::search::{Request, ScoredLine, TimePreference, pick_lines};
use earmark_store::Reader;

use crate::query::retrieval::{
    FollowUpFinder, MAX_READ_WITHOUT_SUBJECT, RankOptions, Ranked, Ranking, Search, lines_for,
    lines_without_subject,
};
use crate::runtime::error::Result;

/// Every page ranks this many, so that all pages agree on the order.
const MAX_PAGED_MATCHES: usize = 500;
const MAX_FURTHER_LINES: usize = 30;
/// Following a chain of later memories costs more than the search itself, so only the best hits get one.
const HITS_WITH_CHAINS: usize = 2;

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

impl HitFinder<'_> {
    pub fn answering(&self, search: &mut Search) -> Result<Findings> {
        let mut findings = Findings { caveats: search.caveats(), ..Findings::default() };
        let period = self.request.period();
        for memory in &self.ongoing {
            // Each is ranked alone, so that no better match pushes it out.
            let alone = self.store.select(&Filter::default())?.among([memory.key]);
            let Ranking { sure, weak } = search.rank(&alone, RankOptions::best(1))?;
            // What was said just now is in the ongoing memory, whatever words were used for it.
            let also_shown = if self.request.is_just_now() { weak } else { Vec::new() };
            for ranked in sure.iter().chain(&also_shown) {
                let hit = self.hit(
                    memory.clone(),
                    &lines_for(self.store, self.request, search, ranked, memory)?,
                    MAX_MATCHED_LINES,
                )?;
                if !hit.lines.is_empty() {
                    findings.hits.push(hit);
                }
            }
        }

        let options = RankOptions {
            time_preference: TimePreference { newest: false, around: period },
            ..RankOptions::best(if self.offset.is_some() { MAX_PAGED_MATCHES } else { self.limit })
        };
        let Ranking { mut sure, mut weak } = search.rank(&self.store.select(&self.filter)?, options)?;
        let is_in_period = |ranked: &Ranked| ranked.best().scored.is_in(period);
        for list in [&mut sure, &mut weak] {
            list.sort_by_key(|ranked| (ranked.best().scored.memory.is_media, !is_in_period(ranked)));
        }
        let [has_sure_in_period, has_weak_in_period] =
            [&sure, &weak].map(|list| list.iter().any(is_in_period));
        findings.caveats.is_time_empty =
            !has_sure_in_period && !has_weak_in_period && findings.hits.is_empty();
        sure.truncate(MAX_PAGED_MATCHES);
        findings.total = findings.hits.len() + sure.len();
        if let Some(offset) = self.offset {
            let ongoing_skipped = findings.hits.drain(..offset.min(findings.hits.len())).count();
            sure.drain(..(offset - ongoing_skipped).min(sure.len()));
        }
        // Sure matches from other times must leave a place for the closest from the time that was asked about.
        let keeps_a_place =
            !has_sure_in_period && has_weak_in_period && self.limit > 1 && self.offset.is_none();
        let sure_limit = self.limit - usize::from(keeps_a_place);
        findings.has_more = sure.len() > sure_limit;
        sure.truncate(sure_limit);
        weak.truncate(self.limit - sure.len());

        // A later change matters also when it lies outside the call's window, or is being talked about now.
        let visible = self.store.select(&Filter { owner: self.filter.owner.clone(), ..Filter::default() })?;
        let follow_ups = FollowUpFinder { store: self.store, visible: &visible };
        for (rank, ranked) in sure.iter().enumerate() {
            let Some(memory) = self.store.memory(ranked.key())? else { continue };
            let scored = lines_for(self.store, self.request, search, ranked, &memory)?;
            let later = if rank < HITS_WITH_CHAINS {
                follow_ups.after_best(&memory, &scored)?
            } else {
                follow_ups.directly_after_best(&memory, &scored)?
            };
            findings.hits.push(Hit { later, ..self.hit(memory, &scored, MAX_MATCHED_LINES)? });
        }
        for ranked in &weak {
            let Some(memory) = self.store.memory(ranked.key())? else { continue };
            findings.weak.push(self.hit(memory, &search.scored_lines(ranked.best()), MAX_WEAK_LINES)?);
        }
        Ok(findings)
    }

    /// The newest memories of the request's time, each with the lines that settle or promise something.
    pub fn without_subject(&self) -> Result<Findings> {
        let window = self.request.period().unwrap_or(self.filter.window);
        let mut finished =
            self.store.select(&Filter { window, ..self.filter.clone() })?.newest(MAX_READ_WITHOUT_SUBJECT)?;
        finished.sort_by_key(|memory| memory.is_media);
        let mut findings = Findings::default();
        let limit = if self.offset.is_some() { MAX_READ_WITHOUT_SUBJECT } else { self.limit };
        for memory in self.ongoing.iter().cloned().chain(finished) {
            let scored = lines_without_subject(self.store, self.request, &memory)?;
            if scored.is_empty() {
                continue;
            }
            if findings.hits.iter().filter(|hit| hit.memory.is_finished()).count() == limit {
                findings.has_more = true;
                break;
            }
            let hit = self.hit(memory, &scored, MAX_MATCHED_LINES)?;
            let more_lines = if self.request.promises.is_some() { hit.more_lines } else { 0 };
            findings.hits.push(Hit { more_lines, ..hit });
        }
        findings.caveats.is_time_empty = findings.hits.is_empty();
        findings.total = findings.hits.len();
        if let Some(offset) = self.offset {
            findings.hits = findings.hits.into_iter().skip(offset).take(self.limit).collect();
        }
        Ok(findings)
    }

    fn hit(&self, memory: Memory, scored: &[ScoredLine], max_lines: usize) -> Result<Hit> {
        let mut lines = pick_lines(scored, max_lines, |number| self.store.line(memory.key, number))?;
        let is_shown = |number| lines.iter().any(|line| line.number == number);
        let others: Vec<_> = scored.iter().filter(|line| line.has_words && !is_shown(line.number)).collect();
        let mut further_lines = Vec::new();
        if self.offset.is_some() {
            for other in others.iter().take(MAX_FURTHER_LINES) {
                further_lines.extend(self.store.line(memory.key, other.number)?);
            }
        }
        for list in [&mut lines, &mut further_lines] {
            list.sort_by_key(|line| line.number);
            if memory.is_finished() {
                // These lines are shown without their neighbours. A model must read the page before it says who spoke one.
                for line in list {
                    line.mark = None;
                    line.person = None;
                }
            }
        }
        Ok(Hit { memory, lines, more_lines: others.len(), further_lines, later: Vec::new() })
    }
}
