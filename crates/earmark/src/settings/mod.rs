//! Settings. A flag wins over the environment, and the environment wins over `config.toml`.

mod combined;
pub mod file;
mod list;
mod parse;
mod sources;
mod template;

pub use combined::Settings;
pub use list::{MAX_DAYS, keys};
pub use parse::COMMAS;
pub use parse::{SpeechEngine, SpeechModel, whisper_size};
pub use sources::{Flag, variable_name};
