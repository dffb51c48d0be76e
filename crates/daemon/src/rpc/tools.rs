//! Converts the messages of `list_memory`, `search_memory` and `fetch_transcript`.

use earmark_api::{
    FetchTranscriptRequest, FetchTranscriptResponse, ListMemoryRequest, ListMemoryResponse, MovedLines,
    SearchHit, SearchMemoryRequest, SearchMemoryResponse, Span,
};
use earmark_core::model::moved;
use earmark_core::ports::Clock;
use earmark_core::render::fields::{MATCHED_LINE_LIMIT, shortened};
use earmark_core::render::search::{Findings, Hit};
use earmark_core::text::{QueryTerm, places_of};
use earmark_store::Store;
use jiff::tz::TimeZone;

use super::wire;
use crate::query::retrieval::Retrieval;
use crate::query::tools::{self, ListArguments, SearchArguments, TranscriptArguments};
use crate::runtime::error::Result;

/// With this many characters in each of a hit's further lines, a page still fits in the 4 MB that a client accepts.
const FURTHER_LINE_LIMIT: usize = 500;

pub(super) fn list_memory(
    store: &Store,
    clock: &dyn Clock,
    request: ListMemoryRequest,
) -> Result<ListMemoryResponse> {
    let ListMemoryRequest { time_center, time_from, time_to, limit, cursor } = request;
    let result =
        tools::list_memory(store, clock, &ListArguments { time_center, time_from, time_to, limit, cursor })?;
    Ok(ListMemoryResponse {
        text: result.text,
        memories: wire::memories(&result.memories, &clock.zone()),
        next_cursor: result.next_cursor,
    })
}

pub(super) fn search_memory(
    store: &Store,
    clock: &dyn Clock,
    retrieval: &Retrieval,
    request: SearchMemoryRequest,
) -> Result<SearchMemoryResponse> {
    let SearchMemoryRequest { query, scope, time_from, time_to, limit, offset } = request;
    let arguments = SearchArguments { query, scope, time_from, time_to, limit, offset };
    let result = tools::search_memory(store, clock, retrieval, &arguments)?;
    let zone = &clock.zone();
    let Findings { hits, weak, caveats, total, .. } = &result.findings;
    let convert = |hits: &[Hit]| hits.iter().map(|hit| search_hit(hit, &result.terms, zone)).collect();
    Ok(SearchMemoryResponse {
        hits: convert(hits),
        weak_hits: convert(weak),
        unsaid_words: caveats.unsaid_words(),
        notes: caveats.notes(),
        total: if offset.is_some() { *total as u32 } else { 0 },
        text: result.text,
    })
}

fn search_hit(hit: &Hit, terms: &[QueryTerm], zone: &TimeZone) -> SearchHit {
    let mut lines = wire::lines(&hit.card.lines, &hit.card.memory, zone);
    let mut more_lines = wire::lines(&hit.further_lines, &hit.card.memory, zone);
    for line in &mut more_lines {
        line.text = shortened(&line.text, FURTHER_LINE_LIMIT);
    }
    for line in lines.iter_mut().chain(&mut more_lines) {
        line.text = shortened(&line.text, MATCHED_LINE_LIMIT);
        for place in places_of(terms, &line.text) {
            line.matches.push(Span { start: place.start as u32, end: place.end as u32 });
        }
    }
    SearchHit {
        memory: Some(wire::memory(&hit.card.memory, zone)),
        lines,
        more_lines,
        later: wire::later_memories(&hit.card, zone),
        statements: wire::statements(&hit.card.statements, zone),
    }
}

pub(super) fn fetch_transcript(
    store: &Store,
    clock: &dyn Clock,
    request: FetchTranscriptRequest,
) -> Result<FetchTranscriptResponse> {
    let FetchTranscriptRequest { memory_id, time_anchor, line_start, line_end, line_offset } = request;
    let arguments = TranscriptArguments { memory_id, time_anchor, line_start, line_end, line_offset };
    let result = tools::fetch_transcript(store, clock, &arguments)?;
    let (memory, page, zone) = (&result.memory, result.page, &clock.zone());
    let mut lines_with_audio = store.read(|store| store.lines_with_audio(memory.key))?;
    lines_with_audio.retain(|number| page.lines.binary_search_by_key(number, |line| line.number).is_ok());
    Ok(FetchTranscriptResponse {
        lines_with_audio,
        text: page.text,
        memory: Some(wire::memory(memory, zone)),
        lines: wire::lines(&page.lines, memory, zone),
        unclear: wire::unclear_speech(&page.unclear, zone),
        moved: result.moved.into_iter().map(moved_lines).collect(),
        next_line_start: page.next.map(|next| next.line),
        next_line_offset: page.next.map(|next| next.offset as u32).filter(|&offset| offset > 0),
    })
}

fn moved_lines(moved::MovedLines { numbers, to }: moved::MovedLines) -> MovedLines {
    MovedLines { first: *numbers.start(), last: *numbers.end(), memory_id: to }
}
