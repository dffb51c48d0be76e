//! The order in which the stages start.

use std::sync::Arc;

use earmark_core::ports::{AudioCodec, Clock, Notifier, PowerSupply};

use super::builder::Builder;
use crate::import::roll_back_records;
use crate::ingest::capture::OpenSource;
use crate::library::Library;
use crate::library::audio::AudioFiles;
use crate::library::retention::Retention;
use crate::pipeline::embedding::with_own_vectors;
use crate::rpc::Stages;
use crate::runtime::error::Result;
use crate::runtime::home::{HomeHolder, HomeLock};
use crate::runtime::integrations::Integrations;
use crate::runtime::models::Models;
use crate::runtime::policy::Policy;
use crate::runtime::signal::Shutdown;
use crate::runtime::speech_queue::SpeechQueue;
use crate::runtime::workers::Workers;

/// All that a daemon is made from.
pub struct Parts {
    pub home: HomeLock,
    pub policy: Policy,
    pub integrations: Integrations,
    pub clock: Arc<dyn Clock>,
    pub notifier: Arc<dyn Notifier>,
    pub power: Arc<dyn PowerSupply>,
    pub audio_codec: Arc<dyn AudioCodec>,
    pub models: Models,
    pub microphone: Option<OpenSource>,
    /// What the computer plays.
    pub playback: Option<OpenSource>,
}

pub(crate) fn start_stages(parts: Parts, workers: &Workers, shutdown: Shutdown) -> Result<Stages> {
    let Parts {
        home,
        policy,
        integrations,
        clock,
        notifier,
        power,
        audio_codec,
        mut models,
        microphone,
        playback,
    } = parts;
    let home = Arc::new(home);
    let (library, queue) = (Library::open(&home)?, SpeechQueue::open(&home)?);
    models.text = with_own_vectors(models.text, library.clone());
    let retention = Retention::load(&library, clock.clone(), policy.retention)?;
    let audio_files =
        AudioFiles { library: library.clone(), folder: home.audio_folder(), codec: audio_codec };
    let mut builder = Builder {
        audio_files,
        home,
        policy,
        clock,
        models,
        library,
        queue,
        retention,
        workers,
        shutdown,
        failures: vec![integrations.import_failure.clone()],
        integrations,
    };

    // This comes before any request, so that nobody sees a part of a file.
    builder
        .new_failure("taking back an interrupted import failed")
        .record(&roll_back_records(&builder.library));
    builder.start_expiry()?;
    let pipeline = builder.start_pipeline()?;
    let second_pass = builder.start_second_pass(power)?;
    // The pauses must be complete before any input is opened.
    let agenda = builder.start_calendars()?;
    let (pauses, pause_journal) = builder.load_pauses(agenda)?;
    let sources = builder.start_ingest(pauses, microphone, playback)?;
    let privacy = builder.start_privacy(&pipeline, &sources, pause_journal)?;
    // A command that does its work without a daemon loads each model when it first needs it, and alerts nobody.
    if builder.home.holder() == HomeHolder::Daemon {
        builder.start_loading_models()?;
        builder.start_drafts(&pipeline)?;
        builder.start_reading(&pipeline)?;
        builder.start_alert(&sources, notifier)?;
    }
    let notes_folder = builder.start_notes_folder()?;
    Ok(builder.into_stages(pipeline, second_pass, sources, privacy, notes_folder))
}
