//! Erases what deleted rows have left behind in the files.

use super::audio::AudioFiles;
use super::handle::Library;
use crate::runtime::error::{Error, Result};
use crate::runtime::speech_queue::SpeechQueue;

#[derive(Clone)]
pub(crate) struct Scrubber {
    pub library: Library,
    pub queue: SpeechQueue,
    pub audio: AudioFiles,
}

impl Scrubber {
    /// Scrubs if anything was deleted since the last complete scrub. It waits for a scrub that is under way.
    pub fn scrub_if_due(&self) -> Result<()> {
        // The audio of deleted lines goes first, because that frees space.
        let audio_outcome = self.audio.reconcile().and_then(|()| self.audio.mute_requested_parts());
        self.library.store().scrub_if_requested(self.queue.spool())?;
        audio_outcome
    }

    /// Scrubs before a request that deleted something is answered. An error says that the deletion itself worked.
    pub fn finish_deletion(&self) -> Result<()> {
        self.scrub_if_due().map_err(|error| {
            Error::Exhausted(format!(
                "it is deleted, but traces remain on disk until Earmark can erase them: {error}"
            ))
        })
    }
}
