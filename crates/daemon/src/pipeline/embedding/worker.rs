//! The thread that embeds passages, newest memory first.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use earmark_core::model::memory::Memory;
use earmark_core::ports::{Fault, TextEncoder};
use earmark_core::search::passages::{self, Span};
use earmark_core::search::vector::TextVector;
use earmark_store::Reader;

use crate::library::Library;
use crate::runtime::error::Result;
use crate::runtime::last_failure::LastFailure;
use crate::runtime::models::ModelSlot;
use crate::runtime::signal::Shutdown;
use crate::runtime::workers::{catch_panic, lower_thread_priority};

/// How many passages are embedded and saved at a time: about a second of work. A restart loses no more than
/// that, and a note that someone waits for does not wait for all of a long recording.
const BATCH_PASSAGES: usize = 128;
/// Recognition goes first, but a request may be waiting for these vectors.
const NICENESS: i32 = 10;
const RETRY_DELAY: Duration = Duration::from_secs(10);
/// Any working model can embed this.
const PLAIN_TEXT: &str = "hello";

pub(crate) struct EmbeddingWorker {
    pub library: Library,
    pub text_model: ModelSlot<dyn TextEncoder>,
    pub failure: LastFailure,
    pub shutdown: Shutdown,
}

/// What is left to do for one revision of one memory.
struct Job {
    memory: Memory,
    missing: VecDeque<(Span, String)>,
    outdated: Vec<Span>,
}

impl EmbeddingWorker {
    pub fn run(self) {
        lower_thread_priority(NICENESS);
        let waiter = self.shutdown.waiter(&[self.library.changed(), self.text_model.load_ended()]);
        let mut unfinished_job = None;
        while !self.shutdown.is_requested() {
            let outcome = self.embed_next_batch(&mut unfinished_job);
            self.failure.record(&outcome);
            match outcome {
                Ok(true) => {}
                Ok(false) => waiter.wait(Duration::MAX),
                Err(_) => self.shutdown.sleep(RETRY_DELAY),
            }
        }
    }

    /// Returns whether there was anything to do.
    fn embed_next_batch(&self, unfinished_job: &mut Option<Job>) -> Result<bool> {
        let Some(encoder) = self.text_model.ready() else { return Ok(false) };
        let Some(mut job) = self.library.read(|store| next_job(store, unfinished_job.take()))? else {
            return Ok(false);
        };
        let mut vectors = Vec::new();
        for (span, text) in job.missing.drain(..BATCH_PASSAGES.min(job.missing.len())) {
            match embed(&*encoder, &text)? {
                Some(vector) => vectors.push((span, vector)),
                None => tracing::warn!(
                    "a passage of {} cannot be embedded, and is found only by its words",
                    job.memory.id
                ),
            }
        }
        self.library.write(|store| -> Result<()> {
            // The user may have forgotten some of its lines while the model ran.
            if store.memory(job.memory.key)?.is_none_or(|current| current.revision != job.memory.revision) {
                return Ok(());
            }
            for (span, vector) in &vectors {
                store.add_passage(job.memory.key, *span, vector)?;
            }
            if job.missing.is_empty() {
                store.complete_passages(&job.memory, &job.outdated)?;
            }
            Ok(())
        })?;
        if !job.missing.is_empty() {
            *unfinished_job = Some(job);
        }
        Ok(true)
    }
}

/// Wraps the text model so that it counts as loaded only once the store holds no vector of another model.
pub(crate) fn with_own_vectors(
    model: ModelSlot<dyn TextEncoder>,
    library: Library,
) -> ModelSlot<dyn TextEncoder> {
    model.prepared_by(move |encoder| {
        library.write(|store| store.use_text_model(encoder.id())).map_err(|error| Fault(error.to_string()))
    })
}

/// The job for the memory that changed last. That is `unfinished` again, unless something has changed since.
fn next_job(store: &Reader, unfinished: Option<Job>) -> Result<Option<Job>> {
    let Some(memory) = store.next_to_embed()? else { return Ok(None) };
    if unfinished.as_ref().is_some_and(|job| job.memory.revision == memory.revision) {
        return Ok(unfinished);
    }
    let (lines, statements) = (store.all_lines(memory.key)?, store.statements(memory.key)?);
    let mut unmatched = BTreeSet::from_iter(store.passages(memory.key)?.into_iter().map(|(span, _)| span));
    let mut missing = VecDeque::new();
    for (span, text) in catch_panic(|| passages::cut(&memory, &lines, &statements)).unwrap_or_default() {
        let is_stored = unmatched.remove(&span);
        if !is_stored {
            missing.push_back((span, text));
        }
    }
    Ok(Some(Job { memory, missing, outdated: Vec::from_iter(unmatched) }))
}

/// Returns `None` for a text on which the model fails although it works on others. Trying that text again and
/// again would hold up every older memory. It is an error if the model fails on any text.
fn embed(encoder: &dyn TextEncoder, text: &str) -> Result<Option<TextVector>, Fault> {
    let attempt = |text| catch_panic(|| encoder.embed_passage(text)).flatten();
    if let Ok(vector) = attempt(text) {
        return Ok(Some(vector));
    }
    attempt(PLAIN_TEXT)?;
    Ok(attempt(text).ok())
}
