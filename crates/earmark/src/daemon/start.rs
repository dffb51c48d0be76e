//! Builds a daemon from the settings, with the real models and the real clock.

use std::sync::Arc;

use anyhow::Result;
use earmark_audio::OggOpus;
use earmark_daemon::{Daemon, HomeLock, Integrations, OpenSource, Parts};

use super::models;
use crate::settings::Settings;
use crate::system::desktop::DesktopNotifier;
use crate::system::power::SystemPower;

/// The live audio that a daemon listens to. A daemon that only serves one command has none.
#[derive(Default)]
pub struct LiveSources {
    pub microphone: Option<OpenSource>,
    pub playback: Option<OpenSource>,
}

pub fn start_daemon(
    settings: &Settings,
    home: HomeLock,
    integrations: Integrations,
    sources: LiveSources,
) -> Result<Daemon> {
    Ok(Daemon::start(Parts {
        home,
        integrations,
        policy: settings.policy(),
        clock: Arc::new(settings.clock()),
        notifier: Arc::new(DesktopNotifier),
        power: Arc::new(SystemPower),
        audio_codec: Arc::new(OggOpus),
        models: models::for_daemon(settings),
        microphone: sources.microphone,
        playback: sources.playback,
    })?)
}
