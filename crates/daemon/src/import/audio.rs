//! Imports an audio file, through the same recorder, spool and recognition as live speech.
//!
//! Its memories stay hidden until all of it is done. When an interrupted import is run again, it goes on
//! after its last line. The memories that it replaces stay until the transaction that finishes the new ones.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use earmark_core::model::device;
use earmark_core::model::memory::Memory;
use earmark_core::model::unclear;
use earmark_core::ports::{Fault, SpeakerSegmenter, Transcriber};
use earmark_core::text::counted;
use earmark_core::time::{MINUTE, Millis};
use earmark_store::{Reader, Stream, Writer};
use parking_lot::Mutex;

use crate::ingest::recorder::RecorderFactory;
use crate::library::Library;
use crate::library::revise::{Cause, Change, move_voiceprints, revise};
use crate::library::scrub::Scrubber;
use crate::pipeline::embedding::EmbeddingProgress;
use crate::pipeline::grouping;
use crate::pipeline::languages::RecentLanguages;
use crate::runtime::disk_space::DiskSpace;
use crate::runtime::error::{Error, Result};
use crate::runtime::last_failure::LastFailure;
use crate::runtime::models::ModelSlot;
use crate::runtime::signal::Shutdown;
use crate::runtime::speech_queue::SpeechQueue;

/// Reading the file waits while this much of it awaits recognition. That keeps the spool small, and still leaves
/// recognition a whole batch each time.
const READ_AHEAD: Millis = 5 * MINUTE;
const ALL_TIME: Range<Millis> = Millis::MIN..Millis::MAX;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);
/// The import gives up when recognition has been failing for this many progress intervals in a row.
const MAX_FAILING_INTERVALS: u32 = 20;

/// The devices of the audio files that are being imported now.
#[derive(Clone, Default)]
pub(crate) struct RunningImports(Arc<Mutex<HashSet<String>>>);

impl RunningImports {
    pub fn contains(&self, device: &str) -> bool {
        self.0.lock().contains(device)
    }
}

pub(crate) struct AudioImportOptions {
    /// The file's SHA-256, by which the same file is known again.
    pub fingerprint: String,
    /// When the file's first sample was captured.
    pub started: Millis,
    pub replace: bool,
}

pub(crate) struct ImportedAudio {
    pub memories: Vec<Memory>,
    pub already_imported: bool,
    pub warnings: Vec<String>,
}

/// Is told how far into the file recognition has come. It fails when the client has gone, which ends the import.
type ReportProgress<'a> = &'a dyn Fn(Millis) -> Result<()>;

pub(crate) struct AudioImports {
    pub library: Library,
    pub queue: SpeechQueue,
    pub recorders: RecorderFactory,
    pub speech: ModelSlot<dyn Transcriber>,
    pub segmentation: Option<ModelSlot<dyn SpeakerSegmenter>>,
    pub disk: DiskSpace,
    pub scrubber: Scrubber,
    pub embedding: EmbeddingProgress,
    pub languages: RecentLanguages,
    pub recognition_failure: LastFailure,
    pub running: RunningImports,
    pub shutdown: Shutdown,
}

impl AudioImports {
    /// Returns when the file's memories are finished and searchable.
    pub fn import(
        &self,
        options: &AudioImportOptions,
        audio: impl Iterator<Item = Result<Vec<f32>>>,
        report: ReportProgress,
    ) -> Result<ImportedAudio> {
        let fingerprint = &options.fingerprint;
        if fingerprint.len() != 64 || !fingerprint.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::invalid("fingerprint must be a SHA-256, as 64 hex digits"));
        }
        let device = device::audio_file(&fingerprint.to_ascii_lowercase());
        if !self.running.0.lock().insert(device.clone()) {
            return Err(Error::Conflict("this recording is being imported already".to_owned()));
        }
        let outcome = self.import_as(&device, options, audio, report);
        self.languages.clear(&device);
        self.running.0.lock().remove(&device);
        outcome
    }

    fn import_as(
        &self,
        device: &str,
        options: &AudioImportOptions,
        audio: impl Iterator<Item = Result<Vec<f32>>>,
        report: ReportProgress,
    ) -> Result<ImportedAudio> {
        let stored = self.library.read(|store| StoredMemories::of(store, device))?.finished;
        let was_imported = !stored.is_empty();
        if was_imported && !options.replace {
            let warnings = Vec::from_iter(self.wait_for_vectors(&stored)?);
            return Ok(ImportedAudio { memories: stored, already_imported: true, warnings });
        }
        let mut recorder = self.recorders.start(Stream::new(device, options.started, false)?, 0)?;
        let transcriber = self.speech.load()?;
        let mut warnings = Vec::from_iter(transcriber.warning());
        if let Some(Err(fault)) = self.segmentation.as_ref().map(ModelSlot::load) {
            warnings.push(format!("quick changes of speaker may be missed, since {fault}"));
        }
        if let Err(fault) = self.recorders.voiceprint.load() {
            warnings.push(format!("no line is marked, since {fault}"));
        }

        self.disk.check()?;
        recorder.skip_before = self.resume(device, options.started, report)?;
        for samples in audio {
            match samples {
                Ok(samples) => recorder.push(&samples)?,
                Err(error) => return recorder.save(None).and(Err(error)),
            }
            recorder.save_if_due()?;
            self.wait_for_backlog(device, READ_AHEAD, report)?;
        }
        recorder.finish(None)?;
        self.wait_for_backlog(device, 0, report)?;

        let failed = self.queue.spool().count_set_aside(Some(device))? as usize;
        if failed > 0 {
            let problem = format!("{} could not be recognised", counted(failed, "utterance", "utterances"));
            if was_imported {
                return Err(Error::Conflict(format!(
                    "{problem}, so the earlier import is kept; try again, or forget its memories first"
                )));
            }
            warnings.push(problem);
        }
        self.queue.spool().discard(Some(device), &ALL_TIME)?;
        let stray = self.library.read(|store| store.stray_unclear_speech(Some(device), Millis::MIN))?;
        if !stray.is_empty() {
            warnings.push(format!("outside its memories, the file has {}", unclear::describe(&stray)));
        }
        let memories = self.library.write(|store| finish(store, device))?;
        if !stray.is_empty() {
            self.scrubber.audio.reconcile()?;
        }
        if was_imported && let Err(error) = self.scrubber.finish_deletion() {
            warnings.push(format!("the earlier import is replaced: {error}"));
        }
        warnings.extend(self.wait_for_vectors(&memories)?);
        Ok(ImportedAudio { memories, already_imported: false, warnings })
    }

    /// Moves what an earlier attempt stored to this attempt's start time, and returns where its lines end.
    fn resume(&self, device: &str, started: Millis, report: ReportProgress) -> Result<Millis> {
        self.queue.spool().retry_now(device)?;
        self.queue.changed.notify();
        self.wait_for_backlog(device, 0, report)?;
        self.queue.spool().discard(Some(device), &ALL_TIME)?;
        self.library.write(|store| {
            let earlier_start = store.import_anchor(device)?;
            let mut recognised_until = Millis::MIN;
            for memory in StoredMemories::of(store, device)?.unfinished {
                if let Some(earlier_start) = earlier_start {
                    let shift = started - earlier_start;
                    store.shift_memory(memory.key, shift)?;
                    recognised_until = recognised_until.max(memory.ended + shift);
                } else {
                    // A part of the earlier attempt has been forgotten, so it cannot be continued.
                    revise(store, &memory, &Change::delete_all(Cause::Import))?;
                }
            }
            store.delete_stray_unclear_speech(Some(device), Millis::MAX)?;
            store.begin_import(device, started)?;
            Ok(recognised_until)
        })
    }

    /// Waits until at most `limit` of the file's speech awaits recognition.
    fn wait_for_backlog(&self, device: &str, limit: Millis, report: ReportProgress) -> Result<()> {
        let waiter = self.shutdown.waiter(&[&self.queue.changed]);
        let is_over_limit = || self.queue.spool().backlog(device).is_ok_and(|backlog| backlog > limit);
        let mut failing_intervals = 0;
        while !waiter.wait_until(PROGRESS_INTERVAL, || !is_over_limit()) {
            if self.shutdown.is_requested() {
                return Err(Error::Interrupted);
            }
            match self.recognition_failure.cause() {
                Some(cause) if failing_intervals >= MAX_FAILING_INTERVALS => return Err(Fault(cause).into()),
                Some(_) => failing_intervals += 1,
                None => failing_intervals = 0,
            }
            self.disk.check()?;
            if let Some(next_clip) = self.queue.spool().first_from(device, Millis::MIN)? {
                report(next_clip.start() - next_clip.stream.anchor)?;
            }
        }
        Ok(())
    }

    /// Returns a warning if the memories cannot be found by meaning.
    fn wait_for_vectors(&self, memories: &[Memory]) -> Result<Option<String>> {
        let revisions = memories.iter().map(|memory| memory.revision);
        match (revisions.clone().min(), revisions.max()) {
            (Some(first), Some(last)) => self.embedding.wait_for(first..=last),
            _ => Ok(None),
        }
    }
}

/// The memories of one audio file, oldest first.
struct StoredMemories {
    finished: Vec<Memory>,
    unfinished: Vec<Memory>,
}

impl StoredMemories {
    fn of(store: &Reader, device: &str) -> Result<Self> {
        let (finished, unfinished) = store.memories_of(device)?.into_iter().partition(Memory::is_finished);
        Ok(Self { finished, unfinished })
    }
}

/// Puts the new memories of a file in the place of its earlier ones, and returns them.
fn finish(store: &Writer, device: &str) -> Result<Vec<Memory>> {
    let stored = StoredMemories::of(store, device)?;
    for replaced in stored.finished {
        move_voiceprints(store, &replaced, &stored.unfinished)?;
        revise(store, &replaced, &Change::delete_all(Cause::Import))?;
    }
    for memory in &stored.unfinished {
        grouping::finish(store, memory)?;
    }
    store.delete_stray_unclear_speech(Some(device), Millis::MAX)?;
    store.complete_import(device)?;
    Ok(store.memories_of(device)?)
}
