//! The tables whose rows belong to one line. A row follows its line when that moves or is replaced.

use std::collections::HashMap;

use earmark_core::digest::Digest;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Line, Memory};
use earmark_core::model::record::Record;
use earmark_core::time::Millis;
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::Writer;

/// Says whether a row still holds for the second line, which takes the place of the first.
type StillHolds = fn(&Line, &Line) -> bool;

/// Each of these has the columns `memory` and `n`, and loses a row when its line is deleted.
const TIED_TABLES: [(&str, StillHolds); 8] = [
    ("kept_audio", |_, _| true),
    ("enrolments", |_, _| true),
    ("spellings", |_, _| true),
    // With its voice, the line would get its old speaker back when it is next marked.
    ("voices", |old, new| (old.mark, &old.person) == (new.mark, &new.person)),
    // These name lines inside their rows too, so whoever replaces a memory stores them again.
    ("statements", |_, _| false),
    ("commitments", |_, _| false),
    ("commitment_updates", |_, _| false),
    ("other_names", |_, _| false),
];

impl Writer<'_> {
    /// Moves line `first` and those after it to another memory, with all that is tied to them.
    pub(crate) fn move_lines(&self, from: MemoryKey, to: MemoryKey, first: u32) -> Result<()> {
        self.check_references_at_commit()?;
        let move_rows = "UPDATE lines SET memory = ?, changed = ? WHERE memory = ? AND n >= ?";
        self.sql().run(move_rows, params![to.0, self.revision()?.next().0, from.0, first])?;
        let values = params![to.0, from.0, first];
        for (table, _) in TIED_TABLES {
            self.sql().run(&format!("UPDATE {table} SET memory = ? WHERE memory = ? AND n >= ?"), values)?;
        }
        self.sql()
            .run("UPDATE unclear_speech SET memory = ? WHERE memory = ? AND after_line >= ?", values)?;
        Ok(())
    }

    /// Puts `record` in the place of `memory`. Each pair of `same_lines` is a stored line and the record's version
    /// of it, which takes over what is tied to it.
    pub fn replace_memory(
        &self,
        memory: &Memory,
        record: &Record,
        digest: &Digest,
        same_lines: &[(Line, Line)],
        now: Millis,
    ) -> Result<()> {
        let key = memory.key;
        self.check_references_at_commit()?;
        // A row waits under the negative of its new number, so that it is not deleted with the old line.
        let by_number: HashMap<u32, &(Line, Line)> =
            same_lines.iter().map(|pair| (pair.0.number, pair)).collect();
        for (table, still_holds) in TIED_TABLES {
            let tied = format!("SELECT DISTINCT n FROM {table} WHERE memory = ?");
            for number in self.sql().all(&tied, [key.0], |row| row.get::<_, u32>(0))? {
                if let Some((old, new)) = by_number.get(&number)
                    && still_holds(old, new)
                {
                    let update = format!("UPDATE {table} SET n = -? WHERE memory = ? AND n = ?");
                    self.sql().run(&update, params![new.number, key.0, number])?;
                }
            }
        }
        let mut unclear_audio = self.kept_audio_of(key)?;
        unclear_audio.retain(|piece| piece.unclear.is_some());
        for piece in &unclear_audio {
            self.sql().run("UPDATE kept_audio SET unclear = NULL WHERE id = ?", [piece.id.0])?;
        }
        let marked_with: Option<i64> =
            self.sql().value("SELECT marked_with FROM memories WHERE key = ?", [key.0])?;

        self.insert_record(record, digest, Some(key), now)?;

        self.sql().run("UPDATE memories SET marked_with = ? WHERE key = ?", params![marked_with, key.0])?;
        for (table, _) in TIED_TABLES {
            self.sql().run(&format!("UPDATE {table} SET n = -n WHERE memory = ? AND n < 0"), [key.0])?;
        }
        for piece in unclear_audio {
            let update = "UPDATE kept_audio SET unclear = (SELECT id FROM unclear_speech WHERE memory = ? AND start = ?)
                          WHERE id = ?";
            self.sql().run(update, [key.0, piece.start + record.started - memory.started, piece.id.0])?;
            self.sql().run("DELETE FROM kept_audio WHERE id = ? AND unclear IS NULL", [piece.id.0])?;
        }
        Ok(())
    }

    /// A line and the rows that refer to it cannot change in one statement.
    fn check_references_at_commit(&self) -> Result<()> {
        Ok(self.sql().pragma_update(None, "defer_foreign_keys", true)?)
    }
}
