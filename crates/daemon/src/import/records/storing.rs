//! Stores the records of one file in short transactions, so that other writers need not wait for all of it.
//!
//! The file still goes in whole or not at all. New memories are provisional, and go again if a later record is
//! refused or the process dies. A replacement cannot be taken back, so it waits until no record can be refused.

use std::collections::HashSet;

use earmark_core::digest::Digest;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::record::Record;
use earmark_core::model::sources::Sources;
use earmark_core::time::Millis;
use earmark_formats::Entry;
use earmark_store::Writer;

use super::content_index::ContentIndex;
use super::outcome::{ImportOutcome, Rules, decide};
use crate::library::Library;
use crate::library::revise::{Cause, Change, captions_of_record, revise, set_digest};
use crate::runtime::error::{Error, Result};

/// The reply lists this many of the new memories. The rest are only counted.
const MEMORIES_REPORTED: usize = 20;
/// Storing this many lines takes about a tenth of a second. A record counts as one more, for its card.
const LINES_PER_TRANSACTION: usize = 1000;
const MEMORIES_DELETED_PER_TRANSACTION: usize = 20;
/// Every refusal ends with this, because a file is imported whole or not at all.
pub(super) const NOTHING_IMPORTED: &str = "nothing was imported";

/// What has become of a file's records.
#[derive(Default)]
pub(super) struct Tally {
    pub added: u32,
    pub replaced: u32,
    pub already_imported: u32,
    /// How many of those already imported keep a title or summary that they have got since.
    pub newer_digests: usize,
    /// How many of those already imported keep marks or names that differ from the file's.
    pub other_speakers: usize,
    /// How many of those already imported are older copies of a share that is here.
    pub older_shares: usize,
    pub first_memories: Vec<MemoryKey>,
}

/// Passes each entry of the file to its argument, in order.
type ReadFile<'a> = &'a dyn Fn(&mut dyn FnMut(Entry) -> Result<()>) -> Result<()>;

pub(super) fn store_file(library: &Library, rules: Rules, now: Millis, read: ReadFile) -> Result<Tally> {
    roll_back(library)?;
    let mut writer = RecordWriter {
        library,
        rules,
        now,
        may_replace: false,
        postponed: HashSet::new(),
        postponed_memories: HashSet::new(),
        index: ContentIndex::default(),
        tally: Tally::default(),
    };
    let added =
        writer.write_all(read).and_then(|()| Ok(library.write(|store| store.keep_provisional_memories())?));
    if let Err(error) = added {
        // If this fails too, the next import or the next start completes it.
        roll_back(library).ok();
        return Err(error);
    }
    if !writer.postponed.is_empty() {
        writer.may_replace = true;
        writer.write_all(read).map_err(|error| {
            Error::Exhausted(format!("not all was replaced, so import the file again: {error}"))
        })?;
    }
    Ok(writer.tally)
}

/// Deletes what an import that did not complete has added. No import may be running.
pub(crate) fn roll_back(library: &Library) -> Result<()> {
    for keys in library.read(|store| store.provisional_memories())?.chunks(MEMORIES_DELETED_PER_TRANSACTION) {
        let _free_space = library.store().use_reserve();
        library.write(|store| -> Result<()> {
            for &key in keys {
                if let Some(memory) = store.memory(key)? {
                    revise(store, &memory, &Change::delete_all(Cause::Import))?;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

struct RecordWriter<'a> {
    library: &'a Library,
    rules: Rules,
    now: Millis,
    /// It is set for the second reading of the file, which stores only the `postponed` records.
    may_replace: bool,
    /// The positions in the file of the records that replace something.
    postponed: HashSet<usize>,
    postponed_memories: HashSet<MemoryKey>,
    index: ContentIndex,
    tally: Tally,
}

impl RecordWriter<'_> {
    fn write_all(&mut self, read: ReadFile) -> Result<()> {
        let (mut batch, mut batch_lines, mut position) = (Vec::new(), 0, 0);
        read(&mut |entry| {
            position += 1;
            if !self.may_replace || self.postponed.contains(&position) {
                batch_lines += entry.record.lines.len() + 1;
                batch.push((position, entry));
            }
            if batch_lines >= LINES_PER_TRANSACTION {
                batch_lines = 0;
                self.write_batch(std::mem::take(&mut batch))?;
            }
            Ok(())
        })?;
        self.write_batch(batch)
    }

    /// Only the last record of a batch can be too long for one transaction.
    fn write_batch(&mut self, mut batch: Vec<(usize, Entry)>) -> Result<()> {
        let library = self.library;
        let Some((last_position, mut last)) = batch.pop() else { return Ok(()) };
        let is_long = last.record.lines.len() > LINES_PER_TRANSACTION && last.record.note.is_none();
        let captions = if is_long { Some(captions_of_record(&last.record)) } else { None };
        let _in_place = library.keep_lines_in_place();
        library.store().wait_for_scrub();
        let added = library.write(|store| {
            for (position, mut entry) in batch {
                self.write(store, position, &mut entry, None)?;
            }
            self.write(store, last_position, &mut last, captions)
        })?;
        let (Some(key), true) = (added, is_long) else { return Ok(()) };
        for lines in last.record.lines.chunks(LINES_PER_TRANSACTION).skip(1) {
            library.store().wait_for_scrub();
            library.write(|store| match store.memory(key)? {
                Some(memory) => store.add_lines(key, lines, None, memory.saved_at),
                // The user has forgotten it already.
                None => Ok(()),
            })?;
        }
        library.write(|store| match store.memory(key)? {
            Some(memory) if memory.line_count as usize == last.record.lines.len() => {
                Ok(store.set_inferred(key, &last.record.inferred)?)
            }
            // The user has forgotten some of the lines that it cites.
            _ => Ok(()),
        })
    }

    /// Returns the key of the memory, if one was added. Of a long recording, it stores only the first lines.
    fn write(
        &mut self,
        store: &Writer,
        position: usize,
        Entry { location, record }: &mut Entry,
        captions: Option<(Digest, Sources)>,
    ) -> Result<Option<MemoryKey>> {
        let outcome = decide(store, &mut self.index, record, self.rules)?;
        let stored = outcome.memory();
        // Records for one memory must take effect in the order of the file.
        if let Some(key) = stored
            && !self.may_replace
            && (outcome.replaces() || self.postponed_memories.contains(&key))
        {
            self.postponed.insert(position);
            self.postponed_memories.insert(key);
            return Ok(None);
        }
        let tally = &mut self.tally;
        let mut added = None;
        match &outcome {
            ImportOutcome::Add => {
                tally.added += 1;
                added = Some(insert(store, record, captions, self.now)?);
            }
            ImportOutcome::Replace(memory) => {
                tally.replaced += 1;
                revise(store, memory, &Change::Replace { record: Box::new(record.clone()), now: self.now })?;
            }
            ImportOutcome::ReplaceDigest(memory, digest) => {
                tally.replaced += 1;
                set_digest(store, memory, digest)?;
                store.clear_undo()?;
            }
            ImportOutcome::Conflict(problem) => {
                return Err(Error::Conflict(format!("{location}: {problem}; {NOTHING_IMPORTED}")));
            }
            ImportOutcome::AlreadyImported(_)
            | ImportOutcome::KeepNewerDigest(_)
            | ImportOutcome::KeepSpeakers
            | ImportOutcome::NewerCopyExists => {
                tally.already_imported += 1;
                tally.newer_digests += usize::from(matches!(outcome, ImportOutcome::KeepNewerDigest(_)));
                tally.other_speakers += usize::from(matches!(outcome, ImportOutcome::KeepSpeakers));
                tally.older_shares += usize::from(matches!(outcome, ImportOutcome::NewerCopyExists));
            }
        }
        if let Some(key) = added.filter(|_| !self.may_replace) {
            store.set_provisional(key)?;
        }
        if let Some(key) = added.or(stored) {
            self.index.claim(key, record);
            if (added.is_some() || outcome.replaces()) && tally.first_memories.len() < MEMORIES_REPORTED {
                tally.first_memories.push(key);
            }
        }
        Ok(added)
    }
}

fn insert(
    store: &Writer,
    record: &mut Record,
    captions: Option<(Digest, Sources)>,
    now: Millis,
) -> Result<MemoryKey> {
    if let Some(note) = &record.note {
        return Ok(store.insert_note(record, note, now)?);
    }
    let (digest, sources) = captions.unwrap_or_else(|| captions_of_record(record));
    let later_lines = record.lines.split_off(record.lines.len().min(LINES_PER_TRANSACTION));
    let key = store.insert_record(record, &digest, None, now)?;
    if later_lines.is_empty() {
        store.set_inferred(key, &record.inferred)?;
    }
    record.lines.extend(later_lines);
    store.set_caption_sources(key, &sources)?;
    Ok(key)
}
