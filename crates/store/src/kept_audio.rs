//! The list of kept audio. The audio itself is in files, which the store knows nothing about.
//!
//! A row goes when its line or its stretch of unclear speech does. So the list says which files may exist.

use std::ops::Range;

use earmark_core::model::ids::{AudioId, MemoryKey};
use earmark_core::time::Millis;
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::random::random;
use crate::transaction::{Reader, Writer};
use crate::unclear::UnclearId;

/// What a piece of audio belongs to.
#[derive(Debug, Clone, Copy)]
pub enum AudioOwner {
    Line(MemoryKey, u32),
    Unclear(UnclearId),
}

pub struct NewAudio {
    pub owner: AudioOwner,
    /// The time from which its age is counted.
    pub dated: Millis,
    pub duration: Millis,
    pub bytes: usize,
    /// Whether a second pass could not improve on its words.
    pub is_final: bool,
}

/// The audio of one line of a memory, or of one of its stretches of unclear speech.
#[derive(Debug, Clone)]
pub struct KeptAudio {
    pub id: AudioId,
    /// The number of its line. For unclear speech, it is that of the line before.
    pub line: u32,
    pub unclear: Option<UnclearId>,
    pub start: Millis,
    pub end: Millis,
    /// The model that last heard it again, or an empty text.
    pub refined_by: String,
    /// Whether the second pass must leave it alone: the best model has heard it, or a part of it was made silent.
    pub is_final: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct AudioTotals {
    pub duration: Millis,
    pub bytes: u64,
}

impl Reader<'_> {
    /// Returns a memory's audio in the order of its transcript.
    pub fn kept_audio_of(&self, memory: MemoryKey) -> Result<Vec<KeptAudio>> {
        let query = "SELECT id, n, unclear, start, end, refined_by, is_final
                     FROM kept_audio JOIN lines USING (memory, n) WHERE memory = ?1
                     UNION ALL SELECT kept_audio.id, after_line, unclear, start, end, refined_by, is_final
                     FROM unclear_speech JOIN kept_audio ON unclear = unclear_speech.id
                     WHERE unclear_speech.memory = ?1";
        let mut pieces = self.sql().all(query, [memory.0], |row| {
            let (id, line, unclear, start, end, refined_by, is_final) = row.try_into()?;
            let unclear = Option::map(unclear, UnclearId);
            Ok(KeptAudio { id: AudioId(id), line, unclear, start, end, refined_by, is_final })
        })?;
        pieces.sort_by_key(|piece| (piece.line, piece.unclear.is_some(), piece.start));
        Ok(pieces)
    }

    /// Returns the numbers of a memory's lines whose audio is kept, in order.
    pub fn lines_with_audio(&self, memory: MemoryKey) -> Result<Vec<u32>> {
        let query = "SELECT DISTINCT n FROM kept_audio WHERE memory = ? AND n IS NOT NULL ORDER BY n";
        self.sql().all(query, [memory.0], |row| row.get(0))
    }

    /// Returns, for each named person, their latest line whose audio is kept.
    pub fn latest_audible_lines(&self) -> Result<Vec<(MemoryKey, u32)>> {
        let query = "SELECT memory, n, max(start) FROM kept_audio CROSS JOIN lines USING (memory, n)
                     WHERE person IS NOT NULL GROUP BY person";
        self.sql().all(query, [], |row| Ok((MemoryKey(row.get(0)?), row.get(1)?)))
    }

    pub fn audio_ids(&self) -> Result<Vec<AudioId>> {
        self.sql().all("SELECT id FROM kept_audio", [], |row| row.get(0).map(AudioId))
    }

    pub fn has_audio(&self, id: AudioId) -> Result<bool> {
        self.sql().value("SELECT EXISTS (SELECT 1 FROM kept_audio WHERE id = ?)", [id.0])
    }

    pub fn audio_totals(&self) -> Result<AudioTotals> {
        self.audio_totals_before(Millis::MAX)
    }

    pub fn audio_totals_before(&self, time: Millis) -> Result<AudioTotals> {
        let query =
            "SELECT coalesce(sum(duration), 0), coalesce(sum(bytes), 0) FROM kept_audio WHERE +dated < ?";
        let totals = self.sql().first(query, [time], |row| {
            Ok(AudioTotals { duration: row.get(0)?, bytes: row.get::<_, i64>(1)?.cast_unsigned() })
        })?;
        Ok(totals.unwrap_or_default())
    }

    /// Returns up to `limit` pieces that are dated before `time`, oldest first, each with its size in bytes.
    pub fn oldest_audio(&self, time: Millis, limit: u32) -> Result<Vec<(AudioId, u32)>> {
        let query = "SELECT id, bytes FROM kept_audio WHERE dated < ? ORDER BY dated LIMIT ?";
        self.sql().all(query, params![time, limit], |row| Ok((AudioId(row.get(0)?), row.get(1)?)))
    }

    pub fn next_audio_to_mute(&self) -> Result<Option<AudioId>> {
        self.sql().first("SELECT audio FROM audio_to_mute LIMIT 1", [], |row| row.get(0).map(AudioId))
    }

    /// Returns the parts of some audio that are still to be made silent, in milliseconds from its start.
    pub fn parts_to_mute(&self, id: AudioId) -> Result<Vec<Range<Millis>>> {
        let query = "SELECT start, end FROM audio_to_mute WHERE audio = ? ORDER BY rowid";
        self.sql().all(query, [id.0], |row| Ok(row.get(0)?..row.get(1)?))
    }

    /// Returns the finished memories that have audio which `model` has not heard, newest first.
    pub fn memories_to_refine(&self, model: &str) -> Result<Vec<MemoryKey>> {
        // Unlike `<>`, these two comparisons can use the index.
        let query = "SELECT key FROM memories WHERE +status = 'finished' AND key IN (
                         SELECT coalesce(kept_audio.memory, unclear_speech.memory)
                         FROM kept_audio LEFT JOIN unclear_speech ON unclear = unclear_speech.id
                         WHERE (is_final = 0 AND refined_by < ?1) OR (is_final = 0 AND refined_by > ?1))
                     ORDER BY started DESC";
        self.sql().all(query, [model], |row| row.get(0).map(MemoryKey))
    }

    /// Returns how often in a row the process has died during the second pass.
    pub fn second_pass_crashes(&self) -> Result<u32> {
        self.sql().value("SELECT coalesce(max(crashes), 0) FROM second_pass", [])
    }
}

impl Writer<'_> {
    pub fn add_audio(
        &self,
        NewAudio { owner, dated, duration, bytes, is_final }: &NewAudio,
    ) -> Result<AudioId> {
        let id = AudioId(random()?.cast_signed());
        let insert = "INSERT INTO kept_audio (id, dated, duration, bytes, is_final) VALUES (?, ?, ?, ?, ?)";
        self.sql().run(insert, params![id.0, dated, duration, *bytes as i64, is_final])?;
        self.set_audio_owner(id, *owner)?;
        Ok(id)
    }

    pub fn set_audio_owner(&self, id: AudioId, owner: AudioOwner) -> Result<()> {
        let (memory, number, unclear) = match owner {
            AudioOwner::Line(memory, number) => (Some(memory.0), Some(number), None),
            AudioOwner::Unclear(stretch) => (None, None, Some(stretch.0)),
        };
        let update = "UPDATE kept_audio SET memory = ?, n = ?, unclear = ? WHERE id = ?";
        self.sql().run(update, params![memory, number, unclear, id.0])?;
        Ok(())
    }

    /// Has the next scrub make a part of some audio silent.
    pub fn mute_audio_later(&self, id: AudioId, part: &Range<Millis>) -> Result<()> {
        self.sql().run(
            "INSERT INTO audio_to_mute (audio, start, end) VALUES (?, ?, ?)",
            [id.0, part.start, part.end],
        )?;
        self.sql().run("UPDATE kept_audio SET is_final = TRUE WHERE id = ?", [id.0])?;
        Ok(())
    }

    /// Lists a muted copy in the place of the audio `id`, and returns the id for its file.
    pub fn replace_with_muted_audio(&self, id: AudioId, bytes: usize) -> Result<AudioId> {
        let new = AudioId(random()?.cast_signed());
        self.sql().run("DELETE FROM audio_to_mute WHERE audio = ?", [id.0])?;
        self.sql()
            .run("UPDATE kept_audio SET id = ?, bytes = ? WHERE id = ?", [new.0, bytes as i64, id.0])?;
        Ok(new)
    }

    pub fn delete_audio(&self, ids: &[AudioId]) -> Result<()> {
        for id in ids {
            self.sql().run("DELETE FROM kept_audio WHERE id = ?", [id.0])?;
        }
        Ok(())
    }

    pub fn set_second_pass_crashes(&self, crashes: u32) -> Result<()> {
        self.sql().run("UPDATE second_pass SET crashes = ?", [crashes])?;
        Ok(())
    }

    pub fn set_refined(&self, id: AudioId, model: &str) -> Result<()> {
        self.sql().run("UPDATE kept_audio SET refined_by = ? WHERE id = ?", params![model, id.0])?;
        Ok(())
    }
}
