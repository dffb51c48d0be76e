//! The people who are known by name, whether from a profile, from a line or as participants.

use std::collections::{BTreeMap, HashSet};

use earmark_core::argument::label;
use earmark_core::message;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{MAX_NAME_CHARS, is_reserved_name};
use earmark_core::text::{fold_name, is_among, quoted};
use earmark_core::time::Millis;
use earmark_store::Reader;

use super::Library;
use super::ignoring::check_not_ignored;
use super::marking::Marker;
use super::revise::{Change, revise};
use super::undo::Step;
use crate::runtime::error::{Error, Result};

#[derive(Default)]
pub(crate) struct Person {
    pub name: String,
    pub enrolments: u32,
    pub is_ignored: bool,
    pub memories: HashSet<MemoryKey>,
    pub lines: u32,
    /// When their latest conversation began.
    pub last_heard: Option<Millis>,
}

/// Everyone but the user, in the order of their names.
pub(crate) fn known_people(store: &Reader) -> Result<Vec<Person>> {
    let mut people: BTreeMap<String, Person> = BTreeMap::new();
    let named = |name: String| Person { name, ..Person::default() };
    for name in store.stored_enrolments()?.into_iter().filter_map(|enrolment| enrolment.person) {
        people.entry(fold_name(&name)).or_insert_with(|| named(name)).enrolments += 1;
    }
    for name in store.ignored_people()? {
        people.entry(fold_name(&name)).or_insert_with(|| named(name)).is_ignored = true;
    }
    for heard in store.people_in_memories()? {
        let person = people.entry(fold_name(&heard.name)).or_insert_with(|| named(heard.name));
        person.memories.insert(heard.memory);
        person.lines += heard.lines;
        person.last_heard = person.last_heard.max(Some(heard.started));
    }
    Ok(people.into_values().filter(|person| !is_reserved_name(&person.name)).collect())
}

/// Returns how many memories had the name.
///
/// Each memory is one transaction. If that is cut short, the same request completes the rest.
pub(crate) fn rename(marker: &Marker, name: &str, new_name: &str, now: Millis) -> Result<usize> {
    let (library, name, mut new_name) = (&marker.library, name.trim(), checked_person("new_name", new_name)?);
    if fold_name(name) != fold_name(&new_name) {
        new_name = library.read(|store| store.known_person(&new_name))?.unwrap_or(new_name);
    }
    let in_place = library.keep_lines_in_place();
    let step = Step::new(format!("the renaming of {} to {}", quoted(name), quoted(&new_name)), now)?;
    // The profile goes first, so that no new line gets the old name meanwhile.
    let keys = library.write(|store| -> Result<_> {
        let (profile, keys) = uses_of(store, name)?;
        if let Some(profile) = profile {
            step.rename_profile(store, &profile, &new_name)?;
        }
        step.move_other_names(store, name, &new_name)?;
        Ok(keys)
    })?;
    let change = Change::Name { old: name.to_owned(), new: Some(new_name) };
    for &key in &keys {
        library.write(|store| match store.memory(key)? {
            Some(memory) => step.revise(store, &memory, &change),
            None => Ok(()),
        })?;
    }
    drop(in_place);
    marker.after_change_of_enrolments()?;
    Ok(keys.len())
}

/// Like [`rename`], but the name and the voice are erased, and that cannot be undone.
pub(crate) fn remove(marker: &Marker, name: &str) -> Result<usize> {
    let (library, name) = (&marker.library, name.trim());
    let _free_space = library.store().use_reserve();
    let in_place = library.keep_lines_in_place();
    let keys = library.write(|store| -> Result<_> {
        let (profile, keys) = uses_of(store, name)?;
        if let Some(profile) = profile {
            check_not_ignored(store, &profile)?;
            store.remove_enrolments(&store.enrolment_ids(Some(&profile))?)?;
        }
        store.remove_other_name(name)?;
        store.clear_undo()?;
        Ok(keys)
    })?;
    let change = Change::Name { old: name.to_owned(), new: None };
    for &key in &keys {
        library.write(|store| -> Result<()> {
            if let Some(memory) = store.memory(key)? {
                revise(store, &memory, &change)?;
            }
            Ok(store.request_scrub()?)
        })?;
    }
    drop(in_place);
    marker.after_change_of_enrolments()?;
    Ok(keys.len())
}

/// Adds or removes another name of a person. Returns all of that person's names afterwards.
pub(crate) fn set_other_name(
    library: &Library,
    name: &str,
    other_name: &str,
    is_removed: bool,
) -> Result<Vec<String>> {
    let (name, other_name) = (checked_person("name", name)?, checked_person("other_name", other_name)?);
    library.write(|store| {
        let names = store.name_groups()?.names_of(&name);
        let person = store.known_person(&names[0])?.unwrap_or_else(|| names[0].clone());
        if is_removed && !is_among(&other_name, &names[1..]) {
            return Err(Error::not_found(format!(
                "{} is not another name of {}",
                quoted(&other_name),
                quoted(&person)
            )));
        }
        if is_removed || !is_among(&other_name, &names) {
            // The user's word outranks a reader's, which may have given the name to someone else.
            store.remove_other_name(&other_name)?;
        }
        if is_removed {
            store.request_scrub()?;
        } else if fold_name(&other_name) != fold_name(&person) {
            store.add_other_name(&person, &other_name)?;
        }
        Ok(store.name_groups()?.names_of(&person))
    })
}

fn checked_person(argument: &str, name: &str) -> Result<String> {
    match label(argument, name, MAX_NAME_CHARS)? {
        Some(name) if !is_reserved_name(&name) => Ok(name),
        _ => Err(Error::invalid(message!("[{}] is {}, but must be a person's name", argument, quoted(name)))),
    }
}

/// The name as a profile spells it, if one does, and the memories and notes that have it.
fn uses_of(store: &Reader, name: &str) -> Result<(Option<String>, Vec<MemoryKey>)> {
    if is_reserved_name(name) {
        return Err(Error::invalid(message!(
            "[name] is {}, which is a mark; `earmark profiles remove Me` deletes your own voice",
            quoted(name)
        )));
    }
    let profile = store.enrolled_names()?.into_iter().find(|enrolled| fold_name(enrolled) == fold_name(name));
    let keys = store.memories_that_name(name)?;
    if profile.is_none() && keys.is_empty() {
        return Err(Error::not_found(format!(
            "nobody is called {}; `earmark people` lists who is known",
            quoted(name)
        )));
    }
    Ok((profile, keys))
}
