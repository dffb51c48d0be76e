//! What the user has forgotten and paused. A restore carries this over to the older database.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use earmark_core::model::ids::MemoryKey;
use earmark_core::time::Millis;
use rusqlite::params;
use sha2::{Digest, Sha256};

use crate::database::Sql;
use crate::error::Result;
use crate::random::random;
use crate::transaction::{Reader, Writer};

pub struct History {
    /// The rows of `forgotten_lines`.
    lines: Vec<(i64, Vec<u8>, u32, u32)>,
    /// The rows of `periods`, in order.
    periods: Vec<(String, Option<String>, Millis, Millis, bool)>,
}

/// What a database has missed of a [`History`].
#[derive(Default)]
pub struct MissedForgetting {
    pub lines: Vec<(MemoryKey, RangeInclusive<u32>)>,
    pub periods: Vec<ForgottenPeriod>,
}

pub struct ForgottenPeriod {
    /// `None` for every device.
    pub device: Option<String>,
    pub period: Range<Millis>,
    /// Whether its lines are among [`MissedForgetting::lines`]. Format versions before 4 did not list them.
    pub has_lines_listed: bool,
}

impl Reader<'_> {
    pub fn history(&self) -> Result<History> {
        let lines = "SELECT entry, id_sha256, first_line, last_line FROM forgotten_lines";
        let periods = "SELECT kind, device, start, end, has_lines_listed FROM periods ORDER BY rowid";
        Ok(History {
            lines: self.sql().all(lines, [], |row| row.try_into())?,
            periods: self.sql().all(periods, [], |row| row.try_into())?,
        })
    }
}

const ADD_LINES: &str =
    "INSERT OR IGNORE INTO forgotten_lines (entry, id_sha256, first_line, last_line) VALUES (?, ?, ?, ?)";

impl Writer<'_> {
    pub fn add_forgotten_lines(&self, memory_id: &str, numbers: &RangeInclusive<u32>) -> Result<()> {
        let (entry, checksum) = (random()?.cast_signed(), Sha256::digest(memory_id));
        self.sql().run(ADD_LINES, params![entry, &checksum[..], numbers.start(), numbers.end()])?;
        Ok(())
    }

    /// Adds a later `history` to this database's own, and returns what was forgotten in between. It deletes nothing.
    pub fn add_history(&self, history: &History) -> Result<MissedForgetting> {
        let mut missed = MissedForgetting::default();
        let keys = self.sql().all("SELECT id, key FROM memories", [], |row| {
            Ok((Sha256::digest(row.get_ref(0)?.as_str()?).to_vec(), MemoryKey(row.get(1)?)))
        })?;
        let keys: HashMap<Vec<u8>, MemoryKey> = keys.into_iter().collect();
        for (entry, checksum, first, last) in &history.lines {
            if self.sql().run(ADD_LINES, params![entry, checksum, first, last])? > 0 {
                missed.lines.extend(keys.get(checksum).map(|&key| (key, *first..=*last)));
            }
        }

        let own_rows: i64 = self.sql().value("SELECT coalesce(max(rowid), 0) FROM periods", [])?;
        for ((kind, device, start, end, has_lines_listed), rowid) in
            history.periods.iter().zip(own_rows + 1..)
        {
            // The later database knows how the period ended, so its row takes the place of this one's.
            let delete = "DELETE FROM periods WHERE rowid IN (
                              SELECT rowid FROM periods WHERE kind = ? AND end >= ? AND start = ?3 AND device IS ?4
                              AND rowid <= ?5 AND (kind <> 'forgotten' OR end = ?2) LIMIT 1)";
            let is_new = self.sql().run(delete, params![kind, end, start, device, own_rows])? == 0;
            let insert = "INSERT INTO periods (rowid, kind, device, start, end, has_lines_listed)
                          VALUES (?, ?, ?, ?, ?, ?)";
            self.sql().run(insert, params![rowid, kind, device, start, end, has_lines_listed])?;
            if is_new && kind == "forgotten" {
                let (device, has_lines_listed) = (device.clone(), *has_lines_listed);
                missed.periods.push(ForgottenPeriod { device, period: *start..*end, has_lines_listed });
            }
        }
        // A pause of another home's that is still open would never end, now that it is not the last.
        let end_open_pause =
            "UPDATE periods SET end = start WHERE kind = 'paused' AND end = ?1 AND rowid <= ?2
                              AND EXISTS (SELECT 1 FROM periods WHERE rowid > ?2 AND kind <> 'forgotten')";
        self.sql().run(end_open_pause, [Millis::MAX, own_rows])?;
        Ok(missed)
    }
}
