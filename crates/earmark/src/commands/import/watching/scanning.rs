//! Finds the files that are new, and waits until each has stopped changing.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use earmark_daemon::{Home, LastFailure};
use notify::{RecursiveMode, Watcher};
use tokio::runtime::Runtime;
use walkdir::WalkDir;

use super::arrival::{Arrival, Arrivals, Refusal};
use crate::commands::import::is_hidden;
use crate::commands::import::ledger::Ledger;
use crate::settings::Settings;

/// A file is taken for whole once it has stayed the same for this long.
const SETTLING_TIME: Duration = Duration::from_secs(5);
/// After a failure that is not the file's, such as a full disk, it is tried again this much later.
const RETRY_DELAY: Duration = Duration::from_mins(5);
/// A network drive reports no changes, and a missing folder may appear, so all is looked at this often anyway.
const RESCAN_INTERVAL: Duration = Duration::from_mins(1);
/// A copy reports each block that it writes.
const MIN_SCAN_INTERVAL: Duration = Duration::from_secs(1);
/// Programs that sync or download give these extensions to a file that is not whole.
const UNFINISHED: [&str; 7] = ["tmp", "temp", "part", "partial", "crdownload", "download", "!sync"];

/// Starts a thread that lasts as long as the process. It records in `failure` what went wrong.
pub fn start_watching(home: &Home, settings: &Settings, failure: LastFailure) -> Result<()> {
    let Some(folders) = settings.import_folders.clone().filter(|folders| !folders.is_empty()) else {
        return Ok(());
    };
    let scanner = Scanner {
        folders,
        own_folders: settings.notes_folder.iter().cloned().chain([home.path().to_owned()]).collect(),
        arrivals: Arrivals { home: home.clone(), clock: settings.clock(), ledger: Ledger::of(home) },
        waiting: BTreeMap::new(),
        problems: BTreeMap::new(),
    };
    std::thread::Builder::new()
        .name("import folders".to_owned())
        .spawn(move || failure.record(&scanner.run(&failure)))?;
    Ok(())
}

struct Scanner {
    folders: Vec<PathBuf>,
    /// What Earmark writes must not come back in, even if it lies inside a watched folder.
    own_folders: Vec<PathBuf>,
    arrivals: Arrivals,
    /// When each file may be imported, if it stays as it is.
    waiting: BTreeMap<Arrival, Instant>,
    /// Why a file was not imported. A problem ends when its file changes or goes.
    problems: BTreeMap<Arrival, String>,
}

impl Scanner {
    fn run(mut self, failure: &LastFailure) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (sender, changes) = mpsc::sync_channel(1);
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                sender.try_send(()).ok();
            }
        })?;
        let mut watched = HashSet::new();
        loop {
            watched.retain(|folder: &PathBuf| folder.exists());
            for folder in &self.folders {
                if !watched.contains(folder) && watcher.watch(folder, RecursiveMode::Recursive).is_ok() {
                    watched.insert(folder.clone());
                }
            }
            failure.record(&self.scan(&runtime));
            std::thread::sleep(MIN_SCAN_INTERVAL);
            let waits = self.waiting.values().map(|due| due.saturating_duration_since(Instant::now()));
            changes.recv_timeout(waits.fold(RESCAN_INTERVAL, Duration::min)).ok();
        }
    }

    fn scan(&mut self, runtime: &Runtime) -> Result<()> {
        let (present, unreadable) = self.files();
        self.waiting.retain(|file, _| present.contains(file));
        self.problems.retain(|file, _| present.contains(file));
        for file in self.arrivals.unknown(present)? {
            let due = self.waiting.entry(file.clone()).or_insert_with(|| Instant::now() + SETTLING_TIME);
            // The import of the file before it may have taken long.
            if *due > Instant::now() || Arrival::of(&file.path).as_ref() != Some(&file) {
                continue;
            }
            *due = Instant::now() + RETRY_DELAY;
            let outcome = runtime.block_on(self.arrivals.import(&file));
            if !matches!(outcome, Err(Refusal::ForNow(_))) {
                self.waiting.remove(&file);
            }
            match outcome {
                Ok(()) => self.problems.remove(&file),
                Err(Refusal::ForNow(cause) | Refusal::ForGood(cause)) => {
                    tracing::warn!("not imported: {cause}");
                    self.problems.insert(file, cause)
                }
            };
        }
        match (unreadable, self.problems.values().next_back(), self.problems.len()) {
            (Some(error), _, _) => Err(error),
            (None, Some(cause), 1) => Err(anyhow!("one file is not imported: {cause}")),
            (None, Some(cause), count) => Err(anyhow!("{count} files are not imported, such as {cause}")),
            (None, None, _) => Ok(()),
        }
    }

    /// All files that may be whole, and why a folder could not be read.
    fn files(&self) -> (HashSet<Arrival>, Option<anyhow::Error>) {
        let own: Vec<PathBuf> =
            self.own_folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        let (mut files, mut unreadable) = (HashSet::new(), None);
        for folder in &self.folders {
            let entries =
                WalkDir::new(folder.canonicalize().unwrap_or_else(|_| folder.clone())).follow_links(true);
            for entry in entries
                .into_iter()
                .filter_entry(|entry| !is_hidden(entry) && !own.iter().any(|each| each == entry.path()))
            {
                match entry {
                    Ok(entry) if !is_unfinished(entry.path()) => files.extend(Arrival::of(entry.path())),
                    Ok(_) => {}
                    Err(error) => unreadable = Some(error.into()),
                }
            }
        }
        (files, unreadable)
    }
}

fn is_unfinished(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| UNFINISHED.iter().any(|each| extension.eq_ignore_ascii_case(each)))
}
