//! Bringing in recordings and transcripts.

mod audio;
mod records;

pub(crate) use audio::{Running, import_audio};
pub(crate) use records::import_records;
