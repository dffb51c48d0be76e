//! Finds statements across memories: those on one matter, and those that stand.

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::statement::Statement;
use earmark_core::search::excerpt::Place;
use earmark_core::time::Millis;
use rusqlite::{Params, Row};

use crate::database::Sql;
use crate::encoding::from_json;
use crate::error::Result;
use crate::transaction::Reader;

const SELECT_STATEMENTS: &str = "SELECT body, key, memories.id, start, title FROM";
const WITH_LINES: &str = "CROSS JOIN lines USING (memory, n) WHERE key = memory AND NOT is_media";

/// A statement, with where it was made.
#[derive(Debug, Clone)]
pub struct PlacedStatement {
    pub statement: Statement,
    pub place: Place,
}

fn placed_from(row: &Row) -> rusqlite::Result<PlacedStatement> {
    let statement: Statement = from_json(row, 0)?;
    let place = Place {
        statement_id: statement.id.clone(),
        memory: MemoryKey(row.get(1)?),
        memory_id: row.get(2)?,
        title: row.get(4)?,
        line: statement.first_line(),
        spoken: row.get(3)?,
    };
    Ok(PlacedStatement { statement, place })
}

impl Reader<'_> {
    /// What a podcast says is no fact of the user's life, and what the user has rejected is none either.
    fn placed_statements(
        &self,
        tables: &str,
        rest: &str,
        params: impl Params,
    ) -> Result<Vec<PlacedStatement>> {
        let mut found = self.sql().all(
            &format!("{SELECT_STATEMENTS} {tables} {WITH_LINES} AND {rest}"),
            params,
            placed_from,
        )?;
        found.retain(|each| !each.statement.rejected);
        Ok(found)
    }

    pub fn statement(&self, id: &str) -> Result<Option<PlacedStatement>> {
        Ok(self.placed_statements("statements CROSS JOIN memories", "statements.id = ?", [id])?.pop())
    }

    /// Returns the statements on one matter, in the order spoken.
    pub fn statements_on(&self, matter_id: &str) -> Result<Vec<PlacedStatement>> {
        self.placed_statements(
            "statements CROSS JOIN memories",
            "matter_id = ? ORDER BY start, key, n",
            [matter_id],
        )
    }

    /// Returns the last `limit` statements of the memories that began before `time`, newest first.
    pub fn statements_before(&self, time: Millis, limit: u32) -> Result<Vec<PlacedStatement>> {
        let tables = "memories INDEXED BY memories_by_start CROSS JOIN statements";
        self.placed_statements(
            tables,
            "started < ? ORDER BY started DESC, n DESC LIMIT ?",
            [time, limit.into()],
        )
    }

    /// Returns the memory and the id of each statement that has taken words from the one with this id.
    pub fn statements_resting_on(&self, id: &str) -> Result<Vec<(MemoryKey, String)>> {
        let query = "SELECT memory, id FROM statement_sources CROSS JOIN statements ON id = statement WHERE source = ?";
        self.sql().all(query, [id], |row| Ok((MemoryKey(row.get(0)?), row.get(1)?)))
    }
}
