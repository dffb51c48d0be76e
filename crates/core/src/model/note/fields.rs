//! Checks a new note.

use jiff::tz::TimeZone;

use super::details::{ChatRole, GLOBAL, Kind, Note};
use super::parts;
use crate::argument::{choose, label, names, names_up_to};
use crate::error::ArgumentError::{self, Invalid};
use crate::error::message;
use crate::limits::{MAX_NAME_CHARS, MAX_NAMES_IN_ARGUMENT, MAX_NOTE_CHARS, MAX_NOTE_LABEL_CHARS};
use crate::model::labels::ME;
use crate::model::line::Line;
use crate::model::record::Record;
use crate::model::tags::Tags;
use crate::time::parse_time;

/// A note as a caller or a file gives it, not yet checked.
#[derive(Debug, Default)]
pub struct Fields {
    pub text: String,
    pub kind: String,
    pub importance: Option<i32>,
    pub happened_at: String,
    pub with: Option<Vec<String>>,
    pub actor: Option<String>,
    pub about: Option<Vec<String>>,
    pub place: Option<String>,
    pub things: Option<Vec<String>>,
    pub scope: Option<String>,
    pub source: Option<String>,
    pub role: Option<String>,
    pub key: Option<String>,
}

impl Fields {
    /// Checks the arguments of a call. A `happened_at` without an offset is in `zone`.
    pub fn check(self, zone: &TimeZone) -> Result<Record, ArgumentError> {
        self.check_with_limit(zone, MAX_NAMES_IN_ARGUMENT)
    }

    /// Checks a note that may have up to `max_people` people. Edits can give an exported note more than one call can.
    pub fn check_with_limit(self, zone: &TimeZone, max_people: usize) -> Result<Record, ArgumentError> {
        check_text(&self.text)?;
        let note = self.details()?;
        let started = parse_time("happened_at", &self.happened_at, zone)?;
        let mut people = names_up_to("with", &self.with.unwrap_or_default(), max_people)?;
        // The user is present in every note.
        people.retain(|name| !name.eq_ignore_ascii_case(ME));
        let tags = Tags::checked(
            &self.place.unwrap_or_default(),
            &self.things.unwrap_or_default(),
            self.importance,
        )?;
        let line = |(number, text): (u32, &str)| Line {
            number,
            start: started,
            end: started,
            text: text.to_owned(),
            ..Line::default()
        };
        let lines = (1..).zip(parts::split(&self.text)).map(line).collect();
        Ok(Record { started, people, tags, lines, note: Some(note), ..Record::default() })
    }

    fn details(&self) -> Result<Note, ArgumentError> {
        let optional_label = |argument, value: &Option<String>, max_chars| {
            label(argument, value.as_deref().unwrap_or_default(), max_chars)
        };
        let role = optional_label("role", &self.role, MAX_NOTE_LABEL_CHARS)?;
        let note = Note {
            kind: choose("kind", &self.kind, &Kind::NAMES)?,
            role: role.map(|role| choose("role", &role, &ChatRole::NAMES)).transpose()?,
            actor: optional_label("actor", &self.actor, MAX_NAME_CHARS)?,
            about: names("about", self.about.as_deref().unwrap_or_default())?,
            scope: optional_label("scope", &self.scope, MAX_NAME_CHARS)?
                .filter(|scope| !scope.eq_ignore_ascii_case(GLOBAL)),
            source: optional_label("source", &self.source, MAX_NOTE_LABEL_CHARS)?,
            key: optional_label("key", &self.key, MAX_NOTE_LABEL_CHARS)?,
        };
        let is_turn = note.kind == Kind::Turn;
        if is_turn && note.role.is_none() {
            Err(Invalid(message!("[kind] is turn, which needs [role]: user or assistant")))
        } else if is_turn && note.source.is_none() {
            Err(Invalid(message!("[kind] is turn, which needs [source]: the app and the conversation")))
        } else if !is_turn && note.role.is_some() {
            Err(Invalid(message!("[role] goes only with [kind] turn; leave it out")))
        } else {
            Ok(note)
        }
    }
}

fn check_text(text: &str) -> Result<(), ArgumentError> {
    if text.trim().is_empty() {
        return Err(Invalid(message!("[text] is empty; give what is to be kept")));
    }
    let length = text.chars().count();
    if length > MAX_NOTE_CHARS {
        return Err(Invalid(message!(
            "[text] has {} characters; save at most {} in one note",
            length,
            MAX_NOTE_CHARS
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan() -> Fields {
        let [text, kind, happened_at] = ["Book the ferry.", "Plan", "1000"].map(str::to_owned);
        Fields { text, kind, happened_at, ..Fields::default() }
    }

    #[test]
    fn the_user_and_the_global_scope_are_implied() {
        let with = Some(vec!["me".to_owned(), " Kim ".to_owned()]);
        let record =
            Fields { with, scope: Some("Global".to_owned()), ..plan() }.check(&TimeZone::UTC).unwrap();
        assert_eq!((record.started, record.people), (1000, vec!["Kim".to_owned()]));
        assert_eq!(record.note.unwrap().scope, None);
    }

    #[test]
    fn a_role_belongs_to_a_turn_and_a_turn_needs_a_source() {
        let (turn, user) = (|| "turn".to_owned(), || Some("user".to_owned()));
        for (fields, message) in [
            (Fields { role: user(), ..plan() }, "role goes only with kind turn"),
            (Fields { kind: turn(), ..plan() }, "kind is turn, which needs role"),
            (Fields { kind: turn(), role: user(), ..plan() }, "kind is turn, which needs source"),
        ] {
            let error = fields.check(&TimeZone::UTC).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
