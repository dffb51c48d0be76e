//! The voice of each line. Marks are derived from these, so that enrolling later also marks the past.

use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::model::memory::Line;
use earmark_core::speech::voice::{Embedding, Voice};
use rusqlite::{Row, params};

use crate::database::Sql;
use crate::error::Result;
use crate::lines::line_from;
use crate::transaction::{Reader, Writer};

/// A line with the voice that it was spoken in.
#[derive(Debug, Clone, PartialEq)]
pub struct LineVoice {
    pub line: Line,
    pub voice: Voice,
    /// When marking by voice last changed the line.
    pub marked_at: Revision,
}

pub(crate) fn to_blob(embedding: &Embedding) -> Vec<u8> {
    embedding.values().iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub(crate) fn voice_from(row: &Row) -> rusqlite::Result<Voice> {
    let (values, _) = row.get_ref("embedding")?.as_blob()?.as_chunks();
    let embedding = Embedding::new(values.iter().copied().map(f32::from_le_bytes).collect());
    Ok(Voice { embedding, duration: row.get("duration")? })
}

impl Reader<'_> {
    /// Returns the last `limit` voices that `model` made for a memory, in the order spoken.
    pub fn latest_voices(&self, memory: MemoryKey, model: &str, limit: u32) -> Result<Vec<LineVoice>> {
        let mut voices = self.sql().all(
            "SELECT n, start, end, speaker, mark_origin, text, person, text_origin, duration, embedding, marked
             FROM voices JOIN lines USING (memory, n) WHERE memory = ? AND model = ? ORDER BY n DESC LIMIT ?",
            params![memory.0, model, limit],
            |row| Ok(LineVoice { line: line_from(row)?, voice: voice_from(row)?, marked_at: Revision(row.get("marked")?) }),
        )?;
        voices.reverse();
        Ok(voices)
    }

    pub fn has_voices(&self) -> Result<bool> {
        self.sql().value("SELECT EXISTS (SELECT 1 FROM voices)", [])
    }

    /// Returns the voice that `model` made for one line.
    pub fn voice_of(&self, memory: MemoryKey, number: u32, model: &str) -> Result<Option<Voice>> {
        let statement = "SELECT * FROM voices WHERE memory = ? AND n = ? AND model = ?";
        self.sql().first(statement, params![memory.0, number, model], voice_from)
    }

    /// Returns the memories whose marks are older than the last change of enrolments, newest first.
    pub fn memories_to_mark_again(&self) -> Result<Vec<MemoryKey>> {
        let statement =
            "SELECT key FROM memories WHERE marked_with < (SELECT revision FROM enrolment_revision)
                   ORDER BY started DESC";
        self.sql().all(statement, [], |row| row.get(0).map(MemoryKey))
    }
}

impl Writer<'_> {
    pub fn add_voice(&self, memory: MemoryKey, number: u32, model: &str, voice: &Voice) -> Result<()> {
        self.sql().run(
            "INSERT INTO voices (memory, n, model, duration, embedding) VALUES (?, ?, ?, ?, ?)",
            params![memory.0, number, model, voice.duration, to_blob(&voice.embedding)],
        )?;
        let statement = "UPDATE memories SET marked_with = (SELECT revision FROM enrolment_revision)
                   WHERE key = ? AND marked_with IS NULL";
        self.sql().run(statement, [memory.0])?;
        Ok(())
    }

    /// Records that all of a memory's marks follow the present enrolments.
    pub fn set_marks_up_to_date(&self, memory: MemoryKey) -> Result<()> {
        let statement =
            "UPDATE memories SET marked_with = (SELECT revision FROM enrolment_revision) WHERE key = ?";
        self.sql().run(statement, [memory.0])?;
        Ok(())
    }

    /// Records that marking by voice has just changed `lines`.
    pub fn set_marked_now(&self, memory: MemoryKey, lines: &[Line]) -> Result<()> {
        for line in lines {
            let update = "UPDATE lines SET marked = (SELECT revision FROM revision_counter) WHERE memory = ? AND n = ?";
            self.sql().run(update, params![memory.0, line.number])?;
        }
        Ok(())
    }
}
