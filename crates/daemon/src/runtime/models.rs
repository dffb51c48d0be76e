//! Models that load in the background, may fail to load, and are then tried again.

use std::sync::Arc;
use std::time::Duration;

use earmark_core::ports::{
    Fault, LanguageModel, SpeakerSegmenter, TextEncoder, Transcriber, VoiceActivity, VoiceEncoder,
};
use earmark_core::time::Backoff;
use parking_lot::Mutex;

use super::signal::{Shutdown, Signal};

/// The first retry comes soon, for a user who is putting a file in place. Later ones are rare, for a hub that is down.
const LOAD_BACKOFF: Backoff = Backoff::new(Duration::from_secs(10), Duration::from_secs(900));

/// The daemon's models, by job.
#[derive(Clone)]
pub struct Models {
    pub voice_activity: ModelSlot<dyn VoiceActivity>,
    pub speech: ModelSlot<dyn Transcriber>,
    /// A quicker transcriber for pending words. Without it, `speech` does that job too.
    pub pending_speech: Option<ModelSlot<dyn Transcriber>>,
    /// Hears finished memories again from kept audio. It is loaded only while there is such work.
    pub second_pass: Option<ModelSlot<dyn Transcriber>>,
    pub voiceprint: ModelSlot<dyn VoiceEncoder>,
    /// Without it, changes of speaker are found only where the sound dips.
    pub segmentation: Option<ModelSlot<dyn SpeakerSegmenter>>,
    /// Without it, search uses words alone.
    pub text: ModelSlot<dyn TextEncoder>,
    /// Reads finished memories and answers questions, if the user has set one up.
    pub reader: Option<Arc<dyn LanguageModel>>,
    /// Gives the system back the memory of a model that has been unloaded.
    pub return_freed_memory: fn(),
}

type Loaded<T> = Result<Arc<T>, Fault>;

/// A model that may not be loaded yet, with the function that loads it. Its clones share the one model.
pub struct ModelSlot<T: ?Sized>(Arc<Slot<T>>);

struct Slot<T: ?Sized> {
    name: String,
    /// It is locked during a load, so that the model is loaded only once.
    loader: Mutex<Box<dyn Fn() -> Loaded<T> + Send>>,
    outcome: Mutex<Option<Loaded<T>>>,
    load_ended: Signal,
}

impl<T: ?Sized> Clone for ModelSlot<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized> ModelSlot<T> {
    pub fn new(name: impl Into<String>, loader: impl Fn() -> Result<Arc<T>, Fault> + Send + 'static) -> Self {
        Self(Arc::new(Slot {
            name: name.into(),
            loader: Mutex::new(Box::new(loader)),
            outcome: Mutex::new(None),
            load_ended: Signal::default(),
        }))
    }

    /// A slot for the same model, which counts as loaded only once `prepare` has succeeded too.
    pub(crate) fn prepared_by(self, prepare: impl Fn(&T) -> Result<(), Fault> + Send + 'static) -> Self
    where
        T: Send + Sync + 'static,
    {
        Self::new(self.name().to_owned(), move || {
            let model = self.load()?;
            prepare(&model)?;
            Ok(model)
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    /// Notified after each attempt to load, whether it succeeded or failed.
    pub(crate) fn load_ended(&self) -> &Signal {
        &self.0.load_ended
    }

    /// How the last attempt to load ended, or `None` until the first has. It never waits.
    pub(crate) fn outcome(&self) -> Option<Loaded<T>> {
        self.0.outcome.lock().clone()
    }

    /// The model, if it is loaded. It never waits.
    pub(crate) fn ready(&self) -> Option<Arc<T>> {
        self.outcome()?.ok()
    }

    pub(crate) fn fault(&self) -> Option<Fault> {
        self.outcome()?.err()
    }

    /// Returns the model, and loads it first if needed. That may take as long as a download.
    pub(crate) fn load(&self) -> Loaded<T> {
        let loader = self.0.loader.lock();
        if let Some(model) = self.ready() {
            return Ok(model);
        }
        let outcome = loader();
        *self.0.outcome.lock() = Some(outcome.clone());
        self.0.load_ended.notify();
        outcome
    }

    /// Drops the model, and returns whether it was loaded.
    pub(crate) fn unload(&self) -> bool {
        let outcome = self.0.outcome.lock().take();
        matches!(outcome, Some(Ok(_)))
    }

    /// Tries to load the model until that succeeds or the daemon stops.
    pub(crate) fn load_with_retries(&self, shutdown: &Shutdown) {
        with_retries(shutdown, || self.load().map(|_| tracing::info!("{} is ready", self.name())));
    }
}

/// Calls `load` until it succeeds or the daemon stops. A failure that repeats is logged only once.
pub(crate) fn with_retries(shutdown: &Shutdown, load: impl Fn() -> Result<(), Fault>) {
    let (mut backoff, mut previous_fault) = (LOAD_BACKOFF, None);
    while !shutdown.is_requested() {
        let Err(fault) = load() else { return };
        if previous_fault.as_ref() != Some(&fault) {
            tracing::warn!("{fault}");
        }
        previous_fault = Some(fault);
        shutdown.sleep(backoff.next_delay());
    }
}
