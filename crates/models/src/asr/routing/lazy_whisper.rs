//! A whisper that is loaded when it is needed, and unloaded when it is idle.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use earmark_core::ports::{Fault, Transcriber, Transcript};
use earmark_core::time::Millis;
use parking_lot::Mutex;

use super::on_demand::OnDemand;
use crate::asr::whisper::{Whisper, WhisperOptions};

pub struct LazyWhisper {
    model: OnDemand<Whisper>,
    spellings: Mutex<Vec<String>>,
    /// What the first load showed. It can be asked for without bringing the model back.
    facts: OnceLock<Facts>,
}

struct Facts {
    window: Option<Millis>,
    warning: Option<String>,
}

impl LazyWhisper {
    /// `path` is a model in whisper.cpp's format. `after_load` can return the memory that a load has freed.
    pub fn new(path: PathBuf, options: WhisperOptions, after_load: fn()) -> Self {
        let load = move || Whisper::load(&path, options.clone()).inspect(|_| after_load());
        Self { model: OnDemand::new(Box::new(load)), spellings: Mutex::default(), facts: OnceLock::new() }
    }

    /// Loads it now, so that a wrong file is found before any speech depends on it.
    pub fn load(&self) -> Result<(), Fault> {
        self.get().map(drop)
    }

    pub(super) fn get(&self) -> Result<Arc<Whisper>, Fault> {
        let whisper = self.model.get()?;
        self.facts.get_or_init(|| Facts { window: whisper.window(), warning: whisper.warning() });
        whisper.prefer_spellings(&self.spellings.lock());
        Ok(whisper)
    }
}

impl Transcriber for LazyWhisper {
    fn transcribe(&self, audio: &[f32], recent_languages: &[String]) -> Result<Transcript, Fault> {
        self.get()?.transcribe(audio, recent_languages)
    }

    fn window(&self) -> Option<Millis> {
        self.facts.get()?.window
    }

    fn transcribe_turns(
        &self,
        turns: &[&[f32]],
        recent_languages: &[String],
    ) -> Result<Vec<Transcript>, Fault> {
        self.get()?.transcribe_turns(turns, recent_languages)
    }

    fn prefer_spellings(&self, spellings: &[String]) {
        *self.spellings.lock() = spellings.to_vec();
    }

    fn set_interrupted(&self, is_interrupted: bool) {
        if let Some(Ok(whisper)) = self.model.outcome() {
            whisper.set_interrupted(is_interrupted);
        }
    }

    fn warning(&self) -> Option<String> {
        self.facts.get()?.warning.clone()
    }

    fn unload_if_idle(&self) {
        self.model.unload_if_idle();
    }
}
