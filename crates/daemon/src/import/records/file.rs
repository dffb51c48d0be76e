//! Receives a transcript file, checks it, and has its records stored.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use earmark_core::model::ids::Revision;
use earmark_core::model::memory::{Memory, Speaker};
use earmark_core::model::record::Kind;
use earmark_core::ports::Clock;
use earmark_core::text::{counted, quoted};
use earmark_core::time::Millis;
use earmark_formats::{Format, Placement, ReadOptions};
use parking_lot::Mutex;

use super::outcome::Rules;
use super::storing::{NOTHING_IMPORTED, Tally, store_file};
use crate::library::Library;
use crate::library::scrub::Scrubber;
use crate::pipeline::embedding::EmbeddingProgress;
use crate::runtime::disk_space::DiskSpace;
use crate::runtime::error::{Error, Result};

/// A warning lists at most this many of a file's speakers.
const SPEAKERS_LISTED: usize = 10;

pub(crate) struct RecordImportOptions {
    /// Where in time to put a file that has no times of its own, such as subtitles.
    pub placement: Option<Placement>,
    /// Whether a time in the file wins over `placement`.
    pub is_placement_a_guess: bool,
    /// The name that the user has in another product's transcript.
    pub user_name: Option<String>,
    pub replace: bool,
}

pub(crate) struct ImportedRecords {
    pub format: &'static str,
    /// The start that a file without times of its own was given.
    pub started: Option<Millis>,
    pub added: u32,
    pub replaced: u32,
    pub already_imported: u32,
    pub first_memories: Vec<Memory>,
    pub warnings: Vec<String>,
}

pub(crate) struct RecordImports {
    pub library: Library,
    pub clock: Arc<dyn Clock>,
    pub disk: DiskSpace,
    pub scrubber: Scrubber,
    pub embedding: EmbeddingProgress,
    /// The silence that ends a memory. Subtitles are split into memories by it.
    pub gap: Millis,
    /// A second import must not rely on memories that the first may still take back.
    pub one_at_a_time: Mutex<()>,
}

impl RecordImports {
    /// Returns when the file's memories are searchable.
    pub fn import(
        &self,
        options: &RecordImportOptions,
        pieces: impl Iterator<Item = Result<Vec<u8>>>,
    ) -> Result<ImportedRecords> {
        self.disk.check()?;
        // The whole file is received first, so a slow sender cannot hold up other imports.
        let file = self.receive(pieces)?;
        let zone = self.clock.zone();
        let read_options = ReadOptions {
            zone: &zone,
            gap: self.gap,
            placement: options.placement,
            is_placement_a_guess: options.is_placement_a_guess,
            user_name: options.user_name.as_deref(),
        };
        let summary = check(&file, &read_options)?;
        let rules = Rules { replace: options.replace, is_from_other_product: summary.is_from_other_product };

        let only_import = self.one_at_a_time.lock();
        let before = self.library.read(|store| store.revision())?;
        let read =
            |write: &mut dyn FnMut(_) -> _| earmark_formats::read(&file, &read_options, write).map(drop);
        let tally = store_file(&self.library, rules, self.clock.now(), &read)?;
        let (after, first_memories) = self.library.read(|store| -> Result<_> {
            let memories = tally.first_memories.iter().filter_map(|&key| store.memory(key).transpose());
            Ok((store.revision()?, memories.collect::<Result<_, _>>()?))
        })?;
        drop(only_import);
        let mut warnings = warnings(&tally);
        warnings.extend(options.user_name.as_deref().and_then(|name| summary.warning_on(name)));
        if tally.replaced > 0
            && let Err(error) = self.scrubber.scrub_if_due()
        {
            warnings
                .push(format!("the replaced text is still on the disk, and will be removed later: {error}"));
        }
        // Records that were here already may come from an import that was cut short before they were embedded.
        let first = if tally.already_imported > 0 { Revision::default() } else { before.next() };
        warnings.extend(self.embedding.wait_for(first..=after)?);
        Ok(ImportedRecords {
            format: summary.format,
            started: summary.started,
            added: tally.added,
            replaced: tally.replaced,
            already_imported: tally.already_imported,
            first_memories,
            warnings,
        })
    }

    /// Writes the pieces to a file without a name, inside the home.
    fn receive(&self, pieces: impl Iterator<Item = Result<Vec<u8>>>) -> Result<File> {
        let folder = self.disk.home.path();
        let failed = || Error::io(format!("hold the upload in {}", folder.display()));
        let mut file = tempfile::tempfile_in(folder).map_err(failed())?;
        let mut bytes_received = 0;
        for piece in pieces {
            let piece = piece?;
            bytes_received += piece.len() as u64;
            earmark_formats::check_file_size(bytes_received)?;
            // A large upload must not take the space that is reserved for new speech.
            self.disk.check()?;
            file.write_all(&piece).map_err(failed())?;
        }
        Ok(file)
    }
}

impl From<earmark_formats::Error> for Error {
    fn from(error: earmark_formats::Error) -> Self {
        Self::invalid(format!("{error}; {NOTHING_IMPORTED}"))
    }
}

/// What the reply says about the file itself.
struct FileSummary {
    format: &'static str,
    is_from_other_product: bool,
    started: Option<Millis>,
    has_user_line: bool,
    /// The first of the people that it names.
    speakers: BTreeSet<String>,
}

impl FileSummary {
    fn warning_on(&self, user_name: &str) -> Option<String> {
        let name = quoted(user_name);
        if !self.is_from_other_product {
            return Some(format!("records have their own marks, so the name {name} was not used"));
        }
        if self.has_user_line {
            return None;
        }
        let speakers: Vec<String> = self.speakers.iter().map(|speaker| quoted(speaker)).collect();
        let named = if speakers.is_empty() { "nobody".to_owned() } else { speakers.join(", ") };
        Some(format!("no speaker is called {name}, so no line was marked; the file names {named}"))
    }
}

/// Reads the whole file without storing anything, so that a bad one is refused quickly.
fn check(file: &File, options: &ReadOptions) -> Result<FileSummary> {
    let mut is_share_file = None;
    let (mut has_user_line, mut speakers) = (false, BTreeSet::new());
    let info = earmark_formats::read(file, options, |entry| {
        for line in &entry.record.lines {
            has_user_line |= line.speaker() == Some(Speaker::Me);
            if speakers.len() < SPEAKERS_LISTED {
                speakers.extend(line.person.clone());
            }
        }
        let is_share = entry.record.kind == Kind::Share;
        // Otherwise a share file could bring along a memory that looks like the user's own.
        if *is_share_file.get_or_insert(is_share) != is_share {
            let location = entry.location;
            return Err(Error::invalid(format!(
                "{location}: a file with a share may hold nothing else; {NOTHING_IMPORTED}"
            )));
        }
        Ok(())
    })?;
    let format = if is_share_file == Some(true) { "share" } else { info.format.name() };
    let is_from_other_product = info.format != Format::Records;
    Ok(FileSummary { format, is_from_other_product, started: info.started, has_user_line, speakers })
}

fn warnings(tally: &Tally) -> Vec<String> {
    let mut warnings = Vec::new();
    if tally.older_shares > 0 {
        warnings.push("a newer copy is here; pass --replace to go back to this one".to_owned());
    }
    if tally.newer_digests > 0 {
        let memories = counted(tally.newer_digests, "memory", "memories");
        warnings.push(format!(
            "the title or summary of {memories} was changed here, and is kept; pass --replace to use those in the file"
        ));
    }
    if tally.other_speakers > 0 {
        let memories = counted(tally.other_speakers, "memory", "memories");
        warnings.push(format!(
            "the marks or names of {memories} are different here, and are kept; pass --replace to use those in the file"
        ));
    }
    warnings
}
