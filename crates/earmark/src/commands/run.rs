//! `earmark run`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use earmark_audio::{AudioFile, Replay};
use earmark_core::ports::LanguageModel;
use earmark_daemon::{Daemon, Error, Home, HomeHolder, OpenSource, TcpServer};
use earmark_devices::{Choice, Input};

use super::import::start_watching;
use crate::cli::capture::Run;
use crate::daemon::connection::lock_home;
use crate::daemon::start::{LiveSources, start_daemon};
use crate::settings::{self, Flag, Settings};
use crate::system::signals::stop_signal;

const REBIND_DELAY: Duration = Duration::from_secs(10);

pub async fn run(home: &Home, options: Run) -> Result<()> {
    let flags = [
        Flag { key: "device", value: options.input.device.as_deref() },
        Flag { key: "asr_model", value: options.asr_model.as_deref() },
        Flag { key: "language", value: options.language.as_deref() },
        Flag { key: "listen", value: options.listen.as_deref() },
    ];
    let settings = Settings::load_with_flags(home, &flags)?;
    let sources = live_sources(&options, &settings)?;

    let lock = lock_home(home, HomeHolder::Daemon).await?;
    // The template is only a convenience. A full disk must not keep the daemon from answering.
    settings::file::create(home).ok();
    let stop = stop_signal()?;
    let tcp_server = match open_tcp_server(&settings) {
        Ok(server) => server,
        // A status is printed with the names of flags. That is right only if the user gave the setting as one.
        Err(error) if options.listen.is_some() => return Err(tonic::Status::from(error).into()),
        Err(error) => return Err(error.into()),
    };
    let (listener, socket) = lock.listen()?;
    let integrations = settings.integrations(home);
    let import_failure = integrations.import_failure.clone();
    let daemon = start_daemon(&settings, lock, integrations, sources)?;
    start_watching(home, &settings, import_failure)?;
    if let Some(endpoint) = &settings.summary_endpoint {
        tracing::info!("transcripts are sent to {}", endpoint.destination());
    }
    tracing::info!("answering on {}", socket.display());

    let outcome = tokio::select! {
        outcome = earmark_daemon::serve(&daemon, listener) => outcome,
        outcome = serve_tcp(tcp_server, &daemon) => outcome,
        outcome = serve_plain_websocket(settings.plain_websocket, &daemon) => outcome,
        () = stop => Ok(()),
    };
    tracing::info!("stopping");
    // The socket goes first: once the daemon is dropped, another one may take the home and make its own.
    std::fs::remove_file(socket).ok();
    drop(daemon);
    Ok(outcome?)
}

fn open_tcp_server(settings: &Settings) -> Result<Option<TcpServer>, Error> {
    let Some(address) = settings.listen else { return Ok(None) };
    TcpServer::open(address, settings.tls_files()).map(Some)
}

/// A laptop has its address at home only while it is there. Elsewhere it must still start, and listen to the room.
async fn serve_plain_websocket(address: Option<SocketAddr>, daemon: &Daemon) -> Result<(), Error> {
    let Some(address) = address else { return std::future::pending().await };
    tracing::warn!("plain_websocket is set: anyone on that network can hear what is sent to it");
    let mut opened = TcpServer::open_plain_websocket(address);
    if let Err(error) = &opened {
        tracing::warn!("{error}; trying again every {} s", REBIND_DELAY.as_secs());
    }
    while opened.is_err() {
        tokio::time::sleep(REBIND_DELAY).await;
        opened = TcpServer::open_plain_websocket(address);
    }
    serve_tcp(opened.ok(), daemon).await
}

/// Without a server, this never completes.
async fn serve_tcp(server: Option<TcpServer>, daemon: &Daemon) -> Result<(), Error> {
    let Some(server) = server else { return std::future::pending().await };
    tracing::info!("answering on {}", server.address()?);
    server.serve(daemon).await
}

fn live_sources(options: &Run, settings: &Settings) -> Result<LiveSources> {
    let mut sources = LiveSources::default();
    if let Some(path) = &options.input.replay {
        sources.microphone = Some(replay_source(path.clone())?);
    } else if !options.input.no_mic {
        sources.microphone = Some(device_source(settings.microphone()));
    }
    if options.system_audio || settings.system_audio {
        sources.playback = Some(device_source(Choice::Playback));
    }
    Ok(sources)
}

fn device_source(choice: Choice) -> OpenSource {
    Box::new(move || Ok(Box::new(Input::open(choice.clone())?)))
}

fn replay_source(path: PathBuf) -> Result<OpenSource> {
    // A missing microphone may still be plugged in, but a wrong path is a mistake, and is reported at once.
    AudioFile::open(&path)?;
    // After a pause, the replay goes on from where it would have been by then.
    let first_opened = OnceLock::new();
    Ok(Box::new(move || Ok(Box::new(Replay::open(&path, *first_opened.get_or_init(Instant::now))?))))
}
