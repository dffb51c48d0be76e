//! Titles and summaries. One that Earmark made rests on all of its memory's lines, and any other on its sources.

use std::collections::BTreeSet;

use earmark_core::digest::{Digest, Origin};
use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Line, Memory, owner_label};
use earmark_core::model::record::Record;
use earmark_core::model::sources::{Source, Sources};
use earmark_core::text::quoted;
use earmark_store::{Reader, Writer};

use super::change::Change;
use super::plan::{Plan, Update};
use crate::library::lookup::{has_line, lines_with_moved};
use crate::runtime::error::Result;

/// Gives a memory a title or a summary that was written just now, and records what that rests on.
pub(crate) fn set_digest(store: &Writer, memory: &Memory, digest: &Digest) -> Result<()> {
    let lines = lines_with_moved(store, memory, &LineSet::all())?;
    let sources = digest.sources(&lines, &sources_that_stay(store, memory, digest)?);
    store.set_digest(memory.key, digest)?;
    Ok(store.set_caption_sources(memory.key, &sources)?)
}

/// The title and the summary for a memory that is imported, and what they rest on.
pub(crate) fn captions_of_record(record: &Record) -> (Digest, Sources) {
    let owner = owner_label(record.shared_by.as_deref());
    let digest = Digest::completed(record.title.clone(), record.summary.clone(), &record.lines, &owner);
    let known =
        record.sources.clone().unwrap_or_else(|| digest.guess_earlier_sources(&record.lines, &record.moved));
    let sources = digest.sources(&record.lines, &known);
    (digest, sources)
}

/// The recorded sources of those parts of `digest` that `memory` has already.
pub(super) fn sources_that_stay(store: &Reader, memory: &Memory, digest: &Digest) -> Result<Sources> {
    let mut sources = store.caption_sources(memory.key)?;
    if memory.digest.as_ref().is_none_or(|old| old.title != digest.title) {
        sources.title.clear();
    }
    if memory.digest.as_ref().is_none_or(|old| old.summary != digest.summary) {
        sources.summary.clear();
    }
    Ok(sources)
}

pub(super) fn plan(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    let mut updates = Vec::new();
    if let Some(digest) = own_digest(store, plan)? {
        updates.push(update(store, plan.memory, digest, &plan.after)?);
    }
    if plan.deleted.ranges().is_empty() {
        return Ok(updates);
    }
    // A title stays with the first part of a split, and may still rest on the second.
    for earlier in store.earlier_memories_of(plan.memory)? {
        let is_lost = lost_parts(store, &earlier, &plan.deleted)?;
        if let Some(digest) = earlier.digest.clone().filter(|_| is_lost.contains(&true)) {
            let lines = store.all_lines(earlier.key)?;
            updates.push(update(
                store,
                &earlier,
                digest.after_losing(is_lost, &lines, &earlier.owner_label()),
                &lines,
            )?);
        }
    }
    Ok(updates)
}

/// The digest of the changed memory afterwards. It is `None` if there is nothing to look at.
fn own_digest(store: &Reader, plan: &Plan) -> Result<Option<Digest>> {
    let Plan { memory, before, after, .. } = plan;
    let Some(mut digest) = memory.digest.clone().filter(|_| !plan.deletes_memory()) else { return Ok(None) };
    let owner = &memory.owner_label();
    Ok(Some(match plan.change {
        Change::Words(_) => digest.after_correcting(before, after, owner),
        // This changes no meaning, and to ask a language model about hundreds of memories again could cost money.
        Change::Spelling(spelling) => {
            for text in [&mut digest.title.text, &mut digest.summary.text] {
                *text = spelling.apply(text).unwrap_or(std::mem::take(text));
            }
            digest
        }
        Change::HeardAgain { is_complete: false, .. } => {
            digest.renewed(|origin| origin == Origin::Lines, after, owner)
        }
        Change::HeardAgain { .. } | Change::Join(_) => digest.renewed(Origin::is_derived, after, owner),
        // A summary that Earmark made says which marks its sentences have. It has no names.
        Change::Speakers(_)
            if digest.summary.origin.is_derived()
                && plan.changed_lines().any(|(old, new)| old.speaker() != new.speaker()) =>
        {
            digest.renewed(Origin::is_derived, after, owner)
        }
        Change::Split { .. } => digest.after_splitting(before, after, owner),
        Change::Delete { .. } => {
            let [title_is_lost, summary_is_lost] = lost_parts(store, memory, &plan.deleted)?;
            let is_lost = [
                title_is_lost || digest.title.origin.is_derived(),
                summary_is_lost || digest.summary.origin.is_derived(),
            ];
            digest.after_losing(is_lost, after, owner)
        }
        Change::DeleteFirstPart(_) => Digest::of(&[], owner),
        Change::Speakers(_) | Change::Name { .. } | Change::Replace { .. } => return Ok(None),
    }))
}

/// Whether the title, and whether the summary, of `memory` loses a source with the `deleted` lines.
fn lost_parts(store: &Reader, memory: &Memory, deleted: &LineSet) -> Result<[bool; 2]> {
    let has_lost_source = |sources: &BTreeSet<Source>| -> Result<bool> {
        for &Source { first, last, any } in sources {
            let is_lost = match (deleted.contains(first), deleted.contains(last)) {
                _ if any => deleted.overlaps(first..=last),
                (true, true) => true,
                (true, false) => !has_line(store, memory, last)?,
                (false, true) => !has_line(store, memory, first)?,
                (false, false) => false,
            };
            if is_lost {
                return Ok(true);
            }
        }
        Ok(false)
    };
    let Sources { title, summary } = store.caption_sources(memory.key)?;
    Ok([has_lost_source(&title)?, has_lost_source(&summary)?])
}

/// A line may have gained a word of the title, so the sources grow even where the digest stays.
fn update(store: &Reader, memory: &Memory, digest: Digest, lines: &[Line]) -> Result<Update> {
    let (key, id) = (memory.key, &memory.id);
    let mut warnings = Vec::new();
    if let Some(old) = &memory.digest {
        if digest.title.text != old.title.text {
            let title = quoted(&digest.title.text);
            warnings.push(format!("the title of {id} rests on those lines, so it is replaced by {title}"));
        }
        if digest.summary.text != old.summary.text {
            warnings.push(format!("the summary of {id} rests on those lines, so it is replaced"));
        }
    }
    let sources = digest.sources(lines, &store.caption_sources(key)?);
    let has_changed = memory.digest.as_ref() != Some(&digest);
    let write = Update::new(move |store| {
        if has_changed {
            store.set_digest(key, &digest)?;
        }
        store.set_caption_sources(key, &sources)
    });
    Ok(Update { warnings, ..write })
}
