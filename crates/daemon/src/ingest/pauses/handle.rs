//! The pauses and the quiet hours, as the inputs and the bridges ask about them.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use earmark_core::ports::Clock;
use earmark_core::time::periods::{NEVER, QuietHours, overlap, without};
use earmark_core::time::{Millis, date_and_minute};
use earmark_store::{PeriodKind, Reader};
use parking_lot::Mutex;

use super::history::{ChangeKind, History, Now, PauseChange};
use crate::ingest::capture_state::CaptureState;
use crate::library::calendars::SharedAgenda;
use crate::runtime::error::Result;
use crate::runtime::signal::Signal;

/// Its clones share one history.
#[derive(Clone)]
pub(crate) struct Pauses {
    clock: Arc<dyn Clock>,
    quiet_hours: Vec<QuietHours>,
    /// An event that pauses listening counts as quiet hours.
    agenda: SharedAgenda,
    history: Arc<Mutex<History>>,
    change_count: Arc<AtomicU64>,
    /// Notified when the user pauses or resumes.
    pub changed: Signal,
}

impl Pauses {
    pub fn load(
        store: &Reader,
        clock: Arc<dyn Clock>,
        quiet_hours: Vec<QuietHours>,
        agenda: SharedAgenda,
    ) -> Result<Self> {
        let history = History::new(
            store.all_periods(PeriodKind::Paused)?,
            store.all_periods(PeriodKind::Resumed)?,
            matches!(store.last_pause_or_resume()?, Some((PeriodKind::Paused, _))),
            now(&*clock),
        );
        let history = Arc::new(Mutex::new(history));
        Ok(Self {
            clock,
            quiet_hours,
            agenda,
            history,
            change_count: Arc::default(),
            changed: Signal::default(),
        })
    }

    pub fn is_paused(&self) -> bool {
        self.until().is_some()
    }

    /// The state that every input reports during a pause. `None` when there is no pause.
    pub fn capture_state(&self) -> Option<CaptureState> {
        let until = match self.until()? {
            NEVER => None,
            time => Some(date_and_minute(time, &self.clock.zone())),
        };
        Some(CaptureState::Paused { until })
    }

    /// The change that pauses now, for `length` or until the user resumes.
    pub fn pausing(&self, length: Option<Millis>) -> PauseChange {
        let now = now(&*self.clock);
        let end = length.map_or(NEVER, |length| now.time + length);
        self.history.lock().change(ChangeKind::Pause, now.time..end, now)
    }

    /// The change that resumes now, also within quiet hours.
    pub fn resuming(&self) -> PauseChange {
        let now = now(&*self.clock);
        let end = self.end_of_quiet_hours(now.time).unwrap_or(now.time);
        self.history.lock().change(ChangeKind::Resume, now.time..end, now)
    }

    /// The change that is needed because the wall clock has been set or a timed pause has run out, if any is.
    pub fn correction(&self) -> Option<PauseChange> {
        self.history.lock().correction(now(&*self.clock))
    }

    /// Whether `change` is the one that was applied last.
    pub fn is_latest(&self, change: &PauseChange) -> bool {
        self.history.lock().is_latest(change)
    }

    pub fn apply(&self, change: &PauseChange) {
        self.history.lock().apply(change, now(&*self.clock));
        self.change_count.fetch_add(1, Ordering::SeqCst);
        self.changed.notify();
    }

    /// How many pauses and resumes there have been since the daemon started.
    pub fn change_count(&self) -> u64 {
        self.change_count.load(Ordering::SeqCst)
    }

    /// The pauses and quiet hours that overlap `period`.
    pub fn paused_during(&self, period: &Range<Millis>) -> Vec<Range<Millis>> {
        let now = now(&*self.clock);
        let mut history = self.history.lock().clone();
        // The clock may have been set a moment ago, so that the correction has not been applied yet.
        if let Some(correction) = history.correction(now) {
            history.apply(&correction, now);
        }
        let mut paused = without(self.quiet_hours_during(period), &history.resumed);
        paused.extend(history.paused);
        paused.retain(|pause| !pause.is_empty() && overlap(pause, period));
        paused
    }

    /// When the current pause or quiet hours end.
    fn until(&self) -> Option<Millis> {
        let now = now(&*self.clock);
        let quiet_until = self.end_of_quiet_hours(now.time);
        let history = self.history.lock();
        let is_resumed = history.resumed.last().is_some_and(|resumed| resumed.contains(&now.time));
        if is_resumed { history.paused_until(now) } else { history.paused_until(now).max(quiet_until) }
    }

    fn quiet_hours_during(&self, period: &Range<Millis>) -> Vec<Range<Millis>> {
        let daily = self.quiet_hours.iter().flat_map(|hours| hours.during(period, &self.clock.zone()));
        daily
            .chain(self.agenda.get().pauses().iter().filter(|event| overlap(event, period)).cloned())
            .collect()
    }

    fn end_of_quiet_hours(&self, now: Millis) -> Option<Millis> {
        self.quiet_hours_during(&(now..now + 1)).iter().map(|hours| hours.end).max()
    }
}

fn now(clock: &dyn Clock) -> Now {
    Now { time: clock.now(), uptime: clock.uptime() }
}
