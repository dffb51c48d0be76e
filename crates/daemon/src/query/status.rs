//! How the daemon is doing.

use std::collections::BTreeSet;
use std::path::PathBuf;

use earmark_core::model::device::is_audio_file;
use earmark_core::model::ids::Revision;
use earmark_core::ports::Fault;
use earmark_core::render::context::zone_name;
use earmark_core::search::filter::{Filter, Owner};
use earmark_core::text::counted;
use earmark_core::time::{Millis, Window};
use earmark_store::{AudioTotals, Reader, Relation, UnreadTotals};

use super::live::{LiveState, LiveView};
use crate::import::RunningImports;
use crate::ingest::capacity::Capacity;
use crate::ingest::capture_state::CaptureState;
use crate::library::Library;
use crate::pipeline::second_pass::{SecondPass, State};
use crate::pipeline::speech_levels::SpeechLevels;
use crate::runtime::error::Result;
use crate::runtime::integrations::Integrations;
use crate::runtime::last_failure::LastFailure;
use crate::runtime::models::{ModelSlot, Models};

pub(crate) struct StatusReport {
    pub home: PathBuf,
    pub zone_name: String,
    pub change_count: u64,
    pub live: LiveState,
    pub playback: CaptureState,
    pub bridges: Vec<String>,
    pub backlog: Millis,
    pub models: Vec<ModelReport>,
    pub library: LibraryReport,
    /// For how long audio is kept.
    pub keep_audio: Millis,
    pub kept_audio: AudioTotals,
    /// The state of the second pass, and how many memories wait for it. `None` when it is off.
    pub second_pass: Option<(State, usize)>,
    pub disk_used_bytes: u64,
    pub disk_free_bytes: u64,
    pub integrations: Integrations,
    /// What is wrong, each in words for the user.
    pub problems: Vec<String>,
}

pub(crate) struct ModelReport {
    pub job: &'static str,
    pub name: String,
    /// How the last attempt to load it ended, or `None` while the first is under way.
    pub outcome: Option<Result<(), Fault>>,
}

pub(crate) struct LibraryReport {
    pub is_user_enrolled: bool,
    pub ongoing_ids: Vec<String>,
    pub finished_memories: usize,
    pub place: Option<String>,
    pub sharers: Vec<String>,
    pub ignored_people: Vec<String>,
    pub memories_to_embed: u32,
    pub unread: UnreadTotals,
    /// `None` when no endpoint is set up.
    pub is_reader_local: Option<bool>,
}

pub(crate) struct StatusReporter {
    pub library: Library,
    pub live: LiveView,
    pub models: Models,
    pub capacity: Capacity,
    pub levels: SpeechLevels,
    pub keep_audio: Millis,
    pub second_pass: SecondPass,
    pub running_imports: RunningImports,
    pub integrations: Integrations,
    /// One for each background job.
    pub failures: Vec<LastFailure>,
}

impl StatusReporter {
    pub fn report(&self) -> Result<StatusReport> {
        let live = self.live.state()?;
        let disk = &self.capacity.disk;
        let kept_audio = self.library.read(|store| store.audio_totals())?;
        Ok(StatusReport {
            home: disk.home.path().to_owned(),
            zone_name: zone_name(&self.live.clock.zone(), self.live.clock.now()),
            change_count: self.library.change_count(),
            playback: self.live.sources.playback.state(),
            bridges: self.live.sources.bridges.live_names()?,
            backlog: self.live.queue.spool().backlog("")?,
            models: self.model_reports(),
            library: self.library.read(|store| self.library_report(store))?,
            keep_audio: self.keep_audio,
            kept_audio,
            second_pass: self.second_pass.report()?,
            disk_used_bytes: disk.used_bytes() + kept_audio.bytes,
            disk_free_bytes: disk.free_bytes()?,
            integrations: self.integrations.clone(),
            problems: self.problems(&live.capture)?,
            live,
        })
    }

    fn model_reports(&self) -> Vec<ModelReport> {
        let Models { voice_activity, speech, pending_speech, voiceprint, segmentation, text, .. } =
            &self.models;
        let mut reports =
            vec![model_report("voice_activity", voice_activity), model_report("speech", speech)];
        reports.extend(pending_speech.as_ref().map(|slot| model_report("pending_speech", slot)));
        reports.extend([model_report("voiceprint", voiceprint), model_report("text", text)]);
        reports.extend(segmentation.as_ref().map(|slot| model_report("segmentation", slot)));
        reports
    }

    fn library_report(&self, store: &Reader) -> Result<LibraryReport> {
        let encoder = self.models.voiceprint.ready();
        let ongoing = store.ongoing_memories()?.into_iter().filter(|memory| !memory.is_reserved());
        let finished = store.select(&Filter::finished_recordings(Owner::Anyone, Window::default()))?;
        Ok(LibraryReport {
            is_user_enrolled: store.is_user_enrolled(encoder.as_ref().map(|encoder| encoder.id()))?,
            ongoing_ids: ongoing.map(|memory| memory.id).collect(),
            finished_memories: finished.count()?,
            place: store.current_place()?,
            sharers: store.known_names(Relation::Sharer)?,
            ignored_people: store.ignored_people()?,
            memories_to_embed: store.count_to_embed(Revision::default()..=Revision::MAX)?,
            unread: store.unread_totals()?,
            is_reader_local: self.models.reader.as_ref().map(|model| model.is_local()),
        })
    }

    fn problems(&self, capture: &CaptureState) -> Result<Vec<String>> {
        let mut problems: Vec<String> = self.failures.iter().filter_map(LastFailure::problem).collect();
        problems.extend(self.models.speech.ready().and_then(|transcriber| transcriber.warning()));
        if let Some(cause) = self.live.lost_playback(capture) {
            problems.push(format!("system audio is not heard: {cause}"));
        }
        problems.extend(self.live.sources.local_inputs().iter().filter_map(|input| input.recent_loss()));
        problems.extend(self.levels.problems(self.live.clock.now()));
        if let Err(full) = self.capacity.check_for_live_audio() {
            problems.push(format!("no audio is taken: {full}"));
        }
        if self.keep_audio > 0 && self.capacity.disk.shortfall_for_kept_audio()? > 0 {
            problems
                .push("the disk is nearly full, so kept audio is deleted early; free some space".to_owned());
        }
        let damaged_spool = self.capacity.disk.home.damaged_spool();
        if damaged_spool.exists() {
            let path = damaged_spool.display();
            problems.push(format!("the queue of speech was damaged, and is set aside as {path}; delete it"));
        }
        let set_aside = self.live.queue.spool().count_set_aside(None)? as usize;
        if set_aside > 0 {
            let utterances = counted(set_aside, "utterance", "utterances");
            problems.push(format!("{utterances} failed recognition, and will be tried again later"));
        }
        problems.extend(self.interrupted_imports()?);
        Ok(problems)
    }

    fn interrupted_imports(&self) -> Result<Option<String>> {
        let (mut devices, mut ids) = (BTreeSet::new(), Vec::new());
        for memory in self.library.read(|store| store.hidden_memories())? {
            let device = memory.device.unwrap_or_default();
            if is_audio_file(&device) && !self.running_imports.contains(&device) {
                devices.insert(device);
                ids.push(memory.id);
            }
        }
        if ids.is_empty() {
            return Ok(None);
        }
        Ok(Some(format!(
            "{} interrupted, and left these memories unfinished: {}. Run the same `earmark import` again to \
             complete them, or delete each with `earmark forget ID`",
            counted(devices.len(), "import was", "imports were"),
            ids.join(", ")
        )))
    }
}

fn model_report<T: ?Sized>(job: &'static str, slot: &ModelSlot<T>) -> ModelReport {
    ModelReport {
        job,
        name: slot.name().to_owned(),
        outcome: slot.outcome().map(|loaded| loaded.map(|_| ())),
    }
}
