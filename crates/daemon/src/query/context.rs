//! `get_context`: today's memories, the ongoing ones, and whether Earmark is listening.

use earmark_core::model::memory::Memory;
use earmark_core::model::unclear;
use earmark_core::render::context::{Context, LATEST_LINES, OPENING_LINES, Ongoing};
use earmark_core::search::filter::{Filter, Owner};
use earmark_core::time::{Millis, Window, clock_time};
use earmark_store::{Reader, Store};
use jiff::tz::TimeZone;

use super::live::{LiveState, LiveView};
use crate::pipeline::drafts::{Draft, Drafts, pending_in};
use crate::runtime::error::Result;
use crate::runtime::signal::Shutdown;

/// This is more cards than fit in one result.
const CARDS_TO_READ: usize = 250;

pub(crate) fn get_context(
    store: &Store,
    live: &LiveView,
    drafts: &Drafts,
    shutdown: &Shutdown,
) -> Result<Context> {
    // The drafts are read first. Words that become a line in between are then seen twice, and never missed.
    let drafts = drafts.refreshed(shutdown)?;
    let LiveState { capture, behind, mut warnings } = live.state()?;
    let now = live.clock.now();
    store.read(|store| {
        let today =
            store.select(&Filter::finished_recordings(Owner::User, Window::day(now, &live.clock.zone())))?;
        let mut finished = today.newest(CARDS_TO_READ)?;
        finished.reverse();
        let mut ongoing = Vec::new();
        for memory in store.ongoing_memories()? {
            ongoing.extend(excerpt(store, memory, &drafts)?);
        }
        warnings.extend(stray_speech_warning(store, now, &live.clock.zone())?);
        let unread = store.unread_totals()?.memories;
        let omitted = today.count()? - finished.len();
        Ok(Context { now, capture: capture.name(), behind, warnings, unread, omitted, finished, ongoing })
    })
}

/// The opening, latest and pending words of an ongoing memory. It is `None` for a reserved id without words.
fn excerpt(store: &Reader, mut memory: Memory, drafts: &[Draft]) -> Result<Option<Ongoing>> {
    let pending = pending_in(store, &memory, drafts)?;
    if memory.is_reserved() && pending.is_empty() {
        return Ok(None);
    }
    for words in &pending {
        memory.started = memory.started.min(words.start);
        memory.ended = memory.ended.max(words.end);
    }
    let opening = store.lines_from(memory.key, 1, OPENING_LINES)?;
    let mut latest = store.lines_up_to(memory.key, memory.total, LATEST_LINES)?;
    latest.retain(|line| !opening.contains(line));
    let unclear = store.unclear_speech(memory.key, 0)?;
    Ok(Some(Ongoing { memory, opening, latest, unclear, pending }))
}

/// Tells of today's conversations in which nothing at all was understood. They have no memory.
fn stray_speech_warning(store: &Reader, now: Millis, zone: &TimeZone) -> Result<Option<String>> {
    let stretches = store.stray_unclear_speech(None, Window::day(now, zone).from.unwrap_or(now))?;
    let Some(latest) = stretches.last() else { return Ok(None) };
    let (length, time) = (unclear::describe(&stretches), clock_time(latest.start, zone));
    Ok(Some(format!("Outside today's memories: {length}, the latest at {time}.")))
}
