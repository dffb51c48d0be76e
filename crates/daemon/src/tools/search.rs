//! `search_memory`.

use earmark_api::{SearchHit, SearchMemoryRequest, SearchMemoryResponse};
use earmark_core::render::search::{Hit, ROWS, render};
use earmark_core::search::{Match, pick_rows};
use earmark_core::text::quoted;
use earmark_store::{Reader, Scope};

use super::list::ongoing_in;
use super::{checked_limit, given, window};
use crate::State;
use crate::error::{Error, Result};
use crate::retrieval::{Question, Search};
use crate::service::wire;

const DEFAULT_LIMIT: usize = 5;
const MAX_LIMIT: usize = 20;
const MAX_QUERY_CHARS: usize = 2000;

pub(crate) fn search_memory(state: &State, request: &SearchMemoryRequest) -> Result<SearchMemoryResponse> {
    let query = checked_query(&request.query)?;
    let scope = checked_scope(&request.scope)?;
    let window = window(state, &request.time_from, &request.time_to)?;
    let limit = checked_limit(request.limit, DEFAULT_LIMIT, MAX_LIMIT)?;
    let now = state.clock.now();
    let question = Question::new(state, query)?;

    let (mut hits, has_more) = state.store.read(|store| -> Result<_> {
        let search = Search::new(store, &question)?;
        let mut hits = Vec::new();
        if scope != Scope::Shared && window.overlaps(now, now) {
            for memory in ongoing_in(state, store, window)? {
                for found in search.rank(Vec::from_iter(store.candidate(memory.key)?), 1)? {
                    hits.extend(hit(store, &search, &found)?.filter(|hit| !hit.lines.is_empty()));
                }
            }
        }
        let ranked = search.rank(store.candidates(scope, window)?, limit)?;
        for found in ranked.iter().take(limit) {
            hits.extend(hit(store, &search, found)?);
        }
        Ok((hits, ranked.len() > limit))
    })?;

    let zone = &state.clock.zone();
    let text = render(&mut hits, has_more, zone);
    let hits = hits.iter().map(|Hit { memory, lines, .. }| SearchHit {
        memory: Some(wire::memory(memory, zone)),
        lines: wire::lines(lines, memory, zone),
    });
    Ok(SearchMemoryResponse { text, hits: hits.collect() })
}

fn hit(store: &Reader, search: &Search, found: &Match) -> Result<Option<Hit>> {
    let Some(memory) = store.memory(found.memory.key)? else { return Ok(None) };
    let scored = search.lines(found);
    let mut lines = pick_rows(&scored, ROWS, |number| store.line(memory.key, number))?;
    lines.sort_by_key(|line| line.number);
    if memory.is_finished() {
        // Ranked rows carry no speaker: a model must read the page before it attributes one.
        lines.iter_mut().for_each(|line| line.mark = None);
    }
    let unshown =
        scored.iter().filter(|each| each.has_words && lines.iter().all(|line| line.number != each.number));
    Ok(Some(Hit { more_lines: unshown.count(), memory, lines }))
}

fn checked_query(query: &str) -> Result<&str> {
    let query =
        given(query).ok_or_else(|| Error::invalid("query is empty; give a topic, or use list_memory"))?;
    match query.chars().count() {
        ..=MAX_QUERY_CHARS => Ok(query),
        length => {
            Err(Error::invalid(format!("query has {length} characters; shorten it to {MAX_QUERY_CHARS}")))
        }
    }
}

fn checked_scope(scope: &str) -> Result<Scope> {
    match given(scope) {
        None | Some("mine") => Ok(Scope::Mine),
        Some("shared") => Ok(Scope::Shared),
        Some("all") => Ok(Scope::All),
        Some(other) => {
            Err(Error::invalid(format!("scope is {}, but must be mine, shared or all", quoted(other))))
        }
    }
}
