//! Making and restoring backups.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use earmark_core::model::device::is_live;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::line_set::LineSet;
use earmark_core::time::Millis;
use earmark_store::{ForgottenPeriod, MissedForgetting, PeriodKind, Store, Writer};

use super::lookup::moved_lines;
use super::revise::{Cause, Change, revise};
use crate::runtime::error::{Error, Result};
use crate::runtime::home::{HomeLock, remove_log_of};

/// Makes a consistent copy of the store. The file is already unlinked, so it is gone once it is closed.
pub(crate) fn copy(store: &Store, home: &HomeLock) -> Result<File> {
    let folder = home.scratch_folder()?;
    let path = folder.path().join("backup.db");
    store.copy_to(&path)?;
    File::open(path).map_err(Error::io("read the copy"))
}

#[derive(Debug, Clone, Copy, Default)]
pub struct RestoreOptions {
    /// Whether an existing database may be overwritten.
    pub replace: bool,
    /// Whether what was forgotten since the backup is to come back.
    pub bring_back_forgotten: bool,
}

#[derive(Debug, Default)]
pub struct Restored {
    /// How many lines of the backup were forgotten again.
    pub lines_forgotten: usize,
    pub notes_forgotten: usize,
    /// When the latest pause ends, unless the user has resumed since. It may be in the past.
    pub paused_until: Option<Millis>,
    /// Why the pauses and the forgetting since the backup could not be read from the database that was replaced.
    pub unreadable_history: Option<String>,
}

/// Makes `backup` the home's database, with the pauses and the forgetting of the one that it replaces. That one is
/// overwritten only after a copy of the backup has been found whole.
pub fn restore(home: &HomeLock, backup: &Path, options: RestoreOptions) -> Result<Restored> {
    let database = home.database();
    if database.exists() && !options.replace {
        let path = database.display();
        return Err(Error::Conflict(format!("{path} exists; pass --replace to overwrite all that it holds")));
    }
    let folder = home.scratch_folder()?;
    let copy = folder.path().join("restored.db");
    copy_contents(backup, &copy).map_err(Error::io(format!("copy {}", backup.display())))?;
    let store = Store::open_backup(&copy)?;

    let mut restored = Restored::default();
    // The spool shows that the home had a database, even if that has gone.
    if database.exists() || home.spool().exists() {
        match Store::open_existing(&database).and_then(|current| current.read(|current| current.history())) {
            Ok(history) => store.write(|store| -> Result<()> {
                let missed = store.add_history(&history)?;
                if options.bring_back_forgotten { Ok(()) } else { forget_again(store, missed, &mut restored) }
            })?,
            Err(error) => restored.unreadable_history = Some(error.to_string()),
        }
    }
    if let Some((PeriodKind::Paused, period)) = store.read(|store| store.last_pause_or_resume())? {
        restored.paused_until = Some(period.end);
    }
    // This also empties the log. Only the file itself is moved into the home.
    store.scrub()?;
    drop(store);
    replace_database(&copy, &database).map_err(Error::io(format!("replace {}", database.display())))?;
    Ok(restored)
}

fn forget_again(store: &Writer, missed: MissedForgetting, restored: &mut Restored) -> Result<()> {
    let mut ranges: BTreeMap<MemoryKey, Vec<_>> = BTreeMap::new();
    for (key, numbers) in missed.lines {
        let Some(memory) = store.memory(key)? else { continue };
        // The backup may have a split that was undone before the lines were forgotten.
        for moved in moved_lines(store, &memory, numbers.clone())? {
            if let Some(second) = store.memory_by_id(&moved.to)? {
                ranges.entry(second.key).or_default().push(moved.numbers);
            }
        }
        ranges.entry(key).or_default().push(numbers);
    }
    for ForgottenPeriod { device, period, has_lines_listed } in missed.periods {
        if device.is_none() {
            store.forget_places(&period)?;
            store.forget_unclear_speech(&period)?;
        }
        if has_lines_listed {
            continue;
        }
        for memory in store.memories_during(&period)? {
            let is_of_device = memory.device == device && device.as_deref().is_some_and(is_live);
            if device.is_none() || is_of_device {
                let mut lines = store.all_lines(memory.key)?;
                lines.retain(|line| line.end > period.start && line.start < period.end);
                ranges.entry(memory.key).or_default().extend_from_slice(LineSet::of(&lines).ranges());
            }
        }
    }
    for (key, ranges) in ranges {
        let Some(memory) = store.memory(key)? else { continue };
        let lines = LineSet::new(ranges);
        let count = store.line_starts(key)?.iter().filter(|(number, _)| lines.contains(*number)).count();
        if count == 0 && memory.line_count > 0 {
            continue;
        }
        if memory.is_note() {
            restored.notes_forgotten += 1;
        } else {
            restored.lines_forgotten += count;
        }
        revise(store, &memory, &Change::Delete { lines, cause: Cause::Forgotten })?;
    }
    Ok(())
}

/// Unlike `fs::copy`, this does not copy permissions, so a read-only backup gives a writable database.
fn copy_contents(from: &Path, to: &Path) -> io::Result<u64> {
    io::copy(&mut File::open(from)?, &mut File::create(to)?)
}

fn replace_database(new: &Path, database: &Path) -> io::Result<()> {
    File::open(new)?.sync_all()?;
    remove_log_of(database)?;
    fs::rename(new, database)?;
    // The new name is durable only once its folder is.
    File::open(database.with_file_name("."))?.sync_all()
}
