//! Loads the models that the settings choose.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use earmark_core::ports::{
    Fault, LanguageModel, SpeakerSegmenter, TextEncoder, Transcriber, VoiceActivity, VoiceEncoder,
};
use earmark_daemon::{ModelSlot, Models};
use earmark_models::{
    LazyWhisper, Listing, MiniLm, ModelFolder, Pass, Pyannote, Runtime, Silero, Voiceprint,
};

use crate::settings::{Settings, SpeechModel};
use crate::terminal::progress;

const DEFAULT_HUB: &str = "https://huggingface.co";

pub(super) type Loaded<T> = Result<Arc<T>, Fault>;

#[derive(Clone)]
pub struct ModelLoader {
    pub(super) settings: Settings,
    pub folder: ModelFolder,
    pub(super) quick_whisper: Arc<OnceLock<Arc<LazyWhisper>>>,
}

impl ModelLoader {
    pub fn new(settings: &Settings) -> Self {
        let mirror = std::env::var("HF_ENDPOINT").ok().filter(|address| !address.is_empty());
        let folder = ModelFolder {
            path: settings.models.clone(),
            offline: settings.offline,
            hub: mirror.unwrap_or_else(|| DEFAULT_HUB.to_owned()),
            progress: progress::downloads(),
        };
        Self { settings: settings.clone(), folder, quick_whisper: Arc::default() }
    }

    /// Whether the settings call for this model.
    pub fn needs(&self, model: &Listing) -> bool {
        match model.name {
            "runtime" => self.settings.onnxruntime.is_none(),
            "voiceprint" => self.settings.voiceprint_model.is_none(),
            "vad" | "segmentation" | "text" => true,
            name => {
                let (asr_model, refine_model) = (&self.settings.asr_model, &self.settings.refine_model);
                let chosen = [Some(asr_model.clone()), self.draft_model(), refine_model.clone()];
                chosen.iter().flatten().any(|model| self.catalogue_names(model).contains(&name))
            }
        }
    }

    pub fn needed(&self) -> Vec<Listing> {
        self.folder.catalogue().into_iter().filter(|model| self.needs(model)).collect()
    }

    pub fn runtime(&self) -> Result<Runtime, Fault> {
        Runtime::load(self.settings.onnxruntime.as_deref(), &self.folder)
    }

    pub fn voice_activity(&self) -> Loaded<dyn VoiceActivity> {
        Ok(Arc::new(Silero::load(&self.runtime()?, &self.folder.vad()?)?))
    }

    pub fn voiceprint(&self) -> Loaded<dyn VoiceEncoder> {
        let runtime = self.runtime()?;
        Ok(Arc::new(match &self.settings.voiceprint_model {
            Some(path) => Voiceprint::from_onnx(&runtime, path, self.settings.voiceprint_front_end)?,
            None => Voiceprint::campplus(&runtime, &self.folder.voiceprint()?)?,
        }))
    }

    pub fn segmentation(&self) -> Loaded<dyn SpeakerSegmenter> {
        Ok(Arc::new(Pyannote::load(&self.runtime()?, &self.folder.segmentation()?)?))
    }

    pub fn text(&self) -> Loaded<dyn TextEncoder> {
        let (weights, tokenizer) = self.folder.text()?;
        Ok(Arc::new(MiniLm::load(&self.runtime()?, &weights, &tokenizer)?))
    }

    fn slot<T: ?Sized + 'static>(
        &self,
        name: &str,
        load: impl Fn(&Self) -> Loaded<T> + Send + Sync + 'static,
    ) -> ModelSlot<T> {
        let loader = self.clone();
        ModelSlot::new(name, move || {
            let model = load(&loader)?;
            return_freed_memory();
            Ok(model)
        })
    }

    fn speech_slot(&self, model: SpeechModel, pass: Pass) -> ModelSlot<dyn Transcriber> {
        self.slot(&self.speech_name(&model), move |loader| loader.speech(&model, pass))
    }
}

/// The daemon's models. It loads each one when it needs it.
pub(super) fn for_daemon(settings: &Settings) -> Models {
    let loader = ModelLoader::new(settings);
    let voiceprint_name = match &settings.voiceprint_model {
        Some(path) => file_name(path),
        None => "CAM++".to_owned(),
    };
    Models {
        voice_activity: loader.slot("Silero VAD", ModelLoader::voice_activity),
        voiceprint: loader.slot(&voiceprint_name, ModelLoader::voiceprint),
        segmentation: Some(loader.slot("pyannote segmentation", ModelLoader::segmentation)),
        text: loader.slot("multilingual MiniLM", ModelLoader::text),
        reader: settings
            .summary_endpoint
            .clone()
            .map(|endpoint| Arc::new(endpoint) as Arc<dyn LanguageModel>),
        speech: loader.speech_slot(settings.asr_model.clone(), Pass::First),
        pending_speech: loader.draft_model().map(|model| loader.speech_slot(model, Pass::First)),
        second_pass: settings.refine_model.clone().map(|model| loader.speech_slot(model, Pass::Second)),
        return_freed_memory,
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Loading or unloading a model frees much memory, and glibc would hold on to that.
pub(super) fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no way to ask for this")]
    // SAFETY: `malloc_trim` has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}
