//! The user's control over what is kept: ending a conversation, pausing, forgetting, and retention.
//!
//! It imports `ingest`, `pipeline`, `library` and `runtime`.

pub(crate) mod audio_expiry;
pub(crate) mod cleanup;
pub(crate) mod ending;
pub(crate) mod expiry_warnings;
pub(crate) mod forgetting;
pub(crate) mod pause;
