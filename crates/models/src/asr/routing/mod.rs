//! Gives each turn to the model that hears its language best, and keeps idle models out of memory.

mod choice;
mod hearing;
mod lazy_whisper;
mod on_demand;
mod router;

pub use lazy_whisper::LazyWhisper;
pub use router::{Router, RouterParts};
