//! Undoes the latest step.

use earmark_core::time::{MINUTE, Millis};
use earmark_store::UndoStep;

use super::inverse::Inverse;
use crate::library::handle::Library;
use crate::library::marking::Marker;
use crate::runtime::error::{Error, Result};

/// For this long a change can be undone, and the words, names and voices that it has replaced stay on the disk.
pub(crate) const UNDO_LIFETIME: Millis = 30 * MINUTE;

pub(crate) struct Undone {
    pub step: UndoStep,
    /// What undoing once more would take back.
    pub next: Option<String>,
}

/// The step that can be undone now. With `expected_id`, it fails if that is another step.
pub(crate) fn latest_step(library: &Library, expected_id: Option<&str>, now: Millis) -> Result<UndoStep> {
    let step = library.write(|store| {
        store.expire_undo(now, UNDO_LIFETIME)?;
        store.last_undo_step()
    })?;
    let Some(step) = step else {
        return Err(Error::not_found(format!(
            "there is nothing to undo; a correction, a mark, a naming or a split can be undone for {} minutes, \
             unless something has been forgotten, removed or replaced since",
            UNDO_LIFETIME / MINUTE
        )));
    };
    if expected_id.is_some_and(|id| id != step.id()) {
        return Err(Error::not_found(
            "nothing was undone, because that change is no longer the latest; `earmark undo` takes back the latest",
        ));
    }
    Ok(step)
}

/// Each inverse is one transaction. If that is cut short, undoing again completes the rest.
pub(crate) fn undo(marker: &Marker, expected_id: Option<&str>, now: Millis) -> Result<Undone> {
    let library = &marker.library;
    let other_changes_wait = library.lock_for_moving_lines();
    let step = latest_step(library, expected_id, now)?;
    let undo_last = || {
        library.write(|store| -> Result<bool> {
            let Some(inverse) = store.take_inverse::<Inverse>(&step)? else { return Ok(false) };
            inverse.apply(store, now)?;
            Ok(true)
        })
    };
    while undo_last()? {}
    let next = library.read(|store| store.last_undo_step())?.map(|step| step.description);
    drop(other_changes_wait);
    marker.after_change_of_enrolments()?;
    Ok(Undone { step, next })
}
