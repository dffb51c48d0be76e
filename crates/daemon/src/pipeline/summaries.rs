//! The thread that asks the user's language model for better titles and summaries, and for commitments.
//! Nothing waits for it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use earmark_core::digest::written::{self, Failure, Written};
use earmark_core::digest::{Caption, Digest, Origin};
use earmark_core::model::memory::Memory;
use earmark_core::ports::{Clock, Fault, LanguageModel};
use earmark_core::time::{Backoff, Millis};
use earmark_store::Reader;

use crate::library::Library;
use crate::library::revise::set_digest;
use crate::runtime::error::{Error, Result};
use crate::runtime::last_failure::LastFailure;
use crate::runtime::signal::Shutdown;
use crate::runtime::workers::catch_panic;

/// How often an idle worker looks whether a retry has become due.
const IDLE_INTERVAL: Duration = Duration::from_secs(5);
/// How long an endpoint that gave no reply is left alone.
const ENDPOINT_BACKOFF: Backoff = Backoff::new(Duration::from_secs(10), Duration::from_mins(15));
/// How long a memory that failed waits for its next try, so that it holds up no other memory.
const MEMORY_BACKOFF: Backoff = Backoff::new(Duration::from_secs(30), Duration::from_hours(34));

pub(crate) struct SummaryWorker {
    pub library: Library,
    pub clock: Arc<dyn Clock>,
    pub model: Arc<dyn LanguageModel>,
    pub failure: LastFailure,
    pub shutdown: Shutdown,
}

impl SummaryWorker {
    pub fn run(self) {
        let waiter = self.shutdown.waiter(&[self.library.changed()]);
        let mut backoff = ENDPOINT_BACKOFF;
        // It is a range rather than an end time, so that a clock that is set back cannot lengthen the wait.
        let mut left_alone: Range<Millis> = 0..0;
        while !self.shutdown.is_requested() {
            let now = self.clock.now();
            let next = if left_alone.contains(&now) {
                None
            } else {
                self.library.read(|store| store.next_to_summarise(now)).unwrap_or_default()
            };
            let Some((memory, earlier_failures)) = next else {
                waiter.wait(IDLE_INTERVAL);
                continue;
            };
            let outcome = match self.summarise(&memory, earlier_failures) {
                Ok(endpoint_outcome) => endpoint_outcome,
                Err(database_error) => Err(Failure::NoReply(Fault(database_error.to_string()))),
            };
            if let Err(Failure::NoReply(_)) = outcome {
                let now = self.clock.now();
                left_alone = now..now + backoff.next_delay().as_millis() as Millis;
            } else {
                backoff.reset();
            }
            self.failure.record(&outcome);
        }
    }

    /// The outer error is the database's, and the inner one is the endpoint's.
    fn summarise(&self, memory: &Memory, earlier_failures: u32) -> Result<Result<(), Failure>> {
        let lines = self.library.read(|store| store.all_lines(memory.key))?;
        let ask = |instructions: &str, text: &str| {
            // A long transcript is sent in parts. What the user forgets after one part must not be in the next.
            let is_unchanged = matches!(self.library.read(|store| if_unchanged(store, memory)), Ok(Some(_)));
            if !is_unchanged || self.shutdown.is_requested() {
                return Err(Fault(Error::Interrupted.to_string()));
            }
            self.model.reply(instructions, text)
        };
        let written =
            catch_panic(|| written::write(&lines, ask)).unwrap_or(Err(Failure::Refused("could not be read")));
        self.library.write(|store| {
            let Some(old) = if_unchanged(store, memory)?.and_then(|current| current.digest) else {
                return Ok(Ok(()));
            };
            match written {
                Ok(Written { digest: new, promises }) => {
                    store.set_promise_quotes(memory.key, &promises)?;
                    let title = better_caption(old.title, new.title);
                    let summary = better_caption(old.summary, new.summary);
                    set_digest(store, memory, &Digest { title, summary })?;
                    Ok(Ok(()))
                }
                Err(failure) => {
                    let delay = MEMORY_BACKOFF.delay_after(earlier_failures).as_millis() as Millis;
                    store.record_summary_failure(memory.key, self.clock.now() + delay)?;
                    Ok(Err(failure))
                }
            }
        })
    }
}

/// Reads `memory` again. Returns `None` if it has changed or gone since it was first read.
fn if_unchanged(store: &Reader, memory: &Memory) -> Result<Option<Memory>> {
    Ok(store.memory(memory.key)?.filter(|current| current.revision == memory.revision))
}

/// The model's words replace only those that Earmark picked from the lines, never the user's or an import's.
fn better_caption(old: Caption, written: Caption) -> Caption {
    if old.origin == Origin::Lines { written } else { old }
}
