//! Writes one record.

use earmark_core::model::inferred::Inferred;
use earmark_core::model::memory::Line;
use earmark_core::model::moved::MovedLines;
use earmark_core::model::note::{GLOBAL, Note};
use earmark_core::model::record::{Kind, Record};
use earmark_core::model::tags::DEFAULT_IMPORTANCE;
use earmark_core::time::{Millis, SECOND, rfc3339};
use jiff::tz::TimeZone;
use serde::Serialize;

use super::schema::{Header, JsonLine, JsonMemory, JsonMoved, JsonNote, JsonUnclear, Names, VERSION};

#[derive(Serialize)]
struct WithHeader<T> {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    rest: T,
}

/// `record` as one line of JSON, without the line break. Its times have the offset of `zone`.
pub fn to_json(record: &Record, zone: &TimeZone) -> String {
    let header = |r#type: &str| Header {
        version: Some(VERSION),
        r#type: Some(r#type.to_owned()),
        id: record.id.clone(),
        saved_at: record.saved_at.map(|time| rfc3339(time, zone)),
    };
    let json = if let Some(details) = &record.note {
        serde_json::to_string(&WithHeader { header: header("note"), rest: note(record, details, zone) })
    } else {
        let header = header(if record.kind == Kind::Share { "share" } else { "memory" });
        serde_json::to_string(&WithHeader { header, rest: memory(record, zone) })
    };
    json.expect("strings and finite numbers are always valid JSON")
}

fn memory(record: &Record, zone: &TimeZone) -> JsonMemory {
    let original_id = match &record.copy_of {
        // A share has the original's id as its own.
        Some(original) if record.kind != Kind::Share => Some(original.id.clone()),
        _ => None,
    };
    let importance = record.tags.importance;
    let lines: Vec<JsonLine> = record.lines.iter().map(|each| line(each, record.started)).collect();
    let mut unclear = Vec::new();
    for stretch in &record.unclear {
        let [start, end] = [stretch.start, stretch.end].map(|time| seconds_after(record.started, time));
        unclear.push(JsonUnclear {
            after_line: stretch.after_line,
            start,
            end,
            left_out: stretch.is_left_out,
        });
    }
    let mut moved = Vec::new();
    for MovedLines { numbers, to } in &record.moved {
        moved.push(JsonMoved { first: *numbers.start(), last: *numbers.end(), to: to.clone() });
    }
    let (participants, people_in_media): (&[String], &[String]) =
        if record.is_media { (&[], &record.people) } else { (&record.people, &[]) };
    JsonMemory {
        status: Some(if record.kind == Kind::Ongoing { "ongoing" } else { "finished" }.to_owned()),
        device: record.device.clone(),
        shared_by: record.shared_by.clone(),
        original_id,
        shared_at: record.copy_of.as_ref().map(|original| rfc3339(original.shared_at, zone)),
        started_at: rfc3339(record.started, zone),
        title: record.title.as_ref().map(|title| title.text.clone()),
        summary: record.summary.as_ref().map(|summary| summary.text.clone()),
        title_origin: record.title.as_ref().map(|title| title.origin),
        summary_origin: record.summary.as_ref().map(|summary| summary.origin),
        sources: record.sources.clone(),
        participants: Some(participants.to_vec().into()),
        media: if record.is_media { Some(true) } else { None },
        people_in_media: unless_empty(people_in_media),
        place: record.tags.place.clone(),
        things: unless_empty(&record.tags.things),
        invited: unless_empty(&record.tags.invited),
        importance: if importance == DEFAULT_IMPORTANCE { None } else { Some(importance.into()) },
        total: record.total,
        lines: lines.into(),
        unclear: if unclear.is_empty() { None } else { Some(unclear.into()) },
        moved: if moved.is_empty() { None } else { Some(moved.into()) },
        inferred: inferred(record),
    }
}

fn seconds_after(started: Millis, time: Millis) -> f64 {
    (time - started) as f64 / SECOND as f64
}

fn line(line: &Line, started: Millis) -> JsonLine {
    JsonLine {
        n: Some(line.number),
        start: Some(seconds_after(started, line.start)),
        end: Some(seconds_after(started, line.end)),
        speaker: line.speaker(),
        mark_origin: line.mark.map(|mark| mark.origin),
        person: line.person.clone(),
        text: line.text.clone(),
        text_origin: line.text_origin,
    }
}

fn note(record: &Record, details: &Note, zone: &TimeZone) -> JsonNote {
    JsonNote {
        text: record.lines.iter().map(|part| part.text.as_str()).collect(),
        kind: details.kind.name().to_owned(),
        importance: Some(record.tags.importance.into()),
        happened_at: rfc3339(record.started, zone),
        with: unless_empty(&record.people),
        actor: details.actor.clone(),
        about: unless_empty(&details.about),
        place: record.tags.place.clone(),
        things: unless_empty(&record.tags.things),
        scope: Some(details.scope.as_deref().unwrap_or(GLOBAL).to_owned()),
        source: details.source.clone(),
        role: details.role.map(|role| role.name().to_owned()),
        key: details.key.clone(),
        inferred: inferred(record),
    }
}

fn inferred(record: &Record) -> Option<Inferred> {
    if record.inferred == Inferred::default() { None } else { Some(record.inferred.clone()) }
}

fn unless_empty(names: &[String]) -> Option<Names> {
    if names.is_empty() { None } else { Some(names.to_vec().into()) }
}
