//! Live capture through cpal: microphones, and what the computer plays.

mod choice;
mod input;

pub use choice::{Choice, Listing, list};
pub use input::Input;
