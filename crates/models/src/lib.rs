//! Gets Earmark's models, and runs them.

mod endpoint;
mod fbank;
mod fetch;
mod graph;
mod int8;
mod manifest;
mod runtime;
mod tensors;
mod text;
mod vad;
mod voiceprint;
mod whisper;

pub use endpoint::Endpoint;
pub use fbank::{Fbank, FrontEnd};
pub use fetch::{Listing, ModelFolder, Progress};
pub use manifest::whisper_sizes;
pub use runtime::Runtime;
pub use text::MiniLm;
pub use vad::Silero;
pub use voiceprint::Voiceprint;
pub use whisper::{Backend, Whisper, WhisperOptions, is_language};
