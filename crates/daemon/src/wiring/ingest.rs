//! Starts the inputs.

use std::sync::Arc;

use earmark_core::ports::Notifier;

use super::builder::Builder;
use crate::ingest::alert::CaptureAlert;
use crate::ingest::bridge::{Bridges, PrivacyFilter, SessionContext};
use crate::ingest::capture::{CaptureWorker, OpenSource};
use crate::ingest::local_input::{InputKind, LocalInput};
use crate::ingest::muting::Muting;
use crate::ingest::pauses::Pauses;
use crate::ingest::sources::Sources;
use crate::runtime::error::Result;

impl Builder<'_> {
    pub(super) fn start_ingest(
        &mut self,
        pauses: Pauses,
        microphone: Option<OpenSource>,
        playback: Option<OpenSource>,
    ) -> Result<Sources> {
        let muting = Muting::new(self.clock.clone());
        let bridges = Arc::new(Bridges::new(SessionContext {
            library: self.library.clone(),
            queue: self.queue.clone(),
            clock: self.clock.clone(),
            recorders: self.recorders(),
            capacity: self.capacity(),
            zeros: Default::default(),
            privacy_filter: PrivacyFilter {
                library: self.library.clone(),
                queue: self.queue.clone(),
                pauses: pauses.clone(),
                muting: muting.clone(),
                retention: self.retention.clone(),
            },
        }));
        let sources = Sources {
            microphone: self.start_input(
                "microphone",
                InputKind::Microphone,
                microphone,
                &pauses,
                &muting,
            )?,
            playback: self.start_input("playback", InputKind::Playback, playback, &pauses, &muting)?,
            bridges,
            pauses,
            muting,
        };
        let watched = sources.clone();
        self.start_periodic("stalls", "saving the end of an utterance failed", move || {
            watched.end_stalled_utterances()
        })?;
        Ok(sources)
    }

    fn start_input(
        &self,
        name: &str,
        kind: InputKind,
        open_source: Option<OpenSource>,
        pauses: &Pauses,
        muting: &Muting,
    ) -> Result<Arc<LocalInput>> {
        let input = Arc::new(LocalInput::new(kind, self.clock.clone(), pauses.clone(), self.recorders()));
        if let Some(open_source) = open_source {
            let worker = CaptureWorker {
                input: Arc::clone(&input),
                open_source,
                clock: self.clock.clone(),
                pauses: pauses.clone(),
                muting: muting.clone(),
                capacity: self.capacity(),
                voice_activity: self.models.voice_activity.clone(),
                shutdown: self.shutdown.clone(),
            };
            worker.start(name, self.workers)?;
        }
        Ok(input)
    }

    pub(super) fn start_alert(&mut self, sources: &Sources, notifier: Arc<dyn Notifier>) -> Result<()> {
        let mut alert = CaptureAlert::new(sources.clone(), self.clock.clone(), notifier);
        self.workers.spawn_periodic("alert", move || alert.tick())
    }
}
