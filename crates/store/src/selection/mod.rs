//! The memories and lines that pass a filter, and the ways in which the tools read them.

mod commitments;
mod condition;
mod counts;
mod filter_sql;
mod lines;
mod memories;
mod select;

pub use counts::KindTotal;
pub use memories::Direction;
pub use select::Selection;
