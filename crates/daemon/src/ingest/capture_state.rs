//! Whether an input is being heard, and if not, why.

use earmark_core::speech::audio::SILENCE_DB;
use earmark_core::time::{Millis, SECOND};

/// No real microphone gives exact zeros for this long, unless it is muted or not permitted.
pub(super) const ZEROS_TIMEOUT: Millis = 10 * SECOND;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum CaptureState {
    /// The daemon was started without this input.
    Off,
    Starting,
    /// `until` is a local time, or `None` for a pause that lasts until the user resumes.
    Paused {
        until: Option<String>,
    },
    /// The input is open, but a client has muted it.
    Muted,
    Recording {
        input: String,
        level_db: Option<f32>,
    },
    /// The input delivers only zeros.
    Silent {
        input: String,
    },
    /// What the computer plays is only zeros. That is normal, but macOS gives the same without permission.
    NothingPlays {
        input: String,
    },
    Unavailable {
        cause: String,
    },
}

impl CaptureState {
    /// Whether the input should be heard, and is not.
    pub fn is_lost(&self) -> bool {
        matches!(self, Self::Silent { .. } | Self::Unavailable { .. })
    }

    /// Whether the daemon has the device open.
    pub fn is_device_open(&self) -> bool {
        matches!(self, Self::Recording { .. } | Self::Silent { .. } | Self::NothingPlays { .. })
    }

    pub fn level_db(&self) -> Option<f32> {
        match self {
            Self::Recording { level_db, .. } => *level_db,
            Self::Silent { .. } | Self::NothingPlays { .. } => Some(SILENCE_DB),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Starting => "starting",
            Self::Paused { .. } => "paused",
            Self::Muted => "muted",
            Self::Recording { .. } => "recording",
            Self::Silent { .. } | Self::NothingPlays { .. } => "silent",
            Self::Unavailable { .. } => "unavailable",
        }
    }

    /// The input's name, or why nothing is heard.
    pub fn detail(&self) -> String {
        match self {
            Self::Off => "started without a microphone".to_owned(),
            Self::Starting => "waiting for the voice detector and the microphone".to_owned(),
            Self::Paused { until } => {
                format!("paused until {}", until.as_deref().unwrap_or("`earmark resume`"))
            }
            Self::Muted => "muted while kept audio is played or a voice is recorded".to_owned(),
            Self::Recording { input, .. } => input.clone(),
            Self::Silent { input } => {
                format!("\"{input}\" gives only zeros; it may be muted or not permitted")
            }
            Self::NothingPlays { input } => {
                format!("\"{input}\" gives only zeros; nothing is playing, or recording it is not permitted")
            }
            Self::Unavailable { cause } => cause.clone(),
        }
    }
}

/// The cause that is reported for an input that has stopped delivering samples.
pub(super) fn delivers_no_audio(input: &str) -> String {
    format!("\"{input}\" delivers no audio")
}
