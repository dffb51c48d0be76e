//! Where the user is, and has been lately. The history gives a place to speech that is recognised late.

use std::ops::Range;

use earmark_core::model::ids::{MemoryKey, StreamId};
use earmark_core::model::tags::folded;
use earmark_core::time::Millis;
use rusqlite::{Params, params};

use crate::database::Sql;
use crate::error::Result;
use crate::tags::Relation;
use crate::transaction::{Reader, Writer};

impl Reader<'_> {
    /// Returns the place that was reported last, by the user or by any bridge.
    pub fn current_place(&self) -> Result<Option<String>> {
        self.latest_place_where("TRUE", [])
    }

    /// Returns where `stream` was at `time`, by its own report or the user's, whichever came later.
    pub fn place_of(&self, stream: StreamId, time: Millis) -> Result<Option<String>> {
        self.latest_place_where("since <= ?1 AND coalesce(stream, ?2) = ?2", [time, stream.0])
    }

    /// Returns the places that were reported during `period`.
    pub fn places_reported(&self, period: &Range<Millis>) -> Result<Vec<String>> {
        let query =
            "SELECT DISTINCT place FROM whereabouts WHERE since >= ? AND since < ? AND place IS NOT NULL";
        self.sql().all(query, [period.start, period.end], |row| row.get(0))
    }

    pub fn has_other_memory_at(&self, place: &str, memory: MemoryKey) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM tags WHERE relation = ? AND folded = ? AND memory <> ?)";
        self.sql().value(query, params![Relation::Place.name(), folded(place), memory.0])
    }

    fn latest_place_where(&self, condition: &str, params: impl Params) -> Result<Option<String>> {
        let query = format!(
            "SELECT place FROM whereabouts WHERE {condition} ORDER BY since DESC, rowid DESC LIMIT 1"
        );
        Ok(self.sql().first(&query, params, |row| row.get(0))?.flatten())
    }
}

impl Writer<'_> {
    /// Records a report from a bridge's `stream`, or from the user if there is none. No `place` means unknown.
    pub fn add_place(&self, place: Option<&str>, stream: Option<StreamId>, since: Millis) -> Result<()> {
        let insert = "INSERT INTO whereabouts (since, stream, place) VALUES (?, ?, ?)";
        self.sql().run(insert, params![since, stream.map(|stream| stream.0), place])?;
        Ok(())
    }

    /// Deletes the places that were left before `time`.
    pub fn prune_places(&self, time: Millis) -> Result<()> {
        let delete = "DELETE FROM whereabouts WHERE since < ?1 AND since NOT IN (
                          SELECT max(since) FROM whereabouts WHERE since < ?1 GROUP BY stream IS NULL)";
        self.sql().run(delete, [time])?;
        Ok(())
    }

    /// Tags a memory with the place of `stream` at `time`, unless the user has edited its tags.
    pub fn assign_place(&self, memory: MemoryKey, stream: StreamId, time: Millis) -> Result<()> {
        let Some(place) = self.place_of(stream, time)? else { return Ok(()) };
        if self.memory(memory)?.is_some_and(|memory| !memory.is_edited) {
            self.set_names(memory, Relation::Place, &[place])?;
        }
        Ok(())
    }

    /// Makes it unknown where the user said that they were during `period`.
    pub fn forget_places(&self, period: &Range<Millis>) -> Result<()> {
        self.sql().run(
            "UPDATE whereabouts SET place = NULL WHERE since >= ? AND since < ?",
            [period.start, period.end],
        )?;
        Ok(())
    }

    /// Takes every visit to `place` out of the history.
    pub fn forget_place(&self, place: &str) -> Result<()> {
        self.sql().run("UPDATE whereabouts SET place = NULL WHERE place = ?", [place])?;
        Ok(())
    }
}
