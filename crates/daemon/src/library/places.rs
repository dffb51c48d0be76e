//! Where the user is.

use earmark_core::message;
use earmark_core::model::tags::{HERE, checked_place};
use earmark_core::time::Millis;
use earmark_store::Reader;

use super::handle::Library;
use crate::runtime::error::{Error, Result};

/// Sets the current place, or clears it when `place` is empty. Returns the place as it was stored.
pub(crate) fn set(library: &Library, place: &str, now: Millis) -> Result<Option<String>> {
    let place = checked_place("place", place)?;
    library.write(|store| store.add_place(place.as_deref(), None, now))?;
    Ok(place)
}

/// Reads an argument that names a place. The word `here` stands for the current place.
pub(crate) fn resolve(store: &Reader, argument: &str, given: &str) -> Result<Option<String>> {
    if !given.trim().eq_ignore_ascii_case(HERE) {
        return Ok(checked_place(argument, given)?);
    }
    match store.current_place()? {
        Some(place) => Ok(Some(place)),
        None => Err(Error::invalid(message!(
            "[{}] is here, but no place is set; give a path, or run `earmark place PATH`",
            argument
        ))),
    }
}
