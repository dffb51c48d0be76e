//! Reads the commitments of a selection, each as it stands now.

use std::collections::HashMap;

use earmark_core::commitments::{Citation, Tracked};
use earmark_core::model::commitment::{Commitment, Update};
use earmark_core::model::ids::MemoryKey;
use rusqlite::{Row, params_from_iter};
use serde::de::DeserializeOwned;

use super::select::Selection;
use crate::database::Sql;
use crate::encoding::from_json;
use crate::error::Result;
use crate::lines::{LINE_COLUMNS, line_from};
use crate::transaction::Reader;

/// Selects from `table`, which has a body and is tied to lines.
fn select_cited(table: &str) -> String {
    format!(
        "SELECT {LINE_COLUMNS}, body, memory, (SELECT id FROM memories WHERE key = memory),
                (SELECT shared_by IS NOT NULL FROM memories WHERE key = memory)
         FROM {table} CROSS JOIN lines USING (memory, n)"
    )
}

fn cited_from<T: DeserializeOwned>(row: &Row) -> rusqlite::Result<(T, Citation, bool)> {
    let citation =
        Citation { memory: MemoryKey(row.get(9)?), memory_id: row.get(10)?, line: line_from(row)? };
    Ok((from_json(row, 8)?, citation, row.get(11)?))
}

impl Selection<'_> {
    /// The commitments whose lines pass, in no order. Nobody is held to what a podcast says.
    ///
    /// A later talk settles one even if the filter hides that talk, unless it is later than the filter looks from.
    pub fn commitments(&self) -> Result<Vec<Tracked>> {
        let query = format!(
            "{} WHERE {} AND (SELECT NOT is_media FROM memories WHERE key = memory) ORDER BY start",
            select_cited("commitment_updates"),
            self.existing_lines.sql()
        );
        let mut updates: HashMap<String, Vec<(Update, Citation)>> = HashMap::new();
        for (update, citation, _) in self.store.sql().all(
            &query,
            params_from_iter(self.existing_lines.values()),
            cited_from::<Update>,
        )? {
            updates.entry(update.commitment.clone()).or_default().push((update, citation));
        }

        let memories = self.condition();
        let query = format!(
            "{} WHERE memory IN (SELECT key FROM memories WHERE {} AND NOT is_media) AND {}",
            select_cited("commitments"),
            memories.sql(),
            self.visible_lines.sql()
        );
        let values = params_from_iter(memories.values().iter().chain(self.visible_lines.values()));
        self.store.sql().all(&query, values, |row| {
            let (commitment, citation, is_shared) = cited_from::<Commitment>(row)?;
            let own_updates = updates.remove(&commitment.id).unwrap_or_default();
            Ok(Tracked::new(commitment, citation, is_shared, own_updates))
        })
    }
}

impl Reader<'_> {
    pub fn memory_of_commitment(&self, id: &str) -> Result<Option<MemoryKey>> {
        self.sql().first("SELECT memory FROM commitments WHERE id = ?", [id], |row| row.get(0).map(MemoryKey))
    }
}
