//! The recognition thread: takes clips from the spool, stores their lines, and then deletes their audio.

use std::sync::Arc;
use std::time::Duration;

use earmark_core::ports::{Clock, SpeakerSegmenter, Transcriber, VoiceActivity, VoiceEncoder};
use earmark_core::text::right_spellings;
use earmark_core::time::{Backoff, DAY, MINUTE, Millis};
use earmark_store::Clip;

use super::batch;
use super::storing::LineWriter;
use super::transcription::ClipTranscriber;
use super::voice_wait::VoiceWait;
use crate::library::Library;
use crate::pipeline::drafts::Drafts;
use crate::pipeline::grouping::Grouping;
use crate::pipeline::ignoring::VoiceFilter;
use crate::pipeline::languages::RecentLanguages;
use crate::pipeline::speech_levels::SpeechLevels;
use crate::runtime::error::{Error, Result};
use crate::runtime::last_failure::LastFailure;
use crate::runtime::models::ModelSlot;
use crate::runtime::signal::Shutdown;
use crate::runtime::speech_queue::SpeechQueue;

/// A clip that has failed, or crashed the daemon, this often is set aside, so that the others can go on.
const MAX_ATTEMPTS: u32 = 5;
/// Such a clip is tried again after this delay, and then daily, since each crash may have had another cause.
const SET_ASIDE_DELAY: Millis = 10 * MINUTE;
/// How often an idle worker looks for a clip that was set aside and is due again.
const IDLE_INTERVAL: Duration = Duration::from_secs(60);
/// How often it looks again at clips that are held back until their neighbours come.
const HELD_INTERVAL: Duration = Duration::from_secs(1);
/// The delay after a failure. It grows only while the database fails, since a bad clip must not delay the next.
const FAILURE_BACKOFF: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(30));

pub(crate) struct RecognitionWorker {
    pub library: Library,
    pub queue: SpeechQueue,
    pub clock: Arc<dyn Clock>,
    pub grouping: Grouping,
    pub drafts: Drafts,
    pub languages: RecentLanguages,
    pub voice_activity: ModelSlot<dyn VoiceActivity>,
    pub speech: ModelSlot<dyn Transcriber>,
    pub voiceprint: ModelSlot<dyn VoiceEncoder>,
    pub voice_wait: VoiceWait,
    pub voice_filter: VoiceFilter,
    pub segmentation: Option<ModelSlot<dyn SpeakerSegmenter>>,
    pub levels: SpeechLevels,
    pub line_writer: LineWriter,
    pub failure: LastFailure,
    pub shutdown: Shutdown,
}

impl RecognitionWorker {
    /// Completes what the last run left half done. It must run before the daemon answers any request.
    pub fn recover(&self) {
        // On a full disk this fails, and queries must still work. `run` tries again before it takes a clip.
        let outcome = self.delete_recognised_audio().and_then(|()| self.grouping.finish_due());
        self.failure.record(&outcome);
    }

    pub fn run(mut self) {
        let signals = [&self.queue.changed, self.speech.load_ended(), self.voiceprint.load_ended()];
        let waiter = self.shutdown.waiter(&signals);
        let mut backoff = FAILURE_BACKOFF;
        while !self.shutdown.is_requested() {
            let outcome = match self.reason_to_wait() {
                Ok(Some(reason)) => {
                    self.failure.record(&Err::<(), _>(reason));
                    waiter.wait(HELD_INTERVAL);
                    continue;
                }
                Ok(None) => self.recognise_next_batch(),
                Err(error) => Err(error),
            };
            self.failure.record(&outcome);
            if !matches!(outcome, Err(Error::Store(_))) {
                backoff.reset();
            }
            match outcome {
                Ok(true) => {}
                Ok(false) if self.queue.spool().backlog("").is_ok_and(|backlog| backlog > 0) => {
                    waiter.wait(HELD_INTERVAL)
                }
                Ok(false) => waiter.wait(IDLE_INTERVAL),
                Err(_) => self.shutdown.sleep(backoff.next_delay()),
            }
        }
    }

    /// The wait for the voiceprint model begins only when nothing else is missing.
    fn reason_to_wait(&mut self) -> Result<Option<String>> {
        if self.speech.ready().is_none() {
            return Ok(None);
        }
        match self.voice_filter.obstacle()? {
            None => self.voice_wait.reason(),
            obstacle => Ok(obstacle),
        }
    }

    /// Returns whether there was anything to do.
    fn recognise_next_batch(&self) -> Result<bool> {
        if self.failure.cause().is_some() {
            self.delete_recognised_audio()?;
        }
        let Some(transcriber) = self.speech.ready() else { return Ok(false) };
        let Some(voiceprint) = self.voiceprint.outcome() else { return Ok(false) };
        let voice_encoder = voiceprint.as_deref().ok();
        // The segmentation model is not waited for, since recognition works without it.
        let segmenter = self.segmentation.as_ref().and_then(ModelSlot::ready);
        let groups = batch::next(self.queue.spool(), self.clock.now(), transcriber.window())?;
        let clips = groups.concat();
        let Some(first) = clips.first() else { return Ok(false) };
        if first.attempts >= MAX_ATTEMPTS {
            self.set_aside(first)?;
            return Ok(true);
        }

        // The attempt is counted first, because a crash inside a model leaves no chance to count it afterwards.
        self.set_attempts(&clips, 1)?;
        let spellings = self.library.read(|store| store.spellings())?;
        transcriber.prefer_spellings(&right_spellings(&spellings));
        let clip_transcriber = ClipTranscriber {
            spool: self.queue.spool(),
            levels: &self.levels,
            voice_activity: &self.voice_activity,
            transcriber: &*transcriber,
            voice_encoder,
            voice_filter: &self.voice_filter,
            segmenter: segmenter.as_deref(),
        };
        let device = &first.stream.device;
        let languages = self.languages.of(device);
        let mut turns = Vec::new();
        for of_group in batch::on_two_threads(&groups, |group| clip_transcriber.transcribe(group, &languages))
        {
            turns.extend(of_group?);
        }
        for language in turns.iter().filter_map(|(_, turn)| turn.transcript.settled_language.clone()) {
            self.languages.add(device, language);
        }
        let stored = self.line_writer.store(&clips, turns, voice_encoder, &spellings);
        if let Err(error) = stored.and_then(|()| self.delete_recognised_audio()) {
            // A full disk is not the fault of these clips, so this attempt does not count against them.
            self.set_attempts(&clips, 0).ok();
            return Err(error);
        }
        self.grouping.finish_due()?;
        Ok(true)
    }

    /// Stores each clip's count of attempts, as it was when the clip was read, plus `extra`.
    fn set_attempts(&self, clips: &[Clip], extra: u32) -> Result<()> {
        let counts: Vec<_> = clips.iter().map(|clip| (clip.id(), clip.attempts + extra)).collect();
        Ok(self.queue.spool().set_attempts(&counts, None)?)
    }

    fn set_aside(&self, clip: &Clip) -> Result<()> {
        tracing::error!("an utterance failed {MAX_ATTEMPTS} times and is set aside");
        let delay = if clip.was_set_aside { DAY } else { SET_ASIDE_DELAY };
        // It keeps one attempt for its next try.
        self.queue.spool().set_attempts(&[(clip.id(), MAX_ATTEMPTS - 1)], Some(self.clock.now() + delay))?;
        self.queue.changed.notify();
        Ok(())
    }

    /// Deletes the clips that the store's receipt lists as done. This keeps a crash from doubling their lines.
    fn delete_recognised_audio(&self) -> Result<()> {
        let clips = self.library.read(|store| store.recognised_clips())?;
        self.queue.spool().delete_clips(&clips)?;
        self.drafts.remove(&clips);
        self.queue.changed.notify();
        Ok(())
    }
}
