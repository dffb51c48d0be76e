//! How a command reaches the daemon of its home.

use std::time::{Duration, Instant};

use anyhow::Result;
use earmark_api::Client;
use earmark_daemon::{Daemon, Error, Home, HomeHolder, HomeLock};
use tokio::task::JoinSet;

use super::start::{LiveSources, start_daemon};
use crate::settings::Settings;

/// How often to try again for a home that another process holds.
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(100);
/// How long a daemon that holds the home may take to open its socket.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(10);
/// A shorter wait is not worth a message. This process's own last daemon takes a moment to release the home.
const WAIT_MESSAGE_DELAY: Duration = Duration::from_millis(500);

/// A client, and the daemon behind it if this process had to start one.
pub struct Connection {
    pub client: Client,
    own_daemon: Option<OwnDaemon>,
}

impl Connection {
    /// Whether this process has started the daemon. Such a daemon listens to nothing.
    pub fn is_own(&self) -> bool {
        self.own_daemon.is_some()
    }
}

/// The home stays locked until both of these are dropped.
struct OwnDaemon {
    _server: JoinSet<Result<(), Error>>,
    _daemon: Daemon,
}

/// Connects to the running daemon. The error says how to start one.
pub async fn connect(home: &Home) -> Result<Client> {
    Ok(earmark_api::connect(&home.socket()).await?)
}

/// Connects to the running daemon. When there is none, starts one that lasts as long as the connection.
pub async fn connect_or_start(home: &Home) -> Result<Connection> {
    let mut wait = LockWait::new();
    let mut daemon_first_seen = None;
    loop {
        if let Ok(client) = connect(home).await {
            return Ok(Connection { client, own_daemon: None });
        }
        let settings = Settings::load(home)?;
        match home.try_lock(HomeHolder::Command) {
            Ok(Some(lock)) => return start_own_daemon(&settings, lock).await,
            Ok(None) => wait.for_other_command().await,
            // A daemon holds the home, but it does not answer yet.
            Err(error @ Error::Conflict(_)) => {
                if daemon_first_seen.get_or_insert_with(Instant::now).elapsed() > STARTUP_TIMEOUT {
                    return Err(error.into());
                }
                tokio::time::sleep(LOCK_RETRY_INTERVAL).await;
            }
            Err(error) => return Err(error.into()),
        }
    }
}

async fn start_own_daemon(settings: &Settings, lock: HomeLock) -> Result<Connection> {
    let (listener, socket) = lock.listen()?;
    let integrations = settings.integrations(&lock);
    let daemon = start_daemon(settings, lock, integrations, LiveSources::default())?;
    let mut server = JoinSet::new();
    server.spawn(earmark_daemon::serve(&daemon, listener));
    let client = earmark_api::connect(&socket).await?;
    Ok(Connection { client, own_daemon: Some(OwnDaemon { _server: server, _daemon: daemon }) })
}

/// Locks the home, as soon as any other command has finished with it.
pub async fn lock_home(home: &Home, holder: HomeHolder) -> Result<HomeLock> {
    let mut wait = LockWait::new();
    loop {
        if let Some(lock) = home.try_lock(holder)? {
            return Ok(lock);
        }
        wait.for_other_command().await;
    }
}

/// A wait for the home, which tells the user once why nothing is happening.
struct LockWait {
    began: Instant,
    has_told_user: bool,
}

impl LockWait {
    fn new() -> Self {
        Self { began: Instant::now(), has_told_user: false }
    }

    async fn for_other_command(&mut self) {
        if !self.has_told_user && self.began.elapsed() > WAIT_MESSAGE_DELAY {
            tracing::warn!("waiting for another earmark command to finish");
            self.has_told_user = true;
        }
        tokio::time::sleep(LOCK_RETRY_INTERVAL).await;
    }
}
