//! Earmark's rules: what a memory is, where speech is cut, who spoke, and how answers read.
//!
//! Nothing here does IO or reads a clock. Time and model output come in as arguments.

pub mod access;
pub mod anchor;
pub mod argument;
pub mod audio;
pub mod cursor;
pub mod device;
pub mod digest;
pub mod echo;
pub mod filter;
pub mod grouping;
pub mod marking;
pub mod meaning;
pub mod memory;
pub mod note;
pub mod ports;
pub mod privacy;
pub mod recall;
pub mod record;
pub mod render;
pub mod search;
pub mod segment;
pub mod share;
pub mod tags;
pub mod text;
pub mod time;
pub mod timeframe;
pub mod timeline;
pub mod turns;
pub mod voice;

/// An argument that cannot be used. The text names the argument and the way to mend it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ArgumentError {
    /// Wrong whatever is stored.
    #[error("{0}")]
    Invalid(String),
    /// Well formed, but past the end of what is stored.
    #[error("{0}")]
    OutOfRange(String),
}
