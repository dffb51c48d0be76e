//! Which memories wait for a reader, and which for the rules that find promises.

use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::model::memory::Memory;
use earmark_core::time::Millis;
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

/// It is spelled as in the index `memories_to_read`. A memory that someone else shared is theirs, and is sent nowhere.
const IS_UNREAD: &str =
    "read_through < total AND status = 'finished' AND shared_by IS NULL AND line_count > 0
    AND key NOT IN provisional_memories";

#[derive(Debug, Clone, Copy, Default)]
pub struct UnreadTotals {
    pub memories: u32,
    /// How many of those go to a remote endpoint only when the user asks.
    pub held: u32,
    /// The length of their lines in UTF-8.
    pub bytes: u64,
}

impl Reader<'_> {
    pub fn unread_totals(&self) -> Result<UnreadTotals> {
        let query = format!(
            "SELECT count(*), coalesce(sum(is_held), 0), coalesce(sum(bytes), 0)
             FROM memories INDEXED BY memories_to_read WHERE {IS_UNREAD}"
        );
        let read = |row: &rusqlite::Row| {
            Ok(UnreadTotals {
                memories: row.get(0)?,
                held: row.get(1)?,
                bytes: row.get::<_, i64>(2)?.cast_unsigned(),
            })
        };
        Ok(self.sql().first(&query, [], read)?.unwrap_or_default())
    }

    /// Counts the unread memories that began after the first one with a statement. Any of them may replace one.
    pub fn count_unread_since_statements(&self) -> Result<u32> {
        let query = format!(
            "SELECT count(*) FROM memories INDEXED BY memories_to_read WHERE {IS_UNREAD} AND is_held IN (0, 1)
             AND started > (SELECT started FROM memories WHERE key = (SELECT min(memory) FROM statements))"
        );
        self.sql().value(&query, [])
    }

    pub fn is_unread(&self, key: MemoryKey) -> Result<bool> {
        self.sql()
            .value(&format!("SELECT EXISTS (SELECT 1 FROM memories WHERE key = ? AND {IS_UNREAD})"), [key.0])
    }

    /// Returns the keys of the unread memories, oldest first. A change is seen only by a reader that knows the past.
    pub fn unread_memories(&self) -> Result<Vec<MemoryKey>> {
        let query = format!(
            "SELECT key FROM memories INDEXED BY memories_to_read WHERE {IS_UNREAD} ORDER BY started, key"
        );
        self.sql().all(&query, [], |row| row.get(0).map(MemoryKey))
    }

    /// Returns the memory that the endpoint should read `now` without being asked, and how often it has failed on it.
    /// New memories come before the held ones, so that a long past does not keep today waiting.
    pub fn next_to_read(&self, now: Millis, includes_held: bool) -> Result<Option<(MemoryKey, u32)>> {
        let query = format!(
            "SELECT key, refusals FROM memories INDEXED BY memories_to_read
             WHERE {IS_UNREAD} AND retry_at <= ? AND is_held <= ? ORDER BY is_held, started LIMIT 1"
        );
        self.sql().first(&query, params![now, includes_held], |row| Ok((MemoryKey(row.get(0)?), row.get(1)?)))
    }

    /// Returns up to `limit` recordings that have changed since the rules last looked for promises in them, and not
    /// after `latest`.
    pub fn to_find_promises_in(&self, latest: Revision, limit: u32) -> Result<Vec<Memory>> {
        let condition = "key IN (SELECT key FROM memories INDEXED BY memories_to_find_promises_in
            WHERE promises_found < revision AND key > 0 AND revision <= ? AND key NOT IN provisional_memories LIMIT ?)";
        self.memories_where(condition, [latest.0, limit.into()])
    }
}

impl Writer<'_> {
    pub fn record_reading_failure(&self, key: MemoryKey, retry_at: Millis) -> Result<()> {
        self.sql().run(
            "UPDATE memories SET refusals = refusals + 1, retry_at = ? WHERE key = ?",
            [retry_at, key.0],
        )?;
        Ok(())
    }

    pub fn record_promises_found(&self, key: MemoryKey) -> Result<()> {
        self.sql().run("UPDATE memories SET promises_found = revision WHERE key = ?", [key.0])?;
        Ok(())
    }
}
