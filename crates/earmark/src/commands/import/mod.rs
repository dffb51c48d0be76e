//! `earmark import`.

mod importer;
mod outcome;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use earmark_core::time::TimeReader;
use earmark_daemon::Home;
use walkdir::{DirEntry, WalkDir};

use crate::cli::files::Import;
use crate::daemon::connection::connect_or_start;
use crate::errors::WrongUsage;
use crate::output::Output;
use crate::settings::Settings;
use importer::Importer;

/// A file that fails is reported, and does not stop the others.
pub async fn import(home: &Home, options: Import, output: &Output) -> Result<()> {
    let times = TimeReader::of(&Settings::load(home)?.clock());
    let at = options.at.map(|text| times.start("--at", &text)).transpose().map_err(WrongUsage::new)?;
    let daemon = connect_or_start(home).await?;
    let mut importer = Importer {
        client: daemon.client.clone(),
        zone: times.zone,
        at,
        replace: options.replace,
        me: options.me,
    };

    let files: Vec<Result<PathBuf>> = options.files.iter().flat_map(|path| files_at(path)).collect();
    let count = files.len();
    let mut failed = 0;
    for file in files {
        let outcome = match file {
            Ok(path) => importer.import(&path).await,
            Err(error) => Err(error),
        };
        match outcome {
            Ok(outcome) => output.print(&outcome, outcome.rows())?,
            Err(error) if count == 1 => return Err(error),
            Err(error) => {
                output.report(&error);
                failed += 1;
            }
        }
    }
    if failed > 0 {
        bail!("{failed} of {count} files could not be imported");
    }
    Ok(())
}

/// The file itself, or every file in the folder and under it, sorted by name.
fn files_at(path: &Path) -> Vec<Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let mut files = Vec::new();
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| !is_hidden(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(Ok(entry.into_path())),
            Ok(_) => {}
            Err(error) => files.push(Err(error.into())),
        }
    }
    if files.is_empty() {
        files.push(Err(anyhow!("{} holds no files", path.display())));
    }
    files
}

/// Systems leave hidden files such as `.DS_Store` in folders. The folder that the user named is never hidden.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}
