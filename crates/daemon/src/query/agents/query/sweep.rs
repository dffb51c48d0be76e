//! A sweep returns all that was saved or changed since a consumer last acknowledged, in the order of the changes.

use earmark_core::argument::{given, label};
use earmark_core::limits::MAX_NAME_CHARS;
use earmark_core::message;
use earmark_core::model::ids::Revision;
use earmark_core::model::memory::Memory;
use earmark_core::render::query::{Entry, QueryResult};
use earmark_core::search::picking::Card;
use earmark_core::text::quoted;
use earmark_store::{Reader, Store, Watermark};

use super::arguments::QueryArguments;
use super::cursors::Sweeper;
use super::entries::EntryFinder;
use super::reply::{Continuation, Findings};
use crate::query::retrieval::shorten_lines;
use crate::runtime::error::{Error, Result};

const DEFAULT_CONSUMER: &str = "default";
/// How a caller asks for a sweep that acknowledges nothing.
const EMPTY_SWEEP: &str = "sweep={}";
/// The most new lines that an entry shows. It says where the others can be read.
const MAX_NEW_LINES: usize = 12;
/// A sweep with a question looks at this many changes in one call, since few of them may answer it.
const MAX_CHANGES_RANKED: usize = 200;

/// Whoever sweeps, with what they acknowledge in this call.
pub(super) struct Consumer {
    /// The position for this call's filters.
    sweeper: Sweeper,
    /// It moves the position that it was given for, whatever filters this call has.
    ack: Option<(Sweeper, Watermark)>,
}

impl Consumer {
    /// Returns `None` if the call is not a sweep. `arguments` must have been pinned.
    pub fn from_arguments(arguments: &QueryArguments, is_moving_period: bool) -> Result<Option<Self>> {
        let name = label("consumer", &arguments.consumer, MAX_NAME_CHARS)?;
        let Some(ack) = &arguments.sweep_ack else {
            if name.is_some() {
                return Err(Error::invalid(message!(
                    "[consumer] needs [sweep]; add [{}], or leave it out",
                    EMPTY_SWEEP
                )));
            }
            return Ok(None);
        };
        let name = name.unwrap_or_else(|| DEFAULT_CONSUMER.to_owned());
        let ack = match given(ack) {
            Some(text) => Some(Sweeper::from_ack(&name, text).ok_or_else(|| unknown_ack(&name))?),
            None => None,
        };
        Ok(Some(Self { sweeper: Sweeper::new(name, &arguments.sweep_filters(is_moving_period)), ack }))
    }

    /// Where the consumer's watermark is once this call's acknowledgement is counted.
    pub fn watermark(&self, store: &Reader) -> Result<Watermark> {
        let stored = store.watermark(&self.sweeper.stored_name())?;
        let Some((acknowledged, ack)) = &self.ack else { return Ok(stored) };
        // Such a cursor came from another home, or from this one before a backup was restored.
        if ack.revision > store.revision()? {
            return Err(unknown_ack(&self.sweeper.consumer));
        }
        if *acknowledged != self.sweeper {
            return Ok(stored);
        }
        Ok(Watermark {
            revision: stored.revision.max(ack.revision),
            caught_up: stored.caught_up.max(ack.caught_up),
        })
    }

    /// Saves this call's acknowledgement.
    pub fn save_ack(&self, store: &Store) -> Result<()> {
        let Some((sweeper, ack)) = &self.ack else { return Ok(()) };
        let name = &sweeper.stored_name();
        // An idle consumer acknowledges the same cursor again and again, which is not worth a write.
        let stored = store.read(|store| store.watermark(name))?;
        if ack.revision > stored.revision || ack.caught_up > stored.caught_up {
            store.write(|store| store.raise_watermark(name, *ack))?;
        }
        Ok(())
    }
}

fn unknown_ack(consumer: &str) -> Error {
    Error::invalid(message!(
        "[sweep.ack] is not a [next_cursor] that a sweep here gave the consumer {}; \
         copy it unchanged, or pass [{}] to read again",
        quoted(consumer),
        EMPTY_SWEEP
    ))
}

/// Finds up to `limit` entries among the changes after the consumer's watermark and up to `beat`.
pub(super) fn sweep(
    store: &Reader,
    consumer: &Consumer,
    finder: &mut EntryFinder,
    beat: Revision,
    limit: usize,
) -> Result<Findings> {
    let from = consumer.watermark(store)?;
    let selection = finder.results.selection;
    let max_changes = if finder.is_listing() { limit } else { MAX_CHANGES_RANKED };
    // One more is read, to learn whether any are left.
    let changed = selection.changed_between(from.revision, beat).by_revision(max_changes + 1)?;
    let mut ranking = Vec::new();
    if !finder.is_listing() {
        ranking =
            finder.rank_sure(&selection.among(changed.iter().map(|memory| memory.key)), max_changes + 1)?;
    }

    let mut entries = Vec::new();
    let mut until = from;
    let mut has_more = false;
    for (index, memory) in changed.into_iter().enumerate() {
        if index == max_changes || entries.len() == limit {
            has_more = true;
            break;
        }
        until.revision = memory.revision;
        if finder.is_listing() {
            entries.push(entry_with_new_lines(finder, memory, from.caught_up)?);
        } else if let Some(ranked) = ranking.iter().find(|ranked| ranked.memory.key == memory.key) {
            entries.extend(finder.ranked_entries([ranked])?);
        }
    }
    if !has_more {
        until.revision = until.revision.max(beat);
        // With an older beat, a memory that has changed since is still to come, and may have lines from before it.
        if beat == store.revision()? {
            until.caught_up = beat;
        }
    }
    let sweeper = consumer.sweeper.clone();
    Ok(Findings {
        result: QueryResult {
            entries,
            has_more,
            consumer: Some(sweeper.consumer.clone()),
            ..QueryResult::default()
        },
        continuation: Continuation::Sweep { sweeper, from, until },
    })
}

fn entry_with_new_lines(finder: &EntryFinder, memory: Memory, caught_up: Revision) -> Result<Entry> {
    if memory.is_note() {
        return finder.listed_entry(memory);
    }
    let mut lines = finder.results.selection.lines_new_since(memory.key, caught_up, MAX_NEW_LINES)?;
    shorten_lines(&mut lines, &[]);
    let first_new_line = lines.first().map(|line| line.number);
    Ok(Entry { first_new_line, card: Card::listed(memory, lines) })
}
