//! The capture thread: keeps one device open, reads its audio, and reports whether it is heard.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use earmark_core::ports::{AudioSource, Clock, Delivery, Fault, VoiceActivity};
use earmark_core::speech::audio::{SILENCE_DB, duration_of, level_db, samples_in};
use earmark_core::time::Millis;

use super::capacity::Capacity;
use super::capture_state::{CaptureState, ZEROS_TIMEOUT, delivers_no_audio};
use super::local_input::LocalInput;
use super::muting::Muting;
use super::pauses::Pauses;
use crate::runtime::error::Result;
use crate::runtime::models::ModelSlot;
use crate::runtime::signal::Shutdown;
use crate::runtime::workers::Workers;

/// How long to wait before opening a device again, and how often to look whether a timed pause has ended.
const REOPEN_DELAY: Duration = Duration::from_secs(2);
/// A source is dead after this many reads in a row without samples: about five seconds.
const MAX_EMPTY_READS: u32 = 50;
/// The disk and the backlog are checked about every two seconds.
const READS_PER_CAPACITY_CHECK: u64 = 20;

/// Opens a live source. It is called again after each failure and each pause.
pub type OpenSource = Box<dyn Fn() -> Result<Box<dyn AudioSource>, Fault> + Send>;

pub(crate) struct CaptureWorker {
    pub input: Arc<LocalInput>,
    pub open_source: OpenSource,
    pub clock: Arc<dyn Clock>,
    pub pauses: Pauses,
    pub muting: Muting,
    pub capacity: Capacity,
    pub voice_activity: ModelSlot<dyn VoiceActivity>,
    pub shutdown: Shutdown,
}

impl CaptureWorker {
    pub fn start(self, name: &str, workers: &Workers) -> Result<()> {
        self.input.report(CaptureState::Starting);
        workers.spawn(name, move || self.run())
    }

    fn run(&self) {
        let waiter = self.shutdown.waiter(&[&self.pauses.changed, self.voice_activity.load_ended()]);
        let mut follows_pause = false;
        while !self.shutdown.is_requested() {
            if let Some(paused) = self.pauses.capture_state() {
                follows_pause = true;
                self.input.report(paused);
                waiter.wait(REOPEN_DELAY);
            } else if self.voice_activity.outcome().is_none() {
                waiter.wait(REOPEN_DELAY);
            } else {
                let listened = self.open_and_listen(follows_pause);
                follows_pause |= listened.is_ok();
                let closed = self.input.close_stream();
                if let Err(error) = listened.and(closed) {
                    self.input.report(CaptureState::Unavailable { cause: error.to_string() });
                    self.shutdown.sleep(REOPEN_DELAY);
                }
            }
        }
    }

    /// Listens until a pause, a stop or a failure. The device is closed when this returns.
    fn open_and_listen(&self, follows_pause: bool) -> Result<()> {
        self.capacity.check_for_live_audio()?;
        if let Some(fault) = self.voice_activity.fault() {
            return Err(fault.into());
        }
        let mut last_read = self.moment();
        let mut opened_at = if follows_pause { Some(self.clock.uptime()) } else { None };
        let mut source = (self.open_source)()?;
        let mut health = SourceHealth { is_playback: self.input.is_playback(), ..SourceHealth::default() };
        let mut reads: u64 = 0;
        while !self.shutdown.is_requested() {
            let mut delivery = source.read()?;
            // A source may begin with audio from before it was opened, and that was said during the pause.
            if let Some(opened_at) = opened_at.take_if(|_| !delivery.samples.is_empty()) {
                let since_opening = samples_in((self.clock.uptime() - opened_at).max(0) as usize);
                delivery.samples.drain(..delivery.samples.len().saturating_sub(since_opening));
            }
            let previous_read = std::mem::replace(&mut last_read, self.moment());
            if self.may_hold_paused_audio(&delivery, &previous_read, &last_read) {
                break;
            }
            reads += 1;
            if reads.is_multiple_of(READS_PER_CAPACITY_CHECK) {
                self.capacity
                    .check_for_live_audio()
                    .inspect_err(|full| self.input.note_loss(full.to_string()))?;
            }
            if let Some(state) =
                health.after_read(&delivery.samples, source.name(), source.may_be_silent())?
            {
                if !self
                    .muting
                    .muted_during(&captured_during(&delivery, &previous_read, &last_read))
                    .is_empty()
                {
                    delivery.samples.fill(0.0);
                }
                self.input.record(&delivery)?;
                self.input.report(state);
            }
            if delivery.gap_follows {
                self.input.close_stream()?;
            }
        }
        Ok(())
    }

    fn moment(&self) -> Moment {
        Moment { time: self.clock.now(), pause_changes: self.pauses.change_count() }
    }

    /// A device goes on buffering while this thread is held up, so a whole pause may lie between two reads.
    fn may_hold_paused_audio(&self, delivery: &Delivery, previous_read: &Moment, this_read: &Moment) -> bool {
        if self.pauses.is_paused() {
            return true;
        }
        if previous_read.pause_changes == this_read.pause_changes {
            return false;
        }
        !self.pauses.paused_during(&captured_during(delivery, previous_read, this_read)).is_empty()
    }
}

fn captured_during(delivery: &Delivery, previous_read: &Moment, this_read: &Moment) -> Range<Millis> {
    if delivery.gap_follows {
        previous_read.time..this_read.time
    } else {
        this_read.time - duration_of(delivery.samples.len() as u64)..this_read.time
    }
}

struct Moment {
    time: Millis,
    pause_changes: u64,
}

/// Tells a working source from one that is dead or muted.
#[derive(Default)]
struct SourceHealth {
    is_playback: bool,
    empty_reads: u32,
    /// For how long every sample has been zero.
    zeros: Millis,
}

impl SourceHealth {
    /// The state of the source after it delivered `samples`. It is `None` for an empty read, which says little.
    fn after_read(
        &mut self,
        samples: &[f32],
        input: String,
        may_be_silent: bool,
    ) -> Result<Option<CaptureState>, Fault> {
        if samples.is_empty() {
            self.empty_reads += 1;
            if self.empty_reads >= MAX_EMPTY_READS {
                return Err(Fault(delivers_no_audio(&input)));
            }
            return Ok(None);
        }
        self.empty_reads = 0;
        let level = level_db(samples);
        if level == SILENCE_DB && !may_be_silent {
            self.zeros += duration_of(samples.len() as u64);
        } else {
            self.zeros = 0;
        }
        if self.zeros >= ZEROS_TIMEOUT && self.is_playback {
            return Ok(Some(CaptureState::NothingPlays { input }));
        }
        if self.zeros >= ZEROS_TIMEOUT {
            return Ok(Some(CaptureState::Silent { input }));
        }
        Ok(Some(CaptureState::Recording { input, level_db: Some(level) }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_from_any_device_are_silent_but_only_a_microphone_is_lost_by_them() {
        let after_zeros = |is_playback, may_be_silent| {
            let mut health = SourceHealth { is_playback, ..SourceHealth::default() };
            let state =
                health.after_read(&vec![0.0; 160_000], "input".into(), may_be_silent).unwrap().unwrap();
            (state.name(), state.is_lost())
        };
        assert_eq!(after_zeros(false, false), ("silent", true));
        assert_eq!(after_zeros(true, false), ("silent", false));
        // A replay stands for a microphone that works.
        assert_eq!(after_zeros(false, true), ("recording", false));
    }

    #[test]
    fn a_source_is_dead_only_after_many_empty_reads_in_a_row() {
        let mut health = SourceHealth::default();
        for _ in 1..MAX_EMPTY_READS {
            assert_eq!(health.after_read(&[], "input".into(), false), Ok(None));
        }
        assert!(health.after_read(&[], "input".into(), false).is_err());
    }
}
