//! From microphones, the computer's playback and bridges to the spool.
//!
//! It imports `library` and `runtime`. It does not know how speech is recognised: it only writes the spool.

pub(crate) mod alert;
pub(crate) mod bridge;
pub(crate) mod capacity;
pub(crate) mod capture;
pub(crate) mod capture_state;
pub(crate) mod local_input;
pub(crate) mod muting;
pub(crate) mod pauses;
pub(crate) mod recorder;
pub(crate) mod sources;
