//! Finding, creating and finishing memories.

use std::ops::Range;

use earmark_core::digest::{Digest, Origin};
use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::model::memory::{Collection, Memory, Original, OwnerPresence, Status};
use earmark_core::model::record::Record;
use earmark_core::model::tags::Tags;
use earmark_core::search::{Candidate, CollectionTotals};
use earmark_core::time::Millis;
use rusqlite::{Params, Row, params};

use crate::database::Sql;
use crate::digests::digest_from;
use crate::encoding::{IS_FINISHED, collection_of, status_from, status_name};
use crate::error::Result;
use crate::note_rows::note_from;
use crate::random::random_id;
use crate::transaction::{Reader, Writer};

pub(crate) const SELECT_CANDIDATES: &str = "SELECT key, started, ended, bytes, cjk_bytes, status = 'ongoing', role IS 'assistant', is_media FROM memories";

/// Reads a row of [`SELECT_CANDIDATES`].
pub(crate) fn candidate_from(row: &Row) -> rusqlite::Result<Candidate> {
    let (key, started, ended, bytes, cjk_bytes, is_ongoing, is_assistants, is_media) = row.try_into()?;
    let key = MemoryKey(key);
    Ok(Candidate {
        key,
        collection: collection_of(key),
        started,
        ended,
        is_ongoing,
        is_assistants,
        is_media,
        bytes,
        cjk_bytes,
    })
}

/// Reads a row of `memories`. The names in the result are still empty, because they are in `tags`.
fn memory_from(row: &Row) -> rusqlite::Result<Memory> {
    let original_id: Option<String> = row.get("original_id")?;
    Ok(Memory {
        key: MemoryKey(row.get("key")?),
        id: row.get("id")?,
        status: status_from(row.get_ref("status")?.as_str()?),
        device: row.get("device")?,
        started: row.get("started")?,
        ended: row.get("ended")?,
        digest: digest_from(row)?,
        shared_by: row.get("shared_by")?,
        copy_of: original_id.zip(row.get("shared_at")?).map(|(id, shared_at)| Original { id, shared_at }),
        total: row.get("total")?,
        line_count: row.get("line_count")?,
        is_media: row.get("is_media")?,
        owner: match row.get("owner")? {
            0 => OwnerPresence::NoLine,
            1 => OwnerPresence::Spoke,
            _ => OwnerPresence::TookPart,
        },
        people: Vec::new(),
        revision: Revision(row.get("revision")?),
        saved_at: row.get::<_, Option<Millis>>("saved_at")?.unwrap_or_default(),
        tags: Tags { importance: row.get("importance")?, ..Tags::default() },
        is_edited: row.get("edited")?,
        note: note_from(row)?,
    })
}

impl Reader<'_> {
    pub(crate) fn memories_where(&self, condition: &str, params: impl Params) -> Result<Vec<Memory>> {
        let mut memories =
            self.sql().all(&format!("SELECT * FROM memories WHERE {condition}"), params, memory_from)?;
        for memory in &mut memories {
            self.read_tags(memory)?;
        }
        Ok(memories)
    }

    pub fn memory(&self, key: MemoryKey) -> Result<Option<Memory>> {
        Ok(self.memories_where("key = ?", [key.0])?.pop())
    }

    pub fn memory_by_id(&self, id: &str) -> Result<Option<Memory>> {
        Ok(self.memories_where("id = ?", [id])?.pop())
    }

    /// Returns the copy of the memory that has `original_id` in `sharer`'s home.
    pub fn copy_of(&self, original_id: &str, sharer: &str) -> Result<Option<Memory>> {
        Ok(self.memories_where("original_id = ? AND shared_by = ?", [original_id, sharer])?.pop())
    }

    pub fn memories_started_at(&self, started: Millis) -> Result<Vec<Memory>> {
        self.memories_where("started = ? AND status <> 'importing'", [started])
    }

    /// Returns all the memories of `device`, oldest first.
    pub fn memories_of(&self, device: &str) -> Result<Vec<Memory>> {
        self.memories_where("device = ? ORDER BY started, key", [device])
    }

    /// Returns the memories that `device` began before `cut` and that were finished after `revision`, oldest first.
    pub fn finished_since(&self, revision: Revision, device: &str, cut: Millis) -> Result<Vec<Memory>> {
        let condition =
            "revision > ? AND device = ? AND started < ? AND status = 'finished' ORDER BY started";
        self.memories_where(condition, params![revision.0, device, cut])
    }

    /// Returns the memories that still take lines, oldest first.
    pub fn open_memories(&self) -> Result<Vec<Memory>> {
        self.memories_where("status IN ('ongoing', 'importing') ORDER BY started, key", [])
    }

    /// Returns the open memories that tools show, oldest first.
    pub fn ongoing_memories(&self) -> Result<Vec<Memory>> {
        let mut memories = self.open_memories()?;
        memories.retain(|memory| memory.status == Status::Ongoing);
        Ok(memories)
    }

    /// Returns the memories with lines that tools do not show, because their import or upload is not complete.
    pub fn hidden_memories(&self) -> Result<Vec<Memory>> {
        let mut memories = self.open_memories()?;
        memories.retain(|memory| memory.status == Status::Importing && memory.total > 0);
        Ok(memories)
    }

    /// Returns the user's own memories and notes that overlap `period`, whatever their status.
    pub fn memories_during(&self, period: &Range<Millis>) -> Result<Vec<Memory>> {
        let condition = "ended >= ? AND started < ? AND shared_by IS NULL ORDER BY started";
        self.memories_where(condition, [period.start, period.end])
    }

    /// Returns the times of the memories of `device` that overlap `period`.
    pub fn times_of_memories(&self, device: &str, period: &Range<Millis>) -> Result<Vec<Range<Millis>>> {
        let query = "SELECT started, ended FROM memories WHERE device = ? AND ended > ? AND started < ?";
        self.sql().all(query, params![device, period.start, period.end], |row| Ok(row.get(0)?..row.get(1)?))
    }

    /// Returns the notes and the memories that ended before `time`, except the conversations that are going on.
    pub fn ended_before(&self, time: Millis) -> Result<Vec<Memory>> {
        self.memories_where("started < ?1 AND ended < ?1 AND status <> 'ongoing'", [time])
    }

    /// Returns the user's own finished recordings that have changed after `revision`.
    pub fn own_finished_since(&self, revision: Revision) -> Result<Vec<Memory>> {
        self.memories_where("revision > ? AND +status = 'finished' AND shared_by IS NULL", [revision.0])
    }

    /// Returns the keys of the user's own recordings, also those that no tool shows yet, newest first.
    pub fn own_recordings(&self) -> Result<Vec<MemoryKey>> {
        let query = "SELECT key FROM memories WHERE status <> 'note' AND shared_by IS NULL
                     ORDER BY started DESC, key DESC";
        self.sql().all(query, [], |row| row.get(0).map(MemoryKey))
    }

    /// Every recording that is made from now on has a higher key than this.
    pub fn newest_key(&self) -> Result<MemoryKey> {
        self.sql().value("SELECT coalesce(max(key), 0) FROM memories", []).map(MemoryKey)
    }

    pub fn collection_totals(&self, collection: Collection) -> Result<CollectionTotals> {
        let query = "SELECT memories, lines, bytes FROM shelves WHERE has_notes = ?";
        let totals = self.sql().first(query, [collection == Collection::Notes], |row| {
            let total = |column| row.get(column).map(i64::cast_unsigned);
            Ok(CollectionTotals { memories: total(0)?, lines: total(1)?, bytes: total(2)? })
        })?;
        Ok(totals.unwrap_or(CollectionTotals { memories: 0, lines: 0, bytes: 0 }))
    }

    /// Returns the revision of the last change to any memory.
    pub fn revision(&self) -> Result<Revision> {
        self.sql().value("SELECT revision FROM revision_counter", []).map(Revision)
    }
}

impl Writer<'_> {
    /// Returns a random id that starts with `initial`, and that no memory has.
    pub(crate) fn unused_id(&self, initial: char) -> Result<String> {
        loop {
            let id = random_id(initial)?;
            if self.memory_by_id(&id)?.is_none() {
                return Ok(id);
            }
        }
    }

    /// Starts a memory without lines.
    pub fn begin_memory(&self, device: &str, status: Status, started: Millis) -> Result<Memory> {
        let insert = "INSERT INTO memories (id, status, device, started, ended)
                      VALUES (?1, ?2, ?3, ?4, ?4) RETURNING *";
        let values = params![self.unused_id('m')?, status_name(status), device, started];
        Ok(self.sql().prepare_cached(insert)?.query_row(values, memory_from)?)
    }

    /// Stores a record as a finished memory, in the place of the one with the key `replaces`. What was inferred
    /// from it is left to the caller, who may have more lines to add first.
    pub fn insert_record(
        &self,
        record: &Record,
        digest: &Digest,
        replaces: Option<MemoryKey>,
        now: Millis,
    ) -> Result<MemoryKey> {
        if let Some(old) = replaces {
            self.delete_memory(old)?;
        }
        let id = match &record.id {
            Some(id) => id.clone(),
            None => self.unused_id('m')?,
        };
        let original = record.copy_of.as_ref();
        let saved_at = record.saved_at.unwrap_or(now);
        let insert = "INSERT INTO memories (key, id, status, device, shared_by, original_id, shared_at,
                                            started, ended, total, saved_at, is_media, is_held)
                      VALUES (?1, ?2, 'importing', ?3, ?4, ?5, ?6, ?7, ?7, coalesce(?8, 0), ?9, ?10, ?11) RETURNING key";
        let values = params![
            replaces.map(|old| old.0),
            id,
            record.device,
            record.shared_by,
            original.map(|original| &original.id),
            original.map(|original| original.shared_at),
            record.started,
            record.total,
            saved_at,
            record.is_media,
            digest.title.origin != Origin::Lines && digest.summary.origin != Origin::Lines
        ];
        let key = MemoryKey(self.sql().value(insert, values)?);
        self.tag_as_in(key, record)?;
        self.finish_memory(key, digest)?;
        self.add_lines(key, &record.lines, None, saved_at)?;
        for stretch in &record.unclear {
            self.add_unclear_speech(key, stretch)?;
        }
        for moved in &record.moved {
            self.add_moved_lines(key, moved)?;
        }
        Ok(key)
    }

    pub fn finish_memory(&self, key: MemoryKey, digest: &Digest) -> Result<()> {
        self.sql().run("UPDATE memories SET status = 'finished' WHERE key = ?", [key.0])?;
        self.set_digest(key, digest)
    }

    /// Shows a hidden memory as ongoing.
    pub fn reveal_memory(&self, key: MemoryKey) -> Result<()> {
        self.sql().run("UPDATE memories SET status = 'ongoing' WHERE key = ?", [key.0])?;
        Ok(())
    }

    /// Gives a memory a new id, to free its old one.
    pub fn rename_memory(&self, key: MemoryKey) -> Result<()> {
        self.sql().run("UPDATE memories SET id = ? WHERE key = ?", params![self.unused_id('m')?, key.0])?;
        self.raise_revision(key)
    }

    /// Gives a memory the next revision. If tools show the memory from now on, that is recorded too.
    pub(crate) fn raise_revision(&self, key: MemoryKey) -> Result<()> {
        let revision: i64 =
            self.sql().value("UPDATE revision_counter SET revision = revision + 1 RETURNING revision", [])?;
        self.sql().run(
            &format!(
                "UPDATE memories SET revision = ?1, shown = coalesce(shown,
                     CASE WHEN {IS_FINISHED} OR (status = 'ongoing' AND total > 0) THEN ?1 END)
                 WHERE key = ?2"
            ),
            [revision, key.0],
        )?;
        Ok(())
    }

    /// Moves the start of a memory that has no lines yet.
    pub fn restart_memory(&self, key: MemoryKey, started: Millis) -> Result<()> {
        self.sql().run(
            "UPDATE memories SET started = ?1, ended = ?1 WHERE key = ?2 AND total = 0",
            [started, key.0],
        )?;
        Ok(())
    }

    /// Moves a memory and its lines in time.
    pub fn shift_memory(&self, key: MemoryKey, by: Millis) -> Result<()> {
        self.sql().run(
            "UPDATE memories SET started = started + ?1, ended = ended + ?1 WHERE key = ?2",
            [by, key.0],
        )?;
        self.sql()
            .run("UPDATE lines SET start = start + ?1, end = end + ?1 WHERE memory = ?2", [by, key.0])?;
        self.sql().run(
            "UPDATE unclear_speech SET start = start + ?1, end = end + ?1 WHERE memory = ?2",
            [by, key.0],
        )?;
        Ok(())
    }
}
