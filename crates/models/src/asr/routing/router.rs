//! A transcriber that gives each turn to Parakeet or to whisper.

use std::sync::Arc;

use earmark_core::ports::{Fault, Transcriber, Transcript};
use earmark_core::time::{Millis, SECOND};
use parking_lot::Mutex;

use super::hearing::Hearing;
use super::lazy_whisper::LazyWhisper;
use super::on_demand::{Load, OnDemand};
use crate::asr::parakeet::Parakeet;

/// Whisper can take no more. Parakeet could, but it gains nothing from that, and its attention costs more.
const WINDOW: Millis = 29 * SECOND;

pub struct RouterParts {
    pub load_parakeet: Load<Parakeet>,
    pub fetch_parakeet: Load<()>,
    /// A quick whisper, which only tells languages and noises apart.
    pub language_detector: Arc<LazyWhisper>,
    /// It hears the other languages, and all speech while Parakeet is not there.
    pub whisper: Arc<LazyWhisper>,
    /// Why `whisper` is a smaller one than the settings call for.
    pub whisper_fault: Option<Fault>,
    /// The codes of the languages to expect. If this is empty, any language is expected.
    pub languages: Vec<String>,
    /// Names and jargon that should be spelled as they are given here.
    pub vocabulary: Vec<String>,
}

pub struct Router {
    parakeet: OnDemand<Parakeet>,
    fetch_parakeet: Load<()>,
    language_detector: Arc<LazyWhisper>,
    whisper: Arc<LazyWhisper>,
    whisper_fault: Option<Fault>,
    languages: Vec<String>,
    vocabulary: Vec<String>,
    spellings: Mutex<Vec<String>>,
}

impl Router {
    pub fn new(parts: RouterParts) -> Self {
        Self {
            parakeet: OnDemand::new(parts.load_parakeet),
            fetch_parakeet: parts.fetch_parakeet,
            language_detector: parts.language_detector,
            whisper: parts.whisper,
            whisper_fault: parts.whisper_fault,
            languages: parts.languages,
            vocabulary: parts.vocabulary,
            spellings: Mutex::default(),
        }
    }

    /// Loads what the first speech will most likely need, so that a wrong file is found before it comes.
    pub fn load(&self) -> Result<(), Fault> {
        match self.parakeet.get() {
            Ok(_) => self.language_detector.load(),
            Err(_) => self.whisper.load(),
        }
    }
}

impl Transcriber for Router {
    fn transcribe(&self, audio: &[f32], recent_languages: &[String]) -> Result<Transcript, Fault> {
        Ok(self.transcribe_turns(&[audio], recent_languages)?.pop().unwrap_or_default())
    }

    fn window(&self) -> Option<Millis> {
        Some(WINDOW)
    }

    fn transcribe_turns(
        &self,
        turns: &[&[f32]],
        recent_languages: &[String],
    ) -> Result<Vec<Transcript>, Fault> {
        if let Some(Err(_)) = self.parakeet.outcome() {
            return self.whisper.transcribe_turns(turns, recent_languages);
        }
        let hearing = Hearing {
            parakeet: &self.parakeet,
            language_detector: &self.language_detector,
            whisper: &self.whisper,
            terms: [self.vocabulary.as_slice(), &self.spellings.lock()].concat(),
            set_languages: &self.languages,
            recent_languages,
        };
        hearing.transcribe(turns)
    }

    fn prefer_spellings(&self, spellings: &[String]) {
        *self.spellings.lock() = spellings.to_vec();
        self.whisper.prefer_spellings(spellings);
    }

    fn set_interrupted(&self, is_interrupted: bool) {
        if let Some(Ok(parakeet)) = self.parakeet.outcome() {
            parakeet.set_interrupted(is_interrupted);
        }
        self.language_detector.set_interrupted(is_interrupted);
        self.whisper.set_interrupted(is_interrupted);
    }

    fn unload_if_idle(&self) {
        self.parakeet.unload_if_idle();
        self.language_detector.unload_if_idle();
        self.whisper.unload_if_idle();
    }

    fn fetch_better_model(&self) -> Result<(), Fault> {
        (self.fetch_parakeet)()?;
        self.parakeet.get().map(drop)
    }

    fn warning(&self) -> Option<String> {
        if let Some(Err(fault)) = self.parakeet.outcome() {
            return Some(format!("whisper hears all speech, with more errors than Parakeet: {fault}"));
        }
        let smaller_whisper =
            |fault| format!("a smaller whisper hears the languages that Parakeet lacks: {fault}");
        self.whisper_fault.as_ref().map(smaller_whisper).or_else(|| self.whisper.warning())
    }
}
