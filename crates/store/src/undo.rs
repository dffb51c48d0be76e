//! What it takes to undo the latest changes. The store does not look inside an inverse.

use earmark_core::time::Millis;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::Sql;
use crate::encoding::{from_json, to_json};
use crate::error::Result;
use crate::random::random;
use crate::transaction::{Reader, Writer};

/// One change by the user, which may span many transactions.
pub struct UndoStep {
    id: i64,
    made_at: Millis,
    pub description: String,
}

impl UndoStep {
    pub fn new(description: String, made_at: Millis) -> Result<Self> {
        Ok(Self { id: random()?.cast_signed(), made_at, description })
    }

    /// An opaque name, by which a client can tell this step from any other.
    pub fn id(&self) -> String {
        format!("{:x}", self.id)
    }
}

/// A clock that is set back must not keep a step for longer, so one from the future has expired too.
const IS_EXPIRED: &str = "made_at < ?1 - ?2 OR made_at > ?1 + ?2";

impl Reader<'_> {
    pub fn last_undo_step(&self) -> Result<Option<UndoStep>> {
        self.sql().first("SELECT step, made_at, description FROM undo ORDER BY id DESC LIMIT 1", [], |row| {
            Ok(UndoStep { id: row.get(0)?, made_at: row.get(1)?, description: row.get(2)? })
        })
    }

    pub fn has_expired_undo(&self, now: Millis, lifetime: Millis) -> Result<bool> {
        self.sql().value(&format!("SELECT EXISTS (SELECT 1 FROM undo WHERE {IS_EXPIRED})"), [now, lifetime])
    }
}

impl Writer<'_> {
    pub fn add_inverse(&self, step: &UndoStep, inverse: &impl Serialize) -> Result<()> {
        let insert = "INSERT INTO undo (step, made_at, description, inverse) VALUES (?, ?, ?, ?)";
        self.sql().run(insert, params![step.id, step.made_at, step.description, to_json(inverse)?])?;
        Ok(())
    }

    /// Removes the last inverse of `step`, and returns it.
    pub fn take_inverse<T: DeserializeOwned>(&self, step: &UndoStep) -> Result<Option<T>> {
        self.request_scrub()?;
        let delete =
            "DELETE FROM undo WHERE id = (SELECT max(id) FROM undo WHERE step = ?) RETURNING inverse";
        self.sql().first(delete, [step.id], |row| from_json(row, 0))
    }

    /// Deletes the steps that have expired. A step relies on the later ones being undone first, so all that came
    /// before an expired one goes too.
    pub fn expire_undo(&self, now: Millis, lifetime: Millis) -> Result<()> {
        let delete = format!("DELETE FROM undo WHERE id <= (SELECT max(id) FROM undo WHERE {IS_EXPIRED})");
        if self.sql().run(&delete, [now, lifetime])? > 0 {
            self.request_scrub()?;
        }
        Ok(())
    }

    /// Deletes every step. Whatever erases words, names or voices must do this, because a step may hold a copy.
    pub fn clear_undo(&self) -> Result<()> {
        self.sql().run("DELETE FROM undo", [])?;
        self.request_scrub()
    }
}
