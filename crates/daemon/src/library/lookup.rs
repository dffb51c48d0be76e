//! Finds the memory and the lines that a request names.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use earmark_core::argument::given;
use earmark_core::limits::MAX_LINE_RANGES;
use earmark_core::message;
use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Line, MAX_LINE_NUMBER, Memory, Status};
use earmark_core::model::moved::MovedLines;
use earmark_core::text::quoted;
use earmark_store::Reader;

use crate::runtime::error::{Error, Result};

/// Imported records could name each other in a circle, so the search for moved lines ends after this many steps.
const MAX_MOVES_FOLLOWED: usize = 50;

/// The recording with this id. A note is no evidence of speech, so it is not found.
pub(crate) fn visible_memory(store: &Reader, id: &str) -> Result<Memory> {
    find(store, id, |memory| memory.status != Status::Importing && !memory.is_note())
}

/// The recording with this id, if the user may change its lines.
pub(crate) fn own_memory(store: &Reader, id: &str) -> Result<Memory> {
    let memory = visible_memory(store, id)?;
    if memory.shared_by.is_some() {
        return Err(Error::invalid(message!(
            "[memory_id] names a shared memory, whose lines only its owner can change"
        )));
    }
    Ok(memory)
}

pub(crate) fn visible_memory_or_note(store: &Reader, id: &str) -> Result<Memory> {
    find(store, id, |memory| memory.status != Status::Importing)
}

/// This also finds what an unfinished import has stored, so that the user can export it or forget it.
pub(crate) fn stored_memory_or_note(store: &Reader, id: &str) -> Result<Memory> {
    find(store, id, |_| true)
}

fn find(store: &Reader, id: &str, is_wanted: impl Fn(&Memory) -> bool) -> Result<Memory> {
    let remedy = || message!("take an id from [get_context], [list_memory] or [search_memory]");
    let id =
        given(id).ok_or_else(|| Error::invalid(message!("[memory_id] is empty; ").followed_by(remedy())))?;
    store.memory_by_id(id)?.filter(is_wanted).ok_or_else(|| {
        Error::not_found(
            message!("[memory_id] is {}, but no memory has that id; ", quoted(id)).followed_by(remedy()),
        )
    })
}

/// A range of lines as a request gives it. An end that is missing is open.
pub(crate) struct GivenRange {
    pub first: Option<u32>,
    pub last: Option<u32>,
    /// What the request calls the two ends.
    pub names: [&'static str; 2],
}

/// The lines that `ranges` name. `None` when there are no ranges.
pub(crate) fn chosen_lines(
    store: &Reader,
    memory: &Memory,
    ranges: &[GivenRange],
) -> Result<Option<LineSet>> {
    if ranges.len() > MAX_LINE_RANGES {
        return Err(Error::invalid(message!(
            "[line_ranges] has {} ranges; give at most {}",
            ranges.len(),
            MAX_LINE_RANGES
        )));
    }
    let checked: Vec<_> =
        ranges.iter().map(|range| checked_range(store, memory, range)).collect::<Result<_>>()?;
    Ok(if checked.is_empty() { None } else { Some(LineSet::new(checked)) })
}

fn checked_range(store: &Reader, memory: &Memory, range: &GivenRange) -> Result<RangeInclusive<u32>> {
    let [first_name, last_name] = range.names;
    let (first, last) = (range.first.unwrap_or(1), range.last.unwrap_or(u32::MAX));
    if range.first.is_none() && range.last.is_none() {
        return Err(Error::invalid(message!("a range needs [{}] or [{}]", first_name, last_name)));
    }
    if first == 0 {
        return Err(Error::invalid(message!("[{}] is 0, but must be 1 or more", first_name)));
    }
    if last < first {
        return Err(Error::invalid(message!(
            "[{}] is {}, but [{}] is {}; swap them",
            last_name,
            last,
            first_name,
            first
        )));
    }
    // Whoever names a moved line means it, so leaving it out in silence could leave a secret in place.
    check_not_moved(store, memory, first..=range.last.unwrap_or(first))?;
    if first > memory.total {
        let lines = memory.describe_lines();
        return Err(Error::out_of_range(message!(
            "[{}] is {}, but this memory has {}",
            first_name,
            first,
            lines
        )));
    }
    Ok(first..=last.min(memory.total))
}

/// The line that the argument `line` names.
pub(crate) fn numbered_line(store: &Reader, memory: &Memory, number: u32) -> Result<Line> {
    if let Some(line) = store.line(memory.key, number)? {
        return Ok(line);
    }
    check_not_moved(store, memory, number..=number)?;
    let lines = memory.describe_lines();
    Err(Error::out_of_range(message!(
        "[line] is {}, but this memory, of {}, has no such line",
        number,
        lines
    )))
}

/// Fails if a split has moved any of these lines. The error says where they are now.
pub(crate) fn check_not_moved(store: &Reader, memory: &Memory, numbers: RangeInclusive<u32>) -> Result<()> {
    let places: Vec<String> = moved_lines(store, memory, numbers)?.iter().map(MovedLines::describe).collect();
    if places.is_empty() {
        return Ok(());
    }
    Err(Error::out_of_range(format!("this memory was split: {}", places.join("; "))))
}

/// Where those of `numbers` are now that have been split off `memory`, in order. It follows later splits too,
/// and leaves out the memories that have been forgotten.
pub(crate) fn moved_lines(
    store: &Reader,
    memory: &Memory,
    numbers: RangeInclusive<u32>,
) -> Result<Vec<MovedLines>> {
    let moves_from = |key, wanted: &RangeInclusive<u32>| -> Result<Vec<MovedLines>> {
        let within = |moved: MovedLines| Some(MovedLines { numbers: moved.within(wanted)?, ..moved });
        Ok(store.moved_lines(key)?.into_iter().filter_map(within).collect())
    };
    let mut to_follow = VecDeque::from(moves_from(memory.key, &numbers)?);
    let mut places = Vec::new();
    for _ in 0..MAX_MOVES_FOLLOWED {
        let Some(moved) = to_follow.pop_front() else { break };
        let Some(next) = store.memory_by_id(&moved.to)? else { continue };
        let later_moves = moves_from(next.key, &moved.numbers)?;
        // A split always takes the last lines, so those before the first later move have stayed.
        let last_staying =
            later_moves.first().map_or(*moved.numbers.end(), |later| later.numbers.start() - 1);
        if *moved.numbers.start() <= last_staying {
            places.push(MovedLines { numbers: *moved.numbers.start()..=last_staying, ..moved });
        }
        to_follow.extend(later_moves);
    }
    places.sort_by_key(|moved| *moved.numbers.start());
    Ok(places)
}

/// Whether `memory` has this line, or had it until a split moved it to where it still is.
pub(crate) fn has_line(store: &Reader, memory: &Memory, number: u32) -> Result<bool> {
    let holder = match moved_lines(store, memory, number..=number)?.first() {
        Some(moved) => store.memory_by_id(&moved.to)?.map_or(memory.key, |second| second.key),
        None => memory.key,
    };
    Ok(store.line(holder, number)?.is_some())
}

/// The lines of `memory`, followed by those of each part that was split off it and has any of the `wanted` numbers.
pub(crate) fn lines_with_moved(store: &Reader, memory: &Memory, wanted: &LineSet) -> Result<Vec<Line>> {
    let mut lines = store.all_lines(memory.key)?;
    for MovedLines { numbers, to } in moved_lines(store, memory, 1..=MAX_LINE_NUMBER)? {
        if wanted.overlaps(numbers.clone())
            && let Some(second) = store.memory_by_id(&to)?
        {
            lines.extend(
                store.all_lines(second.key)?.into_iter().filter(|line| numbers.contains(&line.number)),
            );
        }
    }
    Ok(lines)
}
