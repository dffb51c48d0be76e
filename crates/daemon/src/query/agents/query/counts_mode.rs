//! The mode `counts`, which gives totals without any text of the memories.

use earmark_core::limits::MAX_NAME_CHARS;
use earmark_core::model::memory::Collection;
use earmark_core::model::note::Kind;
use earmark_core::render::query::{Counts, QueryResult, Tally};
use earmark_core::text::focus;
use earmark_store::Selection;

use super::entries::{EntryFinder, MAX_RANKING_DEPTH};
use crate::runtime::error::Result;

/// With names of any length, this many still fit in a result.
const MAX_PEOPLE: usize = 50;

/// Counts the memories of `selection`. If the call has questions, it counts only those that answer one.
pub(super) fn counts(selection: &Selection, finder: &mut EntryFinder) -> Result<QueryResult> {
    let mut counts = Counts::default();
    let mut counted = selection.clone();
    if !finder.is_listing() {
        let ranking = finder.rank_sure(selection, MAX_RANKING_DEPTH)?;
        counts.is_lower_bound = ranking.len() > MAX_RANKING_DEPTH;
        counted = selection.among(ranking.iter().take(MAX_RANKING_DEPTH).map(|each| each.memory.key));
    }
    let totals = counted.count_by_kind()?;
    counts.time_by_person = counted.time_by_person(MAX_PEOPLE)?;
    for time in &mut counts.time_by_person {
        time.name = focus(&time.name, &[], MAX_NAME_CHARS);
    }
    for total in &totals {
        match total.collection {
            Collection::Recordings => counts.recordings += total.count,
            Collection::Notes => counts.notes += total.count,
        }
    }
    for (name, kind) in Kind::NAMES {
        let count = totals.iter().filter(|total| total.kind == kind).map(|total| total.count).sum();
        if count > 0 {
            counts.kinds.push(Tally { name: name.to_owned(), count });
        }
    }
    Ok(QueryResult { counts: Some(counts), ..QueryResult::default() })
}
