//! Copies of the whole store.

use std::path::Path;

use rusqlite::Connection;

use crate::database::{Sql, find_defect, format_version};
use crate::error::{Error, Result};
use crate::store::{MIGRATIONS, Store};

impl Store {
    /// Writes one consistent state to a new or empty file, while others go on writing.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        self.database.copy_to(path)?;
        // The words from before a correction are kept for minutes, and a backup would keep them for years.
        Ok(Connection::open(path)?.execute_batch("PRAGMA secure_delete = ON; DELETE FROM undo")?)
    }

    /// Opens a copy of a backup, or says why it cannot be the store.
    ///
    /// Its tokens are deleted, because any of them may have been revoked since the backup was made.
    pub fn open_backup(path: &Path) -> Result<Self> {
        let prepared = check_backup(path).and_then(|()| {
            let store = Self::open(path)?;
            store.write(|store| store.sql().run("DELETE FROM tokens", []))?;
            Ok(store)
        });
        match prepared {
            Err(error) if error.is_damage() => {
                Err(Error::NotABackup("it is damaged, or is no database".to_owned()))
            }
            outcome => outcome,
        }
    }
}

/// Checks that a backup has all that its format version should have, and that all of it can be read.
fn check_backup(path: &Path) -> Result<()> {
    let connection = Connection::open(path)?;
    let version = format_version(&connection)? as usize;
    if version == 0 {
        return Err(Error::NotABackup("it holds no memories".to_owned()));
    }
    // Opening a backup from a later Earmark gives the error for that.
    let Some(migrations) = MIGRATIONS.get(..version) else { return Ok(()) };
    if let Some(defect) = find_defect(&connection, migrations)? {
        return Err(Error::NotABackup(defect));
    }
    let has_counters = "SELECT (SELECT count(*) FROM revision_counter) = 1
                        AND (SELECT count(*) FROM enrolment_revision) = 1 AND (SELECT count(*) FROM shelves) = 2";
    if !connection.value::<bool>(has_counters, [])? {
        return Err(Error::NotABackup("it lacks its counters".to_owned()));
    }
    Ok(())
}
