//! Starts pausing, forgetting, and the deletion of what has grown too old.

use std::sync::Arc;
use std::time::Duration;

use earmark_store::ExpirySettings;

use super::builder::Builder;
use super::pipeline::Pipeline;
use crate::ingest::pauses::Pauses;
use crate::ingest::sources::Sources;
use crate::library::calendars::SharedAgenda;
use crate::privacy::audio_expiry::AudioExpiry;
use crate::privacy::cleanup::Cleanup;
use crate::privacy::ending::{END_TIMEOUT, Ending};
use crate::privacy::expiry_warnings::expiry_warnings;
use crate::privacy::forgetting::Forgetting;
use crate::privacy::pause::{PauseControl, PauseJournal, PauseWorker};
use crate::runtime::error::{Error, Result};
use crate::runtime::home::HomeHolder;

pub(super) struct Privacy {
    pub ending: Ending,
    pub pause_control: PauseControl,
    pub forgetting: Forgetting,
}

impl Builder<'_> {
    pub(super) fn load_pauses(&self, agenda: SharedAgenda) -> Result<(Pauses, PauseJournal)> {
        let quiet_hours = self.policy.quiet_hours.clone();
        let pauses =
            self.library.read(|store| Pauses::load(store, self.clock.clone(), quiet_hours, agenda))?;
        let journal = PauseJournal::open(self.home.run_folder(), pauses.clone());
        Ok((pauses, journal.map_err(Error::io("read the journal of pauses"))?))
    }

    pub(super) fn start_privacy(
        &mut self,
        pipeline: &Pipeline,
        sources: &Sources,
        journal: PauseJournal,
    ) -> Result<Privacy> {
        let ending = Ending {
            library: self.library.clone(),
            queue: self.queue.clone(),
            clock: self.clock.clone(),
            sources: sources.clone(),
            grouping: pipeline.grouping.clone(),
            speech: self.models.speech.clone(),
            // A command has no speech model loaded, so waiting for recognition would be in vain.
            recognition_timeout: match self.home.holder() {
                HomeHolder::Daemon => END_TIMEOUT,
                HomeHolder::Command => Duration::ZERO,
            },
            shutdown: self.shutdown.clone(),
        };
        let pause_control = PauseControl {
            journal: Arc::new(journal),
            pauses: sources.pauses.clone(),
            library: self.library.clone(),
            ending: ending.clone(),
            save_failure: self.new_failure("saving a pause failed"),
            shutdown: self.shutdown.clone(),
        };
        let pause_worker = PauseWorker {
            journal: Arc::clone(&pause_control.journal),
            library: self.library.clone(),
            sources: sources.clone(),
            ending: ending.clone(),
            failure: pause_control.save_failure.clone(),
            shutdown: self.shutdown.clone(),
        };
        self.workers.spawn("pauses", || pause_worker.run())?;

        let cleanup = Cleanup {
            library: self.library.clone(),
            queue: self.queue.clone(),
            clock: self.clock.clone(),
            retention: self.retention.clone(),
            scrubber: self.scrubber(),
            applies_retention: self.home.holder() == HomeHolder::Daemon,
        };
        self.start_periodic("cleanup", "cleaning up failed", cleanup.into_job())?;
        let forgetting = Forgetting {
            library: self.library.clone(),
            queue: self.queue.clone(),
            clock: self.clock.clone(),
            sources: sources.clone(),
            expected_streams: pipeline.grouping.expected_streams,
            drafts: pipeline.drafts.clone(),
            voiceprint: self.models.voiceprint.clone(),
            scrubber: self.scrubber(),
        };
        Ok(Privacy { ending, pause_control, forgetting })
    }

    /// Only the daemon deletes by age. A command may have been given other settings, so it only warns of them.
    pub(super) fn start_expiry(&mut self) -> Result<()> {
        let settings =
            ExpirySettings { keep_audio: self.policy.keep_audio, retention: self.policy.retention };
        for warning in self.library.read(|store| expiry_warnings(store, settings, &self.retention))? {
            tracing::warn!("{warning}");
        }
        if self.home.holder() == HomeHolder::Command {
            return Ok(());
        }
        // On a full disk this fails, and the warnings are then only repeated.
        self.library.write(|store| store.set_expiry_settings(settings)).ok();
        let expiry = AudioExpiry {
            library: self.library.clone(),
            files: self.audio_files.clone(),
            retention: self.retention.clone(),
            disk: self.disk(),
            max_age: self.policy.keep_audio,
        };
        // The first run comes before any request, so that nobody can play audio that should be gone.
        let failure = self.new_failure("deleting kept audio failed");
        failure.record(&self.audio_files.reconcile().and(expiry.run()));
        if self.policy.keep_audio == 0 && failure.cause().is_none() {
            return Ok(());
        }
        self.workers.spawn_periodic("audio expiry", move || failure.record(&expiry.run()))
    }
}
