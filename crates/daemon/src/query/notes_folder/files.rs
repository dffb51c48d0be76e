//! The files of the notes. The user, or a program that syncs them, may change one at any moment.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use super::periods::Period;

/// A note has this after its name if a file of the user's has the plain name.
const SUFFIX: &str = " Earmark";

/// The paths that the note of `period` may have, best first.
pub(super) fn paths_of(folder: &Path, period: Period) -> [PathBuf; 2] {
    ["", SUFFIX].map(|suffix| folder.join(format!("{}{suffix}.md", period.name())))
}

/// Each file that is named like a note, and when it was changed.
pub(super) fn listing(folder: &Path) -> io::Result<Vec<(PathBuf, Period, SystemTime)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md")).unwrap_or_default();
        if let Some(period) = Period::from_name(name.strip_suffix(SUFFIX).unwrap_or(name))
            && let Ok(modified) = path.metadata().and_then(|metadata| metadata.modified())
        {
            files.push((path, period, modified));
        }
    }
    files.sort();
    Ok(files)
}

/// Returns `None` if there is no such file. One that is not text counts as empty, and so as the user's.
pub(super) fn read(path: &Path) -> io::Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::IsADirectory) => {
            Ok(Some(String::new()))
        }
        Err(error) => Err(error),
    }
}

pub(super) fn create(path: &Path, text: &str) -> io::Result<()> {
    staged(path, text)?.persist_noclobber(path)?;
    Ok(())
}

/// Replaces the `old` text of a file, and fails if it no longer has that.
pub(super) fn replace(path: &Path, old: &str, new: &str) -> io::Result<()> {
    let path = &path.canonicalize()?;
    let staged = staged(path, new);
    if read(path)?.as_deref() != Some(old) {
        return Err(io::Error::other("it changed while it was being written"));
    }
    match staged {
        Ok(file) => {
            file.as_file().set_permissions(path.metadata()?.permissions())?;
            file.persist(path)?;
            Ok(())
        }
        // Forgetting must work on a full disk, and a shorter text needs no new space.
        Err(error) if error.kind() == ErrorKind::StorageFull && new.len() <= old.len() => {
            let mut file = File::options().write(true).open(path)?;
            file.write_all(new.as_bytes())?;
            file.set_len(new.len() as u64)
        }
        Err(error) => Err(error),
    }
}

fn staged(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(path.with_file_name(""))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}
