//! Changes what is stored about a memory besides its lines: its title, summary, people and tags.

use earmark_core::argument::names;
use earmark_core::digest::{Caption, Digest, Origin};
use earmark_core::limits::{MAX_NAMES_IN_MEMORY, MAX_SUMMARY_CHARS};
use earmark_core::message;
use earmark_core::model::memory::{Memory, is_reserved_name};
use earmark_core::model::tags::{checked_importance, remove_name};
use earmark_core::text::quoted;
use earmark_store::Writer;

use crate::library::handle::Library;
use crate::library::lookup::{visible_memory, visible_memory_or_note};
use crate::library::places;
use crate::library::revise::set_digest;
use crate::runtime::error::{Error, Result};

const MAX_TITLE_CHARS: usize = 200;

/// Changes to a memory's tags and people. What is `None` or empty stays as it is.
#[derive(Default, PartialEq)]
pub(crate) struct TagChanges {
    pub place: Option<String>,
    pub importance: Option<i32>,
    pub add_people: Vec<String>,
    pub remove_people: Vec<String>,
    pub add_things: Vec<String>,
    pub remove_things: Vec<String>,
    pub is_media: Option<bool>,
}

pub(crate) fn retitle(library: &Library, id: &str, title: &str) -> Result<Memory> {
    let text = title.split_whitespace().collect::<Vec<_>>().join(" ");
    if !(1..=MAX_TITLE_CHARS).contains(&text.chars().count()) {
        return Err(Error::invalid(message!("[title] must have from 1 to {} characters", MAX_TITLE_CHARS)));
    }
    library.write(|store| {
        let memory = visible_memory(store, id)?;
        // Someone who edits the title as it is shown leaves this in, and it is added again when it is shown.
        let text = match memory.title_prefix().and_then(|prefix| text.strip_prefix(&prefix)) {
            Some(own_part) => own_part.to_owned(),
            None => text,
        };
        let Some(digest) = memory.digest.clone() else {
            return Err(Error::invalid(message!(
                "[memory_id] names an ongoing memory, which has no title yet; run `earmark end` first"
            )));
        };
        set_digest(store, &memory, &Digest { title: Caption { text, origin: Origin::User }, ..digest })?;
        visible_memory(store, id)
    })
}

/// An empty `summary` lets Earmark write the summary again.
pub(crate) fn edit(
    library: &Library,
    id: &str,
    changes: &TagChanges,
    summary: Option<&str>,
) -> Result<Memory> {
    let has_tag_changes = *changes != TagChanges::default();
    if !has_tag_changes && summary.is_none() {
        return Err(Error::invalid(
            "nothing is to change; give a place, an importance, people, things, a summary, or whether it is media",
        ));
    }
    library.write(|store| {
        let memory = visible_memory_or_note(store, id)?;
        if memory.is_note() && (summary.is_some() || changes.is_media.is_some()) {
            return Err(Error::invalid(message!(
                "[memory_id] names a note, which has no summary and cannot be media"
            )));
        }
        if has_tag_changes {
            edit_tags(store, &memory, changes)?;
        }
        if let Some(summary) = summary {
            set_summary(store, &memory, summary.trim())?;
        }
        visible_memory_or_note(store, &memory.id)
    })
}

fn set_summary(store: &Writer, memory: &Memory, text: &str) -> Result<()> {
    if text.chars().count() > MAX_SUMMARY_CHARS {
        return Err(Error::invalid(message!("[summary] must have at most {} characters", MAX_SUMMARY_CHARS)));
    }
    let Some(digest) = memory.digest.clone() else {
        return Err(Error::invalid(message!(
            "[memory_id] names an ongoing memory, which has no summary yet; run `earmark end` first"
        )));
    };
    let summary =
        if text.is_empty() { None } else { Some(Caption { text: text.to_owned(), origin: Origin::User }) };
    let lines = store.all_lines(memory.key)?;
    set_digest(store, memory, &Digest::completed(Some(digest.title), summary, &lines, &memory.owner_label()))
}

fn edit_tags(store: &Writer, memory: &Memory, changes: &TagChanges) -> Result<()> {
    let present = names("add_people", &changes.add_people)?;
    let absent = names("remove_people", &changes.remove_people)?;
    if let Some(mark) = present.iter().chain(&absent).find(|name| is_reserved_name(name)) {
        return Err(Error::invalid(format!(
            "{} is a mark, not a person; correct the lines with `earmark mark`",
            quoted(mark)
        )));
    }
    let added = present.iter().filter(|name| !memory.people.contains(name)).count();
    if added > 0 && memory.people.len() + added > MAX_NAMES_IN_MEMORY {
        return Err(Error::invalid(message!(
            "[add_people] would give this memory more than {} people, which is the limit",
            MAX_NAMES_IN_MEMORY
        )));
    }
    let mut tags = memory.tags.clone();
    if let Some(place) = &changes.place {
        tags.place = places::resolve(store, "place", place)?;
    }
    if let Some(importance) = changes.importance {
        tags.importance = checked_importance("importance", importance)?;
    }
    for thing in &changes.remove_things {
        remove_name(&mut tags.things, thing);
    }
    tags.things = names("things", &[tags.things, names("add_things", &changes.add_things)?].concat())?;
    if let Some(is_media) = changes.is_media {
        store.set_media(memory.key, is_media)?;
    }
    if !absent.is_empty() {
        store.request_scrub()?;
    }
    Ok(store.edit(memory, &tags, &present, &absent)?)
}
