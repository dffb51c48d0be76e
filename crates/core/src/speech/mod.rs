//! From audio to speaker turns: cutting at pauses, removing echo, and telling voices apart.

pub mod audio;
pub mod echo;
pub mod ignoring;
pub mod level;
mod like_voices;
pub mod marking;
pub mod recurring;
pub mod second_pass;
pub mod segment;
pub(crate) mod source;
pub mod spoken;
pub mod timeline;
pub(crate) mod transcriber;
pub mod turns;
pub mod voice;
