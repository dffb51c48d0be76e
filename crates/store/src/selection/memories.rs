//! Reads the memories of a selection, in each of the orders that the tools need.

use std::ops::Bound;

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Collection, Memory, Status};
use earmark_core::search::{Candidate, Position};
use earmark_core::time::Millis;
use rusqlite::types::Value;
use rusqlite::{Row, params_from_iter};

use super::select::Selection;
use crate::database::Sql;
use crate::error::Result;
use crate::memories::{SELECT_CANDIDATES, candidate_from};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Older,
    Newer,
}

fn key_from(row: &Row) -> rusqlite::Result<MemoryKey> {
    row.get(0).map(MemoryKey)
}

impl Selection<'_> {
    /// A memory as it was at the moment that the filter looks from.
    ///
    /// If it has gained lines since then, it is returned as ongoing, without those lines and without its title.
    pub fn memory(&self, key: MemoryKey) -> Result<Option<Memory>> {
        let Some(mut memory) = self.store.memory(key)? else { return Ok(None) };
        if self.existing_lines.is_empty() {
            return Ok(Some(memory));
        }
        let sql = format!(
            "SELECT NOT coalesce(min(existed), TRUE), max(n * existed), max(end) FILTER (WHERE existed),
                    count(*) FILTER (WHERE existed)
             FROM (SELECT n, end, {} AS existed FROM lines WHERE memory = ?)",
            self.existing_lines.sql()
        );
        let key_value = Value::from(key.0);
        let values = params_from_iter(self.existing_lines.values().iter().chain([&key_value]));
        let (has_grown, total, ended, line_count): (bool, Option<u32>, Option<Millis>, u32) =
            self.store.sql().first(&sql, values, |row| row.try_into())?.unwrap_or_default();
        if has_grown {
            memory.status = Status::Ongoing;
            memory.digest = None;
            memory.total = total.unwrap_or(0);
            memory.line_count = line_count;
            memory.ended = ended.unwrap_or(memory.started);
        }
        Ok(Some(memory))
    }

    /// The first `limit` memories in an order. `table` is `memories`, perhaps with the index to use.
    fn first_in_order(&self, table: &str, order: &str, limit: usize) -> Result<Vec<Memory>> {
        let keys = self.rows(
            &format!("SELECT key FROM {table}"),
            &format!("ORDER BY {order} LIMIT {limit}"),
            key_from,
        )?;
        let mut memories = Vec::new();
        for key in keys {
            memories.extend(self.memory(key)?);
        }
        Ok(memories)
    }

    /// The first `limit` memories that are met when going from `start` in a direction.
    pub fn by_start(
        &self,
        start: Bound<Position>,
        direction: Direction,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        let (comparison, order) = match direction {
            Direction::Older => ("<", "started DESC, key DESC"),
            Direction::Newer => (">", "started, key"),
        };
        let (position, or_equal) = match (start, direction) {
            (Bound::Included(position), _) => (position, "="),
            (Bound::Excluded(position), _) => (position, ""),
            // With a bound, even one that excludes nothing, SQLite goes through the index on `started`.
            (Bound::Unbounded, Direction::Older) => (Position::just_after(Millis::MAX), ""),
            (Bound::Unbounded, Direction::Newer) => (Position::just_after(Millis::MIN), ""),
        };
        let clause = format!("(started, key) {comparison}{or_equal} (?, ?)");
        self.narrowed(|condition| condition.add(clause, [position.started, position.key.0]))
            .first_in_order("memories", order, limit)
    }

    /// The `limit` memories that started last, newest first.
    pub fn newest(&self, limit: usize) -> Result<Vec<Memory>> {
        self.by_start(Bound::Unbounded, Direction::Older, limit)
    }

    /// The first `limit` memories in the order of their last changes.
    pub fn by_revision(&self, limit: usize) -> Result<Vec<Memory>> {
        // A sweep asks for the few latest changes, so this index is the best one whatever the filter is.
        self.first_in_order("memories INDEXED BY memories_by_revision", "revision", limit)
    }

    /// The `limit` most important memories. The newer comes first among those of equal importance.
    pub fn most_important(&self, limit: usize) -> Result<Vec<Memory>> {
        self.first_in_order("memories", "importance DESC, started DESC, key DESC", limit)
    }

    /// The keys of all memories, oldest first.
    pub fn keys(&self) -> Result<Vec<MemoryKey>> {
        self.rows("SELECT key FROM memories", "ORDER BY started, key", key_from)
    }

    /// The keys of the notes, sorted.
    pub fn note_keys(&self) -> Result<Vec<MemoryKey>> {
        let mut keys =
            self.in_collection(Collection::Notes).rows("SELECT key FROM memories", "", key_from)?;
        // With ORDER BY, SQLite would scan the table in the order of keys rather than use the filter's best index.
        keys.sort_unstable();
        Ok(keys)
    }

    /// What ranking needs to know of each recording.
    pub fn recording_candidates(&self) -> Result<Vec<Candidate>> {
        self.in_collection(Collection::Recordings).rows(SELECT_CANDIDATES, "", candidate_from)
    }
}
