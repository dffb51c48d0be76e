//! Gathers what the note of a day or of a week says.

use earmark_core::argument::given;
use earmark_core::commitments::Tracked;
use earmark_core::message;
use earmark_core::model::commitment::State;
use earmark_core::model::memory::{Collection, Memory};
use earmark_core::search::excerpt::Excerpt;
use earmark_core::search::filter::{Filter, Owner};
use earmark_core::search::main_decision;
use earmark_core::text::quoted;
use earmark_core::time::{DAY, HOUR, Millis, TimeReader, Window, zoned};
use earmark_formats::day_note::{self, Day};
use earmark_formats::week_note::{self, Week};
use earmark_store::{Reader, Selection};
use jiff::ToSpan;
use jiff::civil::Date;

use super::retrieval::{Results, shorten_lines};
use crate::library::Library;
use crate::library::commitments::{find_promises, listed};
use crate::runtime::error::{Error, Result};

/// A week lists at most this many statements of one conversation as decided, and one line of an unread one.
const DECISIONS_PER_MEMORY: usize = 3;
const MAX_PEOPLE: usize = 50;

/// An empty `date` means today.
pub(crate) fn day_note(library: &Library, date: &str, times: &TimeReader) -> Result<String> {
    let time = time_in(date, DAY, "day", times)?;
    find_promises(library, &times.zone)?;
    library.read(|store| write_day(store, &own_commitments(store)?, time, times))
}

/// `date` is any time in the week, which starts on a Monday. An empty one means this week.
pub(crate) fn week_note(library: &Library, date: &str, times: &TimeReader) -> Result<String> {
    Ok(week_note::write(&week_review(library, date, times)?, &times.zone))
}

/// What [`week_note`] says.
pub(crate) fn week_review(library: &Library, date: &str, times: &TimeReader) -> Result<Week> {
    let day = zoned(time_in(date, 7 * DAY, "week", times)?, &times.zone).date();
    find_promises(library, &times.zone)?;
    library.read(|store| gather_week(store, &own_commitments(store)?, monday_of(day), times))
}

pub(crate) fn monday_of(day: Date) -> Date {
    day.saturating_sub(day.weekday().to_monday_zero_offset().days())
}

fn time_in(date: &str, longest: Millis, unit: &str, times: &TimeReader) -> Result<Millis> {
    let period = times.period("date", given(date).unwrap_or("today"))?;
    // A day on which the clocks go back is an hour longer.
    if period.end - period.start > longest + 2 * HOUR {
        return Err(Error::invalid(message!("[date] is {}, which is more than one {}", quoted(date), unit)));
    }
    Ok(period.start)
}

/// The commitments of the user's own memories, in the order of a list.
pub(crate) fn own_commitments(store: &Reader) -> Result<Vec<Tracked>> {
    let mut commitments = store.select(&Filter { owner: Owner::User, ..Filter::default() })?.commitments()?;
    commitments.retain(|each| each.state != State::Dismissed);
    commitments.sort_by_cached_key(Tracked::position);
    Ok(commitments)
}

fn conversations_in<'a>(store: &'a Reader<'a>, window: Window) -> Result<(Selection<'a>, Vec<Memory>)> {
    let filter =
        Filter { collection: Some(Collection::Recordings), owner: Owner::User, window, ..Filter::default() };
    let selection = store.select(&filter)?;
    let mut memories = Vec::new();
    for key in selection.keys()? {
        memories.extend(store.memory(key)?);
    }
    Ok((selection, memories))
}

/// `time` is any time in the day.
pub(crate) fn write_day(
    store: &Reader,
    commitments: &[Tracked],
    time: Millis,
    times: &TimeReader,
) -> Result<String> {
    let (window, date) = (Window::day(time, &times.zone), zoned(time, &times.zone).date());
    // A conversation across midnight is in two notes, but each of its tasks is in one.
    let is_made_today = |each: &&Tracked| window.overlaps(each.made_in.line.start, each.made_in.line.start);
    let mut made: Vec<Tracked> = commitments.iter().filter(is_made_today).cloned().collect();
    made.sort_by_key(|each| (each.made_in.line.start, each.stored.line));
    let due = commitments.iter().filter(|each| each.due == Some(date) && !is_made_today(each)).cloned();
    let day = Day {
        time,
        conversations: conversations_in(store, window)?.1,
        made: listed(store, made)?,
        due: listed(store, due)?,
    };
    Ok(day_note::write(&day, &times.zone))
}

pub(crate) fn gather_week(
    store: &Reader,
    commitments: &[Tracked],
    monday: Date,
    times: &TimeReader,
) -> Result<Week> {
    let next_monday = monday.saturating_add(7.days());
    let [start, end] = [monday, next_monday].map(|day| times.start("date", &day.to_string()));
    let (start, end) = (start?, end?);
    let (selection, conversations) = conversations_in(store, Window::from(start..end))?;
    let results = Results { store, selection: &selection, note_parts: 1 };
    let (mut decided, mut changed) = (Vec::new(), Vec::new());
    for memory in conversations.iter().filter(|memory| !memory.is_media) {
        let (changes, others): (Vec<Excerpt>, Vec<Excerpt>) = facts_in(results, memory)?
            .into_iter()
            .partition(|fact| fact.statements.iter().any(|each| each.replaces.is_some()));
        changed.extend(changes);
        decided.extend(others.into_iter().take(DECISIONS_PER_MEMORY));
    }

    // The note of a past week shows what was open when that week ended.
    let was_open = |each: &&Tracked| {
        each.made_in.line.start < end && each.settled_at.is_none_or(|settled| settled >= end)
    };
    let today = zoned(times.now, &times.zone).date().min(next_monday);
    let (overdue, open): (Vec<Tracked>, Vec<Tracked>) = commitments
        .iter()
        .filter(was_open)
        .cloned()
        .partition(|each| each.due.is_some_and(|due| due < today));
    let is_done = |each: &&Tracked| {
        each.state == State::Done && each.settled_at.is_some_and(|settled| (start..end).contains(&settled))
    };
    Ok(Week {
        monday,
        decided,
        changed,
        done: listed(store, commitments.iter().filter(is_done).cloned())?,
        overdue: listed(store, overdue)?,
        open: listed(store, open)?,
        time_by_person: selection.time_by_person(MAX_PEOPLE)?,
        conversations,
    })
}

/// A memory's statements, each with its lines. If no reader has read it, the line that most looks like a decision.
fn facts_in(results: Results, memory: &Memory) -> Result<Vec<Excerpt>> {
    let inferred = results.store.inferred(memory.key)?;
    let mut facts = Vec::new();
    for statement in inferred.statements.iter().filter(|statement| !statement.text.is_empty()) {
        facts.extend(results.of_statement(memory, statement)?);
    }
    if facts.is_empty() && inferred.read_through == 0 {
        let mut lines = results.store.all_lines(memory.key)?;
        lines.retain(|line| inferred.commitments.iter().all(|each| each.line != line.number));
        let mut best = Vec::from_iter(main_decision(&lines).cloned());
        shorten_lines(&mut best, &[]);
        facts.extend(Excerpt::new(memory, best, 0.0));
    }
    Ok(facts)
}
