//! The imports that have begun and not completed.
//!
//! An audio file counts as a device of its own. Of a file of records, the memories that it has added are listed.

use earmark_core::model::ids::MemoryKey;
use earmark_core::time::Millis;
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

impl Reader<'_> {
    pub fn provisional_memories(&self) -> Result<Vec<MemoryKey>> {
        self.sql().all("SELECT memory FROM provisional_memories", [], |row| row.get(0).map(MemoryKey))
    }

    /// Returns the time that an unfinished import gave to the start of its audio file.
    pub fn import_anchor(&self, device: &str) -> Result<Option<Millis>> {
        self.sql().first("SELECT anchor FROM imports WHERE device = ?", [device], |row| row.get(0))
    }
}

impl Writer<'_> {
    pub fn begin_import(&self, device: &str, anchor: Millis) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO imports (device, anchor) VALUES (?, ?)";
        self.sql().run(insert, params![device, anchor])?;
        Ok(())
    }

    /// If `memory` belongs to an unfinished import, makes the next attempt start from the beginning of the file.
    pub(crate) fn abandon_import_of(&self, memory: MemoryKey) -> Result<()> {
        let delete = "DELETE FROM imports
                      WHERE device = (SELECT device FROM memories WHERE key = ? AND status = 'importing')";
        self.sql().run(delete, [memory.0])?;
        Ok(())
    }

    pub fn complete_import(&self, device: &str) -> Result<()> {
        self.sql().run("DELETE FROM imports WHERE device = ?", [device])?;
        Ok(())
    }

    /// Lists a memory as one that goes again unless its import completes.
    pub fn set_provisional(&self, memory: MemoryKey) -> Result<()> {
        self.sql().run("INSERT INTO provisional_memories (memory) VALUES (?)", [memory.0])?;
        Ok(())
    }

    pub fn keep_provisional_memories(&self) -> Result<()> {
        self.sql().run("DELETE FROM provisional_memories", [])?;
        Ok(())
    }
}
