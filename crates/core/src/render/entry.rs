//! One recording or note in the formatted text of `query_memory`.

use jiff::tz::TimeZone;

use super::card::{self, BRIEF};
use super::markup::{attributes, clip, clip_speech, escape, note, numbered_row_start, person_tag};
use super::size::width;
use super::statement;
use crate::model::note::{Note, text_of};
use crate::search::picking::Card;
use crate::text::counted;
use crate::time::timeframe::relative;
use crate::time::{self, Millis};

/// The most code points that are shown of a line or a field. With these limits, one entry always fits in a result.
const ROW_LIMIT: usize = 440;
/// The most code points that are shown of a note's text.
const NOTE_TEXT_LIMIT: usize = 4000;

/// A recording or a note that `query_memory` returns.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// Its lines are some of a recording's, or consecutive parts of a note.
    pub card: Card,
    /// In a sweep, the number of the first line that is new to the consumer.
    pub first_new_line: Option<u32>,
}

impl From<Card> for Entry {
    fn from(card: Card) -> Self {
        Self { card, first_new_line: None }
    }
}

pub(super) fn render(entry: &Entry, now: Millis, zone: &TimeZone) -> String {
    let (memory, is_weak) = (&entry.card.memory, entry.card.is_weak);
    let relevance = entry.card.relevance.map(|relevance| format!("{relevance:.2}"));
    let common_attributes = attributes([
        ("kind", Some(memory.kind().name())),
        ("author", Some(memory.author())),
        ("importance", Some(memory.tags.importance.to_string().as_str())),
        ("relevance", relevance.as_deref()),
        ("match", if is_weak { Some("weak") } else { None }),
    ]);
    let time = if memory.is_note() {
        time::date_and_minute(memory.started, zone)
    } else {
        time::span(memory.started, memory.ended, zone)
    };
    let weekday = time::weekday(memory.started, zone);
    let mut fields = format!("time: {weekday} {time} ({})\n", relative(memory.started, now, zone));
    fields += &field("place", memory.tags.place.as_deref());
    fields += &list_field("things", &memory.tags.things);
    match &memory.note {
        Some(note) => {
            let id = attributes([("id", Some(memory.id.as_str()))]);
            format!(
                "<saved_note{id}{common_attributes}>\n{fields}{}</saved_note>\n",
                note_body(&entry.card, note)
            )
        }
        None => {
            let (tag, body) = (card::tag_attributes(memory), recording_body(entry, zone));
            let later = statement::tags(&entry.card.statements, zone)
                + &statement::later_tags(&entry.card.later(), zone);
            format!("<memory{tag}{common_attributes}>\n{fields}{body}{later}{}", card::CLOSING_TAG)
        }
    }
}

/// A line `name: value`, or nothing if there is no value.
fn field(name: &str, value: Option<&str>) -> String {
    match value {
        Some(value) => format!("{name}: {}\n", clip(value, ROW_LIMIT, escape)),
        None => String::new(),
    }
}

fn list_field(name: &str, names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!("{name}: {}\n", card::names(names, BRIEF)) }
}

fn note_body(Card { memory, lines, .. }: &Card, details: &Note) -> String {
    let text = text_of(lines, memory.total);
    let mut body = [
        list_field("with", &memory.people),
        field("actor", details.actor.as_deref()),
        list_field("about", &details.about),
        field("scope", details.scope.as_deref()),
        field("from", details.source.as_deref()),
        field("role", details.role.map(|role| role.name())),
        format!("text: {}\n", clip(&text, NOTE_TEXT_LIMIT, escape)),
    ]
    .concat();
    if lines.len() < memory.total as usize || width(&escape(&text)) > NOTE_TEXT_LIMIT {
        body += &note("This is a part; recall_context with its id as source has all of it.");
    }
    body
}

fn recording_body(
    Entry { card: Card { memory, lines, is_weak, .. }, first_new_line }: &Entry,
    zone: &TimeZone,
) -> String {
    let mut body = format!("participants: {}\n", card::names(&memory.participants(), BRIEF));
    if memory.digest.is_some() {
        body += &format!("title: {}\n", card::title(memory, BRIEF));
        if !is_weak {
            body += &format!("summary: {}\n", card::summary(memory, BRIEF));
        }
    } else {
        body += "still recording\n";
    }
    if !lines.is_empty() {
        let kind = if first_new_line.is_some() { "new" } else { "excerpt" };
        body += &format!("<transcript kind=\"{kind}\" total=\"{}\">\n", memory.total);
        for line in lines {
            let words = clip_speech(&line.text, ROW_LIMIT, memory);
            body += &format!("{}{words}{}\n", numbered_row_start(line, memory, zone), person_tag(line));
        }
        body += "</transcript>\n";
    }
    if let Some(first_new) = *first_new_line {
        let next = lines.last().map_or(first_new, |last| last.number + 1);
        if next <= memory.total {
            let more = counted((memory.total - next + 1) as usize, "more line is", "more lines are");
            body += &note(&format!("{more} new; fetch_transcript with line_start={next} has them."));
        }
    }
    body
}
