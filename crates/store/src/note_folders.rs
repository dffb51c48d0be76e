//! What the daily and weekly notes need: the folders that have had any, and a cheap sign of which have changed.

use earmark_core::time::Millis;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

/// One of the user's own conversations, as far as it decides whether a note must be written again.
#[derive(Debug, Hash)]
pub struct ConversationStamp {
    pub started: Millis,
    pub ended: Millis,
    pub is_ongoing: bool,
    /// It changes with the conversation, and with its statements.
    version: (i64, i64, i64, i64),
}

impl Reader<'_> {
    pub fn conversation_stamps(&self) -> Result<Vec<ConversationStamp>> {
        let query = "SELECT started, ended, status = 'ongoing', revision, line_count, read_through,
                         (SELECT coalesce(sum(length(body)), 0) FROM statements WHERE memory = key)
                     FROM memories WHERE status IN ('ongoing', 'finished') AND shared_by IS NULL AND line_count > 0";
        self.sql().all(query, [], |row| {
            let (started, ended, is_ongoing, revision, lines, read_through, statements) = row.try_into()?;
            Ok(ConversationStamp {
                started,
                ended,
                is_ongoing,
                version: (revision, lines, read_through, statements),
            })
        })
    }

    pub fn note_folders(&self) -> Result<Vec<String>> {
        self.sql().all("SELECT path FROM note_folders", [], |row| row.get(0))
    }
}

impl Writer<'_> {
    pub fn add_note_folder(&self, path: &str) -> Result<()> {
        self.sql().run("INSERT OR IGNORE INTO note_folders (path) VALUES (?)", [path])?;
        Ok(())
    }
}
