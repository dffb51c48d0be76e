//! The promises that the user's language model has found. Those that rules find are not stored.

use earmark_core::commitments::Quote;
use earmark_core::model::ids::MemoryKey;
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

impl Reader<'_> {
    pub fn promise_quotes(&self, memory: MemoryKey) -> Result<Vec<Quote>> {
        let query = "SELECT n, words FROM promise_quotes WHERE memory = ?";
        self.sql().all(query, [memory.0], |row| Ok(Quote { line: row.get(0)?, words: row.get(1)? }))
    }
}

impl Writer<'_> {
    /// Replaces a memory's quotes. Of several in one line, the first is kept.
    pub fn set_promise_quotes(&self, memory: MemoryKey, quotes: &[Quote]) -> Result<()> {
        self.sql().run("DELETE FROM promise_quotes WHERE memory = ?", [memory.0])?;
        for Quote { line, words } in quotes {
            let insert = "INSERT OR IGNORE INTO promise_quotes (memory, n, words) VALUES (?, ?, ?)";
            self.sql().run(insert, params![memory.0, line, words])?;
        }
        Ok(())
    }
}
