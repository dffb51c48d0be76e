//! The thread that has the user's endpoint read each memory once it has finished. Nothing waits for it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use earmark_core::ports::{Fault, LanguageModel};
use earmark_core::reading::NoAnswer;
use earmark_core::time::{Backoff, Millis};

use super::handle::Reading;
use crate::runtime::error::Result;
use crate::runtime::last_failure::LastFailure;
use crate::runtime::workers::catch_panic;

/// How often an idle worker looks whether a retry has become due.
const IDLE_INTERVAL: Duration = Duration::from_secs(5);
/// How long an endpoint that gave no reply is left alone.
const ENDPOINT_BACKOFF: Backoff = Backoff::new(Duration::from_secs(10), Duration::from_mins(15));
/// How long a memory that failed waits for its next try, so that it holds up no other memory.
const MEMORY_BACKOFF: Backoff = Backoff::new(Duration::from_secs(30), Duration::from_hours(34));

pub(crate) struct ReadingWorker {
    pub reading: Reading,
    pub model: Arc<dyn LanguageModel>,
    pub failure: LastFailure,
}

impl ReadingWorker {
    pub fn run(self) {
        let Reading { library, clock, shutdown, .. } = &self.reading;
        let waiter = shutdown.waiter(&[library.changed()]);
        let mut backoff = ENDPOINT_BACKOFF;
        // It is a range rather than an end time, so that a clock that is set back cannot lengthen the wait.
        let mut left_alone: Range<Millis> = 0..0;
        while !shutdown.is_requested() {
            let outcome = if left_alone.contains(&clock.now()) { Ok(None) } else { self.read_next() };
            let outcome = outcome.unwrap_or_else(|own_error| Some(Err(Fault(own_error.to_string()).into())));
            let Some(outcome) = outcome else {
                waiter.wait(IDLE_INTERVAL);
                continue;
            };
            if let Err(NoAnswer::Unavailable(_)) = outcome {
                let now = clock.now();
                left_alone = now..now + backoff.next_delay().as_millis() as Millis;
            } else {
                backoff.reset();
            }
            self.failure.record(&outcome);
        }
    }

    /// Returns `None` if there is nothing to read now.
    fn read_next(&self) -> Result<Option<Result<(), NoAnswer>>> {
        let Reading { library, clock, turn, .. } = &self.reading;
        let turn = turn.lock();
        // To send the whole past to another computer may cost money, so that waits until the user asks.
        let Some((key, failures)) =
            library.read(|store| store.next_to_read(clock.now(), self.model.is_local()))?
        else {
            return Ok(None);
        };
        let outcome = catch_panic(|| self.reading.read_part(&*self.model, key, failures))
            .unwrap_or_else(|_| Ok(Err(NoAnswer::Refused("could not be read".to_owned()))))?;
        // A request that waits for its turn gets it now.
        parking_lot::MutexGuard::unlock_fair(turn);
        if outcome.is_err() {
            // An endpoint that is down says nothing about this memory, but the memory may also be why it timed out.
            let retry_at = clock.now() + MEMORY_BACKOFF.delay_after(failures).as_millis() as Millis;
            library.write(|store| store.record_reading_failure(key, retry_at))?;
        }
        Ok(Some(outcome.map(drop)))
    }
}
