//! Keeps the audio of new lines. A line never waits or fails because its audio cannot be kept.

use std::sync::Arc;

use earmark_core::ports::Clock;
use earmark_core::speech::audio::duration_of;
use earmark_core::time::Millis;
use earmark_store::{AudioOwner, NewAudio, Writer};

use super::files::AudioFiles;
use crate::runtime::disk_space::DiskSpace;
use crate::runtime::error::Result;
use crate::runtime::last_failure::LastFailure;

pub(crate) struct EncodedAudio {
    contents: Vec<u8>,
    duration: Millis,
}

pub(crate) struct AudioKeeping {
    pub files: AudioFiles,
    /// With 0, nothing is kept.
    pub max_age: Millis,
    pub clock: Arc<dyn Clock>,
    pub disk: DiskSpace,
    pub failure: LastFailure,
}

impl AudioKeeping {
    /// Returns `None` if the audio is not to be kept. This takes time, so it is done before the transaction.
    pub fn encode(&self, audio: &[f32]) -> Option<EncodedAudio> {
        if self.max_age == 0 {
            return None;
        }
        let outcome = self.disk.check().and_then(|()| Ok(self.files.codec.encode(audio)?));
        if outcome.is_err() {
            self.failure.record(&outcome);
        }
        Some(EncodedAudio { contents: outcome.ok()?, duration: duration_of(audio.len() as u64) })
    }

    /// Keeps `audio`, which was spoken at `spoken_at`. If its words are final, no second pass hears it.
    pub fn keep(
        &self,
        store: &Writer,
        owner: AudioOwner,
        spoken_at: Millis,
        audio: &EncodedAudio,
        is_final: bool,
    ) -> Result<()> {
        let now = self.clock.now();
        // An old recording that is brought in now would otherwise be deleted before anyone could check it.
        let is_recent = (now - self.max_age..now).contains(&spoken_at);
        let dated = if is_recent { spoken_at } else { now };
        let id = store.add_audio(&NewAudio {
            owner,
            dated,
            duration: audio.duration,
            bytes: audio.contents.len(),
            is_final,
        })?;
        let outcome = self.files.write(id, &audio.contents);
        self.failure.record(&outcome);
        if outcome.is_err() {
            store.delete_audio(&[id])?;
        }
        Ok(())
    }
}
