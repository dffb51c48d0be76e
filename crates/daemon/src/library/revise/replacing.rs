//! Puts an imported record in the place of a stored memory. The lines that it still has keep their audio and voices.

use earmark_core::digest::Caption;
use earmark_core::model::inferred::Inferred;
use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Memory, TextOrigin};
use earmark_core::model::record::Record;
use earmark_core::time::Millis;
use earmark_store::{Reader, Writer};

use super::captions::{captions_of_record, sources_that_stay};
use super::plan::{Plan, later_versions};
use crate::runtime::error::Result;

/// A memory that was split off `memory`, and whose lines `record` has too. They would otherwise be stored twice.
pub(super) fn memory_to_join(store: &Reader, memory: &Memory, record: &Record) -> Result<Option<Memory>> {
    let numbers = LineSet::of(&record.lines);
    for moved in store.moved_lines(memory.key)? {
        // An imported record can claim to have moved its lines anywhere.
        if numbers.overlaps(moved.numbers)
            && let Some(second) = store.memory_by_id(&moved.to)?
            && second.is_finished()
            && second.shared_by == memory.shared_by
            && store.lines_from(second.key, 1, 1)?.first().is_some_and(|line| line.number > memory.total)
        {
            return Ok(Some(second));
        }
    }
    Ok(None)
}

pub(super) fn replace(store: &Writer, plan: &Plan, record: &Record, now: Millis) -> Result<()> {
    let Plan { memory, before, .. } = plan;
    // What is stored has already been revised for the record's lines, and has the user's latest word.
    let inferred = Some(store.inferred(memory.key)?).filter(|stored| *stored != Inferred::default());
    let inferred = inferred.as_ref().unwrap_or(&record.inferred);
    if let Some(note) = &record.note {
        store.delete_memory(memory.key)?;
        store.insert_note(&Record { inferred: inferred.clone(), ..record.clone() }, note, now)?;
        return Ok(());
    }
    let mut record = record.clone();
    let versions = later_versions(memory, before, &record);
    let audio = store.kept_audio_of(memory.key)?;
    let with_audio = LineSet::new(audio.iter().map(|piece| piece.line..=piece.line).collect());
    let mut same_lines = Vec::new();
    for old in before {
        let Some(new) = versions.get(&old.number).map(|&index| &mut record.lines[index]) else { continue };
        if new.text != old.text && with_audio.contains(old.number) {
            // The second pass would otherwise write the old words back.
            new.text_origin = Some(TextOrigin::User);
        }
        same_lines.push((old.clone(), new.clone()));
    }
    let numbers = LineSet::of(&record.lines);
    for moved in store.moved_lines(memory.key)? {
        if !numbers.overlaps(moved.numbers.clone()) && !record.moved.contains(&moved) {
            record.moved.push(moved);
        }
    }
    // Whoever edits the lines of an export leaves in it what Earmark made from the old ones.
    if let Some(stored) =
        memory.digest.as_ref().filter(|_| record.copy_of.is_none() && record.lines != *before)
    {
        let is_outdated = |given: &mut Caption| {
            given.origin.is_derived() && [&stored.title, &stored.summary].contains(&&*given)
        };
        record.title.take_if(is_outdated);
        record.summary.take_if(is_outdated);
    }
    let (digest, sources) = captions_of_record(&record);
    let sources = sources.union(&sources_that_stay(store, memory, &digest)?);
    store.replace_memory(memory, &record, &digest, &same_lines, now)?;
    store.set_caption_sources(memory.key, &sources)?;
    store.set_inferred(memory.key, inferred)?;
    Ok(store.request_scrub()?)
}
