//! What is particular to notes.

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Memory;
use earmark_core::model::note::{ChatRole, Note};
use earmark_core::model::record::Record;
use earmark_core::search::Candidate;
use earmark_core::time::Millis;
use rusqlite::params;

use crate::database::Sql;
use crate::encoding::{NOTE_KEYS, NOTE_STATUS, new_note_key};
use crate::error::Result;
use crate::memories::{SELECT_CANDIDATES, candidate_from};
use crate::tags::Relation;
use crate::transaction::{Reader, Writer};

impl Reader<'_> {
    /// The note that was saved with the same key as `note`.
    pub fn note_with_key_of(&self, note: &Note) -> Result<Option<Memory>> {
        Ok(self.memories_where("note_key = ?", [&note.key])?.pop())
    }

    /// The notes in the order saved, from the one with the key `first` on, or all of them.
    pub fn notes_from(&self, first: Option<MemoryKey>) -> Result<Vec<Candidate>> {
        self.0.all(
            &format!("{SELECT_CANDIDATES} WHERE key BETWEEN ? AND ? ORDER BY key"),
            [first.unwrap_or(*NOTE_KEYS.start()).0, NOTE_KEYS.end().0],
            candidate_from,
        )
    }

    pub fn has_scope(&self, scope: &str) -> Result<bool> {
        self.0.value("SELECT EXISTS (SELECT 1 FROM memories WHERE scope = ?)", [scope])
    }

    /// The projects that have notes.
    pub fn scopes(&self) -> Result<Vec<String>> {
        self.0.all("SELECT DISTINCT scope FROM memories WHERE scope IS NOT NULL", [], |row| row.get(0))
    }
}

impl Writer<'_> {
    pub fn insert_note(&self, record: &Record, note: &Note, now: Millis) -> Result<MemoryKey> {
        let key = new_note_key(self.revision()?);
        let id = record.id.clone().map_or_else(|| self.unused_id('n'), Ok)?;
        let Note { kind, role, actor, about, scope, source, key: note_key } = note;
        self.change_card(key, || {
            self.sql().run(
                "INSERT INTO memories (key, id, status, started, ended, kind, role, scope, source, note_key)
                 VALUES (?1, ?2, ?9, ?3, ?3, ?4, ?5, ?6, ?7, ?8)",
                params![
                    key.0,
                    id,
                    record.started,
                    kind.name(),
                    role.map(ChatRole::name),
                    scope,
                    source,
                    note_key,
                    NOTE_STATUS
                ],
            )?;
            self.set_names(key, Relation::Actor, actor.as_slice())?;
            self.set_names(key, Relation::About, about)?;
            self.tag_as_in(key, record)
        })?;
        self.add_lines(key, &record.lines, None, record.saved_at.unwrap_or(now))?;
        self.set_inferred(key, &record.inferred)?;
        Ok(key)
    }
}
