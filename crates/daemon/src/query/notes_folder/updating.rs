//! Decides which notes to write again, and when.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use earmark_core::ports::Clock;
use earmark_core::time::{MINUTE, Millis, SECOND, TimeReader};
use earmark_formats::kept_note::{Tick, UsersEdits};
use parking_lot::Mutex;

use super::files;
use super::periods::{Period, fingerprints};
use crate::library::Library;
use crate::library::commitments::{UsersWord, find_promises, set_users_word};
use crate::query::notes::own_commitments;
use crate::runtime::error::{Error, Result};
use crate::runtime::last_failure::LastFailure;
use crate::runtime::signal::Shutdown;

/// How often the store and the folder are looked at.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_secs(10);
/// During a conversation the store changes with every line, so the notes follow it only this often.
const INTERVAL_DURING_TALK: Millis = 30 * SECOND;
/// Even without a change, the date moves on.
const MAX_INTERVAL: Millis = 10 * MINUTE;

/// How a folder was when it was last brought up to date.
#[derive(Default)]
struct Seen {
    fingerprints: BTreeMap<Period, u64>,
    files: Vec<(PathBuf, Period, SystemTime)>,
    change_count: u64,
    uptime: Millis,
    is_talk_going_on: bool,
}

#[derive(Clone)]
pub(crate) struct NotesFolder {
    library: Library,
    clock: Arc<dyn Clock>,
    folder: Option<PathBuf>,
    /// It is `None` before the first update, and after one that failed. Whoever updates holds the lock.
    seen: Arc<Mutex<Option<Seen>>>,
}

impl NotesFolder {
    pub fn new(library: Library, clock: Arc<dyn Clock>, folder: Option<PathBuf>) -> Self {
        Self { library, clock, folder, seen: Arc::default() }
    }

    pub fn run(&self, failure: &LastFailure, shutdown: &Shutdown) {
        let Some(folder) = &self.folder else { return };
        while !shutdown.is_requested() {
            if self.is_due(folder) {
                failure.record(&self.update(folder));
            }
            shutdown.sleep(if failure.cause().is_some() { RETRY_DELAY } else { CHECK_INTERVAL });
        }
    }

    /// For a command that works without a daemon: takes the ticks now, and returns the work for when it ends.
    pub fn around_command(&self) -> impl FnOnce() -> Result<()> + use<> {
        let (own, at_start) = (self.clone(), self.library.change_count());
        for (path, _, _) in self.folder.iter().flat_map(|folder| files::listing(folder)).flatten() {
            // A tick that cannot be stored now is still in its file.
            self.take_ticks(&path).ok();
        }
        move || match &own.folder {
            Some(folder) if own.library.change_count() != at_start => own.update(folder),
            _ => Ok(()),
        }
    }

    /// Takes what was forgotten out of every folder that has had notes, even one that is no longer set.
    pub fn follow_forgetting(&self) -> Result<()> {
        let mut outcome = Ok(());
        for folder in self.library.read(|store| store.note_folders())?.iter().map(Path::new) {
            if Some(folder) == self.folder.as_deref() {
                outcome = outcome.and(self.update(folder));
            } else if folder.exists() {
                let _only_writer = self.seen.lock();
                outcome = outcome.and(self.write_stale_notes(folder, &Seen::default(), false).map(drop));
            }
        }
        outcome.map_err(|error| {
            Error::Exhausted(format!("it is deleted, but a note may still have it: {error}"))
        })
    }

    fn is_due(&self, folder: &Path) -> bool {
        let Some(seen) = &*self.seen.lock() else { return true };
        let age = self.clock.uptime() - seen.uptime;
        let has_changed = self.library.change_count() != seen.change_count;
        age >= MAX_INTERVAL
            || (has_changed && (!seen.is_talk_going_on || age >= INTERVAL_DURING_TALK))
            || files::listing(folder).ok().as_ref() != Some(&seen.files)
    }

    fn update(&self, folder: &Path) -> Result<()> {
        let mut seen = self.seen.lock();
        let earlier = seen.take().unwrap_or_default();
        // Only the last folder is made. If more is missing, the vault may be on a disk that is not plugged in.
        if !folder.exists() {
            fs::create_dir(folder).map_err(Error::io(format!("create {}", folder.display())))?;
        }
        let path = folder.to_string_lossy();
        if !self.library.read(|store| store.note_folders())?.iter().any(|known| *known == path) {
            self.library.write(|store| store.add_note_folder(&path))?;
        }
        *seen = Some(self.write_stale_notes(folder, &earlier, true)?);
        Ok(())
    }

    /// A note that fails does not stop the others.
    fn write_stale_notes(&self, folder: &Path, seen: &Seen, may_create: bool) -> Result<Seen> {
        let files = files::listing(folder).map_err(Error::io(format!("read {}", folder.display())))?;
        files::remove_staged(folder);
        let (mut stale, mut taken, mut overwritten) = (BTreeSet::new(), Vec::new(), Vec::new());
        for (path, period, _) in files.iter().filter(|file| seen.files.binary_search(file).is_err()) {
            taken.extend(self.take_ticks(path)?);
            stale.insert(*period);
        }
        let times = TimeReader::of(&*self.clock);
        find_promises(&self.library, &times.zone)?;
        let change_count = self.library.change_count();
        let outcome = self.library.read(|store| {
            let (conversations, commitments) = (store.conversation_stamps()?, own_commitments(store)?);
            let fingerprints = fingerprints(&conversations, &commitments, &times);
            let periods = fingerprints.keys().chain(seen.fingerprints.keys());
            stale.extend(periods.filter(|period| fingerprints.get(period) != seen.fingerprints.get(period)));
            let mut outcome = Ok(());
            for &period in stale.iter().rev() {
                let note = period.note(store, &commitments, &times)?;
                let written = write_note(
                    folder,
                    period,
                    &note,
                    fingerprints.contains_key(&period),
                    may_create,
                    &mut overwritten,
                );
                outcome = outcome.and(written.map_err(Error::io(format!(
                    "write {} in {}",
                    period.name(),
                    folder.display()
                ))));
            }
            let is_talk_going_on = conversations.iter().any(|each| each.is_ongoing);
            // The listing is the one from before, so an edit that came meanwhile is noticed the next time.
            outcome.map(|()| Seen {
                fingerprints,
                files,
                change_count,
                uptime: self.clock.uptime(),
                is_talk_going_on,
            })
        });
        // The user may have ticked a box while the notes were being made. The next update shows it again.
        overwritten.retain(|tick| !taken.contains(tick));
        self.store_ticks(&overwritten)?;
        outcome
    }

    fn take_ticks(&self, path: &Path) -> Result<Vec<Tick>> {
        let edits = files::read(path).ok().flatten().as_deref().and_then(UsersEdits::of).unwrap_or_default();
        self.store_ticks(&edits.ticks)?;
        Ok(edits.ticks)
    }

    fn store_ticks(&self, ticks: &[Tick]) -> Result<()> {
        for (id, state) in ticks {
            match set_users_word(&self.library, id, UsersWord::State(*state), self.clock.now()) {
                Ok(_) | Err(Error::NotFound(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// A note without content is deleted, unless the user has written in it. Its file's ticks are added to `ticks`.
fn write_note(
    folder: &Path,
    period: Period,
    note: &str,
    has_content: bool,
    may_create: bool,
    ticks: &mut Vec<Tick>,
) -> io::Result<()> {
    let (mut free_path, mut has_note) = (None, false);
    for path in files::paths_of(folder, period) {
        let Some(old) = files::read(&path)? else {
            free_path.get_or_insert(path);
            continue;
        };
        let Some(edits) = UsersEdits::of(&old) else { continue };
        has_note = true;
        ticks.extend_from_slice(&edits.ticks);
        let new = edits.applied_to(note);
        if !has_content && !edits.has_text() {
            fs::remove_file(&path)?;
        } else if new != old {
            files::replace(&path, &old, &new)?;
        }
    }
    if has_note || !has_content || !may_create {
        return Ok(());
    }
    let path =
        free_path.ok_or_else(|| io::Error::other("files that are not Earmark's have both of its names"))?;
    files::create(&path, &UsersEdits::default().applied_to(note))
}
