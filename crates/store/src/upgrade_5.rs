//! The part of the upgrade to format version 5 that needs Earmark's rules for text.
//!
//! It has its own SQL, because the rest of this crate is written for the newest version.

use earmark_core::model::ids::MemoryKey;
use earmark_core::text::number_terms;
use rusqlite::{Connection, params};

use crate::database::Sql;
use crate::encoding::{collection_of, indexed};
use crate::error::Result;

/// Adds the value of each number to the index, so that "46,200" is found as 46200.
pub(crate) fn complete(sql: &Connection) -> Result<()> {
    let query = "SELECT memory, n, text FROM lines
        UNION ALL SELECT key, 0, title || char(10) || summary FROM memories WHERE title || summary IS NOT NULL";
    let mut statement = sql.prepare(query)?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let (memory, number, text): (i64, i64, String) = row.try_into()?;
        let values = number_terms(&text);
        if values.is_empty() {
            continue;
        }
        let rowid = (memory << 24) + number;
        let Some(terms) =
            sql.first("SELECT terms FROM words WHERE rowid = ?", [rowid], |row| row.get::<_, String>(0))?
        else {
            continue;
        };
        let mut missing: Vec<String> =
            values.iter().map(|value| indexed(collection_of(MemoryKey(memory)), value)).collect();
        missing.retain(|value| terms.split(' ').all(|term| term != value));
        if !missing.is_empty() {
            sql.run(
                "UPDATE words SET terms = ? WHERE rowid = ?",
                params![format!("{terms} {}", missing.join(" ")), rowid],
            )?;
        }
    }
    Ok(())
}
