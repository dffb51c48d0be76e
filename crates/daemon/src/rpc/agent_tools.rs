//! Converts the messages of `query_memory` and `recall_context`.

use earmark_api::{QueryMemoryRequest, QueryMemoryResponse, RecallContextRequest, RecallContextResponse};
use earmark_core::ports::Clock;
use earmark_core::render::query::{Counts, Entry, QueryResult, Tally, TimeWith};
use earmark_core::search::excerpt::Excerpt;
use earmark_core::text::is_unsafe_to_show;
use earmark_core::time::TimeReader;
use earmark_store::Store;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::commitments::commitments;
use super::wire;
use crate::query::agents::{self, QueryArguments, QueryReply, RecallArguments};
use crate::query::retrieval::Retrieval;
use crate::runtime::error::Result;

pub(super) fn query_memory(
    store: &Store,
    clock: &dyn Clock,
    retrieval: &Retrieval,
    request: QueryMemoryRequest,
) -> Result<QueryMemoryResponse> {
    let arguments = QueryArguments {
        query: request.query,
        queries: request.queries,
        whose: request.whose,
        timeframe: request.timeframe,
        from_ms: request.from_ms,
        to_ms: request.to_ms,
        with: request.with,
        with_all: request.with_all,
        actor: request.actor,
        about: request.about,
        at: request.at,
        within: request.within,
        kind: request.kind,
        author: request.author,
        min_importance: request.min_importance,
        mode: request.mode,
        format: request.format,
        limit: request.limit,
        cursor: request.cursor,
        min_relevance: request.min_relevance,
        sweep_ack: request.sweep.map(|sweep| sweep.ack),
        consumer: request.consumer,
        beat: request.beat,
        state: request.state,
        has_long_pages: false,
    };
    let times = &TimeReader::of(clock);
    let to_json = |result: &QueryResult| raw_text(&response_without_text(result, times));
    let QueryReply { text, result } = agents::query_memory(store, clock, retrieval, arguments, to_json)?;
    Ok(QueryMemoryResponse { text, ..response_without_text(&result, times) })
}

pub(super) fn recall_context(
    store: &Store,
    clock: &dyn Clock,
    retrieval: &Retrieval,
    request: RecallContextRequest,
) -> Result<RecallContextResponse> {
    let arguments = RecallArguments {
        query: request.query,
        max_chars: request.max_chars,
        limit: request.limit,
        recent: request.recent,
        since: request.since,
        around: request.around,
        as_of: request.as_of,
        knowledge_cutoff: request.knowledge_cutoff,
        about_assistant: request.about_assistant,
        scopes: request.scopes,
        policy: request.policy,
        source: request.source,
        only_own_recordings: false,
    };
    let packet = agents::recall_context(store, clock, retrieval, &arguments)?;
    let zone = &clock.zone();
    let (weak, sure): (Vec<&Excerpt>, Vec<&Excerpt>) = packet.excerpts.iter().partition(|each| each.is_weak);
    Ok(RecallContextResponse {
        text: packet.text.trim_end().to_owned(),
        excerpts: wire::excerpts(sure, zone),
        weak_excerpts: wire::excerpts(weak, zone),
        unsaid_words: packet.caveats.unsaid_words(),
        notes: packet.caveats.notes(),
    })
}

fn response_without_text(result: &QueryResult, times: &TimeReader) -> QueryMemoryResponse {
    let zone = &times.zone;
    QueryMemoryResponse {
        text: String::new(),
        beat: result.beat.0,
        entries: result.entries.iter().map(|each| entry(each, zone)).collect(),
        next_cursor: result.next_cursor.clone(),
        has_more: result.has_more,
        counts: result.counts.as_ref().map(counts),
        people: tallies(&result.frequent_people),
        places: tallies(&result.frequent_places),
        explanation: result.explanation.clone(),
        weak_entries: result.weak_entries.iter().map(|each| entry(each, zone)).collect(),
        unsaid_words: result.caveats.unsaid_words(),
        notes: result.caveats.notes(),
        commitments: commitments(&result.commitments, times),
    }
}

fn counts(counts: &Counts) -> earmark_api::Counts {
    earmark_api::Counts {
        total: counts.total(),
        recordings: counts.recordings,
        notes: counts.notes,
        kinds: tallies(&counts.kinds),
        at_least: counts.is_lower_bound,
        minutes_by_person: counts.time_by_person.iter().map(person_minutes).collect(),
    }
}

pub(super) fn person_minutes(time: &TimeWith) -> earmark_api::PersonMinutes {
    earmark_api::PersonMinutes {
        name: time.name.clone(),
        minutes: time.minutes(),
        recordings: time.conversations,
    }
}

fn tallies(tallies: &[Tally]) -> Vec<earmark_api::Tally> {
    tallies.iter().map(|tally| earmark_api::Tally { name: tally.name.clone(), count: tally.count }).collect()
}

fn entry(Entry { card, first_new_line }: &Entry, zone: &TimeZone) -> earmark_api::Entry {
    let memory = &card.memory;
    earmark_api::Entry {
        memory: Some(wire::memory(memory, zone)),
        kind: memory.kind().name().to_owned(),
        author: memory.author().to_owned(),
        started_at_ms: memory.started,
        ended_at_ms: memory.ended,
        saved_at_ms: memory.saved_at,
        relevance: card.relevance,
        lines: wire::spoken_lines(memory, &card.lines, zone),
        first_new_line: *first_new_line,
        later: wire::later_memories(card, zone),
        statements: wire::statements(&card.statements, zone),
        note: wire::note(memory, &card.lines),
    }
}

/// The text for the format `raw`, which is the structured fields as JSON, without those that are absent.
fn raw_text(response: &QueryMemoryResponse) -> String {
    // `serde_json::to_value` would widen each f32 to f64, and write a relevance of 0.1 as 0.10000000149011612.
    let mut json: Value =
        serde_json::to_string(response).and_then(|text| serde_json::from_str(&text)).unwrap_or_default();
    json["text"] = Value::Null;
    remove_nulls(&mut json);

    // These characters occur only inside strings. With escapes, speech can neither forge a tag nor reorder the text.
    let mut text = String::new();
    for c in json.to_string().chars() {
        if matches!(c, '<' | '>') || is_unsafe_to_show(c) {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}

fn remove_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(remove_nulls);
        }
        _ => {}
    }
}
