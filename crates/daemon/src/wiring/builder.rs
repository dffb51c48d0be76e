//! What every stage is built from, and the small handles that several of them get.

use std::sync::Arc;

use earmark_core::ports::Clock;

use crate::ingest::capacity::Capacity;
use crate::ingest::recorder::RecorderFactory;
use crate::library::Library;
use crate::library::audio::AudioFiles;
use crate::library::marking::Marker;
use crate::library::retention::Retention;
use crate::library::scrub::Scrubber;
use crate::runtime::disk_space::DiskSpace;
use crate::runtime::error::Result;
use crate::runtime::home::{Home, HomeLock};
use crate::runtime::integrations::Integrations;
use crate::runtime::last_failure::LastFailure;
use crate::runtime::models::Models;
use crate::runtime::policy::Policy;
use crate::runtime::signal::Shutdown;
use crate::runtime::speech_queue::SpeechQueue;
use crate::runtime::workers::Workers;

/// What the stages are built from. It exists only while the daemon starts.
pub(super) struct Builder<'a> {
    pub home: Arc<HomeLock>,
    pub policy: Policy,
    pub integrations: Integrations,
    pub clock: Arc<dyn Clock>,
    pub models: Models,
    pub library: Library,
    pub queue: SpeechQueue,
    pub retention: Retention,
    pub audio_files: AudioFiles,
    pub workers: &'a Workers,
    pub shutdown: Shutdown,
    /// One for each job that has been started, so that `status` can report them all.
    pub failures: Vec<LastFailure>,
}

impl Builder<'_> {
    /// Starts a job that runs once a second. While it fails, `status` shows `headline` and the cause.
    pub(super) fn start_periodic(
        &mut self,
        name: &str,
        headline: &'static str,
        mut job: impl FnMut() -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let failure = self.new_failure(headline);
        self.workers.spawn_periodic(name, move || failure.record(&job()))
    }

    pub(super) fn new_failure(&mut self, headline: &'static str) -> LastFailure {
        let failure = LastFailure::new(headline);
        self.failures.push(failure.clone());
        failure
    }

    pub(super) fn disk(&self) -> DiskSpace {
        DiskSpace { home: Home::clone(&self.home), reserve_bytes: self.policy.reserve_bytes }
    }

    pub(super) fn capacity(&self) -> Capacity {
        Capacity { disk: self.disk(), queue: self.queue.clone(), backlog_cap: self.policy.backlog_cap }
    }

    pub(super) fn recorders(&self) -> RecorderFactory {
        RecorderFactory {
            queue: self.queue.clone(),
            voice_activity: self.models.voice_activity.clone(),
            voiceprint: self.models.voiceprint.clone(),
        }
    }

    pub(super) fn marker(&self) -> Marker {
        Marker {
            library: self.library.clone(),
            voiceprint: self.models.voiceprint.clone(),
            scrubber: self.scrubber(),
            shutdown: self.shutdown.clone(),
        }
    }

    pub(super) fn scrubber(&self) -> Scrubber {
        Scrubber { library: self.library.clone(), queue: self.queue.clone(), audio: self.audio_files.clone() }
    }
}
