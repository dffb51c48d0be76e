//! Decides whether speech waits for a voiceprint model that is not there.
//!
//! A line's audio is deleted once it is recognised, so a line that is stored without its voice can never be marked.
//! But speech that waits cannot be read or searched, so the wait has an end.

use std::sync::Arc;

use earmark_core::model::device::{BRIDGE, LOCAL};
use earmark_core::ports::{Clock, VoiceEncoder};
use earmark_core::time::{HOUR, MINUTE, Millis, SECOND};

use crate::library::Library;
use crate::runtime::error::Result;
use crate::runtime::models::ModelSlot;
use crate::runtime::speech_queue::SpeechQueue;

/// A user who has enrolled counts on marks, and has had the model before. A day gives them time to notice.
const PATIENCE_WHEN_ENROLLED: Millis = 24 * HOUR;
/// Anyone else may enrol later, but may also be unable to reach the model's hub. This covers six tries to fetch it.
const PATIENCE: Millis = 10 * MINUTE;
/// Loading takes less than this, so a longer wait is a download, which is worth reporting.
const USUAL_LOADING_TIME: Millis = 10 * SECOND;

pub(crate) struct VoiceWait {
    pub library: Library,
    pub queue: SpeechQueue,
    pub clock: Arc<dyn Clock>,
    pub voiceprint: ModelSlot<dyn VoiceEncoder>,
    /// The wait ends at this much speech, because at the backlog's cap new speech would be refused.
    pub max_backlog: Millis,
    pub state: WaitState,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum WaitState {
    #[default]
    NotWaiting,
    /// The value is an uptime.
    WaitingSince(Millis),
    GaveUp,
}

impl VoiceWait {
    /// Why speech must go on waiting, in words for the user.
    pub(super) fn reason(&mut self) -> Result<Option<String>> {
        let fault = match self.voiceprint.outcome() {
            Some(Ok(_)) => return Ok(None),
            Some(Err(fault)) => Some(fault),
            None => None,
        };
        let spool = self.queue.spool();
        let is_enrolled = self.library.read(|store| store.is_user_enrolled(None))?;
        // A file can be imported again after an enrolment, and its import says so.
        let backlog =
            if is_enrolled { spool.backlog("")? } else { spool.backlog(LOCAL)? + spool.backlog(BRIDGE)? };
        if backlog == 0 {
            return Ok(None);
        }
        let now = self.clock.uptime();
        let since = match self.state {
            WaitState::NotWaiting => now,
            WaitState::WaitingSince(since) => since,
            WaitState::GaveUp => return Ok(None),
        };
        self.state = WaitState::WaitingSince(since);

        let Some(fault) = fault else {
            let is_slow = now - since >= USUAL_LOADING_TIME;
            return Ok(is_slow.then(|| "it waits for the voiceprint model, which is downloading".to_owned()));
        };
        let (patience, in_words) =
            if is_enrolled { (PATIENCE_WHEN_ENROLLED, "a day") } else { (PATIENCE, "10 minutes") };
        if now - since >= patience || backlog >= self.max_backlog {
            tracing::warn!("speech is now recognised without the voiceprint model, and will have no marks");
            self.state = WaitState::GaveUp;
            return Ok(None);
        }
        Ok(Some(format!(
            "it waits up to {in_words} for the voiceprint model, so that lines get marks. {fault}"
        )))
    }
}
