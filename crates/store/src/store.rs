//! Opening the store, and running transactions on it.

use std::path::Path;

use parking_lot::Mutex;

use crate::database::{Database, LARGE_PAGES, Migration, version_of_file};
use crate::error::{Error, Result};
use crate::reserve::{Reserve, ReserveInUse};
use crate::transaction::{Reader, Writer};
use crate::{upgrade_4, upgrade_5};

/// Add new migrations at the end. A released migration never changes.
pub(crate) const MIGRATIONS: &[Migration] = &[
    Migration::new(include_str!("../migrations/memories/1.sql")),
    Migration::new(include_str!("../migrations/memories/2.sql")),
    Migration {
        may_change: &["voices_by_person"],
        ..Migration::new(include_str!("../migrations/memories/3.sql"))
    },
    Migration {
        complete: upgrade_4::complete,
        ..Migration::new(include_str!("../migrations/memories/4.sql"))
    },
    Migration {
        sql: include_str!("../migrations/memories/5.sql"),
        may_change: &["memories_to_write_up", "promise_quotes", "undo", "words_data", "words_idx"],
        complete: upgrade_5::complete,
    },
];

/// Memories, notes, lines, voices and the search index.
pub struct Store {
    pub(crate) database: Database,
    /// This is held for the whole of a scrub, and is taken before any lock of the database.
    pub(crate) scrubbing: Mutex<()>,
    reserve: Reserve,
}

impl Store {
    /// Opens the database, creating or migrating it as needed.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_after(path, || Ok(()))
    }

    /// Opens a database that is known to have been created. It is an error if that is now missing or empty.
    pub fn open_existing(path: &Path) -> Result<Self> {
        Self::open_after(path, || match version_of_file(path)? {
            0 => Err(Error::Missing { path: path.to_owned() }),
            _ => Ok(()),
        })
    }

    fn open_after(path: &Path, check: impl FnOnce() -> Result<()>) -> Result<Self> {
        let reserve = Reserve::beside(path);
        let free_space = reserve.start_using();
        check()?;
        let database = Database::open(path, MIGRATIONS, LARGE_PAGES)?;
        reserve.grow_for(database.bytes());
        drop(free_space);
        Ok(Self { database, scrubbing: Mutex::default(), reserve })
    }

    /// Runs `query` on a snapshot. It never waits for a writer.
    pub fn read<T, E: From<Error>>(&self, query: impl FnOnce(&Reader) -> Result<T, E>) -> Result<T, E> {
        self.database.read(|connection| query(&Reader(connection)))
    }

    /// Runs `change` as one transaction: an error leaves nothing of it.
    pub fn write<T, E: From<Error>>(&self, change: impl FnOnce(&Writer) -> Result<T, E>) -> Result<T, E> {
        if self.reserve.is_given_up() {
            // The little space that there is must not go to a growing log. If this fails, the change may still fit.
            self.database.try_to_empty_log().ok();
        }
        let value = self.database.write(|connection| change(&Writer(Reader(connection))))?;
        self.reserve.grow_for(self.database.bytes());
        Ok(value)
    }

    /// If the disk is full, frees the space that was held back for forgetting, until the result is dropped.
    pub fn use_reserve(&self) -> ReserveInUse<'_> {
        self.reserve.start_using()
    }
}
