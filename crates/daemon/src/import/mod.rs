//! Brings in audio files and transcript files.
//!
//! It imports `ingest`, `pipeline`, `library` and `runtime`.

mod audio;
mod records;

pub(crate) use audio::{AudioImportOptions, AudioImports, RunningImports};
pub(crate) use records::roll_back as roll_back_records;
pub(crate) use records::{ImportedRecords, RecordImportOptions, RecordImports};
