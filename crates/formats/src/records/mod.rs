//! Earmark's own format: JSON Lines with one memory, note or share on each line.
//!
//! `export` and `share` write it, and `import` reads it.

mod file;
mod inferred;
mod reading;
mod schema;
pub mod share;
mod writing;

pub(crate) use file::read_file;
pub use writing::to_json;
