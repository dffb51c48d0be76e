//! Fetches Earmark's models, and runs them behind the traits in `earmark_core::ports`.
//!
//! | Module | Job | Uses |
//! |---|---|---|
//! | `fetch` | Keeps the model folder, and downloads what is missing | `asr` to convert, `onnx` to load |
//! | `asr` | Turns speech into text, with whisper | `onnx` |
//! | `speaker` | Turns speech into a voice embedding with CAM++, and finds changes of speaker with pyannote | `onnx` |
//! | `text` | Turns text into a vector, with MiniLM | `onnx` |
//! | `vad` | Tells speech from other sound, with Silero VAD | `onnx` |
//! | `llm` | Calls the user's chat model | |
//! | `onnx` | Loads ONNX Runtime, and writes graphs for it | |

mod asr;
mod checksum;
mod fetch;
mod llm;
mod manifest;
mod onnx;
mod speaker;
mod tensor_file;
mod text;
mod vad;

pub use asr::{
    Backend, LazyWhisper, Parakeet, Pass, Router, RouterParts, Whisper, WhisperOptions, is_language,
    is_parakeet_language,
};
pub use fetch::{Listing, ModelFolder, Progress};
pub use llm::Endpoint;
pub use manifest::{FrontEnd, whisper_sizes};
pub use onnx::Runtime;
pub use speaker::{Fbank, Pyannote, Voiceprint};
pub use text::MiniLm;
pub use vad::Silero;
