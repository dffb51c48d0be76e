//! Imports a transcript file: all of it, or nothing.

mod comparison;
mod content_index;
mod file;
mod outcome;
mod storing;

pub(crate) use file::{ImportedRecords, RecordImportOptions, RecordImports};
pub(crate) use storing::roll_back;
