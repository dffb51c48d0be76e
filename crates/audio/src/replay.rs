//! Plays an audio file in the microphone's place.

use std::path::Path;
use std::time::{Duration, Instant};

use earmark_core::ports::{AudioSource, Delivery, Fault};
use earmark_core::speech::audio::{SAMPLE_RATE, samples_in};

use crate::file::AudioFile;

/// How long a live source gathers audio before handing it on. A longer time saves wake-ups, and adds delay.
pub const READ_INTERVAL: Duration = Duration::from_millis(100);

/// Delivers an audio file at the pace at which it was spoken, and then silence.
pub struct Replay {
    name: String,
    file: AudioFile,
    decoded: Vec<f32>,
    began: Instant,
    delivered_samples: usize,
}

impl Replay {
    /// Opens a file that `began` to play earlier. What has played since then is skipped.
    pub fn open(path: &Path, began: Instant) -> Result<Self, Fault> {
        let name = format!("replay of {}", path.display());
        let mut replay =
            Self { name, file: AudioFile::open(path)?, decoded: Vec::new(), began, delivered_samples: 0 };
        let played = samples_in(began.elapsed().as_millis() as usize);
        while replay.delivered_samples < played {
            replay.take(SAMPLE_RATE.min(played - replay.delivered_samples));
        }
        Ok(replay)
    }

    fn take(&mut self, count: usize) -> Vec<f32> {
        while self.decoded.len() < count {
            match self.file.next() {
                Some(Ok(piece)) => self.decoded.extend(piece),
                // Returning the error would only make the daemon open the same file again.
                Some(Err(fault)) => tracing::warn!("{fault}"),
                None => self.decoded.resize(count, 0.0),
            }
        }
        self.delivered_samples += count;
        self.decoded.drain(..count).collect()
    }
}

impl AudioSource for Replay {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn may_be_silent(&self) -> bool {
        true
    }

    fn read(&mut self) -> Result<Delivery, Fault> {
        std::thread::sleep(READ_INTERVAL);
        let due = samples_in(self.began.elapsed().as_millis() as usize) - self.delivered_samples;
        Ok(Delivery { samples: self.take(due), gap_follows: false })
    }
}
