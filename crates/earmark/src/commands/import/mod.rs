//! `earmark import`.

mod importer;
mod ledger;
mod opening;
mod outcome;
mod preview;
mod watching;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use earmark_core::time::TimeReader;
use earmark_daemon::Home;
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use crate::cli::files::Import;
use crate::daemon::connection::connect_or_start;
use crate::errors::WrongUsage;
use crate::output::Output;
use crate::settings::Settings;
use crate::system::file_contents::fingerprint;
use importer::Importer;
use ledger::{Entry, Ledger};
use outcome::Outcome;
use preview::Previewer;
pub use watching::start_watching;

pub async fn import(home: &Home, options: Import, output: &Output) -> Result<()> {
    let settings = Settings::load(home)?;
    let times = TimeReader::of(&settings.clock());
    let at = options.at.map(|text| times.start("--at", &text)).transpose().map_err(WrongUsage::new)?;
    let (zone, me) = (times.zone, options.me);
    if options.dry_run {
        let mut previewer = Previewer { zone, gap: settings.policy().gap, at, me };
        let preview = async |path: &Path| {
            let preview = previewer.preview(path)?;
            Ok((preview.rows(), preview))
        };
        return for_each_file(&options.files, output, preview).await;
    }
    let daemon = connect_or_start(home).await?;
    let mut importer = Importer { client: daemon.client.clone(), zone, at, replace: options.replace, me };
    let import = async |path: &Path| {
        let outcome = importer.import(path).await?;
        // If this file is in a watched folder one day, it must not bring back what has been forgotten by then.
        if path.is_file() {
            let fingerprint = match &outcome {
                Outcome::Audio { fingerprint, .. } => fingerprint.clone(),
                Outcome::Transcript { .. } => fingerprint(File::open(path)?)?,
            };
            Ledger::of(home).add(&Entry { fingerprint, ..Entry::default() })?;
        }
        Ok((outcome.rows(), outcome))
    };
    for_each_file(&options.files, output, import).await
}

/// Prints what `handle` gives for each file, as rows or as JSON. A file that fails does not stop the others.
async fn for_each_file<Data: Serialize>(
    paths: &[PathBuf],
    output: &Output,
    mut handle: impl AsyncFnMut(&Path) -> Result<(Vec<String>, Data)>,
) -> Result<()> {
    let files: Vec<Result<PathBuf>> = paths.iter().flat_map(|path| files_at(path)).collect();
    let count = files.len();
    let mut failed = 0;
    for file in files {
        let outcome = match file {
            Ok(path) => handle(&path).await,
            Err(error) => Err(error),
        };
        match outcome {
            Ok((rows, data)) => output.print(&data, rows)?,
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
