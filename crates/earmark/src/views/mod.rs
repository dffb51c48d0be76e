//! Turns the daemon's replies into rows for a person to read. Nothing here does any input or output.

pub mod agents;
pub mod commitments;
pub mod live;
pub mod memory;
pub mod people;
pub mod reading;
pub mod status;
pub mod tools;
