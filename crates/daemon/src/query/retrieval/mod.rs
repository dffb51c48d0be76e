//! The one way in which memories are searched.
//!
//! `query` prepares the words and the vector, and `lookup` reads where those words occur. `search` has the core rank
//! what a filter lets through. `results` turns matches into excerpts and cards, and follows each matter to its latest word.

mod candidates;
mod handle;
mod lookup;
mod note_cache;
mod promises;
mod query;
mod results;
mod search;

pub(crate) use handle::Retrieval;
pub(super) use promises::asked_commitments;
pub(super) use results::{Found, MAX_READ_WITHOUT_SUBJECT, Results, shorten_lines};
pub(super) use search::{RankOptions, Search};
