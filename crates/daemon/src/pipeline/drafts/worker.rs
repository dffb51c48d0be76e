//! The thread that makes drafts.

use std::time::{Duration, Instant};

use earmark_core::ports::Transcriber;
use earmark_core::text::respelled;

use super::cache::Drafts;
use crate::library::Library;
use crate::pipeline::echo::parts_without_echo;
use crate::pipeline::grouping::Grouping;
use crate::pipeline::ignoring::VoiceFilter;
use crate::pipeline::languages::RecentLanguages;
use crate::runtime::error::Result;
use crate::runtime::models::ModelSlot;
use crate::runtime::signal::Shutdown;
use crate::runtime::speech_queue::SpeechQueue;

/// While clips wait for recognition, drafting sleeps this many times as long as it worked, to leave them the CPU.
const SLEEP_FACTOR: u32 = 2;

pub(crate) struct DraftWorker {
    pub drafts: Drafts,
    pub library: Library,
    pub queue: SpeechQueue,
    pub grouping: Grouping,
    pub languages: RecentLanguages,
    pub voice_filter: VoiceFilter,
    /// The first of these that is loaded makes the drafts.
    pub transcribers: Vec<ModelSlot<dyn Transcriber>>,
    pub shutdown: Shutdown,
}

impl DraftWorker {
    pub fn run(self) {
        let requests = self.shutdown.waiter(&[&self.drafts.requested]);
        let queue_changes = self.shutdown.waiter(&[&self.queue.changed]);
        while !self.shutdown.is_requested() {
            let Some(request) = self.drafts.unanswered_request() else {
                requests.wait(Duration::MAX);
                continue;
            };
            let began = Instant::now();
            if let Err(error) = self.refresh() {
                tracing::warn!("cannot draft pending words: {error}");
            }
            self.drafts.answer(request);
            let is_backlog_empty = || matches!(self.queue.spool().backlog(""), Ok(0));
            queue_changes.wait_until(began.elapsed() * SLEEP_FACTOR, is_backlog_empty);
        }
    }

    fn refresh(&self) -> Result<()> {
        let Some(transcriber) = self.transcribers.iter().find_map(ModelSlot::ready) else { return Ok(()) };
        let spool = self.queue.spool();
        for clip in self.drafts.outdated_clips()? {
            // A clip that recognition has tried more than once may be one that crashes the model.
            if clip.attempts > 1 {
                continue;
            }
            let audio = spool.audio(&clip)?;
            let parts = parts_without_echo(spool, &clip, &audio)?;
            let speech: Vec<f32> = parts.into_iter().flat_map(|part| &audio[part]).copied().collect();
            let text = if speech.is_empty()
                || !self.voice_filter.allows_draft(&clip.stream.device, clip.start(), &speech)?
            {
                String::new()
            } else {
                transcriber.transcribe(&speech, &self.languages.of(&clip.stream.device))?.text
            };
            if !text.is_empty() {
                self.grouping.reserve_memory(&clip)?;
            }
            self.drafts.set(&clip, respelled(text, &self.library.read(|store| store.spellings())?));
        }
        Ok(())
    }
}
