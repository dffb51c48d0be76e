//! The vectors of passages, and the sketches by which a search picks the memories worth a closer look.

use std::ops::RangeInclusive;

use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::model::memory::{Line, Memory, Status};
use earmark_core::search::passages::{FIRST_STATEMENT_PART, Span};
use earmark_core::search::vector::{Sketch, TextVector};
use rusqlite::types::FromSqlError;
use rusqlite::{Row, params};

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

const DELETE_PASSAGES: &str = "DELETE FROM passages WHERE memory = ? AND last_line >= ? AND first_line <= ?";

fn passage_from(row: &Row) -> rusqlite::Result<(Span, TextVector)> {
    let bytes = row.get_ref(3)?.as_blob()?.try_into().map_err(|_| FromSqlError::InvalidType)?;
    Ok((Span { first: row.get(0)?, last: row.get(1)?, part: row.get(2)? }, TextVector::from_bytes(bytes)))
}

impl Reader<'_> {
    /// Returns the memory that changed last among those whose passages are out of date.
    pub fn next_to_embed(&self) -> Result<Option<Memory>> {
        // Otherwise a running import would always have the newest, and a note that someone waits for would never come.
        let condition =
            "embedded < revision AND key NOT IN provisional_memories ORDER BY revision DESC LIMIT 1";
        Ok(self.memories_where(condition, [])?.pop())
    }

    /// Counts the memories whose passages are out of date, and whose revision is in `revisions`.
    pub fn count_to_embed(&self, revisions: RangeInclusive<Revision>) -> Result<u32> {
        let statement =
            "SELECT count(*) FROM memories
                         WHERE embedded < revision AND revision BETWEEN ? AND ? AND key NOT IN provisional_memories";
        self.sql().value(statement, [revisions.start().0, revisions.end().0])
    }

    /// Returns a memory's passages, in order.
    pub fn passages(&self, memory: MemoryKey) -> Result<Vec<(Span, TextVector)>> {
        let statement = "SELECT first_line, last_line, part, meaning FROM passages WHERE memory = ?
                         ORDER BY first_line, last_line, part";
        self.sql().all(statement, [memory.0], passage_from)
    }

    /// Returns the vectors of the statements whose first line has this `number`.
    pub fn statement_vectors(&self, memory: MemoryKey, number: u32) -> Result<Vec<TextVector>> {
        let query = "SELECT first_line, last_line, part, meaning FROM passages WHERE memory = ? AND first_line = ? AND part >= ?";
        self.sql().all(query, params![memory.0, number, FIRST_STATEMENT_PART], |row| Ok(passage_from(row)?.1))
    }

    /// Returns what `read` makes of the sketches of each memory in `keys` that has them, in order.
    pub fn sketches<T>(
        &self,
        keys: RangeInclusive<MemoryKey>,
        read: impl Fn(&[Sketch]) -> T,
    ) -> Result<Vec<(MemoryKey, T)>> {
        let statement = "SELECT memory, signs FROM sketches WHERE memory BETWEEN ? AND ? ORDER BY memory";
        self.sql().all(statement, [keys.start().0, keys.end().0], |row| {
            Ok((MemoryKey(row.get(0)?), read(row.get_ref(1)?.as_blob()?.as_chunks().0)))
        })
    }
}

impl Writer<'_> {
    pub fn add_passage(&self, memory: MemoryKey, span: Span, vector: &TextVector) -> Result<()> {
        let values = params![memory.0, span.first, span.last, span.part, vector.to_bytes()];
        let insert = "INSERT OR REPLACE INTO passages (memory, first_line, last_line, part, meaning)
                      VALUES (?, ?, ?, ?, ?)";
        self.sql().run(insert, values)?;
        Ok(())
    }

    /// Records that a memory has all of its passages, and deletes those that are `outdated`.
    pub fn complete_passages(&self, memory: &Memory, outdated: &[Span]) -> Result<()> {
        for span in outdated {
            let statement =
                "DELETE FROM passages WHERE memory = ? AND first_line = ? AND last_line = ? AND part = ?";
            self.sql().run(statement, params![memory.key.0, span.first, span.last, span.part])?;
        }
        // A search always reads all the vectors of an ongoing memory, so that needs no sketches.
        if memory.status != Status::Ongoing {
            self.update_sketches(memory.key)?;
        }
        self.sql().run("UPDATE memories SET embedded = revision WHERE key = ?", [memory.key.0])?;
        Ok(())
    }

    pub(crate) fn update_sketches(&self, memory: MemoryKey) -> Result<()> {
        let signs: Vec<Sketch> = self.passages(memory)?.iter().map(|(_, vector)| vector.sketch()).collect();
        self.sql().run(
            "INSERT OR REPLACE INTO sketches (memory, signs) VALUES (?, ?)",
            params![memory.0, signs.as_flattened()],
        )?;
        Ok(())
    }

    /// Deletes the passages of the statements whose first line has this number. The caller updates the sketches.
    pub(crate) fn delete_statement_passages(&self, memory: MemoryKey, number: u32) -> Result<()> {
        let statement = "DELETE FROM passages WHERE memory = ? AND first_line = ? AND part >= ?";
        self.sql().run(statement, params![memory.0, number, FIRST_STATEMENT_PART])?;
        Ok(())
    }

    /// Deletes the passages that cover any of `lines`.
    pub(crate) fn delete_passages(&self, memory: MemoryKey, lines: RangeInclusive<u32>) -> Result<()> {
        if self.sql().run(DELETE_PASSAGES, params![memory.0, lines.start(), lines.end()])? > 0 {
            self.update_sketches(memory)?;
        }
        Ok(())
    }

    /// Deletes the passages that cover any of `lines`, which need not follow one another.
    pub(crate) fn delete_passages_of(&self, memory: MemoryKey, lines: &[Line]) -> Result<()> {
        for line in lines {
            self.sql().run(DELETE_PASSAGES, params![memory.0, line.number, line.number])?;
        }
        self.update_sketches(memory)
    }
}
