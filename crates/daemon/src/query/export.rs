//! Writes memories as one file. The records format has all that is stored: notes and unfinished imports too.

use std::collections::VecDeque;

use earmark_core::argument::{choose, given};
use earmark_core::digest::Digest;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Collection;
use earmark_core::model::record::Record;
use earmark_core::search::filter::Filter;
use earmark_core::time::{TimeReader, Window};
use earmark_formats::{markdown, records, subtitles};
use earmark_store::{Reader, Store};

use crate::library::lookup::{stored_memory_or_note, visible_memory};
use crate::runtime::error::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Records,
    Markdown,
    Srt,
}

const FORMATS: [(&str, Format); 3] =
    [("records", Format::Records), ("markdown", Format::Markdown), ("srt", Format::Srt)];

/// Each of these may be empty.
pub(crate) struct ExportOptions {
    pub format: String,
    pub memory_id: String,
    pub time_from: String,
    pub time_to: String,
}

/// Passes the text of each memory to `write`, oldest first. Unfinished imports come last.
pub(crate) fn export(
    store: &Store,
    options: &ExportOptions,
    times: &TimeReader,
    write: impl Fn(&str) -> Result<()>,
) -> Result<()> {
    let window = times.window(given(&options.time_from), given(&options.time_to))?;
    let zone = &times.zone;
    let format = choose("format", given(&options.format).unwrap_or("records"), &FORMATS)?;
    let (keys, newest_key) = store.read(|store| -> Result<_> {
        Ok((keys_to_export(store, format, window, given(&options.memory_id))?, store.newest_key()?))
    })?;
    let mut keys = VecDeque::from(keys);
    let mut srt_writer = subtitles::Writer::default();
    while let Some(key) = keys.pop_front() {
        // Each memory is read on its own, because one snapshot held for a slow client would make the log grow.
        let (memory, lines, unclear, moved, sources, inferred) = store.read(|store| -> Result<_> {
            let moved = store.moved_lines(key)?;
            // A split since the export began has moved lines to a memory that is not in the list.
            for each in moved.iter().rev() {
                if let Some(new) = store.memory_by_id(&each.to)?
                    && new.key > newest_key.max(key)
                {
                    keys.push_front(new.key);
                }
            }
            Ok((
                store.memory(key)?,
                store.all_lines(key)?,
                store.unclear_speech(key, 0)?,
                moved,
                store.caption_sources(key)?,
                store.inferred(key)?,
            ))
        })?;
        let Some(memory) = memory else { continue };
        let text = match format {
            Format::Records => {
                // While the lines are as they were first stored, an import finds the same sources in them.
                let has_changed = !moved.is_empty() || lines.iter().any(|line| line.text_origin.is_some());
                let has_given_caption = memory.digest.as_ref().is_some_and(Digest::has_given_part);
                let sources = if has_changed && has_given_caption { Some(sources) } else { None };
                records::to_json(
                    &Record { unclear, moved, sources, inferred, ..Record::of(memory, lines) },
                    zone,
                ) + "\n"
            }
            Format::Markdown => markdown::write(&memory, &lines, zone),
            Format::Srt => srt_writer.write(memory.started, &lines, &memory.owner_label()),
        };
        write(&text)?;
    }
    Ok(())
}

fn keys_to_export(
    store: &Reader,
    format: Format,
    window: Window,
    id: Option<&str>,
) -> Result<Vec<MemoryKey>> {
    if format != Format::Records {
        let recordings = Filter { collection: Some(Collection::Recordings), window, ..Filter::default() };
        let selection = store.select(&recordings)?;
        let Some(id) = id else { return Ok(selection.keys()?) };
        return Ok(selection.among([visible_memory(store, id)?.key]).keys()?);
    }
    let mut selection = store.select(&Filter { window, ..Filter::default() })?;
    let mut hidden = store.hidden_memories()?;
    hidden.retain(|memory| window.overlaps(memory.started, memory.ended));
    if let Some(id) = id {
        let key = stored_memory_or_note(store, id)?.key;
        selection = selection.among([key]);
        hidden.retain(|memory| memory.key == key);
    }
    Ok(selection.keys()?.into_iter().chain(hidden.iter().map(|memory| memory.key)).collect())
}
