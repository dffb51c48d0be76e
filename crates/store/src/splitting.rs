//! Moves the last lines of a memory to a new one and back, and remembers where they went.

use earmark_core::digest::Digest;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{MAX_LINE_NUMBER, Memory};
use earmark_core::model::moved::MovedLines;
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

impl Reader<'_> {
    /// Returns the lines that have been split off a memory, in order.
    pub fn moved_lines(&self, memory: MemoryKey) -> Result<Vec<MovedLines>> {
        let query =
            "SELECT first_line, last_line, to_id FROM moved_lines WHERE memory = ? ORDER BY first_line";
        self.sql().all(query, [memory.0], |row| {
            Ok(MovedLines { numbers: row.get(0)?..=row.get(1)?, to: row.get(2)? })
        })
    }

    /// Returns the memories that the lines of `memory` were in before one split or several.
    pub fn earlier_memories_of(&self, memory: &Memory) -> Result<Vec<Memory>> {
        // UNION leaves out repeats, so imported records that name each other in a circle do no harm.
        let condition = "id <> ?1 AND id IN (
                             WITH RECURSIVE earlier (id) AS (
                                 SELECT ?1 UNION SELECT memories.id
                                 FROM earlier JOIN moved_lines ON to_id = earlier.id JOIN memories ON key = memory)
                             SELECT id FROM earlier)";
        self.memories_where(condition, [&memory.id])
    }
}

impl Writer<'_> {
    /// Makes line `first` and those after it a finished memory with `digest`. `memory` must have that line and an
    /// earlier one.
    pub fn split_memory(&self, memory: &Memory, first: u32, digest: &Digest) -> Result<()> {
        let (old, id) = (memory.key, self.unused_id('m')?);
        let insert = "INSERT INTO memories (id, status, device, started, ended, total, marked_with, shown, saved_at, is_media)
                      SELECT ?, status, device, started, ended, total, marked_with, shown, saved_at, is_media
                      FROM memories WHERE key = ? RETURNING key";
        let new = MemoryKey(self.sql().value(insert, params![id, old.0])?);

        let heard_in_whole = self.people_heard(old)?;
        self.move_lines(old, new, first)?;
        self.unindex_later(old, first..=memory.total)?;
        self.delete_passages(old, first..=memory.total)?;
        self.add_moved_lines(old, &MovedLines { numbers: first..=memory.total, to: id })?;
        let shorten =
            "UPDATE memories SET total = ?2 - 1, ended = (SELECT max(end) FROM lines WHERE memory = ?1)
                       WHERE key = ?1";
        self.sql().run(shorten, params![old.0, first])?;
        self.update_totals(old)?;

        let set_times = "UPDATE memories SET (started, ended) = (SELECT min(start), max(end) FROM lines WHERE memory = ?1)
                         WHERE key = ?1";
        self.sql().run(set_times, [new.0])?;
        self.index_lines(new, &self.all_lines(new)?)?;
        self.set_tags(new, &memory.tags)?;
        self.set_invited(new, &[])?;
        self.set_digest(new, digest)?;
        // Nothing shows in which half a participant without named lines was, so both halves list them.
        let mut people = memory.people.clone();
        people.retain(|name| !heard_in_whole.contains(name));
        self.set_people(new, &[people, self.people_heard(new)?].concat())?;
        self.update_totals(new)?;
        self.request_scrub()
    }

    /// Moves the lines of `second`, which was split off `memory`, back. All of them must have higher numbers.
    pub fn join_memories(&self, memory: &Memory, second: &Memory) -> Result<()> {
        let lines = self.all_lines(second.key)?;
        self.unindex_now(memory.key, memory.total + 1..=MAX_LINE_NUMBER)?;
        self.move_lines(second.key, memory.key, 0)?;
        self.index_lines(memory.key, &lines)?;
        let extend = "UPDATE memories SET total = max(total, ?), ended = max(ended, ?) WHERE key = ?";
        self.sql().run(extend, params![second.total, second.ended, memory.key.0])?;
        self.sql().run(
            "DELETE FROM moved_lines WHERE memory = ? AND to_id = ?",
            params![memory.key.0, second.id],
        )?;
        self.sql().run("UPDATE moved_lines SET memory = ? WHERE memory = ?", [memory.key.0, second.key.0])?;
        self.forget_memory(second.key)?;
        self.update_totals(memory.key)
    }

    /// Before `memory` is deleted, tells the memory that it was split off where its own moved lines are.
    pub(crate) fn pass_on_moved_lines(&self, memory: MemoryKey) -> Result<()> {
        let Some(first_moved) = self.moved_lines(memory)?.first().map(|moved| *moved.numbers.start()) else {
            return Ok(());
        };
        const LEADS_HERE: &str = "to_id = (SELECT id FROM memories WHERE key = ?1) AND first_line < ?2";
        let copy = format!(
            "INSERT INTO moved_lines (memory, first_line, last_line, to_id)
             SELECT earlier.memory, own.first_line, own.last_line, own.to_id
             FROM (SELECT memory FROM moved_lines WHERE {LEADS_HERE}) AS earlier, moved_lines AS own WHERE own.memory = ?1"
        );
        self.sql().run(&copy, params![memory.0, first_moved])?;
        let shorten = format!("UPDATE moved_lines SET last_line = min(last_line, ?2 - 1) WHERE {LEADS_HERE}");
        self.sql().run(&shorten, params![memory.0, first_moved])?;
        Ok(())
    }

    pub(crate) fn add_moved_lines(
        &self,
        memory: MemoryKey,
        MovedLines { numbers, to }: &MovedLines,
    ) -> Result<()> {
        let insert = "INSERT INTO moved_lines (memory, first_line, last_line, to_id) VALUES (?, ?, ?, ?)";
        self.sql().run(insert, params![memory.0, numbers.start(), numbers.end(), to])?;
        Ok(())
    }
}
