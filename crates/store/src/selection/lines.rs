//! Reads those lines of a memory that pass a selection's filter.

use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::model::memory::Line;
use earmark_core::search::LineVisibility;
use rusqlite::types::Value;
use rusqlite::{Row, params_from_iter};

use super::select::Selection;
use crate::database::Sql;
use crate::error::Result;
use crate::lines::{SELECT_LINES, line_from};

impl Selection<'_> {
    /// Says for each line of a memory whether it passes. Returns `None` if the filter never hides a line.
    pub fn line_visibility(&self, memory: MemoryKey) -> Result<Option<Vec<LineVisibility>>> {
        if self.visible_lines.is_empty() {
            return Ok(None);
        }
        let sql = format!(
            "SELECT n, octet_length(text), {} FROM lines WHERE memory = ? ORDER BY n",
            self.visible_lines.sql()
        );
        let memory = Value::from(memory.0);
        let values = params_from_iter(self.visible_lines.values().iter().chain([&memory]));
        let read = |row: &Row| {
            Ok(LineVisibility { number: row.get(0)?, bytes: row.get(1)?, is_visible: row.get(2)? })
        };
        self.store.sql().all(&sql, values, read).map(Some)
    }

    /// Reads the lines for which `clause` holds with `value` as its `?`, until `is_enough` says so of those read.
    fn read_lines(
        &self,
        memory: MemoryKey,
        clause: &str,
        value: i64,
        order: &str,
        mut is_enough: impl FnMut(&[Line]) -> bool,
    ) -> Result<Vec<Line>> {
        let sql = format!("{SELECT_LINES} AND {clause} AND {} ORDER BY {order}", self.visible_lines.sql());
        let first_values = [Value::from(memory.0), Value::from(value)];
        let mut statement = self.store.sql().prepare_cached(&sql)?;
        let mut rows =
            statement.query(params_from_iter(first_values.iter().chain(self.visible_lines.values())))?;
        let mut lines = Vec::new();
        while !is_enough(&lines)
            && let Some(row) = rows.next()?
        {
            lines.push(line_from(row)?);
        }
        Ok(lines)
    }

    /// Whether a line had been spoken and saved at the moment that the filter looks from. It need not pass the filter.
    pub fn existed(&self, memory: MemoryKey, number: u32) -> Result<bool> {
        if self.existing_lines.is_empty() {
            return Ok(true);
        }
        let sql = format!(
            "SELECT EXISTS (SELECT 1 FROM lines WHERE memory = ? AND n = ? AND {})",
            self.existing_lines.sql()
        );
        let line = [Value::from(memory.0), Value::from(number)];
        self.store.sql().value(&sql, params_from_iter(line.iter().chain(self.existing_lines.values())))
    }

    pub fn line(&self, memory: MemoryKey, number: u32) -> Result<Option<Line>> {
        Ok(self.read_lines(memory, "n = ?", number.into(), "n", |lines| !lines.is_empty())?.pop())
    }

    /// Up to `limit` lines, from the number `first` on.
    pub fn lines_from(&self, memory: MemoryKey, first: u32, limit: usize) -> Result<Vec<Line>> {
        self.read_lines(memory, "n >= ?", first.into(), "n", |lines| lines.len() == limit)
    }

    /// The lines from the number `first` on, up to and including the one with which they exceed `budget`.
    ///
    /// `cost` says how much of the budget a line takes. Unlike a count of lines, this bounds what is read however
    /// long the lines are.
    pub fn lines_filling(
        &self,
        memory: MemoryKey,
        first: u32,
        budget: usize,
        cost: impl Fn(&Line) -> usize,
    ) -> Result<Vec<Line>> {
        let mut spent = 0;
        self.read_lines(memory, "n >= ?", first.into(), "n", |lines| {
            spent += lines.last().map_or(0, &cost);
            spent > budget
        })
    }

    /// The last `limit` lines up to the number `last`, in order.
    pub fn lines_up_to(&self, memory: MemoryKey, last: u32, limit: usize) -> Result<Vec<Line>> {
        let mut lines =
            self.read_lines(memory, "n <= ?", last.into(), "n DESC", |lines| lines.len() == limit)?;
        lines.reverse();
        Ok(lines)
    }

    /// The first `limit` of the lines that the tools have shown, as they are now, only since `revision`.
    ///
    /// The lines of a memory that was hidden while it was imported count from when the memory was first shown.
    pub fn lines_new_since(&self, memory: MemoryKey, revision: Revision, limit: usize) -> Result<Vec<Line>> {
        let is_new = "max(saved, changed, (SELECT shown FROM memories WHERE key = lines.memory)) > ?";
        self.read_lines(memory, is_new, revision.0, "n", |lines| lines.len() == limit)
    }
}
