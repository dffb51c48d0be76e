//! The text of the tools' results. Every size here counts code points as rendered.

mod card;
pub mod context;
pub mod entry;
pub mod list;
mod markup;
pub mod packet;
pub mod page;
pub mod search;

pub use markup::{attribute, note};

/// No result is longer.
pub const RESULT_LIMIT: usize = 24_000;
/// The rows of one transcript page are no longer.
pub const PAGE_LIMIT: usize = 12_000;

/// Kept free in every result for its closing notes and cursor.
const TRAILER_ROOM: usize = 1000;

pub fn width(text: &str) -> usize {
    text.chars().count()
}
