//! What Earmark asks of a speech recogniser.

use crate::error::Fault;
use crate::time::Millis;

/// The words of one speaker's turn.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Transcript {
    /// It is empty when the audio held no words that can be trusted.
    pub text: String,
    /// Whether someone did speak, although the text is empty.
    pub is_unclear_speech: bool,
    /// Whether the recogniser repeated itself. The text then has only the first round.
    pub has_looped: bool,
    /// Whether the sentence goes on in the next turn.
    pub ends_in_mid_sentence: bool,
    /// Whether the text is by the best model for its language, so that a second pass would gain nothing.
    pub is_final: bool,
    /// The language that the text is in, if the recogniser can tell.
    pub language: Option<String>,
    /// The language, when the turn was long and clear enough to guide the recognition of later turns.
    pub settled_language: Option<String>,
}

pub trait Transcriber: Send + Sync {
    /// Transcribes one turn. `recent_languages` are those of the same device's latest turns, newest first.
    fn transcribe(&self, audio: &[f32], recent_languages: &[String]) -> Result<Transcript, Fault>;

    /// How much audio it can hear at once, if it does better on neighbouring turns together than on each alone.
    fn window(&self) -> Option<Millis> {
        None
    }

    /// Transcribes turns that followed one another, and returns a transcript for each.
    fn transcribe_turns(
        &self,
        turns: &[&[f32]],
        recent_languages: &[String],
    ) -> Result<Vec<Transcript>, Fault> {
        turns.iter().map(|turn| self.transcribe(turn, recent_languages)).collect()
    }

    /// From now on, prefers these spellings as well as those of its settings. The most important comes first.
    fn prefer_spellings(&self, _spellings: &[String]) {}

    /// While this is set, calls end with an error as soon as they can, also those that are under way.
    fn set_interrupted(&self, _is_interrupted: bool) {}

    /// Drops the weights that have not been used since the last call. They are loaded again when they are needed.
    fn unload_if_idle(&self) {}

    /// Fetches and loads a model that it works better with, but can do without. That takes as long as a download.
    fn fetch_better_model(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// A setting that it cannot follow, or a model that it lacks, in words for the user.
    fn warning(&self) -> Option<String> {
        None
    }
}
