//! Builds the parts that have no thread of their own, and only work when a request calls them.

use parking_lot::Mutex;

use super::builder::Builder;
use super::pipeline::Pipeline;
use super::privacy::Privacy;
use crate::import::{AudioImports, RecordImports, RunningImports};
use crate::ingest::sources::Sources;
use crate::library::audio::Playback;
use crate::library::enrolment::Enrolments;
use crate::pipeline::second_pass::SecondPass;
use crate::query::live::LiveView;
use crate::query::notes_folder::NotesFolder;
use crate::query::retrieval::Retrieval;
use crate::query::save_note::NoteSaver;
use crate::query::status::StatusReporter;
use crate::rpc::Stages;

impl Builder<'_> {
    pub(super) fn into_stages(
        self,
        pipeline: Pipeline,
        second_pass: SecondPass,
        sources: Sources,
        privacy: Privacy,
        notes_folder: NotesFolder,
    ) -> Stages {
        let running_imports = RunningImports::default();
        let live = LiveView {
            sources: sources.clone(),
            queue: self.queue.clone(),
            clock: self.clock.clone(),
            speech: self.models.speech.clone(),
            recognition_failure: pipeline.recognition_failure.clone(),
        };
        Stages {
            enrolments: Enrolments {
                clock: self.clock.clone(),
                library: self.library.clone(),
                voice_activity: self.models.voice_activity.clone(),
                voiceprint: self.models.voiceprint.clone(),
                marker: self.marker(),
            },
            marker: self.marker(),
            scrubber: self.scrubber(),
            playback: Playback { files: self.audio_files.clone(), max_age: self.policy.keep_audio },
            second_pass: second_pass.clone(),
            embedding: pipeline.embedding.clone(),
            audio_imports: AudioImports {
                scrubber: self.scrubber(),
                library: self.library.clone(),
                queue: self.queue.clone(),
                recorders: self.recorders(),
                speech: self.models.speech.clone(),
                segmentation: self.models.segmentation.clone(),
                disk: self.disk(),
                embedding: pipeline.embedding.clone(),
                languages: pipeline.languages,
                recognition_failure: pipeline.recognition_failure,
                running: running_imports.clone(),
                shutdown: self.shutdown.clone(),
            },
            record_imports: RecordImports {
                scrubber: self.scrubber(),
                library: self.library.clone(),
                clock: self.clock.clone(),
                disk: self.disk(),
                embedding: pipeline.embedding.clone(),
                gap: self.policy.gap,
                one_at_a_time: Mutex::default(),
            },
            retrieval: Retrieval::new(pipeline.embedding.clone()),
            notes: NoteSaver {
                library: self.library.clone(),
                clock: self.clock.clone(),
                disk: self.disk(),
                embedding: pipeline.embedding,
            },
            status: StatusReporter {
                library: self.library.clone(),
                live: live.clone(),
                capacity: self.capacity(),
                models: self.models,
                running_imports,
                keep_audio: self.policy.keep_audio,
                second_pass,
                levels: pipeline.levels,
                failures: self.failures,
                integrations: self.integrations,
            },
            notes_folder,
            live,
            bridges: sources.bridges,
            drafts: pipeline.drafts,
            reading: pipeline.reading,
            line_subscribers: pipeline.line_subscribers,
            ending: privacy.ending,
            pause_control: privacy.pause_control,
            forgetting: privacy.forgetting,
            home: self.home,
            clock: self.clock,
            shutdown: self.shutdown,
            library: self.library,
            queue: self.queue,
        }
    }
}
