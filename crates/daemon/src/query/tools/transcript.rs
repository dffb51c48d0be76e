//! `fetch_transcript`.

use earmark_core::argument::given;
use earmark_core::model::memory::{Line, MAX_LINE_NUMBER, Memory};
use earmark_core::model::moved::MovedLines;
use earmark_core::ports::Clock;
use earmark_core::render::page::{LINES_BEFORE_ANCHOR, MIN_ROW_WIDTH, Page, render, start_before_anchor};
use earmark_core::render::{PAGE_LIMIT, width};
use earmark_core::search::anchor;
use earmark_core::search::filter::Filter;
use earmark_core::text::counted;
use earmark_core::time::TimeReader;
use earmark_core::{ArgumentError, message};
use earmark_store::{Reader, Store};

use super::ongoing::end_of;
use crate::library::lookup::{check_not_moved, moved_lines, visible_memory};
use crate::runtime::error::{Error, Result};

/// The arguments as the caller gave them. An empty text means that the argument was left out.
pub(crate) struct TranscriptArguments {
    pub memory_id: String,
    pub time_anchor: String,
    pub line_start: Option<i32>,
    pub line_end: Option<i32>,
    pub line_offset: Option<i32>,
}

pub(crate) struct TranscriptResult {
    pub memory: Memory,
    pub page: Page,
    /// Where the lines are that would follow this page, if a split has moved them.
    pub moved: Vec<MovedLines>,
}

pub(crate) fn fetch_transcript(
    store: &Store,
    clock: &dyn Clock,
    arguments: &TranscriptArguments,
) -> Result<TranscriptResult> {
    let line_start = at_least("line_start", arguments.line_start, 1)?;
    let line_end = at_least("line_end", arguments.line_end, 1)?.unwrap_or(u32::MAX);
    let offset = at_least("line_offset", arguments.line_offset, 0)?.unwrap_or(0) as usize;
    if offset > 0 && line_start.is_none() {
        return Err(Error::invalid(message!(
            "[line_offset] needs [line_start]; pass [next_line_start] with [next_line_offset]"
        )));
    }

    let (memory, lines, unclear, moved) = store.read(|store| -> Result<_> {
        let memory = visible_memory(store, &arguments.memory_id)?;
        let first = match (line_start, given(&arguments.time_anchor)) {
            (Some(first), _) => checked_start(store, first, &memory)?,
            (None, Some(time_anchor)) => anchored_start(store, clock, &memory, time_anchor)?,
            (None, None) => 1,
        };
        if line_end < first {
            return Err(Error::invalid(message!(
                "[line_end] is {}, but the page starts at line {}; raise [line_end] or leave it out",
                line_end,
                first
            )));
        }
        // The first line may be skipped in part, so it counts as empty. The last one read is then never on the page,
        // and tells where the next page starts.
        let min_row_width =
            |line: &Line| MIN_ROW_WIDTH + if line.number > first { width(&line.text) } else { 0 };
        let lines =
            store.select(&Filter::default())?.lines_filling(memory.key, first, PAGE_LIMIT, min_row_width)?;
        check_offset(offset, first, lines.first())?;
        // What came before a line has been shown with that line's first part.
        let unclear = store.unclear_speech(memory.key, if offset == 0 { first - 1 } else { first })?;
        let moved = moved_lines(store, &memory, first..=line_end)?;
        Ok((memory, lines, unclear, moved))
    })?;
    let page = render(&memory, &lines, &unclear, &moved, offset, line_end, &clock.zone());
    let moved = if page.next.is_none() { moved } else { Vec::new() };
    Ok(TranscriptResult { memory, page, moved })
}

fn at_least(argument: &str, value: Option<i32>, min: u32) -> Result<Option<u32>> {
    let Some(given) = value else { return Ok(None) };
    match u32::try_from(given) {
        Ok(value) if value >= min => Ok(Some(value)),
        _ => Err(Error::invalid(message!("[{}] is {}, but must be {} or more", argument, given, min))),
    }
}

fn checked_start(store: &Reader, first: u32, memory: &Memory) -> Result<u32> {
    check_not_moved(store, memory, first..=first)?;
    // A memory that has no lines yet still has an empty first page.
    if first <= memory.total.max(1) {
        return Ok(first);
    }
    let lines = memory.describe_lines();
    let so_far = if memory.is_finished() { "" } else { " so far" };
    Err(Error::out_of_range(message!("[line_start] is {}, but this memory has {}{}", first, lines, so_far)))
}

fn anchored_start(store: &Reader, clock: &dyn Clock, memory: &Memory, time_anchor: &str) -> Result<u32> {
    let period = memory.started..end_of(memory, clock.now());
    let found = anchor::line_at(time_anchor, period, &store.line_starts(memory.key)?, &TimeReader::of(clock));
    if matches!(found, Err(ArgumentError::OutOfRange(_))) {
        check_not_moved(store, memory, 1..=MAX_LINE_NUMBER)?;
    }
    let Some(anchored) = found? else { return Ok(1) };
    let lines = store.lines_up_to(memory.key, anchored, LINES_BEFORE_ANCHOR + 1)?;
    Ok(start_before_anchor(&lines, memory, &clock.zone()).unwrap_or(anchored))
}

/// `found` is the first line from the number `first` on. It has a higher number if that line was forgotten.
fn check_offset(offset: usize, first: u32, found: Option<&Line>) -> Result<()> {
    let length = match found {
        Some(line) if line.number == first => width(&line.text),
        _ => 0,
    };
    if offset == 0 || offset < length {
        return Ok(());
    }
    Err(Error::out_of_range(message!(
        "[line_offset] is {}, but line {} has {}; copy [next_line_offset], or leave [line_offset] out",
        offset,
        first,
        counted(length, "code point", "code points")
    )))
}
