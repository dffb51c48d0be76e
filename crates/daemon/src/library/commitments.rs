//! Stores the promises that the rules find, and the user's word on a commitment.

use earmark_core::commitments::{self, Tracked, with_promises};
use earmark_core::message;
use earmark_core::model::commitment::{State, UserDue, UserState};
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Line, Memory};
use earmark_core::render::commitment::Listed;
use earmark_core::search::filter::Filter;
use earmark_core::text::quoted;
use earmark_core::time::spoken::due_date;
use earmark_core::time::{Millis, TimeReader};
use earmark_store::{Reader, Writer};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Library;
use crate::runtime::error::{Error, Result};

const MEMORIES_PER_TRANSACTION: u32 = 20;

/// Runs the rules over each recording that has changed since they last saw it.
///
/// Whoever is about to read commitments calls this first. So no work is done for a user who never asks.
pub(crate) fn find_promises(library: &Library, zone: &TimeZone) -> Result<()> {
    let _free_space = library.store().use_reserve();
    let latest = library.read(|store| store.revision())?;
    // An ongoing memory may change without end, so what has changed since this call began is left for the next.
    while !library.read(|store| store.to_find_promises_in(latest, 1))?.is_empty() {
        library.write(|store| {
            let memories = store.to_find_promises_in(latest, MEMORIES_PER_TRANSACTION)?;
            memories.iter().try_for_each(|memory| find_promises_in(store, memory, zone))
        })?;
    }
    Ok(())
}

pub(crate) fn find_promises_in(store: &Writer, memory: &Memory, zone: &TimeZone) -> Result<()> {
    let lines = store.all_lines(memory.key)?;
    let mut inferred = store.inferred(memory.key)?;
    inferred.commitments =
        with_promises(inferred.commitments, commitments::find(&lines), memory, &lines, zone);
    store.set_inferred(memory.key, &inferred)?;
    Ok(store.record_promises_found(memory.key)?)
}

/// What the user says about a commitment.
#[derive(Debug, Clone, Copy)]
pub(crate) enum UsersWord {
    State(State),
    Due(Option<Date>),
}

pub(crate) fn set_users_word(library: &Library, id: &str, word: UsersWord, now: Millis) -> Result<Listed> {
    let unknown = || {
        Error::not_found(message!(
            "[id] is {}, but no commitment has that id; copy it from the list",
            quoted(id)
        ))
    };
    library.write(|store| {
        let key = store.memory_of_commitment(id)?.ok_or_else(unknown)?;
        let mut inferred = store.inferred(key)?;
        for commitment in inferred.commitments.iter_mut().filter(|each| each.id == id) {
            match word {
                UsersWord::State(state) => commitment.user_state = Some(UserState { state, said_at: now }),
                UsersWord::Due(date) => commitment.user_due = Some(UserDue { date }),
            }
        }
        store.set_inferred(key, &inferred)?;
        in_memory(store, key)?.into_iter().find(|each| each.tracked.stored.id == id).ok_or_else(unknown)
    })
}

/// Reads a date that the user gives, which may be words such as "next Friday". The word "none" stands for no date.
pub(crate) fn parse_due(text: &str, times: &TimeReader) -> Result<Option<Date>> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(None);
    }
    match text.parse().ok().or_else(|| due_date(text, times.now, &times.zone)) {
        Some(date) => Ok(Some(date)),
        None => Err(Error::invalid(message!(
            "[due] is {}, which is not a day; write YYYY-MM-DD, words such as Friday, or none",
            quoted(text)
        ))),
    }
}

pub(crate) fn in_memory(store: &Reader, key: MemoryKey) -> Result<Vec<Listed>> {
    listed(store, store.select(&Filter::default())?.among([key]).commitments()?)
}

/// Reads all that is shown of each commitment.
pub(crate) fn listed(store: &Reader, commitments: impl IntoIterator<Item = Tracked>) -> Result<Vec<Listed>> {
    let mut listed = Vec::new();
    for tracked in commitments {
        let Some(memory) = store.memory(tracked.made_in.memory)? else { continue };
        let mut request = None;
        if let Some(quote) = &tracked.stored.request {
            request =
                store.line(memory.key, quote.line)?.map(|line| Line { text: quote.words.clone(), ..line });
        }
        listed.push(Listed { memory, tracked, request });
    }
    Ok(listed)
}
