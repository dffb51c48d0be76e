//! Decides whether a record is new, is here already, or conflicts with a stored memory.

use earmark_core::digest::Digest;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Line, Memory};
use earmark_core::model::record::{Kind, Record};
use earmark_core::text::quoted;
use earmark_store::{Reader, Writer};

use super::comparison::{Difference, compare, differs_only_in_speakers, with_captions_of};
use super::content_index::ContentIndex;
use crate::library::lookup::lines_with_moved;
use crate::runtime::error::Result;

pub(super) enum ImportOutcome {
    Add,
    Replace(Memory),
    /// Only the title and the summary are replaced.
    ReplaceDigest(Memory, Digest),
    AlreadyImported(MemoryKey),
    /// It is already imported, and the memory keeps the title or summary that it has got since.
    KeepNewerDigest(MemoryKey),
    /// It is already imported, and the memory keeps its marks and names, which are not those of the file.
    KeepSpeakers,
    /// The record is an older copy of a share that is here.
    NewerCopyExists,
    Conflict(String),
}

impl ImportOutcome {
    pub fn replaces(&self) -> bool {
        matches!(self, Self::Replace(_) | Self::ReplaceDigest(..))
    }

    /// The stored memory that has the record's content, or is to get it.
    pub fn memory(&self) -> Option<MemoryKey> {
        match self {
            Self::Replace(memory) | Self::ReplaceDigest(memory, _) => Some(memory.key),
            Self::AlreadyImported(key) | Self::KeepNewerDigest(key) => Some(*key),
            Self::Add | Self::KeepSpeakers | Self::NewerCopyExists | Self::Conflict(_) => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub replace: bool,
    /// Who spoke in such a file depends on the name that the user gives, and on the release that reads it.
    pub is_from_other_product: bool,
}

/// Decides what to do with `record`. The id of a share is changed to the one that it gets in this home.
pub(super) fn decide(
    store: &Writer,
    index: &mut ContentIndex,
    record: &mut Record,
    Rules { replace, is_from_other_product }: Rules,
) -> Result<ImportOutcome> {
    if is_from_other_product && let Some(stored) = copy_with_other_speakers(store, index, record)? {
        record.id = Some(stored.id.clone());
        return Ok(if replace { ImportOutcome::Replace(stored) } else { ImportOutcome::KeepSpeakers });
    }
    if let Some(note) = &record.note
        && let Some(same_key) = store.note_with_key_of(note)?
        && record.id.as_ref() != Some(&same_key.id)
    {
        return Ok(ImportOutcome::AlreadyImported(same_key.key));
    }
    if let (Some(original), Some(sharer)) = (&record.copy_of, &record.shared_by)
        && let Some(stored_copy) = store.copy_of(&original.id, sharer)?
    {
        return decide_for_known_share(store, record, &stored_copy, replace);
    }
    let Some(id) = &record.id else {
        return decide_without_id(store, index, record, replace);
    };
    match store.memory_by_id(id)? {
        Some(same_id) => decide_for_known_id(store, record, &same_id, replace),
        None => Ok(ImportOutcome::Add),
    }
}

/// A file from before a split has the lines that have moved, and those are here already.
fn lines_to_compare(store: &Reader, stored: &Memory, record: &Record) -> Result<Vec<Line>> {
    lines_with_moved(store, stored, &LineSet::of(&record.lines))
}

fn copy_with_other_speakers(
    store: &Reader,
    index: &mut ContentIndex,
    record: &Record,
) -> Result<Option<Memory>> {
    let stored = match &record.id {
        Some(id) => store.memory_by_id(id)?,
        None => match index.with_same_words(store, record)? {
            Some(key) => store.memory(key)?,
            None => None,
        },
    };
    match stored {
        Some(stored)
            if differs_only_in_speakers(record, &stored, &lines_to_compare(store, &stored, record)?) =>
        {
            Ok(Some(stored))
        }
        _ => Ok(None),
    }
}

fn decide_for_known_share(
    store: &Reader,
    record: &mut Record,
    stored: &Memory,
    replace: bool,
) -> Result<ImportOutcome> {
    record.id = Some(stored.id.clone());
    if record.kind == Kind::Share {
        record.tags = stored.tags.clone();
        record.is_media |= stored.is_media;
    }
    let stored_shared_at = stored.copy_of.as_ref().map(|original| original.shared_at);
    let given_shared_at = record.copy_of.as_ref().map(|original| original.shared_at);
    Ok(match compare(record, stored, &lines_to_compare(store, stored, record)?, replace) {
        Difference::None => ImportOutcome::AlreadyImported(stored.key),
        Difference::CaptionChangedHere if !replace => ImportOutcome::KeepNewerDigest(stored.key),
        _ if stored_shared_at > given_shared_at && !replace => ImportOutcome::NewerCopyExists,
        _ => ImportOutcome::Replace(stored.clone()),
    })
}

fn decide_without_id(
    store: &Reader,
    index: &mut ContentIndex,
    record: &Record,
    replace: bool,
) -> Result<ImportOutcome> {
    let candidates = index.candidates(store, record)?;
    for key in candidates.unchanged.into_iter().chain(candidates.retitled) {
        let Some(stored) = store.memory(key)? else { continue };
        // Without an id, other people or tags make another memory, so they never overwrite the user's edits.
        let difference = compare(record, &stored, &lines_to_compare(store, &stored, record)?, false);
        if difference == Difference::CaptionChangedInFile && candidates.retitled != Some(key) {
            continue;
        }
        if let Some(outcome) = decide_for_same_content(record, &stored, difference, replace) {
            return Ok(outcome);
        }
    }
    Ok(ImportOutcome::Add)
}

fn decide_for_known_id(
    store: &Writer,
    record: &mut Record,
    stored: &Memory,
    replace: bool,
) -> Result<ImportOutcome> {
    // A sharer chooses the id of a share, and must not be able to overwrite or to block a memory with it.
    if record.copy_of.is_some() {
        record.id = None;
        return Ok(ImportOutcome::Add);
    }
    if stored.copy_of.is_some() {
        store.rename_memory(stored.key)?;
        return Ok(ImportOutcome::Add);
    }
    let difference = compare(record, stored, &lines_to_compare(store, stored, record)?, replace);
    if let Some(outcome) = decide_for_same_content(record, stored, difference, replace) {
        return Ok(outcome);
    }
    let id = quoted(&stored.id);
    let conflict = if stored.is_note() != record.note.is_some() {
        format!("the id {id} belongs to a record of another type; give this one another id")
    } else if !stored.is_finished() {
        format!("the memory {id} is still ongoing here; run `earmark end` first")
    } else if stored.shared_by != record.shared_by {
        format!("the id {id} belongs to a memory of another owner; give the record another id")
    } else if !replace {
        format!("the memory {id} exists with other content; pass --replace to overwrite it")
    } else {
        return Ok(ImportOutcome::Replace(stored.clone()));
    };
    Ok(ImportOutcome::Conflict(conflict))
}

/// The outcome when at most the title and the summary differ. `None` when more does.
fn decide_for_same_content(
    record: &Record,
    stored: &Memory,
    difference: Difference,
    replace: bool,
) -> Option<ImportOutcome> {
    Some(match difference {
        Difference::Content => return None,
        Difference::None => ImportOutcome::AlreadyImported(stored.key),
        _ if replace => {
            ImportOutcome::ReplaceDigest(stored.clone(), with_captions_of(record, stored.digest.as_ref()?))
        }
        Difference::CaptionChangedHere => ImportOutcome::KeepNewerDigest(stored.key),
        Difference::CaptionChangedInFile => ImportOutcome::Conflict(format!(
            "the memory {} exists with another title or summary; pass --replace to use those in the file",
            quoted(&stored.id)
        )),
    })
}
