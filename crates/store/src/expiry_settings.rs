//! The ages at which the daemon last deleted audio and memories. They show when a setting has been lowered.

use earmark_core::time::Millis;
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ExpirySettings {
    pub keep_audio: Millis,
    /// `None` keeps memories for good.
    pub retention: Option<Millis>,
}

impl Reader<'_> {
    pub fn expiry_settings(&self) -> Result<Option<ExpirySettings>> {
        self.sql().first("SELECT keep_audio, retention FROM expiry_settings", [], |row| {
            Ok(ExpirySettings { keep_audio: row.get(0)?, retention: row.get(1)? })
        })
    }
}

impl Writer<'_> {
    pub fn set_expiry_settings(
        &self,
        ExpirySettings { keep_audio, retention }: ExpirySettings,
    ) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO expiry_settings (rowid, keep_audio, retention) VALUES (1, ?, ?)";
        self.sql().run(insert, params![keep_audio, retention])?;
        Ok(())
    }
}
