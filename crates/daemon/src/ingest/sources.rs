//! All live sources of audio together: the microphone, the computer's playback, and the bridges.

use std::ops::Range;
use std::sync::Arc;

use earmark_core::model::device::LOCAL;
use earmark_core::time::Millis;
use earmark_core::time::periods::overlap;

use super::bridge::Bridges;
use super::capture_state::CaptureState;
use super::local_input::LocalInput;
use super::muting::Muting;
use super::pauses::Pauses;
use crate::runtime::error::Result;

#[derive(Clone)]
pub(crate) struct Sources {
    pub microphone: Arc<LocalInput>,
    pub playback: Arc<LocalInput>,
    pub bridges: Arc<Bridges>,
    pub pauses: Pauses,
    pub muting: Muting,
}

impl Sources {
    pub fn local_inputs(&self) -> [&LocalInput; 2] {
        [&self.microphone, &self.playback]
    }

    /// The state of the microphone or, without one, of the source that is heard in its place.
    pub fn capture_state(&self) -> CaptureState {
        match self.state_of_first_input() {
            CaptureState::Recording { .. } if self.muting.is_held() => CaptureState::Muted,
            state => state,
        }
    }

    fn state_of_first_input(&self) -> CaptureState {
        if let Some(paused) = self.pauses.capture_state() {
            return paused;
        }
        for input in self.local_inputs() {
            let state = input.state();
            if state != CaptureState::Off {
                return state;
            }
        }
        let input = |names: Vec<String>| format!("the bridge {}", names.join(", "));
        match (self.bridges.heard_names(), self.bridges.live_names()) {
            (Ok(heard), _) if !heard.is_empty() => {
                CaptureState::Recording { input: input(heard), level_db: None }
            }
            (_, Ok(live)) if !live.is_empty() => CaptureState::Silent { input: input(live) },
            _ => CaptureState::Off,
        }
    }

    /// Ends the utterances that will get no more audio, so that their words become lines.
    pub fn end_stalled_utterances(&self) -> Result<()> {
        for input in self.local_inputs() {
            input.close_abandoned_clip()?;
        }
        self.bridges.end_stalled_utterances()
    }

    /// Moves the audio of `period` that is still in memory into closed clips, for one device or for all.
    pub fn flush(&self, device: Option<&str>, period: &Range<Millis>) -> Result<()> {
        if device.is_none_or(|device| device == LOCAL) {
            for input in self.local_inputs() {
                if input.undecided().is_some_and(|undecided| overlap(&undecided, period)) {
                    input.close_stream()?;
                }
            }
        }
        self.bridges.flush(device, period)
    }
}
