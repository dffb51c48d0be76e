//! The periodic cleanup: removes what has grown too old, and completes a scrub that was cut short.

use std::sync::Arc;

use earmark_core::ports::{Clock, Fault};
use earmark_core::speech::timeline::MAX_CLOCK_LEAD;
use earmark_core::text::counted;
use earmark_core::time::{DAY, MINUTE, Millis, date_and_minute};

use crate::library::Library;
use crate::library::retention::Retention;
use crate::library::revise::{Cause, Change, revise};
use crate::library::scrub::Scrubber;
use crate::library::undo::UNDO_LIFETIME;
use crate::runtime::error::Result;
use crate::runtime::speech_queue::SpeechQueue;

const CLEANUP_INTERVAL: Millis = 10 * MINUTE;
/// Earlier places are needed only for speech that arrives late. Nobody asked for a longer location history.
const PLACE_HISTORY: Millis = 30 * DAY;
/// Speech that was not understood, and belongs to no memory, is shown only on its own day.
const STRAY_SPEECH_LIFETIME: Millis = DAY;
/// A bridge that has sent nothing of a stream for this long is not going to resume it.
const STREAM_POSITION_LIFETIME: Millis = 30 * DAY;

pub(crate) struct Cleanup {
    pub library: Library,
    pub queue: SpeechQueue,
    pub clock: Arc<dyn Clock>,
    pub retention: Retention,
    pub scrubber: Scrubber,
    /// Only the daemon applies `retention_days`. A command may have been given other settings.
    pub applies_retention: bool,
}

impl Cleanup {
    /// A periodic job that cleans up at the start, at each interval, when the clock is set, and when a
    /// change can no longer be undone.
    ///
    /// Between runs it repeats its last outcome.
    pub fn into_job(self) -> impl FnMut() -> Result<()> {
        let mut last_run: Option<(Millis, Millis)> = None;
        let mut last_outcome = Ok(());
        move || {
            let (now, uptime) = (self.clock.now(), self.clock.uptime());
            let is_due = last_run.is_none_or(|(last_time, last_uptime)| {
                (now - last_time).abs().max(uptime - last_uptime) >= CLEANUP_INTERVAL
            });
            let has_expired_undo = || self.library.read(|store| store.has_expired_undo(now, UNDO_LIFETIME));
            if is_due || (last_outcome.is_ok() && has_expired_undo()?) {
                last_run = Some((now, uptime));
                last_outcome = self.run().map_err(|error| Fault(error.to_string()));
            }
            Ok(last_outcome.clone()?)
        }
    }

    /// Each step runs even if an earlier one has failed, because on a full disk a later one may free space.
    fn run(&self) -> Result<()> {
        let oldest_kept = self.retention.oldest_kept().filter(|_| self.applies_retention);
        let outcomes = [
            self.retention.save_clock_reading(&self.library),
            self.prune(oldest_kept),
            oldest_kept.map_or(Ok(()), |oldest_kept| self.forget_before(oldest_kept)),
            self.scrubber.scrub_if_due(),
        ];
        outcomes.into_iter().collect()
    }

    fn prune(&self, oldest_kept: Option<Millis>) -> Result<()> {
        let (now, trusted_time) = (self.clock.now(), self.retention.trusted_time());
        self.queue.spool().prune_positions(trusted_time - STREAM_POSITION_LIFETIME)?;
        let oldest_place = oldest_kept.unwrap_or(Millis::MIN).max(trusted_time - PLACE_HISTORY);
        self.library.write(|store| {
            store.expire_undo(now, UNDO_LIFETIME)?;
            store.prune_places(oldest_place)?;
            store.delete_stray_unclear_speech(None, trusted_time - STRAY_SPEECH_LIFETIME)?;
            // Such a period was forgotten while the clock was far ahead. It would mute the bridges until then.
            Ok(store.end_overlong_forgotten_periods(now, now + MAX_CLOCK_LEAD)?)
        })
    }

    fn forget_before(&self, oldest_kept: Millis) -> Result<()> {
        let expired = self.library.read(|store| store.ended_before(oldest_kept))?;
        for memory in &expired {
            let _free_space = self.library.store().use_reserve();
            self.library.write(|store| match store.memory(memory.key)? {
                Some(current) => revise(store, &current, &Change::delete_all(Cause::Expired)).map(drop),
                None => Ok(()),
            })?;
        }
        if !expired.is_empty() {
            let notes = expired.iter().filter(|memory| memory.is_note()).count();
            tracing::warn!(
                "retention_days has removed {} and {} from before {}",
                counted(expired.len() - notes, "memory", "memories"),
                counted(notes, "note", "notes"),
                date_and_minute(oldest_kept, &self.clock.zone())
            );
        }
        // Other old clips become lines first, and are removed as memories. One that was set aside may never do so.
        let expired = Millis::MIN..oldest_kept;
        if self.queue.spool().overlapping(None, &expired)?.iter().any(|clip| clip.was_set_aside) {
            self.queue.spool().discard(None, &expired)?;
        }
        Ok(())
    }
}
