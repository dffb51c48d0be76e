//! The traits through which Earmark reaches audio, models, the clock and the user. Other crates implement them.
//!
//! A trait that the core's own rules use is defined beside those rules, and is only listed here.

pub use crate::error::Fault;
pub use crate::reading::LanguageModel;
use crate::search::vector::TextVector;
pub use crate::speech::segment::{VoiceActivity, VoiceDetector};
pub use crate::speech::source::{AudioSource, Delivery};
pub use crate::speech::transcriber::{Transcriber, Transcript};
pub use crate::speech::turns::SpeakerSegmenter;
pub use crate::speech::voice::VoiceEncoder;
pub use crate::time::Clock;

/// Turns text in any language into a vector that is close to those of texts on the same subject.
pub trait TextEncoder: Send + Sync {
    /// Names the model. Vectors of different models are never compared.
    fn id(&self) -> &str;
    /// Embeds a query. A caller is waiting for it, so it does not queue behind passages.
    fn embed_query(&self, text: &str) -> Result<TextVector, Fault>;
    fn embed_passage(&self, text: &str) -> Result<TextVector, Fault>;
}

/// Compresses the audio that is kept.
pub trait AudioCodec: Send + Sync {
    /// Returns the contents of a file that holds `audio`.
    fn encode(&self, audio: &[f32]) -> Result<Vec<u8>, Fault>;
    /// Returns as many samples as were encoded.
    fn decode(&self, file: &[u8]) -> Result<Vec<f32>, Fault>;
}

pub trait PowerSupply: Send + Sync {
    /// It is false for a computer that has no battery.
    fn is_on_battery(&self) -> bool;
}

/// Tells the user something while they are not looking at Earmark.
pub trait Notifier: Send + Sync {
    fn notify(&self, title: &str, text: &str);
}
