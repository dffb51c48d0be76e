//! Deleting lines and memories.
//!
//! Once the transaction commits, no query finds what was deleted. Its bytes stay in the files until the scrub
//! that these functions request has been run.

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::MAX_LINE_NUMBER;
use earmark_core::search::CARD;
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::Writer;

impl Writer<'_> {
    /// Deletes lines, with their vectors and the rows that are tied to them.
    pub fn forget_lines(&self, memory: MemoryKey, lines: &LineSet) -> Result<()> {
        self.abandon_import_of(memory)?;
        for numbers in lines.ranges() {
            self.delete_passages(memory, numbers.clone())?;
            let values = params![memory.0, numbers.start(), numbers.end()];
            self.sql().run(
                "DELETE FROM unclear_speech WHERE memory = ? AND after_line >= ? AND after_line < ?",
                values,
            )?;
            let delete = "DELETE FROM lines WHERE memory = ? AND n BETWEEN ? AND ? RETURNING n";
            // The range may reach beyond the last line, to numbers that new lines will get.
            if let Some(last) = self.sql().all(delete, values, |row| row.get::<_, u32>(0))?.into_iter().max()
            {
                self.unindex_later(memory, *numbers.start()..=last)?;
            }
        }
        self.update_totals(memory)?;
        self.request_scrub()
    }

    /// Deletes a memory. Its key is never used again.
    pub fn forget_memory(&self, memory: MemoryKey) -> Result<()> {
        self.abandon_import_of(memory)?;
        self.pass_on_moved_lines(memory)?;
        self.unindex_later(memory, CARD..=MAX_LINE_NUMBER)?;
        self.sql().run("DELETE FROM memories WHERE key = ?", [memory.0])?;
        self.request_scrub()
    }

    /// Deletes a memory that is empty or is being replaced. Unlike [`Self::forget_memory`], this takes its words
    /// out of the index in the same transaction, so its key can be used again.
    pub fn delete_memory(&self, memory: MemoryKey) -> Result<()> {
        if !self.lines_from(memory, 1, 1)?.is_empty() {
            self.request_scrub()?;
        }
        self.unindex_now(memory, CARD..=MAX_LINE_NUMBER)?;
        self.sql().run("DELETE FROM memories WHERE key = ?", [memory.0])?;
        Ok(())
    }
}
