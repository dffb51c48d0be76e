//! Imports one file of a watched folder, unless it has been imported before.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use earmark_api::{Client, FetchTranscriptRequest, ForgetRequest};
use earmark_core::ports::Clock;
use earmark_daemon::Home;
use tonic::{Code, Status};

use crate::cli::Names;
use crate::commands::import::importer::Importer;
use crate::commands::import::ledger::{Entry, Ledger};
use crate::commands::import::opening::cannot_read;
use crate::daemon::connection::connect;
use crate::errors::describe;
use crate::system::clock::SystemClock;
use crate::system::file_contents::fingerprint;

/// A file as it is at one moment.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Arrival {
    modified: u128,
    pub path: PathBuf,
    bytes: u64,
}

impl Arrival {
    /// An empty file is only a place that has been reserved.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() > 0)?;
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        Some(Self { modified, path: path.to_owned(), bytes: metadata.len() })
    }

    fn path_checksum(&self) -> String {
        fingerprint(self.path.as_os_str().as_encoded_bytes()).unwrap_or_default()
    }

    fn fingerprint_of_first(&self, bytes: u64) -> Result<String> {
        File::open(&self.path)
            .and_then(|file| fingerprint(file.take(bytes)))
            .with_context(|| cannot_read(&self.path))
    }
}

/// Why a file was not imported.
pub(super) enum Refusal {
    /// The cause is not in the file's contents.
    ForNow(String),
    ForGood(String),
}

pub(super) struct Arrivals {
    pub home: Home,
    pub clock: SystemClock,
    pub ledger: Ledger,
}

impl Arrivals {
    /// Those of `files` that have not been dealt with as they are now, oldest first.
    pub fn unknown(&self, files: HashSet<Arrival>) -> Result<Vec<Arrival>> {
        let known: HashSet<_> =
            self.ledger.entries()?.into_iter().map(|each| (each.path, each.modified, each.bytes)).collect();
        let mut unknown = Vec::from_iter(files);
        unknown.retain(|file| !known.contains(&(file.path_checksum(), file.modified, file.bytes)));
        unknown.sort();
        Ok(unknown)
    }

    pub async fn import(&self, file: &Arrival) -> Result<(), Refusal> {
        match self.try_import(file).await {
            Ok(None) => Ok(()),
            Ok(Some(cause)) => Err(Refusal::ForGood(cause)),
            Err(error) => Err(Refusal::ForNow(describe(&error, &Names::default()))),
        }
    }

    /// Returns what is wrong with the file, if anything is. That is recorded, so it is reported only once.
    async fn try_import(&self, file: &Arrival) -> Result<Option<String>> {
        let mut client = connect(&self.home).await?;
        let (path, fingerprint, known) =
            (file.path_checksum(), file.fingerprint_of_first(file.bytes)?, self.ledger.entries()?);
        let mut entry =
            Entry { path, fingerprint, bytes: file.bytes, modified: file.modified, ..Entry::default() };
        if let Some(same) = known.iter().rfind(|each| each.fingerprint == entry.fingerprint) {
            self.ledger.add(&Entry { path: entry.path, modified: entry.modified, ..same.clone() })?;
            return Ok(None);
        }
        let mut first_part = Vec::new();
        if let Some(earlier) = known.iter().rfind(|each| each.path == entry.path && !each.memories.is_empty())
        {
            let has_grown = earlier.bytes < file.bytes
                && file.fingerprint_of_first(earlier.bytes)? == earlier.fingerprint;
            // A recorder may use one name again for another recording, which is simply new.
            let has_same_talks = has_grown || !earlier.is_recording;
            if has_same_talks && count_lines(&mut client, &earlier.memories).await? < earlier.lines {
                self.ledger.add(&entry)?;
                let name = file.path.display();
                return Ok(Some(format!(
                    "{name} has changed since you forgot some of it; `earmark import` takes it"
                )));
            }
            if has_grown && earlier.is_recording {
                first_part.clone_from(&earlier.memories);
            }
        }
        let mut importer =
            Importer { client: client.clone(), zone: self.clock.zone(), at: None, replace: false, me: None };
        let outcome = match importer.import(&file.path).await {
            Ok(outcome) => outcome,
            Err(error) if !is_files_fault(&error) => return Err(error),
            Err(error) => {
                self.ledger.add(&entry)?;
                return Ok(Some(describe(&error, &Names::default())));
            }
        };
        (entry.memories, entry.is_recording) = (outcome.memory_ids(), outcome.is_one_recording());
        entry.lines = count_lines(&mut client, &entry.memories).await?;
        // The copy had stalled, and its first part was taken for the whole.
        for memory_id in
            first_part.into_iter().filter(|id| !entry.memories.is_empty() && !entry.memories.contains(id))
        {
            client.forget(ForgetRequest { memory_id, ..Default::default() }).await?;
        }
        self.ledger.add(&entry)?;
        Ok(None)
    }
}

async fn count_lines(client: &mut Client, ids: &[String]) -> Result<u32> {
    let mut count = 0;
    for id in ids {
        match client
            .fetch_transcript(FetchTranscriptRequest { memory_id: id.clone(), ..Default::default() })
            .await
        {
            Ok(page) => count += page.into_inner().memory.map_or(0, |memory| memory.line_count),
            Err(status) if matches!(status.code(), Code::NotFound | Code::InvalidArgument) => {}
            Err(status) => return Err(status.into()),
        }
    }
    Ok(count)
}

fn is_files_fault(error: &anyhow::Error) -> bool {
    match error.chain().find_map(|cause| cause.downcast_ref::<Status>()) {
        Some(status) => {
            matches!(status.code(), Code::InvalidArgument | Code::OutOfRange | Code::AlreadyExists)
        }
        None => true,
    }
}
