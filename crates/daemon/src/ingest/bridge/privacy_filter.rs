//! Keeps out what a bridge captured at a time that must not be stored, however late it arrives.

use std::ops::Range;

use earmark_core::speech::audio::{duration_of, samples_in};
use earmark_core::time::Millis;
use earmark_store::PeriodKind;

use crate::ingest::muting::Muting;
use crate::ingest::pauses::Pauses;
use crate::library::Library;
use crate::library::retention::Retention;
use crate::runtime::error::Result;
use crate::runtime::speech_queue::SpeechQueue;

pub(crate) struct PrivacyFilter {
    pub library: Library,
    pub queue: SpeechQueue,
    pub pauses: Pauses,
    pub muting: Muting,
    pub retention: Retention,
}

impl PrivacyFilter {
    pub(super) fn allows(&self, device: &str, time: Millis) -> Result<bool> {
        Ok(self.excluded_times(device, &(time..time + 1))?.is_empty())
    }

    /// Replaces the excluded parts of `samples`, which begin at `start`, with silence.
    pub(super) fn mute_excluded(&self, device: &str, start: Millis, samples: &mut [f32]) -> Result<()> {
        // The extra millisecond covers the samples that do not fill a whole one.
        let end = start + duration_of(samples.len() as u64) + 1;
        let length = samples.len();
        let index_of = |time: Millis| samples_in((time.clamp(start, end) - start) as usize).min(length);
        for excluded in self.excluded_times(device, &(start..end))? {
            if let Some(part) = samples.get_mut(index_of(excluded.start)..index_of(excluded.end)) {
                part.fill(0.0);
            }
        }
        Ok(())
    }

    /// The times that overlap `period` and were paused, muted or forgotten, are too old to keep, or are stored already.
    fn excluded_times(&self, device: &str, period: &Range<Millis>) -> Result<Vec<Range<Millis>>> {
        let mut excluded = self.pauses.paused_during(period);
        excluded.extend(self.muting.muted_during(period));
        excluded.extend(self.library.read(|store| store.periods(PeriodKind::Forgotten, device, period))?);
        if let Some(oldest_kept) = self.retention.oldest_kept()
            && period.start < oldest_kept
        {
            excluded.push(Millis::MIN..oldest_kept);
        }
        // Once a stream's position has been pruned, only the time shows that a bridge is sending it again.
        if self.queue.spool().pruned_until(device)?.is_some_and(|until| period.start < until) {
            excluded.extend(self.library.read(|store| store.times_of_memories(device, period))?);
        }
        Ok(excluded)
    }
}
