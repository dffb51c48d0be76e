//! Takes back the user's latest corrections, marks, namings and splits.
//!
//! Each of those is a step. Beside each change, and in the same transaction, a step stores its inverse. The steps are
//! undone in reverse order, and whatever deletes lines clears them all. So an inverse always finds its lines.

mod inverse;
mod step;
mod undoing;

pub(crate) use step::Step;
pub(crate) use undoing::{UNDO_LIFETIME, Undone, latest_step, undo};
