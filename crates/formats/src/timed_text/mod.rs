//! Transcripts in plain text or Markdown: turns of a time, a speaker and words, in some order, under a header.
//!
//! No product has a reader of its own. [`headings`] has the ways to write a turn's time, [`layout`] finds which
//! one a file uses and where its names are, and [`page`] lists what products add that nobody said.

mod header;
mod headings;
mod layout;
mod page;
mod reading;

pub(crate) use headings::is_console_row;
pub(crate) use reading::{looks_like, parse};
