//! The two engines that can run whisper's encoder and decoder.

mod alignment_heads;
mod decoder;
mod decoder_weights;
mod encoder;
mod interface;
mod matrix;
mod onnx;
mod whisper_cpp;

pub use interface::{Decoder, Engine};
pub use matrix::{Matrix, MatrixStore};
pub use onnx::OnnxEngine;
pub use whisper_cpp::WhisperCppEngine;
