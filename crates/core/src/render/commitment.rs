//! One commitment in the text of a result.

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::markup::{attributes, clip, clip_speech, escape, numbered_row_start, person_tag};
use super::size::prefix;
use crate::argument::name_of;
use crate::commitments::{Citation, Tracked};
use crate::model::commitment::{Origin, State};
use crate::model::memory::{Line, MAX_NAME_CHARS, ME, Memory};
use crate::time;

/// The most code points that are shown of a promise, a request or a task.
pub const WORDS_LIMIT: usize = 400;

/// A commitment with all that is shown of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Listed {
    /// The memory in which it was made, or the note in which the user added it.
    pub memory: Memory,
    pub tracked: Tracked,
    /// The request that it accepts, cut to the words that make it.
    pub request: Option<Line>,
}

pub fn render(Listed { memory, tracked, request }: &Listed, today: Date, zone: &TimeZone) -> String {
    let (stored, promise, owner) = (&tracked.stored, tracked.promise(), memory.owner_label());
    let by = if stored.origin == Origin::User { ME } else { promise.label(&owner).unwrap_or("unknown") };
    let name = |name| prefix(name, MAX_NAME_CHARS);
    let tag = attributes([
        ("id", Some(stored.id.as_str())),
        ("state", Some(name_of(tracked.state, &State::NAMES))),
        ("memory_id", Some(memory.id.as_str())),
        ("line", Some(&promise.number.to_string())),
        ("date", Some(&time::zoned(promise.start, zone).strftime("%a %Y-%m-%d").to_string())),
        ("by", Some(by)),
        ("to", stored.to.as_deref().map(name)),
        ("due", tracked.due.map(|date| date.to_string()).as_deref()),
        ("overdue", if tracked.is_overdue(today) { Some("true") } else { None }),
    ]);
    let mut rows = String::new();
    for line in request.iter().chain([&promise]) {
        let words = clip_speech(&line.text, WORDS_LIMIT, memory);
        rows += &format!("{}{words}{}\n", numbered_row_start(line, memory, zone), person_tag(line));
    }
    if let Some(task) = &stored.task {
        rows += &format!(
            "<inferred{}>{}</inferred>\n",
            attributes([("by", stored.by.as_deref().map(name))]),
            clip(task, WORDS_LIMIT, escape)
        );
    }
    for (tag, citation) in [("inferred_date", &tracked.moved_in), ("inferred_state", &tracked.settled_in)] {
        if let Some(Citation { memory_id, line, .. }) = citation {
            let source = attributes([("source", Some(format!("{memory_id}#{}", line.number).as_str()))]);
            rows += &format!("<{tag}{source}>{}</{tag}>\n", clip(&line.text, WORDS_LIMIT, escape));
        }
    }
    format!("<commitment{tag}>\n{rows}</commitment>\n")
}
