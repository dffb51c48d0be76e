//! JSON that lists timed words or turns, as whisper, Deepgram, AssemblyAI, Amazon, Fireflies and Vibe write it.
//!
//! No product has a reader of its own. They differ in their [`keys`], and in the unit of their [`times`].

mod keys;
mod reading;
mod search;
mod times;
mod tree;

pub(crate) use keys::{LISTS, START, TEXT, WRAPPERS};
pub(crate) use reading::parse;
