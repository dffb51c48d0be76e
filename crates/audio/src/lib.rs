//! Audio from files and wearables, all brought to mono at 16 kHz by one [`Converter`].

mod convert;
mod file;
pub mod omi;
mod opus;
mod pcm;
mod replay;

pub use convert::Converter;
pub use file::AudioFile;
pub use pcm::RawPcm;
pub use replay::Replay;

pub use self::opus::Opus;

/// How long a live source gathers audio before handing it on. Longer saves wake-ups and adds delay.
pub const READ_INTERVAL: std::time::Duration = std::time::Duration::from_millis(100);
