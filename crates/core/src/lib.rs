//! Earmark's rules: what a memory is, where speech is cut, who spoke, and how answers read.
//!
//! Nothing here does IO or reads a clock. Time and model output come in as arguments.
//!
//! Imports point one way. Each of these may use only those before it: [`error`] and [`limits`], [`text`],
//! [`argument`], [`time`], [`model`], [`commitments`], [`speech`] and [`digest`], [`search`], [`render`],
//! [`reading`].
//! [`ports`] lists the traits that other crates implement.

#[cfg(not(unix))]
compile_error!("Earmark runs on Linux and macOS. Windows is not supported.");

pub mod argument;
pub mod commitments;
pub mod digest;
pub mod error;
#[cfg(test)]
mod examples;
pub mod limits;
pub mod model;
pub mod ports;
pub mod reading;
pub mod render;
pub mod search;
pub mod speech;
pub mod text;
pub mod time;

pub use error::{ArgumentError, Message};
