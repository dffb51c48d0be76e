//! `search_memory`.

use earmark_core::argument::{choose, given};
use earmark_core::message;
use earmark_core::ports::Clock;
use earmark_core::render::search::{Findings, render};
use earmark_core::search::filter::{Filter, Owner};
use earmark_core::text::QueryTerm;
use earmark_core::time::{TimeReader, Window};
use earmark_store::Store;

use super::hits::HitFinder;
use super::ongoing::ongoing_in;
use crate::query::limit::checked_limit;
use crate::query::retrieval::Retrieval;
use crate::runtime::error::{Error, Result};

const DEFAULT_LIMIT: usize = 5;
const MAX_LIMIT: usize = 20;
const SCOPES: [(&str, &Owner); 3] =
    [("mine", &Owner::User), ("shared", &Owner::AnySharer), ("all", &Owner::Anyone)];

/// The arguments as the caller gave them. An empty text means that the argument was left out.
pub(crate) struct SearchArguments {
    pub query: String,
    pub scope: String,
    pub time_from: String,
    pub time_to: String,
    pub limit: Option<i32>,
    /// With this, the result is one page of all matches, and has no text.
    pub offset: Option<u32>,
}

pub(crate) struct SearchResult {
    pub text: String,
    pub findings: Findings,
    /// The query's terms, with which a client's view can highlight the hits.
    pub terms: Vec<QueryTerm>,
}

pub(crate) fn search_memory(
    store: &Store,
    clock: &dyn Clock,
    retrieval: &Retrieval,
    arguments: &SearchArguments,
) -> Result<SearchResult> {
    let times = TimeReader::of(clock);
    let (now, zone) = (times.now, &times.zone);
    let query = given(&arguments.query)
        .ok_or_else(|| Error::invalid(message!("[query] is empty; give a topic, or use [list_memory]")))?;
    let owner = choose("scope", given(&arguments.scope).unwrap_or("mine"), &SCOPES)?;
    let window = times.window(given(&arguments.time_from), given(&arguments.time_to))?;
    let limit = checked_limit(arguments.limit, DEFAULT_LIMIT, MAX_LIMIT)?;
    let mut request = retrieval.request(query, &times)?;
    if window != Window::default() {
        request = request.without_time(query);
    }
    let queries = retrieval.query_for(&request)?;

    let (mut findings, terms) = store.read(|store| -> Result<_> {
        let may_be_ongoing = *owner != Owner::AnySharer && window.overlaps(now, now);
        let finder = HitFinder {
            store,
            request: &request,
            filter: Filter::finished_recordings(owner.clone(), window),
            ongoing: if may_be_ongoing { ongoing_in(store, window, now)? } else { Vec::new() },
            limit,
            offset: arguments.offset.map(|offset| offset as usize),
        };
        let mut search = retrieval.search(store, &store.select(&finder.filter)?, queries)?;
        Ok((finder.find(&mut search)?, search.terms()))
    })?;
    findings.caveats.on_time = request.note_on_time(zone);
    let text = if arguments.offset.is_some() { String::new() } else { render(&mut findings, zone) };
    Ok(SearchResult { text, findings, terms })
}
