//! From the speech in the spool to finished, searchable memories.
//!
//! It imports `library` and `runtime`. It does not know where audio comes from: it only reads the spool.

pub(crate) mod drafts;
mod echo;
pub(crate) mod embedding;
pub(crate) mod expected_streams;
pub(crate) mod grouping;
pub(crate) mod idle_models;
pub(crate) mod ignoring;
pub(crate) mod languages;
pub(crate) mod reading;
pub(crate) mod recognition;
pub(crate) mod second_pass;
pub(crate) mod speech_levels;
