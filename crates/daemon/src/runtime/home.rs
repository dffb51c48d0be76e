//! The folder that holds the data and the socket, and the lock that keeps it to one daemon.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::Write;
use std::ops::Deref;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use crate::runtime::error::{Error, Result};

pub(crate) const PRIVATE_FOLDER: u32 = 0o700;
const PRIVATE_FILE: u32 = 0o600;
/// What the lock file says while a daemon holds it, before the process id.
const DAEMON_PREFIX: &str = "daemon ";

/// The kind of process that holds the lock on a home.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HomeHolder {
    Daemon,
    /// One command, doing its work itself because no daemon runs. It loads only the models that it needs.
    Command,
}

/// The paths inside one home folder.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Where the daemon listens.
    pub fn socket(&self) -> PathBuf {
        self.run_folder().join("earmark.sock")
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("earmark.db")
    }

    pub(crate) fn spool(&self) -> PathBuf {
        self.0.join("spool.db")
    }

    /// The folder of kept audio.
    pub(crate) fn audio_folder(&self) -> PathBuf {
        self.0.join("audio")
    }

    /// The folder with a copy of each calendar that is fetched.
    pub fn calendar_folder(&self) -> PathBuf {
        self.0.join("calendars")
    }

    /// A spool that could not be opened, kept for whoever wants to recover it.
    pub(crate) fn damaged_spool(&self) -> PathBuf {
        self.0.join("spool.damaged")
    }

    /// Where release `c72dfb4` kept the page's port and key. It now only shows that the page was open.
    pub(crate) fn page_file(&self) -> PathBuf {
        self.run_folder().join("page.json")
    }

    /// The folder for temporary files. It is emptied at each start.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.run_folder().join("scratch")
    }

    /// Holds the socket, the lock, the page's key, and the journal of pauses.
    pub(crate) fn run_folder(&self) -> PathBuf {
        self.0.join("run")
    }

    /// Creates the home if needed, and locks it.
    ///
    /// Returns `None` while a command holds the lock, since that ends soon. A running daemon is an error.
    pub fn try_lock(&self, holder: HomeHolder) -> Result<Option<HomeLock>> {
        let failed = || Error::io(format!("use {} as Earmark's home", self.0.display()));
        let folder = self.run_folder();
        DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER).create(&folder).map_err(failed())?;
        fs::set_permissions(&folder, Permissions::from_mode(PRIVATE_FOLDER)).map_err(failed())?;

        let path = folder.join("lock");
        let mut file = File::options().create(true).append(true).open(&path).map_err(failed())?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(failed()(error)),
            Err(TryLockError::WouldBlock) => {
                let content = fs::read_to_string(&path).map_err(failed())?;
                let Some(process) = content.strip_prefix(DAEMON_PREFIX) else { return Ok(None) };
                return Err(Error::Conflict(format!(
                    "an Earmark daemon (process {process}) is already running on {}; stop it, \
                     or give this one another EARMARK_HOME",
                    self.0.display()
                )));
            }
        }
        file.set_len(0).map_err(failed())?;
        if holder == HomeHolder::Daemon {
            // A full disk must not keep the daemon from answering.
            file.write_all(format!("{DAEMON_PREFIX}{}", std::process::id()).as_bytes()).ok();
        }
        fs::remove_dir_all(self.scratch()).ok();
        Ok(Some(HomeLock { home: self.clone(), holder, _file: file }))
    }
}

/// A home that no other process may write to.
#[derive(Debug)]
pub struct HomeLock {
    home: Home,
    holder: HomeHolder,
    _file: File,
}

impl Deref for HomeLock {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl HomeLock {
    pub(crate) fn scratch_folder(&self) -> Result<tempfile::TempDir> {
        let made = fs::create_dir_all(self.scratch()).and_then(|()| tempfile::tempdir_in(self.scratch()));
        made.map_err(Error::io(format!("write in {}", self.path().display())))
    }

    pub(crate) fn holder(&self) -> HomeHolder {
        self.holder
    }

    /// Opens this holder's socket. A command uses another path, so that clients do not mistake it for a daemon.
    pub fn listen(&self) -> Result<(UnixListener, PathBuf)> {
        let path = match self.holder {
            HomeHolder::Daemon => self.socket(),
            HomeHolder::Command => self.run_folder().join("command.sock"),
        };
        let failed = || Error::io(format!("listen on {}", path.display()));
        if std::os::unix::net::SocketAddr::from_pathname(&path).is_err() {
            let cause =
                std::io::Error::other("the path is too long for a socket; choose a shorter EARMARK_HOME");
            return Err(failed()(cause));
        }
        // The lock is held, so a socket that is there has no daemon behind it.
        if path.exists() {
            fs::remove_file(&path).map_err(failed())?;
        }
        let listener = UnixListener::bind(&path).map_err(failed())?;
        fs::set_permissions(&path, Permissions::from_mode(PRIVATE_FILE)).map_err(failed())?;
        Ok((listener, path))
    }
}

/// Removes the write-ahead log of `database`. SQLite would apply it to any other file that is put in its place.
pub(crate) fn remove_log_of(database: &Path) -> std::io::Result<()> {
    remove_if_present(&database.with_extension("db-wal"))?;
    remove_if_present(&database.with_extension("db-shm"))
}

/// Nobody sees a part of the file, and only the user can read it.
pub(crate) fn replace_file(path: &Path, contents: &[u8]) -> std::io::Result<()> {
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}

pub(crate) fn remove_if_present(path: &Path) -> std::io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
