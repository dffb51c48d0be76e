//! The parts of the daily and the weekly note. Speech and names stay text, in Markdown and in Obsidian's own markup.

use earmark_core::commitments::Side;
use earmark_core::model::commitment::State;
use earmark_core::model::memory::{ME, Memory};
use earmark_core::render::commitment::Listed;
use earmark_core::text::{add_name, without_controls};
use earmark_core::time::{MINUTE, Millis};

use crate::markdown;

/// Obsidian gives these a meaning inside a link, or refuses them in the name of a note.
const NOT_IN_LINKS: [char; 17] =
    ['[', ']', '|', '#', '^', '\\', '/', ':', '%', '<', '>', '*', '?', '"', '`', '&', '='];
/// Obsidian hides text between `%%`, highlights it between `==`, and takes `^` for the id of a block. The Dataview
/// plugin takes `::` for a field. A backslash does not stop them all, but an entity does.
const MARKUP: [(&str, &str); 4] =
    [("%%", "&#37;&#37;"), ("==", "&#61;&#61;"), ("::", "&#58;&#58;"), ("^", "&#94;")];
/// The Tasks plugin reads a date, a priority or a rule of repetition after each of these.
const TASK_SIGNS: &str = "📅📆🗓⏳⌛🛫➕✅❌🔁🔺⏫🔼🔽⏬🆔⛔🏁";

/// The front matter, which starts with the row `first`.
pub(crate) fn front_matter(first: &str, memories: &[Memory]) -> String {
    let talks: Vec<&Memory> = memories.iter().filter(|memory| !memory.is_media).collect();
    let minutes = minutes(talks.iter().map(|memory| memory.ended - memory.started).sum());
    let mut names = Vec::new();
    for name in talks.iter().flat_map(|memory| memory.participants()).filter(|name| name != ME) {
        add_name(&mut names, name);
    }
    // A string in JSON is one in YAML too.
    let item = |name: &String| {
        format!(
            "\n  - {}",
            serde_json::Value::from(link(name).unwrap_or_else(|| printable(name).replace('[', "(")))
        )
    };
    let people = if names.is_empty() { " []".to_owned() } else { names.iter().map(item).collect() };
    format!("---\n{first}\nconversations: {}\nminutes: {minutes}\npeople:{people}\n---\n", talks.len())
}

pub(crate) fn minutes(length: Millis) -> Millis {
    (length + MINUTE / 2) / MINUTE
}

/// A heading with its rows, or with the sentence `if_empty`.
pub(crate) fn section(heading: &str, rows: impl IntoIterator<Item = String>, if_empty: &str) -> String {
    let rows: String = rows.into_iter().collect();
    format!("\n## {heading}\n\n{}\n", if rows.is_empty() { if_empty } else { rows.trim_end() })
}

/// A commitment as a task with a box. It is ticked if it is done, and has a dash if it is cancelled.
pub(crate) fn task(Listed { memory, tracked, request }: &Listed) -> String {
    let mark = BOXES.iter().find(|(_, state)| *state == tracked.state).map_or('-', |(mark, _)| *mark);
    let is_named = tracked.person().is_some() && tracked.side() != Side::OwedByUser;
    let mut task =
        format!("- [{mark}] {}", if is_named { person(tracked.maker()) } else { tracked.maker().to_owned() });
    let stored = &tracked.stored;
    if let Some(name) = &stored.to {
        task += &format!(", to {}", person(name));
    }
    match (&stored.task, request) {
        (Some(what), _) => {
            task += &format!(": {} (inferred from “{}”)", escaped(what), escaped(&stored.words))
        }
        (None, Some(request)) => {
            task += &format!(": “{}” in reply to “{}”", escaped(&stored.words), escaped(&request.text))
        }
        (None, None) => task += &format!(": “{}”", escaped(&stored.words)),
    }
    task += &format!(" ({}, line {}", escaped(&memory.id), stored.line);
    if let Some(settled) = &tracked.settled_in {
        task += &format!(
            "; inferred to be settled in {}, line {}",
            escaped(&settled.memory_id),
            settled.line.number
        );
    }
    task += &format!("; {ID_LABEL}{})", escaped(&stored.id));
    if let Some(due) = tracked.due {
        // The Tasks plugin reads this sign at the end of a task as its due date.
        task += &format!(" 📅 {due}");
    }
    task + "\n"
}

/// What the box of a task holds in each state.
pub(crate) const BOXES: [(char, State); 3] =
    [(' ', State::Open), ('x', State::Done), ('-', State::Cancelled)];

/// It stands before the id of a task's commitment.
pub(crate) const ID_LABEL: &str = "commitment ";

/// A link to the person's note. A name that no note can have stays text, so that it links to nobody else.
pub(crate) fn person(name: &str) -> String {
    if name == ME { ME.to_owned() } else { link(name).unwrap_or_else(|| escaped(name)) }
}

fn link(name: &str) -> Option<String> {
    let name = printable(name);
    let is_plain =
        !name.is_empty() && !name.contains(|c| NOT_IN_LINKS.contains(&c) || TASK_SIGNS.contains(c));
    if is_plain { Some(format!("[[{name}]]")) } else { None }
}

/// YAML allows neither control characters nor the last two code points of the basic plane.
fn printable(text: &str) -> String {
    without_controls(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").trim().to_owned()
}

pub(crate) fn escaped(text: &str) -> String {
    let mut escaped = markdown::escaped(&printable(text));
    for (markup, entities) in MARKUP {
        escaped = escaped.replace(markup, entities);
    }
    for sign in TASK_SIGNS.chars() {
        escaped = escaped.replace(sign, &format!("&#{};", u32::from(sign)));
    }
    escaped
}
