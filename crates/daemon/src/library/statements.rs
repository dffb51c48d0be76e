//! The user's word on a statement.

use earmark_core::message;
use earmark_core::text::quoted;
use earmark_store::{PlacedStatement, Reader};

use super::Library;
use crate::runtime::error::{Error, Result};

pub(crate) fn statement_with_id(store: &Reader, id: &str) -> Result<PlacedStatement> {
    let unknown =
        || Error::not_found(message!("[statement_id] is {}, but no statement has that id", quoted(id)));
    store.statement(id.trim())?.ok_or_else(unknown)
}

/// Takes a statement out for good. What it had replaced stands again, and a second reading does not bring it back.
pub(crate) fn reject(library: &Library, id: &str) -> Result<()> {
    library.write(|store| {
        let PlacedStatement { statement, place } = statement_with_id(store, id)?;
        let mut inferred = store.inferred(place.memory)?;
        for rejected in inferred.statements.iter_mut().filter(|each| each.id == statement.id) {
            rejected.erase();
            rejected.rejected = true;
        }
        Ok(store.set_inferred(place.memory, &inferred)?)
    })
}
