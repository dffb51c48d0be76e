//! Finding, creating and finishing memories.

use earmark_core::cursor::Position;
use earmark_core::digest::Digest;
use earmark_core::memory::{Memory, MemoryKey, Original, OwnerPresence, Status};
use earmark_core::record::Record;
use earmark_core::search::{Candidate, Library};
use earmark_core::time::{Millis, VALID_TIMES, Window};
use rusqlite::{Params, Row, params};

use crate::database::Sql;
use crate::digests::digest_from;
use crate::{Reader, Result, Writer, random};

/// Ids avoid the letters that are misread as digits.
const ID_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const ID_LENGTH: usize = 7;

/// Memories that overlap the window from `?1` to `?2`. No memory is longer than the longest,
/// which lets the index on `started` bound the scan on both sides.
const IN_WINDOW: &str = "started < ?2 AND (ended > ?1 OR started >= ?1)
    AND started >= ?1 - (SELECT max(ended - started) FROM memories)";
const SELECT_CANDIDATES: &str = "SELECT key, started, bytes, cjk_bytes FROM memories";
const OWN_FINISHED: &str = "status = 'finished' AND shared_by IS NULL";

/// Whose memories to look in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Mine,
    Shared,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Older,
    Newer,
}

fn bounds(window: Window) -> (Millis, Millis) {
    (window.from.unwrap_or(VALID_TIMES.start), window.to.unwrap_or(VALID_TIMES.end))
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Ongoing => "ongoing",
        Status::Importing => "importing",
        Status::Finished => "finished",
    }
}

fn memory_from(row: &Row) -> rusqlite::Result<Memory> {
    let original_id: Option<String> = row.get("original_id")?;
    Ok(Memory {
        key: row.get("key")?,
        id: row.get("id")?,
        status: match row.get_ref("status")?.as_str()? {
            "ongoing" => Status::Ongoing,
            "importing" => Status::Importing,
            _ => Status::Finished,
        },
        device: row.get("device")?,
        started: row.get("started")?,
        ended: row.get("ended")?,
        digest: digest_from(row)?,
        shared_by: row.get("shared_by")?,
        copy_of: original_id.zip(row.get("shared_at")?).map(|(id, shared_at)| Original { id, shared_at }),
        total: row.get("total")?,
        owner: match row.get("owner")? {
            0 => OwnerPresence::NoLine,
            1 => OwnerPresence::Spoke,
            _ => OwnerPresence::TookPart,
        },
        people: Vec::new(),
        revision: row.get("revision")?,
    })
}

fn candidate_from(row: &Row) -> rusqlite::Result<Candidate> {
    Ok(Candidate { key: row.get(0)?, started: row.get(1)?, bytes: row.get(2)?, cjk_bytes: row.get(3)? })
}

impl Reader<'_> {
    pub(crate) fn memories_where(&self, condition: &str, params: impl Params) -> Result<Vec<Memory>> {
        let mut memories =
            self.0.all(&format!("SELECT * FROM memories WHERE {condition}"), params, memory_from)?;
        for memory in &mut memories {
            let sql = "SELECT name FROM participants WHERE memory = ? ORDER BY rowid";
            memory.people = self.0.all(sql, [memory.key], |row| row.get(0))?;
        }
        Ok(memories)
    }

    pub fn memory(&self, key: MemoryKey) -> Result<Option<Memory>> {
        Ok(self.memories_where("key = ?", [key])?.pop())
    }

    pub fn memory_by_id(&self, id: &str) -> Result<Option<Memory>> {
        Ok(self.memories_where("id = ?", [id])?.pop())
    }

    /// The copy of the memory that has `original_id` in `sharer`'s home.
    pub fn copy_of(&self, original_id: &str, sharer: &str) -> Result<Option<Memory>> {
        Ok(self.memories_where("original_id = ? AND shared_by = ?", [original_id, sharer])?.pop())
    }

    pub fn memories_started_at(&self, started: Millis) -> Result<Vec<Memory>> {
        self.memories_where("started = ? AND status <> 'importing'", [started])
    }

    /// All that `device` heard, oldest first.
    pub fn memories_of(&self, device: &str) -> Result<Vec<Memory>> {
        self.memories_where("device = ? ORDER BY started, key", [device])
    }

    /// The memories that `device` began before `cut`, and that were finished after `revision`, oldest first.
    pub fn finished_since(&self, revision: i64, device: &str, cut: Millis) -> Result<Vec<Memory>> {
        let condition =
            "revision > ? AND device = ? AND started < ? AND status = 'finished' ORDER BY started";
        self.memories_where(condition, params![revision, device, cut])
    }

    /// The memories that still take lines, in the order begun.
    pub fn open_memories(&self) -> Result<Vec<Memory>> {
        self.memories_where("status <> 'finished' ORDER BY started, key", [])
    }

    /// The open memories that tools show, in the order begun.
    pub fn ongoing_memories(&self) -> Result<Vec<Memory>> {
        let mut memories = self.open_memories()?;
        memories.retain(|memory| memory.status == Status::Ongoing);
        Ok(memories)
    }

    /// The user's own finished memories in `window` that lie beyond `position`, nearest to it first.
    pub fn finished_beyond(
        &self,
        window: Window,
        position: Position,
        direction: Direction,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        let (from, to) = bounds(window);
        let (beyond, order) = match direction {
            Direction::Older => ("<", "DESC"),
            Direction::Newer => (">", "ASC"),
        };
        self.memories_where(
            &format!(
                "(started, key) {beyond} (?3, ?4) AND {OWN_FINISHED} AND {IN_WINDOW}
                 ORDER BY started {order}, key {order} LIMIT ?5"
            ),
            params![from, to, position.0, position.1, limit as i64],
        )
    }

    /// How many of the user's own finished memories are in `window`.
    pub fn count_finished(&self, window: Window) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM memories WHERE {OWN_FINISHED} AND {IN_WINDOW}");
        Ok(self.0.value::<u32>(&sql, bounds(window))? as usize)
    }

    /// The finished memories in `scope` and `window`.
    pub fn candidates(&self, scope: Scope, window: Window) -> Result<Vec<Candidate>> {
        let whose = match scope {
            Scope::Mine => "shared_by IS NULL",
            Scope::Shared => "shared_by IS NOT NULL",
            Scope::All => "TRUE",
        };
        let sql = format!("{SELECT_CANDIDATES} WHERE status = 'finished' AND {whose} AND {IN_WINDOW}");
        self.0.all(&sql, bounds(window), candidate_from)
    }

    pub fn candidate(&self, key: MemoryKey) -> Result<Option<Candidate>> {
        self.0.first(&format!("{SELECT_CANDIDATES} WHERE key = ?"), [key], candidate_from)
    }

    pub fn library(&self) -> Result<Library> {
        let sql = "SELECT count(*), coalesce(sum(total), 0), coalesce(sum(bytes), 0) FROM memories";
        let sums: Option<(i64, i64, i64)> = self.0.first(sql, [], |row| row.try_into())?;
        let [memories, lines, bytes] = <[i64; 3]>::from(sums.unwrap_or_default()).map(i64::cast_unsigned);
        Ok(Library { memories, lines, bytes })
    }

    /// How many memories are finished, shared ones included.
    pub fn count_all_finished(&self) -> Result<u32> {
        self.0.value("SELECT count(*) FROM memories WHERE status = 'finished'", [])
    }

    /// Every memory in `window` that has something to export, oldest first.
    pub fn exportable_keys(&self, window: Window) -> Result<Vec<MemoryKey>> {
        let sql = format!(
            "SELECT key FROM memories WHERE (status = 'finished' OR (status = 'ongoing' AND total > 0))
             AND {IN_WINDOW} ORDER BY started, key"
        );
        self.0.all(&sql, bounds(window), |row| row.get(0))
    }
}

impl Writer<'_> {
    fn unused_id(&self) -> Result<String> {
        loop {
            let bits = random()?;
            let letters =
                (0..ID_LENGTH).map(|place| char::from(ID_ALPHABET[(bits >> (5 * place)) as usize % 32]));
            let id: String = std::iter::once('m').chain(letters).collect();
            if self.memory_by_id(&id)?.is_none() {
                return Ok(id);
            }
        }
    }

    /// Starts a memory without lines.
    pub fn begin_memory(&self, device: &str, status: Status, started: Millis) -> Result<Memory> {
        let sql = "INSERT INTO memories (id, status, device, started, ended) VALUES (?1, ?2, ?3, ?4, ?4) RETURNING *";
        let values = params![self.unused_id()?, status_name(status), device, started];
        Ok(self.sql().prepare_cached(sql)?.query_row(values, memory_from)?)
    }

    /// Stores a record as a finished memory, in the place of the one with the key `replaces`.
    pub fn insert_record(
        &self,
        record: &Record,
        digest: &Digest,
        replaces: Option<MemoryKey>,
    ) -> Result<MemoryKey> {
        if let Some(old) = replaces {
            self.delete_memory(old)?;
        }
        let id = record.id.clone().map_or_else(|| self.unused_id(), Ok)?;
        let (original_id, shared_at) = record.copy_of.as_ref().map(|of| (&of.id, of.shared_at)).unzip();
        let key = self.sql().value(
            "INSERT INTO memories (key, id, status, device, shared_by, original_id, shared_at, started, ended, total)
             VALUES (?1, ?2, 'importing', ?3, ?4, ?5, ?6, ?7, ?7, coalesce(?8, 0)) RETURNING key",
            params![replaces, id, record.device, record.shared_by, original_id, shared_at, record.started, record.total],
        )?;
        self.insert_people(key, &record.people)?;
        self.finish_memory(key, digest)?;
        self.add_lines(key, &record.lines, None)?;
        Ok(key)
    }

    pub fn finish_memory(&self, key: MemoryKey, digest: &Digest) -> Result<()> {
        self.sql().run("UPDATE memories SET status = 'finished' WHERE key = ?", [key])?;
        self.set_digest(key, digest)
    }

    /// Shows a hidden memory as ongoing.
    pub fn reveal_memory(&self, key: MemoryKey) -> Result<()> {
        self.sql().run("UPDATE memories SET status = 'ongoing' WHERE key = ?", [key]).map(drop)
    }

    /// Gives a memory a new id, to free its old one.
    pub fn rename_memory(&self, key: MemoryKey) -> Result<()> {
        self.sql().run("UPDATE memories SET id = ? WHERE key = ?", params![self.unused_id()?, key])?;
        self.note_change(key)
    }

    /// Gives a memory the next revision.
    pub(crate) fn note_change(&self, key: MemoryKey) -> Result<()> {
        self.sql().run("UPDATE revision_counter SET revision = revision + 1", [])?;
        self.sql().run(
            "UPDATE memories SET revision = (SELECT revision FROM revision_counter) WHERE key = ?",
            [key],
        )?;
        Ok(())
    }

    /// Replaces a memory's named participants.
    pub fn set_people(&self, key: MemoryKey, people: &[String]) -> Result<()> {
        self.change_card(key, || {
            self.sql().run("DELETE FROM participants WHERE memory = ?", [key])?;
            self.insert_people(key, people)
        })
    }

    fn insert_people(&self, key: MemoryKey, people: &[String]) -> Result<()> {
        for name in people {
            self.sql().run("INSERT OR IGNORE INTO participants VALUES (?, ?)", params![key, name])?;
        }
        Ok(())
    }

    /// Moves the start of a memory that has no lines yet.
    pub fn restart_memory(&self, key: MemoryKey, started: Millis) -> Result<()> {
        self.sql().run(
            "UPDATE memories SET started = ?1, ended = ?1 WHERE key = ?2 AND total = 0",
            [started, key],
        )?;
        Ok(())
    }

    /// Moves a memory and its lines in time.
    pub fn shift_memory(&self, key: MemoryKey, by: Millis) -> Result<()> {
        self.sql().run(
            "UPDATE memories SET started = started + ?1, ended = ended + ?1 WHERE key = ?2",
            [by, key],
        )?;
        self.sql().run("UPDATE lines SET start = start + ?1, end = end + ?1 WHERE memory = ?2", [by, key])?;
        Ok(())
    }

    pub fn delete_memory(&self, key: MemoryKey) -> Result<()> {
        self.unindex_card(key)?;
        self.unindex_lines(key, &self.all_lines(key)?)?;
        self.sql().run("DELETE FROM memories WHERE key = ?", [key])?;
        Ok(())
    }
}
