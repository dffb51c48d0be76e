//! Makes a memory's title and summary.
//!
//! Earmark's own are picked from the conversation's words, so they can invent nothing. A language model may
//! write better ones, which are checked against the lines.

mod citing;
pub(crate) mod cues;
mod picking;
pub mod quoting;
mod replies;
mod revising;
mod summary;
mod title;
pub(crate) mod topics;
pub mod written;

pub use topics::is_commonplace;

pub use crate::model::caption::{Caption, Digest, Origin};
