//! Turns speech into text. `routing` gives each turn to `parakeet` or to whisper, and the other files are whisper's.
//!
//! An `engine` only runs whisper's two networks. Earmark makes every decision itself, so that both engines give
//! the same kind of result: the size of the `window`, the `language`, the `prompt`, the `decoding` of tokens,
//! and the `judging` of whether the words were really said. `together` takes these steps for neighbouring turns,
//! with the `alignment` of words to turns, and `alone` takes them for one turn.

mod alignment;
mod alone;
pub mod convert;
mod decoding;
mod engine;
mod ggml;
mod guessing;
pub mod hub_layout;
mod judging;
mod language;
mod mel;
mod model;
pub mod parakeet;
mod prompt;
mod routing;
mod scores;
mod storage;
mod together;
mod vocabulary;
mod whisper;
mod window;

pub use language::is_language;
pub use model::Pass;
pub use parakeet::{Parakeet, is_parakeet_language};
pub use routing::{LazyWhisper, Router, RouterParts};
pub use whisper::{Backend, Whisper, WhisperOptions};
