//! What Earmark stores: memories, their lines, notes and tags.

pub mod access;
pub mod calendar;
pub mod caption;
pub mod commitment;
pub mod device;
pub mod grouping;
pub mod ids;
pub mod inferred;
mod labels;
mod line;
pub mod line_set;
pub mod memory;
pub mod moved;
pub mod note;
pub mod record;
pub mod sources;
pub mod spelling;
pub mod statement;
pub mod tags;
pub mod unclear;
