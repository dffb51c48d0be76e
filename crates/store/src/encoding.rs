//! How the database tells a note from a recording, and how it holds JSON. No other file depends on these details.
//!
//! A note has a negative key, which keeps each collection's rows together on disk. Its status column holds
//! `note`, so that a query for finished recordings passes over it. Its terms are indexed with `§` before them,
//! so that each collection has its own counts of words.

use std::ops::RangeInclusive;

use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::model::memory::{Collection, Status};
use rusqlite::Row;
use rusqlite::types::FromSqlError;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Every note's key is in this range.
pub(crate) const NOTE_KEYS: RangeInclusive<MemoryKey> = MemoryKey(-(1 << 38))..=MemoryKey(-1);

/// What the status column holds for a note.
pub(crate) const NOTE_STATUS: &str = "note";

/// The condition on `memories` that holds for finished recordings and for notes.
pub(crate) const IS_FINISHED: &str = "status IN ('finished', 'note')";

/// No term of a text has this character, so a note's terms cannot collide with a recording's.
const NOTE_TERM_PREFIX: char = '§';

/// The key for a note that is saved after `revision`. Such keys rise, and none is used twice.
pub(crate) fn new_note_key(revision: Revision) -> MemoryKey {
    MemoryKey(NOTE_KEYS.start().0 + revision.0)
}

pub(crate) fn collection_of(key: MemoryKey) -> Collection {
    if key.0 < 0 { Collection::Notes } else { Collection::Recordings }
}

/// The SQL condition that the key in `column` belongs to `collection`.
///
/// It is spelled as in the schema's partial indexes, since SQLite uses those only for the same expression.
pub(crate) fn is_in(collection: Collection, column: &str) -> String {
    match collection {
        Collection::Recordings => format!("{column} > 0"),
        Collection::Notes => format!("{column} < 0"),
    }
}

/// What the status column holds for a recording.
pub(crate) fn status_name(status: Status) -> &'static str {
    match status {
        Status::Ongoing => "ongoing",
        Status::Importing => "importing",
        Status::Finished => "finished",
    }
}

/// Reads the status column. A note is always finished.
pub(crate) fn status_from(name: &str) -> Status {
    match name {
        "ongoing" => Status::Ongoing,
        "importing" => Status::Importing,
        _ => Status::Finished,
    }
}

/// A term, or the sound of a name, as it is indexed for `collection`.
pub(crate) fn indexed(collection: Collection, term: &str) -> String {
    match collection {
        Collection::Recordings => term.to_owned(),
        Collection::Notes => format!("{NOTE_TERM_PREFIX}{term}"),
    }
}

/// The reverse of [`indexed`].
pub(crate) fn unindexed(term: &str) -> &str {
    term.trim_start_matches(NOTE_TERM_PREFIX)
}

pub(crate) fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(crate) fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    Ok(serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| FromSqlError::Other(error.into()))?)
}
