//! Chooses and loads the models that turn speech into text.

use std::path::PathBuf;
use std::sync::Arc;

use earmark_core::ports::{Fault, Transcriber};
use earmark_models::{
    Backend, LazyWhisper, ModelFolder, Parakeet, Pass, Router, RouterParts, WhisperOptions,
    is_parakeet_language,
};

use super::models::{Loaded, ModelLoader, file_name, return_freed_memory};
use crate::settings::{SpeechEngine, SpeechModel};

const PARAKEET: &str = "parakeet";
/// This size drafts pending words, and tells languages apart. It is quick, and unlike `tiny` it is usable in Chinese.
const QUICK_SIZE: &str = "base";
/// This is the largest size that keeps up with speech on two cores.
const USUAL_SIZE: &str = "small";

/// What a value of `asr_model` or `refine_model` comes to, with the other settings.
enum Plan {
    Whisper(WhisperSource),
    /// Parakeet hears its languages, and the whisper of this size hears the others.
    Both {
        size: &'static str,
        waits_for_parakeet: bool,
    },
}

enum WhisperSource {
    Size(&'static str),
    Path(PathBuf),
}

impl ModelLoader {
    fn plan(&self, model: &SpeechModel) -> Plan {
        let languages = &self.settings.language;
        let of_parakeet = languages.iter().filter(|code| is_parakeet_language(code)).count();
        let has_use_for_parakeet = languages.is_empty() || of_parakeet > 0;
        // Where no other language is expected, a larger whisper is not worth a download. One that is here is used.
        let is_parakeet_enough = of_parakeet == languages.len().max(1);
        let size = if is_parakeet_enough && !self.folder.has(USUAL_SIZE) { QUICK_SIZE } else { USUAL_SIZE };
        match model {
            SpeechModel::Size(size) => Plan::Whisper(WhisperSource::Size(size)),
            SpeechModel::Path(path) => Plan::Whisper(WhisperSource::Path(path.clone())),
            SpeechModel::Parakeet => Plan::Both { size, waits_for_parakeet: true },
            // Only whisper.cpp can use a GPU, so whoever has chosen that engine keeps whisper.
            SpeechModel::Auto if has_use_for_parakeet && self.settings.asr_engine == SpeechEngine::Onnx => {
                Plan::Both { size, waits_for_parakeet: false }
            }
            SpeechModel::Auto => Plan::Whisper(WhisperSource::Size(USUAL_SIZE)),
        }
    }

    /// The names in the catalogue of the models that `model` stands for.
    pub(super) fn catalogue_names(&self, model: &SpeechModel) -> Vec<&'static str> {
        match self.plan(model) {
            Plan::Whisper(WhisperSource::Size(size)) => vec![size],
            Plan::Whisper(WhisperSource::Path(_)) => Vec::new(),
            Plan::Both { size, .. } => vec![PARAKEET, size, QUICK_SIZE],
        }
    }

    pub fn speech_name(&self, model: &SpeechModel) -> String {
        match self.plan(model) {
            Plan::Whisper(WhisperSource::Size(size)) => format!("whisper {size}"),
            Plan::Whisper(WhisperSource::Path(path)) => file_name(&path),
            Plan::Both { size, .. } => format!("Parakeet with whisper {size}"),
        }
    }

    /// The model that drafts pending words. There is none if the main model is that quick itself.
    pub fn draft_model(&self) -> Option<SpeechModel> {
        match self.settings.asr_model {
            SpeechModel::Size("tiny" | QUICK_SIZE) => None,
            _ => Some(SpeechModel::Size(QUICK_SIZE)),
        }
    }

    pub fn speech(&self, model: &SpeechModel, pass: Pass) -> Loaded<dyn Transcriber> {
        match self.plan(model) {
            Plan::Whisper(source) => {
                let whisper = self.whisper(&source, pass)?;
                whisper.load()?;
                Ok(whisper)
            }
            Plan::Both { size, waits_for_parakeet } => {
                let router = self.router(size, pass)?;
                if waits_for_parakeet {
                    router.fetch_better_model()?;
                }
                router.load()?;
                Ok(Arc::new(router))
            }
        }
    }

    fn router(&self, size: &'static str, pass: Pass) -> Result<Router, Fault> {
        let quick = self.whisper(&WhisperSource::Size(QUICK_SIZE), pass);
        let main =
            if size == QUICK_SIZE { quick.clone() } else { self.whisper(&WhisperSource::Size(size), pass) };
        // Either whisper can do the other's job, less well or at a higher cost.
        let whisper_fault = main.as_ref().err().cloned();
        let whisper = main.or_else(|fault| quick.clone().map_err(|_| fault))?;

        // A backlog is heard two windows at a time. For one live window, more threads would only cost battery.
        let threads = self.threads().div_ceil(2);
        let (runtime, folder) = (self.runtime()?, self.folder.clone());
        let on_disk = ModelFolder { offline: true, ..self.folder.clone() };
        Ok(Router::new(RouterParts {
            load_parakeet: Box::new(move || {
                if !on_disk.has(PARAKEET) {
                    return Err(Fault("it is not here yet (`earmark models fetch` gets it)".to_owned()));
                }
                let (weights, tokenizer) = on_disk.parakeet()?;
                Parakeet::load(&runtime, &weights, &tokenizer, threads).inspect(|_| return_freed_memory())
            }),
            // A load checks the file, so one that is here need not be read twice.
            fetch_parakeet: Box::new(
                move || if folder.has(PARAKEET) { Ok(()) } else { folder.parakeet().map(drop) },
            ),
            language_detector: quick.unwrap_or_else(|_| Arc::clone(&whisper)),
            whisper,
            whisper_fault,
            languages: self.settings.language.clone(),
            vocabulary: self.settings.vocabulary.clone().unwrap_or_default(),
        }))
    }

    /// Fetches a whisper, but does not load it. In the first pass, the quick one's two jobs share one copy of it.
    fn whisper(&self, source: &WhisperSource, pass: Pass) -> Loaded<LazyWhisper> {
        let file = match source {
            WhisperSource::Size(size) => self.folder.whisper(size)?,
            WhisperSource::Path(path) if path.is_dir() => self.folder.converted_whisper(path)?,
            WhisperSource::Path(path) => path.clone(),
        };
        let options = WhisperOptions {
            backend: match self.settings.asr_engine {
                SpeechEngine::Onnx => Backend::Onnx(self.runtime()?),
                SpeechEngine::WhisperCpp => Backend::WhisperCpp,
            },
            threads: self.threads(),
            languages: self.settings.language.clone(),
            chinese_script: self.settings.chinese_script,
            vocabulary: self.settings.vocabulary.clone().unwrap_or_default(),
            pass,
        };
        let whisper = Arc::new(LazyWhisper::new(file, options, return_freed_memory));
        if matches!(source, WhisperSource::Size(QUICK_SIZE)) && pass == Pass::First {
            return Ok(Arc::clone(self.quick_whisper.get_or_init(|| whisper)));
        }
        Ok(whisper)
    }

    fn threads(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        cores.min(self.settings.threads as usize)
    }
}
