//! The choices that a test makes about its daemon.

use std::path::Path;

use earmark_core::time::{DAY, HOUR, Millis};
use earmark_daemon::Integrations;

#[derive(Clone, Copy)]
pub struct Setup {
    pub zone: &'static str,
    /// Where the clock starts. A restart keeps the clock that it had.
    pub now: &'static str,
    pub has_speech_model: bool,
    pub has_voiceprint_model: bool,
    pub has_text_model: bool,
    pub is_text_model_downloading: bool,
    /// Whether a language model reads the memories.
    pub has_endpoint: bool,
    pub is_endpoint_remote: bool,
    pub has_microphone: bool,
    pub quiet_hours: &'static str,
    pub retention: Option<Millis>,
    pub keep_audio: Millis,
    pub has_second_pass: bool,
    pub is_on_battery: bool,
    pub backlog_cap: Millis,
    pub reserve_bytes: u64,
    /// It is given the path of the home.
    pub integrations: Option<fn(&Path) -> Integrations>,
}

/// A Thursday afternoon, in a zone whose offset is not zero and never changes.
pub const DEFAULT_SETUP: Setup = Setup {
    zone: "Asia/Shanghai",
    now: "2026-03-05T14:00:00+08:00",
    has_speech_model: true,
    has_voiceprint_model: true,
    has_text_model: true,
    is_text_model_downloading: false,
    has_endpoint: false,
    is_endpoint_remote: false,
    has_microphone: true,
    quiet_hours: "",
    retention: None,
    keep_audio: 0,
    has_second_pass: false,
    is_on_battery: false,
    backlog_cap: 8 * HOUR,
    reserve_bytes: 0,
    integrations: None,
};
pub const NO_MICROPHONE: Setup = Setup { has_microphone: false, ..DEFAULT_SETUP };
pub const WITH_ENDPOINT: Setup = Setup { has_endpoint: true, ..DEFAULT_SETUP };
pub const KEEPS_AUDIO: Setup = Setup { keep_audio: 7 * DAY, ..DEFAULT_SETUP };
pub const NO_TEXT_MODEL: Setup = Setup { has_text_model: false, ..DEFAULT_SETUP };
