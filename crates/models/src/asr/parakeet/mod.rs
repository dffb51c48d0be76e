//! NVIDIA's Parakeet, which hears 25 European languages with fewer errors than whisper, and for less work.
//!
//! The `features` of the audio go through the `encoder`, which gives one vector for each 80 ms. The `decoder` walks
//! through these and writes `pieces` of words, each with its time. `spelling` steers it towards the user's terms,
//! and `turns` gives the words to the turns that they were said in. `weights` is the file that all of this reads.

mod decoder;
mod encoder;
mod features;
mod graphs;
mod model;
mod pieces;
#[cfg(test)]
mod reference;
mod spelling;
mod turns;
pub mod weights;

pub use model::{Parakeet, is_parakeet_language};
#[cfg(test)]
pub use turns::Piece;
pub use turns::{Words, confidence_of};
