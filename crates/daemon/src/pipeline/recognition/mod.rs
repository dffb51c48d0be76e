//! Turns the clips in the spool into lines.

mod batch;
mod storing;
mod subscribers;
mod transcription;
mod voice_wait;
mod worker;

pub(crate) use storing::LineWriter;
pub(crate) use subscribers::{LineSubscribers, NewLine};
pub(crate) use voice_wait::{VoiceWait, WaitState};
pub(crate) use worker::RecognitionWorker;
