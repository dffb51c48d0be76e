//! What requests use of the second pass: asking for it now, and reading its state.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use earmark_core::argument::given;
use earmark_core::model::ids::MemoryKey;
use earmark_core::ports::Fault;
use earmark_core::time::Millis;
use earmark_store::Reader;
use parking_lot::Mutex;

use crate::library::Library;
use crate::library::audio::why_no_audio;
use crate::library::lookup::visible_memory;
use crate::runtime::error::{Error, Result};
use crate::runtime::signal::Signal;

/// Progress is reported at least this often. Only a failed report shows that the client has gone.
const REPORT_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum State {
    #[default]
    Idle,
    Running,
    OnBattery,
    WaitingForSpeech,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub done: Millis,
    pub total: Millis,
    pub lines_heard: u32,
    pub lines_changed: u32,
    pub lines_added: u32,
}

/// Asks the worker to hear `memories` now. It gives that up when the receiver of `updates` is dropped.
pub(crate) struct Request {
    pub(super) memories: Vec<MemoryKey>,
    pub(super) updates: Sender<Update>,
}

pub(super) enum Update {
    Progress(Progress),
    Ended(Result<()>),
}

#[derive(Clone)]
pub(crate) struct SecondPass {
    library: Library,
    /// `None` when no model is set for the second pass.
    model_name: Option<String>,
    keep_audio: Millis,
    requests: Sender<Request>,
    pub(super) requested: Signal,
    pub(super) state: Arc<Mutex<State>>,
}

impl SecondPass {
    /// Also returns the end from which the worker reads the requests.
    pub fn new(
        library: Library,
        model_name: Option<String>,
        keep_audio: Millis,
    ) -> (Self, Receiver<Request>) {
        let (requests, receiver) = channel();
        (
            Self {
                library,
                model_name,
                keep_audio,
                requests,
                requested: Signal::default(),
                state: Arc::default(),
            },
            receiver,
        )
    }

    /// The state, and how many memories wait. `None` when no model is set.
    pub fn report(&self) -> Result<Option<(State, usize)>> {
        let Some(model) = &self.model_name else { return Ok(None) };
        let waiting = self.library.read(|store| store.memories_to_refine(model))?.len();
        Ok(Some((if waiting == 0 { State::Idle } else { *self.state.lock() }, waiting)))
    }

    /// Hears one memory now, or all if `id` is empty, whatever the power supply is. It returns when that is stored.
    pub fn run_now(&self, id: &str, report: impl Fn(Progress) -> Result<()>) -> Result<Progress> {
        let memories = self.library.read(|store| self.requested_memories(store, id))?;
        let (updates, receiver) = channel();
        self.requests.send(Request { memories, updates }).map_err(|_| Error::Interrupted)?;
        self.requested.notify();
        let mut progress = Progress::default();
        loop {
            match receiver.recv_timeout(REPORT_INTERVAL) {
                Ok(Update::Progress(latest)) => progress = latest,
                Ok(Update::Ended(outcome)) => return outcome.map(|()| progress),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Interrupted),
            }
            report(progress)?;
        }
    }

    fn requested_memories(&self, store: &Reader, id: &str) -> Result<Vec<MemoryKey>> {
        let memory = given(id).map(|id| visible_memory(store, id)).transpose()?;
        let Some(model) = &self.model_name else {
            let also = if self.keep_audio == 0 { " and keep_audio_days = 7" } else { "" };
            return Err(Fault(format!(
                "the second pass is off; write refine_model = \"turbo\"{also} in config.toml, and restart the daemon"
            ))
            .into());
        };
        let Some(memory) = memory else { return Ok(store.memories_to_refine(model)?) };
        if !memory.is_finished() {
            return Err(Error::invalid("memory_id names an ongoing memory; run `earmark end` first"));
        }
        if store.kept_audio_of(memory.key)?.is_empty() {
            return Err(Error::not_found(format!(
                "that memory has no audio: {}",
                why_no_audio(&memory, self.keep_audio)
            )));
        }
        Ok(vec![memory.key])
    }
}
