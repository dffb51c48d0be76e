//! Reads the kept audio of a memory, or of some of its lines.

use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::Memory;
use earmark_core::speech::audio::samples_in;
use earmark_core::text::counted;
use earmark_core::time::{DAY, Millis};
use earmark_store::{KeptAudio, Reader};

use super::files::AudioFiles;
use crate::library::lookup::{GivenRange, chosen_lines, visible_memory};
use crate::runtime::error::{Error, Result};

/// Pauses are not kept. Up to this much silence stands for one, so that two lines do not run together.
const MAX_PAUSE: Millis = 500;

pub(crate) struct Playback {
    pub files: AudioFiles,
    /// For how long audio is kept.
    pub max_age: Millis,
}

impl Playback {
    /// Passes the audio to `send`, a line at a time. Returns a warning for what is missing from it.
    pub fn play(
        &self,
        id: &str,
        ranges: &[GivenRange],
        send: impl Fn(&[f32]) -> Result<()>,
    ) -> Result<Vec<String>> {
        let (pieces, mut warnings) = self.files.library.read(|store| self.pieces_of(store, id, ranges))?;
        let mut previous_end = None;
        for piece in pieces {
            match self.files.read(piece.id) {
                Ok(audio) => {
                    let pause = previous_end.map_or(0, |end: Millis| (piece.start - end).clamp(0, MAX_PAUSE));
                    send(&[vec![0.0; samples_in(pause as usize)], audio].concat())?;
                    previous_end = Some(piece.end);
                }
                Err(error) => {
                    warnings.push(format!("the audio at line {} cannot be played: {error}", piece.line))
                }
            }
        }
        match previous_end {
            Some(_) => Ok(warnings),
            None => Err(Error::not_found(warnings.pop().unwrap_or_default())),
        }
    }

    fn pieces_of(
        &self,
        store: &Reader,
        id: &str,
        ranges: &[GivenRange],
    ) -> Result<(Vec<KeptAudio>, Vec<String>)> {
        let memory = visible_memory(store, id)?;
        let chosen = chosen_lines(store, &memory, ranges)?;
        let mut pieces = store.kept_audio_of(memory.key)?;
        if let Some(chosen) = &chosen {
            pieces.retain(|piece| match piece.unclear {
                Some(_) => chosen.surrounds_pause_after(piece.line),
                None => chosen.contains(piece.line),
            });
        }
        let chosen = chosen.unwrap_or_else(LineSet::all);
        let line_count =
            store.line_starts(memory.key)?.iter().filter(|(number, _)| chosen.contains(*number)).count();
        if line_count == 0 {
            return Err(Error::out_of_range("there is no line to play there"));
        }
        let reason = why_no_audio(&memory, self.max_age);
        if pieces.is_empty() {
            return Err(Error::not_found(format!("there is no audio of that: {reason}")));
        }
        let silent_lines = line_count - pieces.iter().filter(|piece| piece.unclear.is_none()).count();
        let mut warnings = Vec::new();
        if silent_lines > 0 {
            warnings.push(format!("{} no audio: {reason}", counted(silent_lines, "line has", "lines have")));
        }
        Ok((pieces, warnings))
    }
}

/// Why lines of `memory` may have no audio, while audio is kept for `max_age`.
pub(crate) fn why_no_audio(memory: &Memory, max_age: Millis) -> String {
    if memory.shared_by.is_some() {
        return "a shared memory never has audio".to_owned();
    }
    if max_age == 0 {
        return "keep_audio_days is 0, so no audio is kept. Set it in config.toml to keep what is said from then on".to_owned();
    }
    format!(
        "it came from a transcript or a backup, or was heard before keep_audio_days was set, or its audio was \
         deleted after {} or to free the disk",
        counted((max_age / DAY) as usize, "day", "days")
    )
}
