//! Converts the review of a week into its message.

use earmark_api::GetWeekReviewResponse;
use earmark_core::render::commitment::Listed;
use earmark_core::search::excerpt::Excerpt;
use earmark_core::time::TimeReader;

use super::agent_tools::person_minutes;
use super::commitments::commitments;
use super::service::Stages;
use super::wire;
use crate::query::notes;
use crate::runtime::error::Result;

/// With this many in each of its lists, the reply still fits in the 4 MB that a client accepts.
const MAX_LISTED: usize = 100;

pub(super) fn review(stages: &Stages, date: &str) -> Result<GetWeekReviewResponse> {
    let times = &TimeReader::of(&*stages.clock);
    let week = notes::week_review(&stages.library, date, times)?;
    let facts = |all: &[Excerpt]| wire::excerpts(all.iter().take(MAX_LISTED), &times.zone);
    let tasks = |all: &[Listed]| commitments(&all[..all.len().min(MAX_LISTED)], times);
    let lengths =
        [week.decided.len(), week.changed.len(), week.done.len(), week.overdue.len(), week.open.len()];
    Ok(GetWeekReviewResponse {
        monday: week.monday.to_string(),
        decided: facts(&week.decided),
        changed: facts(&week.changed),
        done: tasks(&week.done),
        overdue: tasks(&week.overdue),
        open: tasks(&week.open),
        minutes_by_person: week.time_by_person.iter().map(person_minutes).collect(),
        omitted: lengths.iter().map(|length| length.saturating_sub(MAX_LISTED) as u32).sum(),
    })
}
