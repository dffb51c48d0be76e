//! The streams of all bridges. One thread at a time works on each.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use earmark_core::model::device;
use earmark_core::model::ids::StreamId;
use earmark_core::time::{Millis, SECOND};
use earmark_store::{StreamProgress, StreamState};
use parking_lot::Mutex;

use super::message::{BridgeMessage, StreamKey};
use super::session::{MAX_LIVE_AGE, Session, SessionContext};
use crate::runtime::error::Result;
use crate::runtime::policy::BRIDGE_STALL_TIMEOUT;

/// A bridge counts as being heard for this long after its last packet.
const HEARD_TIMEOUT: Millis = 5 * SECOND;
/// An open utterance began at most this long before the stream's last sample.
const MAX_UNDECIDED: Millis = 30 * SECOND;

/// A stream's lock, around its session. The session is only a cache: all of it can be read back from the spool.
type SessionSlot = Arc<Mutex<Option<Session>>>;

pub(crate) struct Bridges {
    context: Arc<SessionContext>,
    daemon_started: Millis,
    sessions: Mutex<HashMap<StreamKey, SessionSlot>>,
}

impl Bridges {
    pub fn new(context: SessionContext) -> Self {
        Self { daemon_started: context.clock.now(), context: Arc::new(context), sessions: Mutex::default() }
    }

    /// Stores the messages durably, and returns the number of the sample that the stream goes on with.
    pub fn accept(&self, key: &StreamKey, messages: Vec<BridgeMessage>) -> Result<u64> {
        self.with_session(key, |session| session.accept(messages))
    }

    /// The id of a stream in the spool. It is `None` until the stream has brought audio.
    pub fn stream_id(&self, key: &StreamKey) -> Result<Option<StreamId>> {
        let progress = self.context.queue.spool().progress(&key.device, &key.name)?;
        Ok(progress.map(|progress| progress.stream.id))
    }

    /// The names of the bridges whose audio is arriving as it is spoken.
    pub fn live_names(&self) -> Result<Vec<String>> {
        let now = self.context.clock.now();
        let mut streams = self.context.queue.spool().arrived_since(now - HEARD_TIMEOUT)?;
        streams.retain(|each| each.state != StreamState::Ended && each.heard_until() > now - MAX_LIVE_AGE);
        let names: BTreeSet<&str> =
            streams.iter().filter_map(|each| device::bridge_name(&each.stream.device)).collect();
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    /// Those of them that send more than zeros.
    pub fn heard_names(&self) -> Result<Vec<String>> {
        let mut names = self.live_names()?;
        names.retain(|name| !self.context.zeros.is_silent(name));
        Ok(names)
    }

    /// Ends the open utterances of the streams that have stopped sending, so that their words become lines.
    pub fn end_stalled_utterances(&self) -> Result<()> {
        // Loading a session needs the voice detector, and this thread must not wait for a download.
        if self.context.recorders.voice_activity.ready().is_none() {
            return Ok(());
        }
        let now = self.context.clock.now();
        self.end_utterances_where(|progress| {
            let last_chance_to_send = progress.arrived.max(self.daemon_started);
            (now - last_chance_to_send).abs() >= BRIDGE_STALL_TIMEOUT
        })
    }

    /// Moves the audio of `period` that is still undecided into closed clips, for one device or for all.
    pub fn flush(&self, device: Option<&str>, period: &Range<Millis>) -> Result<()> {
        // Messages that are being stored now may not have seen what the caller just changed, so wait for them.
        let slots: Vec<SessionSlot> = self.sessions.lock().values().cloned().collect();
        for slot in slots {
            drop(slot.lock());
        }
        let reach = period.start..period.end.saturating_add(MAX_UNDECIDED);
        self.end_utterances_where(|progress| {
            reach.contains(&progress.heard_until())
                && device.is_none_or(|device| device == progress.stream.device)
        })
    }

    fn end_utterances_where(&self, is_chosen: impl Fn(&StreamProgress) -> bool) -> Result<()> {
        for progress in self.context.queue.spool().active_streams()?.into_iter().filter(is_chosen) {
            let key = StreamKey { device: progress.stream.device, name: progress.name };
            self.with_session(&key, |session| session.end_utterance(StreamState::Idle))?;
        }
        Ok(())
    }

    /// Runs `work` while holding the stream's lock.
    fn with_session<T>(&self, key: &StreamKey, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let slot = Arc::clone(self.sessions.lock().entry(key.clone()).or_default());
        let outcome = self.work_on(&mut slot.lock(), key, work);
        drop(slot);
        // A slot that no other thread holds cannot be locked, so this never waits.
        self.sessions.lock().retain(|_, slot| Arc::strong_count(slot) > 1 || slot.lock().is_some());
        outcome
    }

    /// After an error the slot stays empty, so that the next call starts from what is durable.
    fn work_on<T>(
        &self,
        slot: &mut Option<Session>,
        key: &StreamKey,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let mut session = match slot.take() {
            Some(session) => session,
            None => Session::load(&self.context, key)?,
        };
        let value = work(&mut session)?;
        if session.is_active() {
            *slot = Some(session);
        }
        Ok(value)
    }
}
