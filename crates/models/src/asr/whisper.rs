//! Loads whisper, and offers it as a [`Transcriber`].

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use earmark_core::ports::{Fault, Transcriber, Transcript};
use earmark_core::speech::audio::duration_of;
use earmark_core::text::ChineseScript;
use earmark_core::time::Millis;

use super::engine::{Engine, OnnxEngine, WhisperCppEngine};
use super::ggml::GgmlFile;
use super::guessing::{self, LanguageGuess};
use super::model::{Model, Pass};
use super::prompt::Prompts;
use super::vocabulary::Vocabulary;
use super::{alone, language, together};
use crate::onnx::Runtime;

/// What runs whisper's networks.
#[derive(Debug, Clone)]
pub enum Backend {
    /// ONNX Runtime runs them in 8 bits on the CPU. A file in a quantisation that Earmark cannot read is given
    /// to whisper.cpp instead.
    Onnx(Runtime),
    WhisperCpp,
}

#[derive(Debug, Clone)]
pub struct WhisperOptions {
    pub backend: Backend,
    pub threads: usize,
    /// The codes of the languages to expect. If this is empty, any language is expected.
    pub languages: Vec<String>,
    pub chinese_script: ChineseScript,
    /// Names and jargon that should be spelled as they are given here.
    pub vocabulary: Vec<String>,
    pub pass: Pass,
}

pub struct Whisper {
    model: Model,
    /// The `vocabulary` of its options.
    set_terms: Vec<String>,
    warning: Option<String>,
}

impl Whisper {
    /// Loads a model in whisper.cpp's format.
    pub fn load(path: &Path, options: WhisperOptions) -> Result<Self, Fault> {
        Self::try_load(path, options).map_err(|error| {
            let cause = match error.downcast_ref::<io::Error>() {
                Some(error) if error.kind() == io::ErrorKind::UnexpectedEof => "it is cut short".to_owned(),
                _ => error.to_string(),
            };
            Fault(format!("{} is not a usable whisper model ({cause}); delete or replace it", path.display()))
        })
    }

    fn try_load(path: &Path, options: WhisperOptions) -> Result<Self> {
        let mut file = GgmlFile::open(path)?;
        let dimensions = file.dimensions;
        let vocabulary = Vocabulary::new(std::mem::take(&mut file.tokens), dimensions.vocabulary)
            .context("its vocabulary is not whisper's")?;
        let engine: Box<dyn Engine> = match &options.backend {
            Backend::Onnx(runtime) if file.has_readable_weights() => {
                Box::new(OnnxEngine::load(runtime, file, options.threads)?)
            }
            _ => Box::new(WhisperCppEngine::load(path, options.threads)?),
        };
        let known_languages = if vocabulary.is_multilingual { vocabulary.languages.len() } else { 1 };
        let (allowed_languages, warning) = language::allowed(&options.languages, known_languages);
        let model = Model {
            engine,
            dimensions,
            prompts: Prompts::new(&vocabulary, &options.vocabulary, options.chinese_script).into(),
            vocabulary,
            allowed_languages,
            chinese_script: options.chinese_script,
            pass: options.pass,
            is_interrupted: AtomicBool::new(false),
        };
        Ok(Self { model, set_terms: options.vocabulary, warning })
    }

    pub fn guess_language(&self, audio: &[f32]) -> Result<LanguageGuess, Fault> {
        guessing::guess(&self.model, audio)
    }
}

impl Transcriber for Whisper {
    fn transcribe(&self, audio: &[f32], recent_languages: &[String]) -> Result<Transcript, Fault> {
        alone::transcribe(&self.model, audio, recent_languages)
    }

    fn window(&self) -> Option<Millis> {
        if self.model.engine.can_align() { Some(duration_of(together::WINDOW_SAMPLES as u64)) } else { None }
    }

    fn transcribe_turns(
        &self,
        turns: &[&[f32]],
        recent_languages: &[String],
    ) -> Result<Vec<Transcript>, Fault> {
        let group_size = if self.model.engine.can_align() { usize::MAX } else { 1 };
        let (mut transcripts, mut recent_languages) = (Vec::new(), recent_languages.to_vec());
        for group in turns.chunks(group_size) {
            transcripts.extend(together::transcribe(&self.model, group, &mut recent_languages)?);
        }
        Ok(transcripts)
    }

    fn prefer_spellings(&self, spellings: &[String]) {
        self.model.prompts.write().set_terms(&self.model.vocabulary, &self.set_terms, spellings);
    }

    fn set_interrupted(&self, is_interrupted: bool) {
        self.model.is_interrupted.store(is_interrupted, Ordering::Relaxed);
        self.model.engine.set_interrupted(is_interrupted);
    }

    fn warning(&self) -> Option<String> {
        self.warning.clone()
    }
}
