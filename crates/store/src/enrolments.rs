//! Enrolments, which are the voices that Earmark has learnt. A person of `None` is the user.
//!
//! An enrolment whose line is forgotten leaves a row without a voice. That row keeps the marks that were made with
//! it, until the user removes or replaces one of that person's enrolments.

use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::speech::voice::Enrolment;
use earmark_core::time::Millis;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};
use crate::voices::{to_blob, voice_from};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct EnrolmentId(i64);

/// An enrolment as the user is shown it.
#[derive(Debug, Clone)]
pub struct StoredEnrolment {
    pub id: EnrolmentId,
    pub person: Option<String>,
    pub duration: Millis,
    /// It is unknown for an enrolment of format version 1.
    pub enrolled_at: Option<Millis>,
    /// The id of the memory and the number of the line that it was learnt from.
    pub taught_by: Option<(String, u32)>,
}

/// An enrolment that was learnt from a line.
pub struct TaughtEnrolment {
    pub id: EnrolmentId,
    pub line: u32,
    pub model: String,
    pub enrolment: Enrolment,
}

impl Reader<'_> {
    /// Returns the enrolments of all models: first the user's and then those of each other person, oldest first.
    pub fn stored_enrolments(&self) -> Result<Vec<StoredEnrolment>> {
        let query = "SELECT enrolments.rowid, person, duration, enrolled_at, id, n
                     FROM enrolments LEFT JOIN memories ON key = memory
                     WHERE forgotten IS NULL ORDER BY person, enrolments.rowid";
        self.sql().all(query, [], |row| {
            let (rowid, person, duration, enrolled_at, id, number) = row.try_into()?;
            let taught_by = Option::zip(id, number);
            Ok(StoredEnrolment { id: EnrolmentId(rowid), person, duration, enrolled_at, taught_by })
        })
    }

    /// Returns the enrolments that `model` made, oldest first.
    pub fn enrolments(&self, model: &str) -> Result<Vec<Enrolment>> {
        let query = "SELECT * FROM enrolments WHERE model = ? AND forgotten IS NULL ORDER BY rowid";
        self.sql()
            .all(query, [model], |row| Ok(Enrolment { person: row.get("person")?, voice: voice_from(row)? }))
    }

    /// Returns whether the user has an enrolment. If a `model` is given, only its enrolments count.
    pub fn is_user_enrolled(&self, model: Option<&str>) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM enrolments
                                    WHERE person IS NULL AND forgotten IS NULL AND model = coalesce(?, model))";
        self.sql().value(query, [model])
    }

    pub fn ignored_people(&self) -> Result<Vec<String>> {
        self.sql().all("SELECT DISTINCT person FROM enrolments WHERE is_ignored ORDER BY person", [], |row| {
            row.get(0)
        })
    }

    /// Returns all of a person's rows, also those without a voice.
    pub fn enrolment_ids(&self, person: Option<&str>) -> Result<Vec<EnrolmentId>> {
        self.sql().all("SELECT rowid FROM enrolments WHERE person IS ?", [person], |row| {
            row.get(0).map(EnrolmentId)
        })
    }

    pub fn enrolments_taught_by(&self, memory: MemoryKey) -> Result<Vec<TaughtEnrolment>> {
        self.sql().all("SELECT rowid, * FROM enrolments WHERE memory = ?", [memory.0], |row| {
            let enrolment = Enrolment { person: row.get("person")?, voice: voice_from(row)? };
            Ok(TaughtEnrolment {
                id: EnrolmentId(row.get(0)?),
                line: row.get("n")?,
                model: row.get("model")?,
                enrolment,
            })
        })
    }

    /// Returns each person who has lost an enrolment with its line, and the revision at which that last happened.
    pub fn forgotten_enrolments(&self) -> Result<Vec<(Option<String>, Revision)>> {
        let query =
            "SELECT person, max(forgotten) FROM enrolments WHERE forgotten IS NOT NULL GROUP BY person";
        self.sql().all(query, [], |row| Ok((row.get(0)?, Revision(row.get(1)?))))
    }
}

impl Writer<'_> {
    /// `taught_by` is the memory and number of the line that the voice comes from, if any.
    pub fn add_enrolment(
        &self,
        model: &str,
        enrolment: &Enrolment,
        taught_by: Option<(MemoryKey, u32)>,
        now: Millis,
    ) -> Result<()> {
        let Enrolment { person, voice } = enrolment;
        let (memory, number) = taught_by.unzip();
        let memory = memory.map(|key| key.0);
        self.sql().run(
            "INSERT INTO enrolments (person, model, duration, embedding, memory, n, enrolled_at)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![person, model, voice.duration, to_blob(&voice.embedding), memory, number, now],
        )?;
        self.raise_enrolment_revision()
    }

    /// An ignored voice no longer goes with the line that it was learnt from, since it must outlast their past.
    pub fn set_ignored(&self, person: &str, is_ignored: bool) -> Result<()> {
        let update =
            "UPDATE enrolments SET is_ignored = ?1, memory = iif(?1, NULL, memory), n = iif(?1, NULL, n)
                      WHERE person = ?2 AND forgotten IS NULL";
        self.sql().run(update, params![is_ignored, person])?;
        Ok(())
    }

    /// Removes enrolments, so that the marks that came from them go when the lines are next marked.
    pub fn remove_enrolments(&self, ids: &[EnrolmentId]) -> Result<()> {
        for id in ids {
            self.sql().run("DELETE FROM enrolments WHERE rowid = ?", [id.0])?;
            self.raise_enrolment_revision()?;
            self.request_scrub()?;
        }
        Ok(())
    }

    /// Lets the marks that rest on a person's forgotten enrolments go when the lines are next marked.
    pub fn release_kept_marks(&self, person: Option<&str>) -> Result<()> {
        self.sql().run("DELETE FROM enrolments WHERE person IS ? AND forgotten IS NOT NULL", [person])?;
        self.raise_enrolment_revision()
    }

    /// Erases the voice of an enrolment, and keeps the marks that were made with it.
    pub fn forget_enrolment(&self, id: EnrolmentId) -> Result<()> {
        let update = "UPDATE enrolments SET forgotten = ?, embedding = x'', duration = 0, enrolled_at = NULL,
                                            memory = NULL, n = NULL WHERE rowid = ?";
        self.sql().run(update, [self.revision()?.0, id.0])?;
        self.request_scrub()
    }

    /// Sets the line that an enrolment goes with. With `None`, it stays as if it had been enrolled from a file.
    pub fn tie_enrolment(&self, id: EnrolmentId, line: Option<(MemoryKey, u32)>) -> Result<()> {
        let (memory, number) = line.unzip();
        let update = "UPDATE enrolments SET memory = ?, n = ? WHERE rowid = ?";
        self.sql().run(update, params![memory.map(|key| key.0), number, id.0])?;
        Ok(())
    }

    pub fn rename_enrolments(&self, ids: &[EnrolmentId], name: &str) -> Result<()> {
        for id in ids {
            self.sql().run("UPDATE enrolments SET person = ? WHERE rowid = ?", params![name, id.0])?;
            self.raise_enrolment_revision()?;
        }
        Ok(())
    }

    fn raise_enrolment_revision(&self) -> Result<()> {
        self.sql().run("UPDATE enrolment_revision SET revision = revision + 1", [])?;
        Ok(())
    }
}
