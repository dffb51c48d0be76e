//! Deletes a target's lines and queued audio, and keeps that audio from coming back.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Line, MAX_LINE_NUMBER};
use earmark_core::ports::{Clock, VoiceEncoder};
use earmark_core::text::quoted;
use earmark_store::{PeriodKind, Reader};

use super::moment::Moment;
use super::report::{Forgotten, MAX_LISTED};
use super::target::{AudioSpan, Deletion, ForgetOptions, Target};
use crate::ingest::sources::Sources;
use crate::library::Library;
use crate::library::lookup::moved_lines;
use crate::library::quoting_notes::{quoting_notes, text_of_note};
use crate::library::revise::{self, Cause, Change, revise};
use crate::library::scrub::Scrubber;
use crate::pipeline::drafts::Drafts;
use crate::pipeline::expected_streams::ExpectedStreams;
use crate::runtime::error::Result;
use crate::runtime::models::ModelSlot;
use crate::runtime::speech_queue::SpeechQueue;

/// A longer memory is deleted in several transactions, so that other writers need not wait for all of it, and
/// so that each fits in the log on a full disk. This many lines take up to about 4 MB, with voices and vectors.
const LINES_PER_TRANSACTION: usize = 2000;

pub(crate) struct Forgetting {
    pub library: Library,
    pub queue: SpeechQueue,
    pub clock: Arc<dyn Clock>,
    pub sources: Sources,
    pub expected_streams: ExpectedStreams,
    pub drafts: Drafts,
    pub voiceprint: ModelSlot<dyn VoiceEncoder>,
    pub scrubber: Scrubber,
}

impl Forgetting {
    /// Says what [`Self::forget`] would forget, and changes nothing.
    pub fn preview(&self, options: &ForgetOptions) -> Result<Forgotten> {
        self.library.read(|store| {
            let target = Target::of(store, options, self.now(store)?, &self.voiceprint)?;
            let (mut forgotten, deletions, notes) = survey(store, &target)?;
            for span in target.audio_spans(store)? {
                for AudioSpan { device, period, .. } in queued_parts(&target, span) {
                    for clip in self.queue.spool().overlapping(device.as_deref(), &period)? {
                        forgotten.queued_speech += clip.end() - clip.start();
                    }
                }
            }
            let notes = if options.with_notes { notes } else { Vec::new() };
            for deletion in deletions.into_iter().chain(notes) {
                let warnings = revise::preview(store, &deletion.memory, &change_for(&deletion))?;
                forgotten.add(deletion, warnings);
            }
            Ok(forgotten)
        })
    }

    /// When this returns, no file of the home has any byte of what was forgotten.
    pub fn forget(&self, options: &ForgetOptions) -> Result<Forgotten> {
        let in_place = self.library.keep_lines_in_place();
        let target =
            self.library.read(|store| Target::of(store, options, self.now(store)?, &self.voiceprint))?;
        let _free_space = self.library.store().use_reserve();
        let mut queued_speech = 0;
        for span in self.library.read(|store| target.audio_spans(store))? {
            // Without this record, a bridge that sends the audio later would bring it back.
            for AudioSpan { device, period, .. } in target.until_moment(&span) {
                self.library
                    .write(|store| store.add_period(PeriodKind::Forgotten, device.as_deref(), &period))?;
            }
            for AudioSpan { device, period, .. } in queued_parts(&target, span) {
                self.sources.flush(device.as_deref(), &period)?;
                queued_speech += self.queue.spool().discard(device.as_deref(), &period)?;
            }
            self.drafts.clear();
            self.queue.changed.notify();
        }
        // Recognition stores lines only for clips that it finds in the spool during its transaction. Any such
        // transaction ends before this one begins, so no more lines of the discarded audio can appear.
        self.library.write(|store| store.request_scrub())?;
        let (mut forgotten, deletions, notes) = self.library.read(|store| survey(store, &target))?;
        forgotten.queued_speech = queued_speech;
        if let Some(period) = target.recent_period() {
            self.library
                .write(|store| store.forget_unclear_speech(&period).and(store.forget_places(&period)))?;
        }
        // The notes go first. If this is cut short, the same request can then still find those that are left.
        for note in notes.into_iter().filter(|_| options.with_notes) {
            let warnings =
                self.library.write(|store| revise(store, &note.memory, &change_for(&note)))?.warnings;
            forgotten.add(note, warnings);
        }
        for planned in deletions {
            self.delete_from_memory(&target, planned, &mut forgotten)?;
        }
        drop(in_place);
        self.scrubber.finish_deletion()?;
        Ok(forgotten)
    }

    fn delete_from_memory(
        &self,
        target: &Target,
        planned: Deletion,
        forgotten: &mut Forgotten,
    ) -> Result<()> {
        let key = planned.memory.key;
        let mut deleted_early: &[Line] = &[];
        if planned.is_whole {
            deleted_early = planned.lines.get(LINES_PER_TRANSACTION..).unwrap_or_default();
        }
        for lines in deleted_early.rchunks(LINES_PER_TRANSACTION) {
            self.library.write(|store| -> Result<()> {
                if let Some(memory) = store.memory(key)? {
                    forgotten
                        .warn(revise(store, &memory, &Change::DeleteFirstPart(LineSet::of(lines)))?.warnings);
                }
                Ok(())
            })?;
        }
        self.library.write(|store| {
            // The memory may have changed since it was read.
            let Some(mut deletion) = target.deletion_in(store, key)? else { return Ok(()) };
            let warnings = revise(store, &deletion.memory, &change_for(&deletion))?.warnings;
            deletion.lines.extend_from_slice(deleted_early);
            forgotten.add(Deletion { memory: planned.memory, audio: planned.audio, ..deletion }, warnings);
            Ok(())
        })
    }

    fn now(&self, store: &Reader) -> Result<Moment> {
        let (time, mut bridges_ahead) = (self.clock.now(), BTreeMap::new());
        for progress in self.expected_streams.at(time, self.queue.spool())? {
            let heard_until = progress.heard_until();
            if heard_until > bridges_ahead.get(&progress.stream.device).copied().unwrap_or(time) {
                bridges_ahead.insert(progress.stream.device, heard_until);
            }
        }
        Ok(Moment { time, revision: store.revision()?, bridges_ahead })
    }
}

/// Returns the start of a report, what each memory loses, and the notes that quote those lines.
fn survey(store: &Reader, target: &Target) -> Result<(Forgotten, Vec<Deletion>, Vec<Deletion>)> {
    let mut report = Forgotten { preview: target.moment.to_text(), ..Forgotten::default() };
    let mut deletions = Vec::new();
    for key in target.memories(store)? {
        deletions.extend(target.deletion_in(store, key)?);
    }
    if let Some(memory) = target.whole_memory() {
        let moved = moved_lines(store, memory, 1..=MAX_LINE_NUMBER)?;
        report.warn(moved.iter().map(|lines| format!("{}, and that memory stays", lines.describe())));
    }
    if let Some(period) = target.recent_period() {
        let places = store.places_reported(&period)?;
        report.warn(
            places
                .iter()
                .map(|place| format!("the place {}, which was set in that time, goes too", quoted(place))),
        );
    }

    let deleted: HashSet<MemoryKey> = deletions.iter().map(|deletion| deletion.memory.key).collect();
    let recordings = deletions.iter().filter(|deletion| !deletion.memory.is_note());
    let lines: Vec<_> =
        recordings.flat_map(|each| each.lines.iter().map(|line| (each.memory.key, line))).collect();
    let mut notes = Vec::new();
    for key in quoting_notes(store, &lines)? {
        if !deleted.contains(&key) && target.last_line_shown(store, key)? > 0 {
            notes.extend(store.memory(key)?.map(Deletion::of_note));
        }
    }
    report.quoting_notes = notes.len() as u32;
    for Deletion { memory: note, .. } in notes.iter().take(MAX_LISTED) {
        report.first_quoting_notes.push((note.id.clone(), text_of_note(store, note.key)?));
    }
    Ok((report, deletions, notes))
}

/// The parts of `span` in which the spool's audio goes.
fn queued_parts(target: &Target, span: AudioSpan) -> Vec<AudioSpan> {
    if target.ends_at_moment { target.until_moment(&span) } else { vec![span] }
}

fn change_for(deletion: &Deletion) -> Change {
    Change::Delete { lines: deletion.numbers(), cause: Cause::Forgotten }
}
