//! How a command reaches a daemon, and sends it a file.

use anyhow::{Result, anyhow};
use earmark_api::Client;
use earmark_daemon::{Daemon, Error, Home, HomeLock, Role};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Status};

use crate::cli::WrongUsage;
use crate::settings::Settings;
use crate::wiring::{self, LOCK_POLL};

/// How many looks a daemon that holds the lock gets to open its socket.
const STARTUP_LOOKS: u32 = 100;
const MESSAGES_BUFFERED: usize = 8;

/// A client, and the daemon behind it if this process had to start one.
pub struct Connection {
    pub client: Client,
    _own_daemon: Option<Daemon>,
}

/// Connects to the running daemon. When there is none, starts one for the length of this command.
pub async fn connect_or_start(home: &Home) -> Result<Connection> {
    let mut looks = 0;
    let mut has_said_why = false;
    loop {
        if let Ok(client) = earmark_api::connect(&home.socket()).await {
            return Ok(Connection { client, _own_daemon: None });
        }
        let settings = Settings::load(home, &[])?;
        match home.try_lock(Role::Command) {
            Ok(Some(lock)) => {
                let (listener, socket) = lock.listen()?;
                let daemon = wiring::start_daemon(&settings, lock, None, None)?;
                tokio::spawn(earmark_daemon::serve(&daemon, listener));
                return Ok(Connection {
                    client: earmark_api::connect(&socket).await?,
                    _own_daemon: Some(daemon),
                });
            }
            Ok(None) => say_waiting(&mut has_said_why),
            Err(Error::Conflict(_)) if looks < STARTUP_LOOKS => looks += 1,
            Err(error) => return Err(error.into()),
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

/// Takes the home, once any other command is done with it.
pub async fn take_home(home: &Home, role: Role) -> Result<HomeLock> {
    let mut has_said_why = false;
    loop {
        match home.try_lock(role)? {
            Some(lock) => return Ok(lock),
            None => say_waiting(&mut has_said_why),
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

/// From now on, Ctrl-C and SIGTERM complete this future instead of ending the process.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

fn say_waiting(has_said: &mut bool) {
    if !std::mem::replace(has_said, true) {
        tracing::warn!("waiting for another earmark command to finish");
    }
}

/// A failed call as an error for the user.
pub fn failure(status: Status) -> anyhow::Error {
    anyhow!(earmark_api::explain(&status))
}

/// The same, for a call whose arguments all came from the command line.
pub fn query_failure(status: Status) -> anyhow::Error {
    match status.code() {
        Code::InvalidArgument => WrongUsage(status.message().to_owned()).into(),
        _ => failure(status),
    }
}

/// Sends pieces from a blocking source, each as `message(bytes, is_last)`.
///
/// If the source fails, no last message is sent, so the daemon stores nothing. The handle then has the cause.
pub fn upload<T: Send + 'static>(
    pieces: impl Iterator<Item = Result<Vec<u8>>> + Send + 'static,
    message: impl Fn(Vec<u8>, bool) -> T + Send + 'static,
) -> (ReceiverStream<T>, JoinHandle<Result<()>>) {
    let (sender, messages) = mpsc::channel(MESSAGES_BUFFERED);
    let reading = tokio::task::spawn_blocking(move || {
        for piece in pieces {
            if sender.blocking_send(message(piece?, false)).is_err() {
                return Ok(());
            }
        }
        // A refusal here means that the daemon has answered already.
        sender.blocking_send(message(Vec::new(), true)).ok();
        Ok(())
    });
    (ReceiverStream::new(messages), reading)
}

/// The outcome of a call with an upload. When the upload broke off, its own error is the one that matters.
pub async fn conclude<T>(outcome: Result<T, Status>, reading: JoinHandle<Result<()>>) -> Result<T> {
    if outcome.as_ref().is_err_and(|status| status.code() == Code::Aborted) {
        let read = tokio::time::timeout(LOCK_POLL * 10, reading).await;
        read.map_or(Ok(()), |joined| joined?)?;
    }
    outcome.map_err(failure)
}
