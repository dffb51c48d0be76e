//! The people whose voices are enrolled.

use earmark_core::argument::label;
use earmark_core::message;
use earmark_core::model::memory::{Line, MAX_NAME_CHARS, is_reserved_name};
use earmark_core::text::quoted;
use earmark_store::{Reader, StoredEnrolment, Writer};

use super::ignoring::check_not_ignored;
use super::marking::Marker;
use super::revise::{Change, revise};
use crate::runtime::error::{Error, Result};

/// Checks the name of a person. An empty name stands for the user, and gives `None`.
pub(super) fn checked_name(name: &str) -> Result<Option<String>> {
    let name = name.trim();
    if is_reserved_name(name) {
        return Err(Error::invalid(message!(
            "[name] is {}, which is a mark; leave [name] out for your own voice",
            quoted(name)
        )));
    }
    Ok(label("name", name, MAX_NAME_CHARS)?)
}

/// How a message refers to a person, where `None` is the user.
pub(super) fn addressed_as(person: Option<&str>) -> String {
    person.map_or_else(|| "you".to_owned(), quoted)
}

/// The name as it is spelled already, so that "Kim" and "kim" are one person.
pub(super) fn in_known_spelling(store: &Reader, person: Option<String>) -> Result<Option<String>> {
    let Some(name) = person else { return Ok(None) };
    Ok(Some(store.known_person(&name)?.unwrap_or(name)))
}

/// Forgets a person's voice, and the marks and names that depended on it. Returns how many lines changed.
///
/// With `only`, it forgets just the enrolment with that number, counted from 1.
pub(crate) fn remove(marker: &Marker, name: &str, only: Option<u32>) -> Result<usize> {
    let person = checked_name(name)?;
    let _free_space = marker.library.store().use_reserve();
    marker.library.write(|store| {
        let person = in_known_spelling(store, person)?;
        check_not_ignored(store, person.as_deref().unwrap_or_default())?;
        let who = addressed_as(person.as_deref());
        let mut enrolments = store.stored_enrolments()?;
        enrolments.retain(|each| each.person == person);
        // The marks that a forgotten enrolment has left can be removed in this way too.
        if store.enrolment_ids(person.as_deref())?.is_empty() {
            return Err(Error::not_found(format!(
                "no voice is enrolled for {who}; `earmark profiles` lists them"
            )));
        }
        let count = enrolments.len();
        if let Some(number) = only
            && !(1..=count).contains(&(number as usize))
        {
            return Err(Error::out_of_range(message!(
                "[enrolment] is {}, but must be from 1 to {} for {}; `earmark profiles` lists them",
                number,
                count,
                who
            )));
        }
        for (number, enrolment) in (1..).zip(&enrolments) {
            if only.is_none_or(|only| only == number) {
                remove_enrolment(store, enrolment)?;
            }
        }
        store.release_kept_marks(person.as_deref())?;
        Ok(store.clear_undo()?)
    })?;
    marker.after_change_of_enrolments()
}

/// The line that taught the enrolment, if one did, loses the person's name.
fn remove_enrolment(store: &Writer, enrolment: &StoredEnrolment) -> Result<()> {
    if let Some((id, number)) = &enrolment.taught_by
        && let Some(memory) = store.memory_by_id(id)?
        && let Some(line) = store.line(memory.key, *number)?
    {
        revise(store, &memory, &Change::Speakers(vec![Line { person: None, ..line }]))?;
    }
    Ok(store.remove_enrolments(&[enrolment.id])?)
}
