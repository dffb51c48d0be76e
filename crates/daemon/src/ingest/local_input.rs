//! One of this computer's inputs: the state that its capture thread reports, and the stream that it records.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use earmark_core::model::device::LOCAL;
use earmark_core::ports::{Clock, Delivery};
use earmark_core::speech::audio::duration_of;
use earmark_core::speech::timeline::DRIFT_LIMIT;
use earmark_core::time::{HOUR, Millis, clock_time};
use earmark_store::{Addition, Stream};
use parking_lot::Mutex;

use super::capture_state::{CaptureState, delivers_no_audio};
use super::pauses::Pauses;
use super::recorder::{Recorder, RecorderFactory};
use crate::runtime::error::Result;
use crate::runtime::signal::Signal;

/// An input without audio for this long is not "recording", even if its thread is stuck in the sound server.
const STALL_TIMEOUT: Duration = Duration::from_secs(3);
/// A drift below this may be only the delay of one read. A larger one is corrected between utterances.
const MAX_JITTER: Millis = 400;
/// How long `status` goes on saying that speech was lost.
const LOSS_REPORT_DURATION: Millis = HOUR;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InputKind {
    Microphone,
    /// What the computer plays.
    Playback,
}

pub(crate) struct LocalInput {
    kind: InputKind,
    clock: Arc<dyn Clock>,
    pauses: Pauses,
    recorders: RecorderFactory,
    last_report: Mutex<Report>,
    stream: Mutex<StreamSlot>,
    last_loss: Mutex<Option<Loss>>,
    /// Notified when the state changes, but not when only the level does.
    pub state_changed: Signal,
}

#[derive(Clone)]
struct Report {
    state: CaptureState,
    instant: Instant,
    time: Millis,
}

#[derive(Default)]
struct StreamSlot {
    recorder: Option<Recorder>,
    /// When the previous stream ended, so that the next one does not overlap it.
    previous_end: Option<Millis>,
    /// Whether a stream ended without its last save, which leaves its utterance open in the spool.
    has_abandoned_clip: bool,
}

/// Audio could not be saved, or was not taken for lack of room.
struct Loss {
    time: Millis,
    cause: String,
}

impl LocalInput {
    /// The input is off until a capture thread reports another state.
    pub fn new(kind: InputKind, clock: Arc<dyn Clock>, pauses: Pauses, recorders: RecorderFactory) -> Self {
        let report = Report { state: CaptureState::Off, instant: Instant::now(), time: clock.now() };
        Self {
            kind,
            clock,
            pauses,
            recorders,
            last_report: Mutex::new(report),
            stream: Mutex::default(),
            last_loss: Mutex::default(),
            state_changed: Signal::default(),
        }
    }

    pub(super) fn is_playback(&self) -> bool {
        self.kind == InputKind::Playback
    }

    pub fn state(&self) -> CaptureState {
        let Report { state, instant, time } = self.last_report.lock().clone();
        // Both clocks must agree, so that a jump of the wall clock is not taken for a stall.
        let is_stalled = instant.elapsed() > STALL_TIMEOUT
            && Duration::from_millis(self.clock.now().abs_diff(time)) > STALL_TIMEOUT;
        match state {
            CaptureState::Recording { input, .. } | CaptureState::NothingPlays { input } if is_stalled => {
                CaptureState::Unavailable { cause: delivers_no_audio(&input) }
            }
            CaptureState::Paused { .. } if !self.pauses.is_paused() => CaptureState::Starting,
            state => state,
        }
    }

    pub(super) fn report(&self, state: CaptureState) {
        let report = Report { state: state.clone(), instant: Instant::now(), time: self.clock.now() };
        let previous = std::mem::replace(&mut *self.last_report.lock(), report);
        if previous.state.detail() == state.detail() {
            return;
        }
        self.state_changed.notify();
        match state {
            // Sounds begin and end all day, and the log must not show when.
            CaptureState::Starting | CaptureState::NothingPlays { .. } => {}
            CaptureState::Recording { .. } if matches!(previous.state, CaptureState::NothingPlays { .. }) => {
            }
            CaptureState::Recording { input, .. } => tracing::info!("listening to {input}"),
            _ => tracing::warn!("not listening: {}", state.detail()),
        }
    }

    /// Records audio that has just arrived from the device.
    pub(super) fn record(&self, Delivery { samples, gap_follows }: &Delivery) -> Result<()> {
        let mut slot = self.stream.lock();
        let captured = match &slot.recorder {
            // After an overrun the device holds old audio, which goes on from the last read. The gap comes after it.
            Some(recorder) if *gap_follows => recorder.time(),
            _ => self.clock.now() - duration_of(samples.len() as u64),
        };
        let agrees_with_clock = |time: Millis| (time - captured).abs() <= DRIFT_LIMIT;
        // After a suspend or a change of the clock, the count of samples no longer gives the true time.
        if slot.recorder.as_ref().is_some_and(|recorder| !agrees_with_clock(recorder.time())) {
            self.close(&mut slot)?;
        }
        let anchor = match slot.previous_end {
            Some(previous_end) if agrees_with_clock(previous_end) => previous_end.max(captured),
            _ => captured,
        };
        let recorder = match &mut slot.recorder {
            Some(recorder) => recorder,
            empty => empty.insert(self.start_stream(anchor)?),
        };
        let drift = captured - recorder.time();
        if drift.abs() > MAX_JITTER && !recorder.is_in_utterance() {
            recorder.stream.anchor += drift;
        }
        recorder.push(samples)?;
        recorder.save_if_due()
    }

    /// Ends the current stream, if there is one, and returns its last capture time. The next audio starts another.
    pub fn close_stream(&self) -> Result<Option<Millis>> {
        let mut slot = self.stream.lock();
        let end = self.close(&mut slot)?;
        self.close_abandoned(&mut slot)?;
        Ok(end)
    }

    /// Closes the utterance that a failed write left open. Until then it holds up recognition, and its memory.
    pub fn close_abandoned_clip(&self) -> Result<()> {
        self.close_abandoned(&mut self.stream.lock())
    }

    /// Remembers that audio is lost from now on, so that `status` still tells of it when `cause` has gone.
    pub(super) fn note_loss(&self, cause: String) {
        *self.last_loss.lock() = Some(Loss { time: self.clock.now(), cause });
    }

    /// A problem for `status`, if audio was lost lately. A disk may be full for only a moment.
    pub fn recent_loss(&self) -> Option<String> {
        let last_loss = self.last_loss.lock();
        let Loss { time, cause } = last_loss.as_ref()?;
        if (self.clock.now() - time).abs() > LOSS_REPORT_DURATION {
            return None;
        }
        Some(format!("some audio at {} was not kept, since {cause}", clock_time(*time, &self.clock.zone())))
    }

    /// The capture times of the audio that may still become an utterance.
    pub(super) fn undecided(&self) -> Option<Range<Millis>> {
        self.stream.lock().recorder.as_ref().map(Recorder::undecided)
    }

    fn start_stream(&self, anchor: Millis) -> Result<Recorder> {
        let is_playback = self.is_playback();
        self.recorders.start(Stream { is_playback, ..Stream::new(LOCAL, anchor, true)? }, 0)
    }

    fn close(&self, slot: &mut StreamSlot) -> Result<Option<Millis>> {
        let Some(recorder) = slot.recorder.take() else { return Ok(None) };
        let end = recorder.time();
        slot.previous_end = Some(end);
        if let Err(error) = recorder.finish(None) {
            slot.has_abandoned_clip = true;
            *self.last_loss.lock() = Some(Loss { time: end, cause: error.to_string() });
            return Err(error);
        }
        Ok(Some(end))
    }

    fn close_abandoned(&self, slot: &mut StreamSlot) -> Result<()> {
        if !slot.has_abandoned_clip {
            return Ok(());
        }
        let queue = &self.recorders.queue;
        let current_stream = slot.recorder.as_ref().map(|recorder| recorder.stream.id);
        for clip in queue.spool().open_live()? {
            let is_own = clip.stream.device == LOCAL && clip.stream.is_playback == self.is_playback();
            if is_own && Some(clip.stream.id) != current_stream {
                queue
                    .spool()
                    .append(&clip.stream, Addition { closed: &[clip.samples], ..Addition::default() })?;
                queue.changed.notify();
            }
        }
        slot.has_abandoned_clip = false;
        Ok(())
    }
}
