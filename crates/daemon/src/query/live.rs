//! What is being heard right now, and how far recognition is behind.

use std::sync::Arc;

use earmark_core::model::device::BRIDGE;
use earmark_core::ports::{Clock, Transcriber};
use earmark_core::time::{MINUTE, Millis};

use crate::ingest::capture_state::CaptureState;
use crate::ingest::sources::Sources;
use crate::runtime::error::Result;
use crate::runtime::last_failure::LastFailure;
use crate::runtime::models::ModelSlot;
use crate::runtime::speech_queue::SpeechQueue;

/// A read-only view of capture and recognition.
#[derive(Clone)]
pub(crate) struct LiveView {
    pub sources: Sources,
    pub queue: SpeechQueue,
    pub clock: Arc<dyn Clock>,
    pub speech: ModelSlot<dyn Transcriber>,
    pub recognition_failure: LastFailure,
}

#[derive(Clone, PartialEq)]
pub(crate) struct LiveState {
    pub capture: CaptureState,
    /// How long the oldest live utterance has waited for recognition since it ended.
    pub behind: Millis,
    /// The reasons why missing speech must not be taken for silence.
    pub warnings: Vec<String>,
}

impl LiveView {
    pub fn state(&self) -> Result<LiveState> {
        let capture = self.sources.capture_state();
        let oldest_clip = self.queue.spool().ready_live(0, 1)?.pop();
        let behind = oldest_clip.map_or(0, |clip| (self.clock.now() - clip.end()).max(0));
        Ok(LiveState { warnings: self.warnings(&capture)?, capture, behind })
    }

    /// Why the computer's playback is not heard, unless `capture` already says so.
    pub fn lost_playback(&self, capture: &CaptureState) -> Option<String> {
        let playback = self.sources.playback.state();
        if playback.is_lost() && playback != *capture { Some(playback.detail()) } else { None }
    }

    fn warnings(&self, capture: &CaptureState) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        let bridges = self.sources.bridges.heard_names()?.join(", ");
        let is_idle = matches!(capture, CaptureState::NothingPlays { .. });
        if (capture.is_lost() || is_idle) && !bridges.is_empty() {
            warnings
                .push(format!("Earmark is listening only to the bridge {bridges}: {}.", capture.detail()));
        } else if !matches!(capture, CaptureState::Recording { .. }) {
            warnings.push(format!("Earmark is not listening: {}.", capture.detail()));
        }
        if let Some(cause) = self.lost_playback(capture) {
            warnings.push(format!("Earmark does not hear what the computer plays: {cause}."));
        }
        if let Some(cause) = self.why_recognition_stalls() {
            let hears_speech = matches!(capture, CaptureState::Recording { .. }) || !bridges.is_empty();
            if hears_speech || self.queue.spool().backlog("")? > 0 {
                warnings.push(format!("Speech is kept but not yet recognised: {cause}."));
            } else {
                warnings.push(format!("Speech cannot be recognised yet: {cause}."));
            }
        }
        let late_minutes = self.queue.spool().backlog(BRIDGE)? / MINUTE;
        if late_minutes > 0 {
            warnings.push(format!("{late_minutes} min of speech from bridges are not yet recognised."));
        }
        Ok(warnings)
    }

    fn why_recognition_stalls(&self) -> Option<String> {
        match self.speech.outcome() {
            None => Some("the speech model is loading".to_owned()),
            Some(Err(fault)) => Some(fault.0),
            Some(Ok(_)) => self.recognition_failure.cause(),
        }
    }
}
