//! The one way to change stored lines. It updates all that is derived from them, in the caller's transaction.
//!
//! An operation says what changes, as a [`Change`], and knows nothing of what rests on the lines. Each kind of
//! derived data has a file here, which plans its own updates. To add a kind, write that file and list it in `apply`.
//!
//! The store keeps the search index, the vectors and the totals in step by itself.

mod apply;
mod audio_edges;
mod captions;
mod change;
mod forgotten_lines;
mod inferred;
mod places;
mod plan;
mod replacing;
mod snapshot;
mod spellings;
mod undo_steps;
mod voiceprints;

pub(crate) use apply::{preview, revise};
pub(crate) use captions::{captions_of_record, set_digest};
pub(crate) use change::{Cause, Change};
pub(crate) use snapshot::Snapshot;
pub(crate) use voiceprints::move_voiceprints;
