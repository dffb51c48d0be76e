//! The stored memories, and the changes that a user makes to them: corrections, people, kept audio, places, shares
//! and backups.
//!
//! It imports only `runtime`.

pub(crate) mod audio;
pub(crate) mod backup;
pub(crate) mod calendars;
pub(crate) mod commitments;
pub(crate) mod corrections;
pub(crate) mod enrolment;
mod handle;
pub(crate) mod ignoring;
pub(crate) mod lookup;
pub(crate) mod marking;
pub(crate) mod people;
pub(crate) mod places;
pub(crate) mod profiles;
pub(crate) mod quoting_notes;
pub(crate) mod retention;
pub(crate) mod revise;
pub(crate) mod scrub;
pub(crate) mod sharing;
pub(crate) mod statements;
pub(crate) mod tokens;
pub(crate) mod undo;
pub(crate) mod unnamed_voices;
mod voice_sample;

pub(crate) use handle::Library;
