//! The names of the devices that memories come from.
//!
//! Each kind has its own prefix, so that no bridge or file can take the name of another kind. The names are
//! stored and exported, so they never change.

use crate::limits::MAX_PLAIN_NAME_CHARS;

/// This computer: its microphone, and what it plays.
pub const LOCAL: &str = "local";

/// What the name of every bridge starts with.
pub const BRIDGE: &str = "bridge:";
const AUDIO_FILE: &str = "recording:";
const SUBTITLES: &str = "subtitles:";

pub fn bridge(name: &str) -> String {
    format!("{BRIDGE}{name}")
}

/// What a bridge calls itself, if `device` is one.
pub fn bridge_name(device: &str) -> Option<&str> {
    device.strip_prefix(BRIDGE)
}

/// Whether `device` is this computer or a bridge, and not a file.
pub fn is_live(device: &str) -> bool {
    device == LOCAL || bridge_name(device).is_some()
}

/// The device of an imported audio file, whose `fingerprint` is its SHA-256.
pub fn audio_file(fingerprint: &str) -> String {
    format!("{AUDIO_FILE}{fingerprint}")
}

pub fn is_audio_file(device: &str) -> bool {
    device.starts_with(AUDIO_FILE)
}

/// The device of imported subtitles, whose `checksum` is the SHA-256 of their cues.
pub fn subtitles(checksum: &str) -> String {
    format!("{SUBTITLES}{checksum}")
}

pub fn is_subtitles(device: &str) -> bool {
    device.starts_with(SUBTITLES)
}

/// Whether a bridge, a stream or a token may have `name`. Such a name is safe in a file name, a log and a URL.
pub fn is_plain_name(name: &str) -> bool {
    (1..=MAX_PLAIN_NAME_CHARS).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphanumeric() || "._-:".contains(c))
}
