//! Reads and checks one record.

use std::collections::HashSet;

use earmark_core::argument::{given, label};
use earmark_core::limits::{MAX_DURATION_DAYS, MAX_ID_CHARS, MAX_NAME_CHARS, MAX_NAMES_IN_MEMORY};
use earmark_core::model::caption::{Caption, Origin};
use earmark_core::model::inferred::Inferred;
use earmark_core::model::memory::{
    Line, MAX_LINE_NUMBER, Mark, MarkOrigin, Original, is_reserved_name, people_in,
};
use earmark_core::model::moved::MovedLines;
use earmark_core::model::note::Fields;
use earmark_core::model::record::{Kind, Record, is_valid_id};
use earmark_core::model::tags::Tags;
use earmark_core::model::unclear::UnclearSpeech;
use earmark_core::text::quoted;
use earmark_core::time::{DAY, Millis, SECOND, parse_time};
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;

use super::inferred;
use super::schema::{Header, JsonLine, JsonMemory, JsonMoved, JsonNote, JsonUnclear, Names, VERSION};
use crate::error::{Error, Result};
use crate::json::describe_error;
use crate::limits::{SPLIT_THE_MEMORY, check_count};

/// Reads one line of JSON. A time without an offset is in `zone`.
pub(super) fn parse(json: &str, zone: &TimeZone) -> Result<Record> {
    if !json.starts_with('{') {
        return Err(Error::new("a record is one JSON object on one line"));
    }
    let Header { version, r#type, id, saved_at } = from_json(json)?;
    let version = version.unwrap_or(1);
    if !(1..=VERSION).contains(&version) {
        return Err(Error::new(format!(
            "version is {version}, but this Earmark reads version {VERSION}; upgrade Earmark"
        )));
    }
    if let Some(id) = &id
        && !is_valid_id(id)
    {
        let id = quoted(id);
        return Err(Error::new(format!(
            "id is {id}; use 1 to {MAX_ID_CHARS} characters, without spaces or & < > \""
        )));
    }
    let saved_at = saved_at.map(|text| parse_time("saved_at", &text, zone)).transpose()?;
    match r#type.as_deref() {
        None | Some("memory") => Ok(Record { id, saved_at, ..memory(from_json(json)?, zone)? }),
        Some("note") => Ok(Record { id, saved_at, ..note(from_json(json)?, zone)? }),
        Some("share") => share(id, from_json(json)?, zone),
        Some(other) => {
            Err(Error::new(format!("type is {}, but must be memory, note or share", quoted(other))))
        }
    }
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::new(describe_error(&error)))
}

fn memory(json: JsonMemory, zone: &TimeZone) -> Result<Record> {
    if let Some(name) = &json.shared_by
        && (name.trim().is_empty() || name.chars().count() > MAX_NAME_CHARS)
    {
        let name = quoted(name);
        return Err(Error::new(format!(
            "shared_by is {name}; use a name of 1 to {MAX_NAME_CHARS} characters"
        )));
    }
    let is_shared = json.shared_by.is_some();
    let started = parse_time("started_at", &json.started_at, zone)?;
    let shared_at = json.shared_at.map(|text| parse_time("shared_at", &text, zone)).transpose()?;
    let copy_of = match (json.original_id, shared_at) {
        (Some(id), Some(shared_at)) if is_shared => Some(Original { id, shared_at }),
        _ => None,
    };

    let mut lines: Vec<Line> = Vec::new();
    for (index, json_line) in json.lines.checked("lines", SPLIT_THE_MEMORY)?.into_iter().enumerate() {
        let line = line(json_line, started, lines.last());
        lines.push(line.map_err(|error| Error::at(format!("lines[{index}]"), error))?);
    }
    let last_number = lines.last().map_or(0, |line| line.number);
    if json.total.is_some_and(|total| !(last_number..=MAX_LINE_NUMBER).contains(&total)) {
        return Err(Error::new(format!(
            "total must be from {last_number}, the last line's number, to {MAX_LINE_NUMBER}"
        )));
    }

    let mut unclear = Vec::new();
    if let Some(stretches) = json.unclear {
        for (index, stretch) in stretches.checked("unclear", SPLIT_THE_MEMORY)?.into_iter().enumerate() {
            let stretch = unclear_speech(&stretch, started);
            unclear.push(stretch.map_err(|error| Error::at(format!("unclear[{index}]"), error))?);
        }
    }

    let mut moved = Vec::new();
    if let Some(moves) = json.moved {
        for (index, each) in moves.checked("moved", SPLIT_THE_MEMORY)?.into_iter().enumerate() {
            moved.push(moved_lines(each).map_err(|error| Error::at(format!("moved[{index}]"), error))?);
        }
    }

    let mut people = match json.participants {
        Some(participants) => names("participants", Some(participants))?,
        None => people_in(&lines),
    };
    people.extend(names("people_in_media", json.people_in_media)?);
    let people = without_blanks_and_repeats(people);
    check_count("participants", people.len(), MAX_NAMES_IN_MEMORY, "leave some out")?;

    let things = names("things", json.things)?;
    Ok(Record {
        // A device tells which of the user's own files were imported, and a sharer has no say in that.
        device: if is_shared { None } else { json.device },
        shared_by: json.shared_by,
        copy_of,
        started,
        title: caption(json.title, json.title_origin),
        summary: caption(json.summary, json.summary_origin),
        sources: json.sources,
        people,
        is_media: json.media.unwrap_or(false),
        tags: Tags {
            invited: names("invited", json.invited)?,
            ..Tags::checked(&json.place.unwrap_or_default(), &things, json.importance)?
        },
        total: json.total,
        // A sharer has no say in what the user takes to be true, or to be owed.
        inferred: inferred::checked(json.inferred.filter(|_| !is_shared), &lines)?,
        lines,
        unclear,
        moved,
        ..Record::default()
    })
}

fn moved_lines(JsonMoved { first, last, to }: JsonMoved) -> Result<MovedLines> {
    if !(1..=last).contains(&first) || last > MAX_LINE_NUMBER || !is_valid_id(&to) {
        return Err(Error::new("give first and last as line numbers, and to as the id of a memory"));
    }
    Ok(MovedLines { numbers: first..=last, to })
}

/// A stretch may begin before the memory, which starts with its first line.
fn unclear_speech(json: &JsonUnclear, started: Millis) -> Result<UnclearSpeech> {
    let [start, end] = [json.start, json.end].map(|seconds| (seconds * SECOND as f64).round() as Millis);
    let limit = MAX_DURATION_DAYS * DAY;
    if !(-limit..=end).contains(&start) || end > limit || json.after_line > MAX_LINE_NUMBER {
        return Err(Error::new(
            "give start and end in seconds from started_at, and after_line as a line's number",
        ));
    }
    Ok(UnclearSpeech {
        after_line: json.after_line,
        start: started + start,
        end: started + end,
        is_left_out: json.left_out,
    })
}

/// A share is a memory whose `id` is the one that it has in the sharer's home.
fn share(id: Option<String>, json: JsonMemory, zone: &TimeZone) -> Result<Record> {
    let record = memory(JsonMemory { original_id: id.clone(), ..json }, zone)?;
    if record.copy_of.is_none() {
        return Err(Error::new("a share needs id, shared_by and shared_at"));
    }
    // Where the user was, and what matters to them, is not for a sharer to say.
    Ok(Record { kind: Kind::Share, id, tags: Tags::default(), moved: Vec::new(), ..record })
}

fn note(json: JsonNote, zone: &TimeZone) -> Result<Record> {
    let fields = Fields {
        text: json.text,
        kind: json.kind,
        importance: json.importance,
        happened_at: json.happened_at,
        with: Some(names("with", json.with)?),
        actor: json.actor,
        about: Some(names("about", json.about)?),
        place: json.place,
        things: Some(names("things", json.things)?),
        scope: json.scope,
        source: json.source,
        role: json.role,
        key: json.key,
    };
    let record = fields.check_with_limit(zone, MAX_NAMES_IN_MEMORY)?;
    let commitments = inferred::checked(json.inferred, &record.lines)?.commitments;
    Ok(Record { inferred: Inferred { commitments, ..Inferred::default() }, ..record })
}

fn line(json: JsonLine, started: Millis, previous: Option<&Line>) -> Result<Line> {
    let lowest_number = previous.map_or(1, |line| line.number + 1);
    let number = json.n.unwrap_or(lowest_number);
    if !(lowest_number..=MAX_LINE_NUMBER).contains(&number) {
        return Err(Error::new(format!(
            "n is {number}, but numbers count up: this one must be from {lowest_number} to {MAX_LINE_NUMBER}"
        )));
    }
    let start = json.start.map(|seconds| instant("start", started, seconds)).transpose()?;
    let end = json.end.map(|seconds| instant("end", started, seconds)).transpose()?;
    let previous_end = previous.map_or(started, |line| line.end);
    let (start, end) = match (start, end) {
        (Some(start), Some(end)) if end < start => return Err(Error::new("end is before start")),
        (Some(start), end) => (start, end.unwrap_or(start)),
        (None, Some(end)) => (previous_end.min(end), end),
        (None, None) => (previous_end, previous_end),
    };
    // That the speaker is unknown is worth keeping only when the user has said so.
    let mark = if json.speaker.is_some() || json.mark_origin == Some(MarkOrigin::User) {
        Some(Mark { speaker: json.speaker, origin: json.mark_origin.unwrap_or(MarkOrigin::Import) })
    } else {
        None
    };
    Ok(Line {
        number,
        start,
        end,
        mark,
        person: person(json.person)?,
        text: json.text,
        text_origin: json.text_origin,
    })
}

fn person(name: Option<String>) -> Result<Option<String>> {
    let Some(name) = name.as_deref().and_then(given) else { return Ok(None) };
    if is_reserved_name(name) {
        return Err(Error::new(format!("person is {}, which is a mark; give it as speaker", quoted(name))));
    }
    Ok(label("person", name, MAX_NAME_CHARS)?)
}

fn instant(field: &str, started: Millis, seconds: f64) -> Result<Millis> {
    let offset = (seconds * SECOND as f64).round() as Millis;
    if !(0..=MAX_DURATION_DAYS * DAY).contains(&offset) {
        return Err(Error::new(format!(
            "{field} is {seconds}; give seconds after started_at, from 0 up to a year"
        )));
    }
    Ok(started + offset)
}

fn caption(text: Option<String>, origin: Option<Origin>) -> Option<Caption> {
    let text = text.filter(|text| !text.trim().is_empty())?;
    Some(Caption { text, origin: origin.unwrap_or(Origin::Import) })
}

fn names(field: &str, names: Option<Names>) -> Result<Vec<String>> {
    names.unwrap_or_default().checked(field, "leave some out")
}

fn without_blanks_and_repeats(mut names: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    names.retain(|name| !name.trim().is_empty() && seen.insert(name.clone()));
    names
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn parsed(json: Value) -> Result<Record> {
        parse(&json.to_string(), &TimeZone::UTC)
    }

    #[test]
    fn a_line_takes_what_it_leaves_out_from_the_line_before() {
        let lines = json!([
            {"n": 3, "start": 1, "end": 2.5, "text": "a"},
            {"text": "b"},
            {"end": 2, "text": "c"},
            {"start": 9, "text": "d"},
        ]);
        let record = parsed(json!({"started_at": "1000", "lines": lines})).unwrap();
        let found: Vec<_> = record.lines.iter().map(|line| (line.number, line.start, line.end)).collect();
        assert_eq!(found, [(3, 2000, 3500), (4, 3500, 3500), (5, 3000, 3000), (6, 10_000, 10_000)]);
    }

    #[test]
    fn participants_lose_blanks_and_repeats_and_keep_their_order() {
        let record =
            parsed(json!({"started_at": "0", "participants": ["Lee", " ", "Kim", "Lee"], "lines": []}));
        assert_eq!(record.unwrap().people, ["Lee", "Kim"]);
    }

    #[test]
    fn a_share_cannot_set_what_belongs_to_the_user() {
        let mut share = json!({"type": "share", "id": "m1", "shared_by": "Kim", "started_at": "0", "lines": [],
                               "device": "local", "place": "Home", "importance": 10, "saved_at": "5"});
        assert_eq!(parsed(share.clone()), Err(Error::new("a share needs id, shared_by and shared_at")));
        share["shared_at"] = json!("7");
        let record = parsed(share).unwrap();
        assert_eq!((record.device, record.tags, record.saved_at), (None, Tags::default(), None));
        assert_eq!(record.copy_of, Some(Original { id: "m1".to_owned(), shared_at: 7 }));
    }
}
