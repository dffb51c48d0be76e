//! Groups lines into memories: picks the memory for each new line, and finishes a memory when no more can join it.

use std::ops::Range;
use std::sync::Arc;

use earmark_core::digest::Digest;
use earmark_core::model::device::{LOCAL, is_audio_file};
use earmark_core::model::grouping::deadline;
use earmark_core::model::memory::{Memory, Status};
use earmark_core::model::unclear::UnclearSpeech;
use earmark_core::ports::Clock;
use earmark_core::time::{MINUTE, Millis, SECOND};
use earmark_store::{Clip, Reader, UnclearId, Writer};

use super::expected_streams::ExpectedStreams;
use crate::library::Library;
use crate::runtime::error::Result;
use crate::runtime::speech_queue::SpeechQueue;

/// Speech that was captured this long ago has certainly reached the spool.
const SPOOL_DELAY: Millis = 2 * SECOND;
/// The streams of one device are at most this far out of step. Older speech means that the clock was set back.
const MAX_STREAM_SKEW: Millis = MINUTE;

#[derive(Clone)]
pub(crate) struct Grouping {
    pub library: Library,
    pub queue: SpeechQueue,
    pub clock: Arc<dyn Clock>,
    /// The silence that ends a memory.
    pub gap: Millis,
    pub expected_streams: ExpectedStreams,
}

impl Grouping {
    /// The memory that speech from `device` at `start` belongs to. A new one is begun if it fits none.
    pub(super) fn memory_for(&self, store: &Writer, device: &str, start: Millis) -> Result<Memory> {
        let is_recent = start >= self.clock.now() - self.gap.max(MINUTE);
        let is_live = device == LOCAL || (is_recent && !is_audio_file(device));
        let mut open = store.open_memories()?;
        open.retain(|memory| memory.device.as_deref() == Some(device));

        for memory in open.iter().rev().filter(|memory| !memory.is_reserved()) {
            if self.joining_times(store, memory)?.contains(&start) {
                // A late upload has caught up with a conversation that is still going on.
                if is_live && memory.status == Status::Importing {
                    store.reveal_memory(memory.key)?;
                }
                return Ok(memory.clone());
            }
        }
        if !is_live {
            return Ok(store.begin_memory(device, Status::Importing, start)?);
        }
        match open.into_iter().find(Memory::is_reserved) {
            Some(reserved) => {
                store.restart_memory(reserved.key, start)?;
                Ok(Memory { started: start, ended: start, ..reserved })
            }
            None => Ok(store.begin_memory(device, Status::Ongoing, start)?),
        }
    }

    /// Keeps the times of speech that was not understood. It begins no memory, since it may be all that is said.
    pub(super) fn add_unclear_speech(
        &self,
        store: &Writer,
        device: &str,
        stretch: UnclearSpeech,
    ) -> Result<UnclearId> {
        for memory in store.open_memories()?.iter().rev() {
            let is_candidate = memory.device.as_deref() == Some(device) && !memory.is_reserved();
            if is_candidate && self.joining_times(store, memory)?.contains(&stretch.start) {
                let stretch = UnclearSpeech { after_line: memory.total, ..stretch };
                return Ok(store.add_unclear_speech(memory.key, &stretch)?);
            }
        }
        Ok(store.add_stray_unclear_speech(device, &stretch)?)
    }

    /// Reserves a memory id for the pending words of `clip`, unless its device has an ongoing memory.
    pub(super) fn reserve_memory(&self, clip: &Clip) -> Result<()> {
        let device = &clip.stream.device;
        let has_memory = |store: &Reader| -> Result<bool> {
            Ok(store.ongoing_memories()?.iter().any(|memory| memory.device.as_ref() == Some(device)))
        };
        // Reading first avoids a write in the usual case.
        if self.library.read(has_memory)? {
            return Ok(());
        }
        self.library.write(|store| {
            if !has_memory(store)? {
                store.begin_memory(device, Status::Ongoing, clip.start())?;
            }
            Ok(())
        })
    }

    /// Finishes the memories that no more speech can join.
    pub fn finish_due(&self) -> Result<()> {
        if self.library.read(|store| self.due_memories(store))?.is_empty() {
            return Ok(());
        }
        // The check is repeated inside the transaction, where no clip can become lines at the same time.
        self.library.write(|store| {
            for memory in self.due_memories(store)? {
                finish(store, &memory)?;
            }
            Ok(())
        })
    }

    /// The capture times at which new speech joins an open memory.
    fn joining_times(&self, store: &Reader, memory: &Memory) -> Result<Range<Millis>> {
        let device = memory.device.as_deref().unwrap_or_default();
        // A bridge may send earlier parts of a conversation later. The local microphone never does.
        let earliest = if device == LOCAL { memory.ended } else { memory.started } - MAX_STREAM_SKEW;
        let previous_cut = store.last_cut_until(device, memory.started)?.unwrap_or(Millis::MIN);
        let end = deadline(memory.started..memory.ended, self.gap, store.cut_of(memory)?);
        Ok(earliest.max(previous_cut)..end)
    }

    fn due_memories(&self, store: &Reader) -> Result<Vec<Memory>> {
        let mut due = Vec::new();
        for memory in store.open_memories()? {
            if self.is_due(store, &memory)? {
                due.push(memory);
            }
        }
        Ok(due)
    }

    fn is_due(&self, store: &Reader, memory: &Memory) -> Result<bool> {
        let Some(device) = memory.device.as_deref() else { return Ok(false) };
        // The import of an audio file finishes its own memories, all at once.
        if is_audio_file(device) {
            return Ok(false);
        }
        let (now, spool) = (self.clock.now(), self.queue.spool());
        let joining_times = self.joining_times(store, memory)?;
        // The streams are read before the clips, so that the clips include all that the streams have brought.
        let mut streams = if device == LOCAL { Vec::new() } else { self.expected_streams.at(now, spool)? };
        streams.retain(|each| each.stream.device == device);
        let next_clip_start = spool.first_from(device, joining_times.start)?.map(|clip| clip.start());
        if memory.is_reserved() {
            return Ok(next_clip_start.is_none());
        }
        let open_memory = OpenMemory {
            joining_times,
            next_clip_start,
            was_ended: store.cut_of(memory)?.is_some(),
            is_local: device == LOCAL,
            streams_heard_until: streams.iter().map(|stream| stream.heard_until()).collect(),
        };
        Ok(open_memory.is_complete(now))
    }
}

/// What decides whether more speech can still join a memory.
struct OpenMemory {
    joining_times: Range<Millis>,
    /// The start of the first clip of its device that waits in the spool and is not too early to join.
    next_clip_start: Option<Millis>,
    /// Whether the user has ended the conversation.
    was_ended: bool,
    is_local: bool,
    /// For a bridge: the capture time that each of its expected streams has reached.
    streams_heard_until: Vec<Millis>,
}

impl OpenMemory {
    fn is_complete(&self, now: Millis) -> bool {
        let Range { start, end } = self.joining_times;
        let is_past_end = |time: Millis| time - SPOOL_DELAY >= end;
        if self.next_clip_start.is_some_and(|clip_start| clip_start < end) {
            return false;
        }
        if self.was_ended {
            return true;
        }
        if self.is_local {
            let clock_was_set_back = now < start;
            return self.next_clip_start.is_some() || is_past_end(now) || clock_was_set_back;
        }
        let streams = &self.streams_heard_until;
        if streams.iter().any(|&time| time >= start && !is_past_end(time)) {
            return false;
        }
        is_past_end(now) || streams.iter().any(|&time| is_past_end(time))
    }
}

/// Finishes a memory by giving it a title and a summary. A memory without lines is deleted instead.
pub(crate) fn finish(store: &Writer, memory: &Memory) -> Result<()> {
    let lines = store.all_lines(memory.key)?;
    if lines.is_empty() {
        return Ok(store.delete_memory(memory.key)?);
    }
    Ok(store.finish_memory(memory.key, &Digest::of(&lines, &memory.owner_label()))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const END: Millis = 3 * MINUTE;
    const LATER: Millis = END + SPOOL_DELAY;

    fn local() -> OpenMemory {
        OpenMemory {
            joining_times: 0..END,
            next_clip_start: None,
            was_ended: false,
            is_local: true,
            streams_heard_until: Vec::new(),
        }
    }

    fn bridged(heard_until: Millis) -> OpenMemory {
        OpenMemory { is_local: false, streams_heard_until: vec![heard_until], ..local() }
    }

    #[test]
    fn a_local_memory_is_complete_after_the_gap_or_when_the_clock_goes_back() {
        assert_eq!([END, LATER, -1].map(|now| local().is_complete(now)), [false, true, true]);
    }

    #[test]
    fn a_clip_that_waits_keeps_a_memory_open_even_after_the_user_ended_it() {
        let waiting = OpenMemory { next_clip_start: Some(END - 1), was_ended: true, ..local() };
        assert!(!waiting.is_complete(LATER));
        assert!(OpenMemory { next_clip_start: None, ..waiting }.is_complete(0));
    }

    #[test]
    fn a_bridge_is_judged_by_how_far_its_audio_has_come() {
        assert!(!bridged(MINUTE).is_complete(LATER));
        assert!(bridged(LATER).is_complete(0));
    }
}
