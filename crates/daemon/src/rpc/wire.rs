//! The core's types as gRPC messages. Very long texts are cut, so that a client never refuses a reply for its size.

use earmark_core::argument::name_of;
use earmark_core::model::memory::{Line, MarkOrigin, Memory, Pending, Speaker, TextOrigin};
use earmark_core::model::note::{GLOBAL, text_of};
use earmark_core::model::unclear::UnclearSpeech;
use earmark_core::render::fields::{LINE_LIMIT, SUMMARY_LIMIT, TITLE_LIMIT, shortened, shortened_names};
use earmark_core::search::excerpt::{Excerpt, Place, ShownStatement};
use earmark_core::search::picking::Card;
use earmark_core::time::rfc3339;
use jiff::tz::TimeZone;

use crate::library::lookup::GivenRange;

/// A reply can hold hundreds of statements and titles, so each has at most this many code points.
const SHORT_TEXT_LIMIT: usize = 400;
/// This keeps a reply small, whatever an imported record holds.
const MAX_UNCLEAR_STRETCHES: usize = 1000;

pub(crate) fn memory(memory: &Memory, zone: &TimeZone) -> earmark_api::Memory {
    earmark_api::Memory {
        id: memory.id.clone(),
        status: memory.shown_status().to_owned(),
        title: memory.shown_title().map(|title| shortened(&title, TITLE_LIMIT)),
        summary: memory.summary().map(|summary| shortened(summary, SUMMARY_LIMIT)),
        started_at: rfc3339(memory.started, zone),
        ended_at: rfc3339(memory.ended, zone),
        participants: shortened_names(&memory.participants()),
        speakers_none: !memory.has_user_line(),
        shared_by: memory.sharer(),
        total: memory.total,
        line_count: memory.line_count,
        media: memory.is_media,
        place: memory.tags.place.clone(),
        things: shortened_names(&memory.tags.things),
        invited: shortened_names(&memory.tags.invited),
        importance: memory.tags.importance.into(),
    }
}

pub(crate) fn memories(memories: &[Memory], zone: &TimeZone) -> Vec<earmark_api::Memory> {
    memories.iter().map(|each| memory(each, zone)).collect()
}

pub(crate) fn lines<'a>(
    lines: impl IntoIterator<Item = &'a Line>,
    memory: &Memory,
    zone: &TimeZone,
) -> Vec<earmark_api::Line> {
    let speaker = |speaker| match speaker {
        Speaker::Me if memory.shared_by.is_some() => "sharer",
        Speaker::Me => "me",
        Speaker::Others => "others",
    };
    let origin = |origin| match origin {
        MarkOrigin::Voice => "voice",
        MarkOrigin::User => "user",
        MarkOrigin::Import => "import",
    };
    let convert = |line: &Line| earmark_api::Line {
        n: line.number,
        started_at: rfc3339(line.start, zone),
        ended_at: rfc3339(line.end, zone),
        speaker: line.speaker().map(speaker).map(str::to_owned),
        mark_origin: line.mark.map(|mark| origin(mark.origin).to_owned()),
        text: shortened(&line.text, LINE_LIMIT),
        matches: Vec::new(),
        person: line.person.clone(),
        text_origin: line.text_origin.map(|origin| name_of(origin, &TextOrigin::NAMES).to_owned()),
    };
    lines.into_iter().map(convert).collect()
}

pub(crate) fn line(line: &Line, memory: &Memory, zone: &TimeZone) -> Option<earmark_api::Line> {
    lines([line], memory, zone).pop()
}

pub(crate) fn place(place: &Place, zone: &TimeZone) -> earmark_api::LaterMemory {
    earmark_api::LaterMemory {
        memory_id: place.memory_id.clone(),
        started_at: rfc3339(place.spoken, zone),
        line: place.line,
        title: place.title.as_deref().map(|title| shortened(title, SHORT_TEXT_LIMIT)),
        statement_id: place.statement_id.clone(),
    }
}

pub(crate) fn later_memories(card: &Card, zone: &TimeZone) -> Vec<earmark_api::LaterMemory> {
    card.later().into_iter().map(|each| place(each, zone)).collect()
}

pub(crate) fn statements(statements: &[ShownStatement], zone: &TimeZone) -> Vec<earmark_api::Statement> {
    let convert = |statement: &ShownStatement| earmark_api::Statement {
        id: statement.id.clone(),
        text: shortened(&statement.text, SHORT_TEXT_LIMIT),
        matter: shortened(&statement.matter, SHORT_TEXT_LIMIT),
        lines: statement.lines.clone(),
        replaces: statement.replaces.as_ref().map(|each| place(each, zone)),
        replaced_by: statement.later.first().map(|each| place(each, zone)),
    };
    statements.iter().map(convert).collect()
}

pub(crate) fn excerpts<'a>(
    excerpts: impl IntoIterator<Item = &'a Excerpt>,
    zone: &TimeZone,
) -> Vec<earmark_api::Excerpt> {
    let convert = |excerpt: &Excerpt| earmark_api::Excerpt {
        source: excerpt.source(),
        memory_id: excerpt.memory.id.clone(),
        title: excerpt.memory.shown_title().map(|title| shortened(&title, SHORT_TEXT_LIMIT)),
        started_at: rfc3339(excerpt.time(), zone),
        shared_by: excerpt.memory.sharer(),
        media: excerpt.memory.is_media,
        later_than: excerpt.replaced_memory().map(str::to_owned),
        lines: spoken_lines(&excerpt.memory, &excerpt.lines, zone),
        statements: statements(&excerpt.statements, zone),
        note: note(&excerpt.memory, &excerpt.lines),
    };
    excerpts.into_iter().map(convert).collect()
}

/// A note has none, since its lines are sent as one text by [`note`].
pub(crate) fn spoken_lines(memory: &Memory, spoken: &[Line], zone: &TimeZone) -> Vec<earmark_api::Line> {
    if memory.is_note() { Vec::new() } else { lines(spoken, memory, zone) }
}

/// Returns `None` for a recording.
pub(crate) fn note(memory: &Memory, parts: &[Line]) -> Option<earmark_api::Note> {
    let note = memory.note.clone()?;
    Some(earmark_api::Note {
        text: text_of(parts, memory.total),
        actor: note.actor,
        about: note.about,
        scope: note.scope.unwrap_or_else(|| GLOBAL.to_owned()),
        source: note.source,
        role: note.role.map(|role| role.name().to_owned()),
        key: note.key,
    })
}

/// The lines that a request names in `line_start` and `line_end`, and in `line_ranges`.
pub(crate) fn given_ranges(
    first: Option<u32>,
    last: Option<u32>,
    more: &[earmark_api::LineRange],
) -> Vec<GivenRange> {
    let mut ranges = Vec::new();
    if first.is_some() || last.is_some() {
        ranges.push(GivenRange { first, last, names: ["line_start", "line_end"] });
    }
    for range in more {
        ranges.push(GivenRange {
            first: range.first,
            last: range.last,
            names: ["line_ranges.first", "line_ranges.last"],
        });
    }
    ranges
}

pub(crate) fn pending(words: &Pending, zone: &TimeZone) -> earmark_api::Pending {
    earmark_api::Pending {
        started_at: rfc3339(words.start, zone),
        ended_at: rfc3339(words.end, zone),
        text: words.text.clone(),
    }
}

/// Converts the last [`MAX_UNCLEAR_STRETCHES`] of `stretches`.
pub(crate) fn unclear_speech(
    stretches: &[UnclearSpeech],
    zone: &TimeZone,
) -> Vec<earmark_api::UnclearSpeech> {
    let convert = |stretch: &UnclearSpeech| earmark_api::UnclearSpeech {
        after_line: stretch.after_line,
        left_out: stretch.is_left_out,
        started_at: rfc3339(stretch.start, zone),
        ended_at: rfc3339(stretch.end, zone),
    };
    stretches[stretches.len().saturating_sub(MAX_UNCLEAR_STRETCHES)..].iter().map(convert).collect()
}
