//! Gathers one day's conversations and commitments for its note.

use earmark_core::argument::given;
use earmark_core::message;
use earmark_core::model::memory::Collection;
use earmark_core::search::filter::{Filter, Owner};
use earmark_core::text::quoted;
use earmark_core::time::{DAY, HOUR, TimeReader, Window};
use earmark_formats::day_note::{self, Conversation};
use earmark_store::Store;

use super::retrieval::commitments_in;
use crate::runtime::error::{Error, Result};

/// An empty `date` means today.
pub(crate) fn day_note(store: &Store, date: &str, times: &TimeReader) -> Result<String> {
    let period = times.period("date", given(date).unwrap_or("today"))?;
    // A day on which the clocks go back is an hour longer.
    if period.end - period.start > DAY + 2 * HOUR {
        return Err(Error::invalid(message!("[date] is {}, which is more than one day", quoted(date))));
    }
    let window = Window::day(period.start, &times.zone);
    let filter =
        Filter { collection: Some(Collection::Recordings), owner: Owner::User, window, ..Filter::default() };
    let conversations = store.read(|store| -> Result<_> {
        let mut conversations = Vec::new();
        for key in store.select(&filter)?.keys()? {
            let Some(memory) = store.memory(key)? else { continue };
            let mut commitments = commitments_in(store, &memory, &store.all_lines(key)?)?;
            // A conversation across midnight is in two notes, but each of its tasks is in one.
            commitments.retain(|each| window.overlaps(each.promise.start, each.promise.start));
            conversations.push(Conversation { memory, commitments });
        }
        Ok(conversations)
    })?;
    Ok(day_note::write(period.start, &conversations, &times.zone))
}
