//! The text of the tools' results. Every size here is counted in code points, after escaping.

mod card;
pub mod caveats;
pub mod commitment;
pub mod context;
mod entry;
pub mod fields;
pub mod list;
mod markup;
pub mod packet;
pub mod page;
pub mod person;
pub mod query;
pub mod search;
mod size;
mod statement;
mod unclear;

pub use markup::{attribute, note};
pub(crate) use markup::{escape, escape_name};
pub use size::{PAGE_LIMIT, RESULT_LIMIT, fits_in_result, width};
