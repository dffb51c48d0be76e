//! The mode `commitments`. What the user owes comes before what others owe, and in each the earliest date first.

use earmark_core::argument::given;
use earmark_core::render::query::QueryResult;
use earmark_core::search::Request;
use earmark_core::search::filter::Filter;
use earmark_core::time::TimeReader;
use earmark_store::Reader;

use super::arguments::QueryArguments;
use super::cursors::PageCursor;
use super::entries::EntryFinder;
use super::reply::{Continuation, Findings};
use crate::library::commitments::listed;
use crate::query::retrieval::{Retrieval, asked_commitments};
use crate::runtime::error::Result;

/// An assistant passes on a whole question, such as "What did I promise Kim this week?". The time in it counts only
/// if no argument gives one.
pub(super) fn read_request(
    retrieval: &Retrieval,
    arguments: &QueryArguments,
    times: &TimeReader,
) -> Result<Request> {
    retrieval.find_promises(&times.zone)?;
    let Some(query) = given(&arguments.query) else { return Ok(Request::default()) };
    let mut request = retrieval.request(query, times)?;
    if given(&arguments.timeframe).is_some() || arguments.from_ms.or(arguments.to_ms).is_some() {
        request.time = None;
    }
    Ok(request)
}

pub(super) fn commitments(
    store: &Reader,
    filter: &Filter,
    request: &Request,
    finder: &mut EntryFinder,
    cursor: PageCursor,
    limit: usize,
) -> Result<Findings> {
    let (selection, states, last_shown) =
        (finder.results.selection, cursor.arguments.checked_states()?, cursor.last_commitment());
    let mut found = selection.commitments()?;
    found.retain(|each| {
        let spoken = each.made_in.line.start;
        states.contains(&each.state)
            && filter.window.overlaps(spoken, spoken)
            && Some(each.position()) > last_shown
    });
    asked_commitments(store, selection, request, &mut finder.search, &mut found)?;
    let has_more = found.len() > limit;
    found.truncate(limit);
    Ok(Findings {
        result: QueryResult { commitments: listed(store, found)?, has_more, ..QueryResult::default() },
        continuation: Continuation::Commitments(Box::new(cursor)),
    })
}
