//! Copies of the whole store.

use std::path::Path;

use crate::database::Sql;
use crate::{Error, Result, Store};

impl Store {
    /// Writes one consistent state to a new or empty file, while others go on writing.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        self.0.copy_to(path)
    }

    /// Makes a backup fit for use, or says why it is not. Its tokens go, since any may have been revoked since.
    pub fn prepare_backup(path: &Path) -> Result<()> {
        let has_memories = "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'memories')";
        let damaged = |cause: String| Error::NotABackup(cause);
        let file = rusqlite::Connection::open(path)?;
        let verdict: String = file
            .query_row("PRAGMA quick_check(1)", [], |row| row.get(0))
            .map_err(|error| damaged(error.to_string()))?;
        match file.value(has_memories, [])? {
            _ if verdict != "ok" => return Err(damaged("it is damaged".to_owned())),
            false => return Err(damaged("it holds no memories".to_owned())),
            true => drop(file),
        }
        Self::open(path)?.write(|store| store.sql().run("DELETE FROM tokens", []).map(drop))
    }
}
