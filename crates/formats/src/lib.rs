//! Transcript files, both Earmark's own and those of other products.
//!
//! [`read`] tells a file's format by its content, and gives its memories as records. [`records`], [`markdown`],
//! [`day_note`] and [`subtitles`] also write.

mod bee;
mod budget;
pub mod calendar;
mod conversation;
mod cue;
pub mod day_note;
mod detection;
mod entry;
mod error;
mod format;
mod json;
pub mod kept_note;
mod labels;
mod limitless;
mod limits;
pub mod markdown;
mod names;
mod obsidian;
mod omi;
mod options;
mod reading;
pub mod records;
mod speaker;
pub mod subtitles;
mod text;
mod timed_json;
mod timed_text;
mod timeline;
mod utterance;
pub mod week_note;
mod words;

pub use detection::is_transcript;
pub use entry::Entry;
pub use error::Error;
pub use format::Format;
pub use limits::check_file_size;
pub use options::{Placement, ReadOptions};
pub use reading::{FileInfo, read};
pub use text::as_utf8;
