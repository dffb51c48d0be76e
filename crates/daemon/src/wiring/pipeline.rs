//! Starts the workers that turn speech into memories, and the loading of their models.

use std::sync::Arc;
use std::time::Duration;

use earmark_core::ports::PowerSupply;

use super::builder::Builder;
use crate::library::audio::AudioKeeping;
use crate::pipeline::drafts::{DraftWorker, Drafts};
use crate::pipeline::embedding::{EmbeddingProgress, EmbeddingWorker, ModelLoading};
use crate::pipeline::expected_streams::ExpectedStreams;
use crate::pipeline::grouping::Grouping;
use crate::pipeline::idle_models::IdleModels;
use crate::pipeline::ignoring::VoiceFilter;
use crate::pipeline::languages::RecentLanguages;
use crate::pipeline::reading::{Reading, ReadingWorker};
use crate::pipeline::recognition::{LineSubscribers, LineWriter, RecognitionWorker, VoiceWait, WaitState};
use crate::pipeline::second_pass::{Conditions, SecondPass, SecondPassWorker, WindowHearing};
use crate::pipeline::speech_levels::SpeechLevels;
use crate::runtime::error::Result;
use crate::runtime::home::HomeHolder;
use crate::runtime::last_failure::LastFailure;
use crate::runtime::models::{ModelSlot, with_retries};

/// What the stages above use of the running pipeline.
pub(super) struct Pipeline {
    pub grouping: Grouping,
    pub drafts: Drafts,
    pub embedding: EmbeddingProgress,
    pub languages: RecentLanguages,
    pub levels: SpeechLevels,
    pub voice_filter: VoiceFilter,
    pub reading: Reading,
    pub line_subscribers: LineSubscribers,
    pub recognition_failure: LastFailure,
}

impl Builder<'_> {
    pub(super) fn start_pipeline(&mut self) -> Result<Pipeline> {
        let embedding = EmbeddingProgress {
            clock: self.clock.clone(),
            loading: match self.home.holder() {
                HomeHolder::Daemon => ModelLoading::InBackgroundSince(self.clock.uptime()),
                HomeHolder::Command => ModelLoading::OnDemand,
            },
            library: self.library.clone(),
            text_model: self.models.text.clone(),
            failure: self.new_failure("embedding failed"),
            shutdown: self.shutdown.clone(),
        };
        let pipeline = Pipeline {
            grouping: Grouping {
                library: self.library.clone(),
                queue: self.queue.clone(),
                clock: self.clock.clone(),
                gap: self.policy.gap,
                expected_streams: ExpectedStreams { daemon_started: self.clock.now(), gap: self.policy.gap },
            },
            drafts: Drafts::new(self.queue.clone()),
            recognition_failure: self.new_failure("recognition is held up"),
            reading: Reading {
                library: self.library.clone(),
                clock: self.clock.clone(),
                embedding: embedding.clone(),
                model: self.models.reader.clone(),
                turn: Arc::default(),
                shutdown: self.shutdown.clone(),
            },
            embedding,
            languages: RecentLanguages::default(),
            levels: SpeechLevels::default(),
            voice_filter: VoiceFilter {
                library: self.library.clone(),
                voiceprint: self.models.voiceprint.clone(),
                sightings: Arc::default(),
            },
            line_subscribers: LineSubscribers::default(),
        };
        let line_writer = LineWriter {
            library: self.library.clone(),
            queue: self.queue.clone(),
            clock: self.clock.clone(),
            grouping: pipeline.grouping.clone(),
            audio: AudioKeeping {
                files: self.audio_files.clone(),
                max_age: self.policy.keep_audio,
                clock: self.clock.clone(),
                disk: self.disk(),
                failure: self.new_failure("keeping audio failed"),
            },
            subscribers: pipeline.line_subscribers.clone(),
        };
        let recognition = RecognitionWorker {
            library: self.library.clone(),
            queue: self.queue.clone(),
            clock: self.clock.clone(),
            grouping: pipeline.grouping.clone(),
            drafts: pipeline.drafts.clone(),
            languages: pipeline.languages.clone(),
            voice_filter: pipeline.voice_filter.clone(),
            voice_activity: self.models.voice_activity.clone(),
            speech: self.models.speech.clone(),
            voiceprint: self.models.voiceprint.clone(),
            voice_wait: VoiceWait {
                library: self.library.clone(),
                queue: self.queue.clone(),
                clock: self.clock.clone(),
                voiceprint: self.models.voiceprint.clone(),
                max_backlog: self.policy.backlog_cap / 2,
                state: WaitState::default(),
            },
            segmentation: self.models.segmentation.clone(),
            levels: pipeline.levels.clone(),
            line_writer,
            failure: pipeline.recognition_failure.clone(),
            shutdown: self.shutdown.clone(),
        };
        recognition.recover();
        self.workers.spawn("recognition", || recognition.run())?;

        let embedding = EmbeddingWorker {
            library: self.library.clone(),
            text_model: self.models.text.clone(),
            failure: pipeline.embedding.failure.clone(),
            shutdown: self.shutdown.clone(),
        };
        self.workers.spawn("embedding", || embedding.run())?;
        let grouping = pipeline.grouping.clone();
        self.start_periodic("grouping", "finishing memories failed", move || grouping.finish_due())?;
        let (marker, failure) = (self.marker(), self.new_failure("marking old lines failed"));
        self.workers.spawn("marking", move || failure.record(&marker.resume_when_loaded()))?;
        Ok(pipeline)
    }

    pub(super) fn start_second_pass(&mut self, power: Arc<dyn PowerSupply>) -> Result<SecondPass> {
        let model = self.models.second_pass.clone();
        let model_name = model.as_ref().map(|model| model.name().to_owned());
        let (handle, requests) = SecondPass::new(self.library.clone(), model_name, self.policy.keep_audio);
        let Some(model) = model else { return Ok(handle) };
        let worker = SecondPassWorker {
            handle: handle.clone(),
            requests,
            library: self.library.clone(),
            clock: self.clock.clone(),
            hearing: WindowHearing {
                files: self.audio_files.clone(),
                model,
                voice_activity: self.models.voice_activity.clone(),
            },
            return_freed_memory: self.models.return_freed_memory,
            conditions: match self.home.holder() {
                HomeHolder::Daemon => Some(Conditions { queue: self.queue.clone(), power }),
                HomeHolder::Command => None,
            },
            failure: self.new_failure("the second pass failed"),
            shutdown: self.shutdown.clone(),
        };
        self.workers.spawn("second pass", || worker.run())?;
        Ok(handle)
    }

    pub(super) fn start_loading_models(&self) -> Result<()> {
        self.start_loading(&self.models.voice_activity)?;
        if let Some(segmentation) = &self.models.segmentation {
            self.start_loading(segmentation)?;
        }
        self.start_loading(&self.models.speech)?;
        self.start_loading(&self.models.voiceprint)?;
        self.start_loading(&self.models.text)?;
        if let Some(pending_speech) = &self.models.pending_speech {
            self.start_loading(pending_speech)?;
        }
        self.start_fetching_better_speech_model()?;
        let mut idle_models = IdleModels {
            clock: self.clock.clone(),
            transcribers: self.models.pending_speech.iter().chain([&self.models.speech]).cloned().collect(),
            return_freed_memory: self.models.return_freed_memory,
            period_began: self.clock.uptime(),
        };
        self.workers.spawn_periodic("idle models", move || idle_models.unload_if_due())
    }

    /// This download is the largest, so it begins only once speech can be heard without it.
    fn start_fetching_better_speech_model(&self) -> Result<()> {
        let (speech, shutdown) = (self.models.speech.clone(), self.shutdown.clone());
        self.workers.spawn_detached("load", move || {
            shutdown.waiter(&[speech.load_ended()]).wait_until(Duration::MAX, || speech.ready().is_some());
            if let Some(transcriber) = speech.ready() {
                with_retries(&shutdown, || transcriber.fetch_better_model());
            }
        })
    }

    fn start_loading<T: ?Sized + Send + Sync + 'static>(&self, slot: &ModelSlot<T>) -> Result<()> {
        let (slot, shutdown) = (slot.clone(), self.shutdown.clone());
        self.workers.spawn_detached("load", move || slot.load_with_retries(&shutdown))
    }

    pub(super) fn start_drafts(&self, pipeline: &Pipeline) -> Result<()> {
        let worker = DraftWorker {
            drafts: pipeline.drafts.clone(),
            library: self.library.clone(),
            queue: self.queue.clone(),
            grouping: pipeline.grouping.clone(),
            languages: pipeline.languages.clone(),
            voice_filter: pipeline.voice_filter.clone(),
            transcribers: self.models.pending_speech.iter().chain([&self.models.speech]).cloned().collect(),
            shutdown: self.shutdown.clone(),
        };
        self.workers.spawn("drafts", || worker.run())
    }

    pub(super) fn start_reading(&mut self, pipeline: &Pipeline) -> Result<()> {
        let Some(model) = self.models.reader.clone() else { return Ok(()) };
        let failure = self.new_failure("the summary endpoint failed, and will be tried again");
        let worker = ReadingWorker { reading: pipeline.reading.clone(), model, failure };
        self.workers.spawn_detached("reading", || worker.run())
    }
}
