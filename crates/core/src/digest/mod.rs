//! Makes a memory's title and summary.
//!
//! Earmark's own are picked from the conversation's words, so they can invent nothing. A reader may write
//! better ones.

mod citing;
pub(crate) mod cues;
mod picking;
pub mod quoting;
mod revising;
mod summary;
mod title;
pub(crate) mod topics;

pub use topics::is_commonplace;

pub use crate::model::caption::{Caption, Digest, Origin};
