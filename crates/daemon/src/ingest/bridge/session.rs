//! One stream of a bridge: puts its packets in place, and saves how far it has come together with its audio.

use std::sync::Arc;

use earmark_core::model::device::bridge_name;
use earmark_core::ports::Clock;
use earmark_core::speech::audio::samples_in;
use earmark_core::speech::timeline::{DRIFT_LIMIT, Packet};
use earmark_core::time::{Millis, SECOND};
use earmark_store::{Addition, Stream, StreamProgress, StreamState};

use super::message::{BridgeMessage, MessageDecoder, StreamKey, is_plausible_capture_time};
use super::privacy_filter::PrivacyFilter;
use super::zeros::Zeros;
use crate::ingest::capacity::Capacity;
use crate::ingest::recorder::{Recorder, RecorderFactory};
use crate::library::Library;
use crate::runtime::error::Result;
use crate::runtime::speech_queue::SpeechQueue;

/// Audio that is older than this when it arrives is late, and is recognised after live speech.
pub(super) const MAX_LIVE_AGE: Millis = 30 * SECOND;
/// A gap up to this long is a few lost radio packets, and is filled with silence. A longer one ends the utterance.
const MAX_FILLED_GAP: u64 = samples_in(400) as u64;

/// What the sessions of all streams use.
pub(crate) struct SessionContext {
    pub library: Library,
    pub queue: SpeechQueue,
    pub clock: Arc<dyn Clock>,
    pub recorders: RecorderFactory,
    pub capacity: Capacity,
    pub privacy_filter: PrivacyFilter,
    pub zeros: Zeros,
}

pub(super) struct Session {
    context: Arc<SessionContext>,
    progress: StreamProgress,
    decoder: MessageDecoder,
    /// It exists while the stream is active.
    recorder: Option<Recorder>,
}

impl Session {
    /// Reads the stream's state back from the spool, or begins a new stream.
    pub fn load(context: &Arc<SessionContext>, key: &StreamKey) -> Result<Self> {
        let progress = match context.queue.spool().progress(&key.device, &key.name)? {
            Some(progress) => progress,
            None => StreamProgress {
                stream: Stream::new(&key.device, 0, false)?,
                name: key.name.clone(),
                next_sample: 0,
                arrived: 0,
                state: StreamState::Idle,
            },
        };
        let mut session = Self {
            context: Arc::clone(context),
            progress,
            decoder: MessageDecoder::default(),
            recorder: None,
        };
        if session.is_active() {
            // Cutting starts again where the open utterance began, so that a restart does not split it.
            let audio = context.queue.spool().audio_after_last_clip(session.progress.stream.id)?;
            session.progress.next_sample -= audio.len() as u64;
            session.record(&audio)?;
        }
        Ok(session)
    }

    pub fn is_active(&self) -> bool {
        self.progress.state == StreamState::Active
    }

    /// Stores the messages durably, and returns the number of the sample that the stream goes on with.
    pub fn accept(&mut self, messages: Vec<BridgeMessage>) -> Result<u64> {
        let now = self.context.clock.now();
        let first_new_sample = self.progress.next_sample;
        let mut has_checked_capacity = false;
        for message in messages {
            if let Some(place) = &message.place
                && is_plausible_capture_time(message.captured, now)
            {
                self.store_place(place, message.captured)?;
            }
            let is_last = message.is_last;
            if let Some(packet) = self.decoder.new_audio(message, self.progress.next_sample, now)? {
                if !has_checked_capacity {
                    self.check_capacity(packet.captured, now)?;
                    has_checked_capacity = true;
                }
                self.progress.arrived = now;
                self.append(packet)?;
            }
            if is_last && self.progress.next_sample > 0 {
                self.end_utterance(StreamState::Ended)?;
            }
        }
        if let Some(recorder) = &mut self.recorder
            && self.progress.next_sample > first_new_sample
        {
            recorder.save(Some(&self.progress))?;
        }
        Ok(self.progress.next_sample)
    }

    /// Ends the utterance in progress, if there is one, and leaves the stream in `new_state`.
    pub fn end_utterance(&mut self, new_state: StreamState) -> Result<()> {
        self.progress.state = new_state;
        if let Some(recorder) = self.recorder.take() {
            return recorder.finish(Some(&self.progress));
        }
        let only_progress = Addition { progress: Some((&self.progress, &[])), ..Addition::default() };
        Ok(self.context.queue.spool().append(&self.progress.stream, only_progress)?)
    }

    fn check_capacity(&self, captured: Millis, now: Millis) -> Result<()> {
        if captured > now - MAX_LIVE_AGE {
            self.context.capacity.check_for_live_audio()
        } else {
            self.context.capacity.check_for_late_audio()
        }
    }

    /// Stores where the bridge says that it was at `time`.
    fn store_place(&self, place: &str, time: Millis) -> Result<()> {
        let SessionContext { library, privacy_filter, clock, .. } = &*self.context;
        let stream = &self.progress.stream;
        let is_known = library.read(|store| store.place_of(stream.id, time))?.as_deref() == Some(place);
        if !is_known && privacy_filter.allows(&stream.device, time)? {
            // A bridge whose clock is ahead must not override a place that the user sets next.
            let since = time.min(clock.now());
            library.write(|store| store.add_place(Some(place), Some(stream.id), since))?;
        }
        Ok(())
    }

    fn append(&mut self, mut packet: Packet) -> Result<()> {
        let gap = packet.first_sample - self.progress.next_sample;
        let drift = packet.captured - self.progress.stream.time_of(packet.first_sample);
        if self.is_active() && (gap > MAX_FILLED_GAP || drift.abs() > DRIFT_LIMIT) {
            self.end_utterance(StreamState::Idle)?;
        }
        if self.is_active() {
            self.record(&vec![0.0; gap as usize])?;
        } else {
            self.progress.stream.anchor += drift;
            self.progress.next_sample = packet.first_sample;
        }
        let (device, start) = (&self.progress.stream.device, self.progress.heard_until());
        if let Some(bridge) = bridge_name(device) {
            self.context.zeros.count(bridge, &packet.samples);
        }
        self.context.privacy_filter.mute_excluded(device, start, &mut packet.samples)?;
        self.record(&packet.samples)
    }

    fn record(&mut self, samples: &[f32]) -> Result<()> {
        let progress = &mut self.progress;
        let recorder = match &mut self.recorder {
            Some(recorder) => recorder,
            empty => {
                empty.insert(self.context.recorders.start(progress.stream.clone(), progress.next_sample)?)
            }
        };
        progress.next_sample += samples.len() as u64;
        progress.state = StreamState::Active;
        recorder.stream.live = progress.heard_until() > self.context.clock.now() - MAX_LIVE_AGE;
        recorder.push(samples)
    }
}
