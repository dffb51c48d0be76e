//! Speech in which no words could be trusted.
//!
//! Until its conversation has a line, there is no memory for it. It is then called stray.

use std::ops::Range;

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Line;
use earmark_core::model::unclear::UnclearSpeech;
use earmark_core::time::Millis;
use rusqlite::{Row, params};

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

/// Identifies one stretch of unclear speech.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct UnclearId(pub(crate) i64);

fn unclear_from(row: &Row) -> rusqlite::Result<UnclearSpeech> {
    Ok(UnclearSpeech {
        after_line: row.get(0)?,
        start: row.get(1)?,
        end: row.get(2)?,
        is_left_out: row.get(3)?,
    })
}

impl Reader<'_> {
    /// Returns a memory's stretches that come after line `after_line` or later, in order.
    pub fn unclear_speech(&self, memory: MemoryKey, after_line: u32) -> Result<Vec<UnclearSpeech>> {
        let query = "SELECT after_line, start, end, is_left_out FROM unclear_speech
                     WHERE memory = ? AND after_line >= ? ORDER BY after_line, start";
        self.sql().all(query, params![memory.0, after_line], unclear_from)
    }

    /// Returns the stray stretches of `device`, or of all devices, from `since` on, in order.
    pub fn stray_unclear_speech(&self, device: Option<&str>, since: Millis) -> Result<Vec<UnclearSpeech>> {
        let query = "SELECT after_line, start, end, is_left_out FROM unclear_speech
                     WHERE memory IS NULL AND device = coalesce(?, device) AND start >= ? ORDER BY start";
        self.sql().all(query, params![device, since], unclear_from)
    }
}

impl Writer<'_> {
    pub fn add_unclear_speech(&self, memory: MemoryKey, stretch: &UnclearSpeech) -> Result<UnclearId> {
        let insert = "INSERT INTO unclear_speech (memory, after_line, start, end, is_left_out) VALUES (?, ?, ?, ?, ?) RETURNING id";
        self.sql()
            .value(
                insert,
                params![memory.0, stretch.after_line, stretch.start, stretch.end, stretch.is_left_out],
            )
            .map(UnclearId)
    }

    pub fn add_stray_unclear_speech(&self, device: &str, stretch: &UnclearSpeech) -> Result<UnclearId> {
        let insert = "INSERT INTO unclear_speech (device, after_line, start, end, is_left_out) VALUES (?, 0, ?, ?, ?) RETURNING id";
        self.sql()
            .value(insert, params![device, stretch.start, stretch.end, stretch.is_left_out])
            .map(UnclearId)
    }

    /// Deletes a stretch that has become the last `line` of `memory`. The stretches after it now follow that line.
    pub fn replace_unclear_speech(&self, stretch: UnclearId, memory: MemoryKey, line: &Line) -> Result<()> {
        self.sql().run("DELETE FROM unclear_speech WHERE id = ?", [stretch.0])?;
        let update = "UPDATE unclear_speech SET after_line = ?1 WHERE memory = ?2 AND after_line = ?1 - 1 AND start > ?3";
        self.sql().run(update, params![line.number, memory.0, line.start])?;
        Ok(())
    }

    /// Gives `memory` the stray stretches of `device` that began in `period`.
    pub fn adopt_unclear_speech(
        &self,
        memory: MemoryKey,
        device: &str,
        period: &Range<Millis>,
    ) -> Result<()> {
        let update = "UPDATE unclear_speech SET memory = ?, device = NULL
                      WHERE memory IS NULL AND device = ? AND start >= ? AND start < ?";
        self.sql().run(update, params![memory.0, device, period.start, period.end])?;
        Ok(())
    }

    /// Deletes the stray stretches of `device`, or of all devices, that began before `before`.
    pub fn delete_stray_unclear_speech(&self, device: Option<&str>, before: Millis) -> Result<()> {
        let delete =
            "DELETE FROM unclear_speech WHERE memory IS NULL AND device = coalesce(?, device) AND start < ?";
        self.sql().run(delete, params![device, before])?;
        Ok(())
    }

    /// Deletes every stretch that overlaps `period`.
    pub fn forget_unclear_speech(&self, period: &Range<Millis>) -> Result<()> {
        self.sql()
            .run("DELETE FROM unclear_speech WHERE end > ? AND start < ?", [period.start, period.end])?;
        Ok(())
    }
}
