//! Tests the readers of every format through the crate's public functions.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod calendar;
mod common;
mod limits;
mod other_products;
mod reading;
mod subtitles;
mod timed_json;
mod timed_text;
