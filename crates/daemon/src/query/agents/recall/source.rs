//! Opens the `source` of an earlier excerpt, together with what surrounds it.

use std::ops::{Bound, RangeInclusive};

use earmark_core::message;
use earmark_core::model::memory::{Line, MAX_LINE_NUMBER, Memory};
use earmark_core::render::RESULT_LIMIT;
use earmark_core::render::fields::{LINE_LIMIT, shortened};
use earmark_core::search::Position;
use earmark_core::search::excerpt::{Excerpt, split_source};
use earmark_core::text::quoted;
use earmark_store::{Direction, Reader, Selection};

use super::excerpts::NOTE_PARTS;
use crate::library::lookup::check_not_moved;
use crate::runtime::error::{Error, Result};

/// How many lines of a recording may be added on each side of a source.
const NEIGHBOUR_LINES: usize = 10;
/// How many notes from the same conversation may be added on each side of a note.
const NEIGHBOUR_NOTES: usize = 3;
/// No packet holds more lines, since each row has its time and a line break.
const MAX_LINES: usize = RESULT_LIMIT / 10;

/// Returns views of a source, from which the widest that fits is shown.
///
/// The first is the source alone, and each later one adds some neighbours. None has more than `limit` excerpts.
pub(super) fn views(
    store: &Reader,
    selection: &Selection,
    source: &str,
    limit: usize,
) -> Result<Vec<Vec<Excerpt>>> {
    let asked = read_source(store, selection, source)?.ok_or_else(|| {
        Error::not_found(message!(
            "[source] is {}, but nothing is there within these arguments; copy an excerpt's source unchanged",
            quoted(source)
        ))
    })?;
    let Excerpt { memory, lines, .. } = &asked;
    // All parts of a note are added before any other note is.
    let max_added = if memory.is_note() { MAX_LINES } else { NEIGHBOUR_LINES };
    let before = cut_to_result(selection.lines_up_to(memory.key, asked.numbers().start() - 1, max_added)?);
    let after = cut_to_result(selection.lines_from(memory.key, asked.numbers().end() + 1, max_added)?);

    let mut views = Vec::new();
    for added in 0..=before.len().max(after.len()) {
        let widened =
            [&before[before.len().saturating_sub(added)..], lines, &after[..added.min(after.len())]];
        views.push(Vec::from_iter(Excerpt::new(memory, widened.concat(), 0.0)));
    }
    for neighbour in neighbouring_notes(selection, memory)?.into_iter().take(limit - 1) {
        let parts = selection.lines_from(neighbour.key, 1, NOTE_PARTS as usize)?;
        let mut view = views.last().cloned().unwrap_or_default();
        view.extend(Excerpt::new(&neighbour, parts, 0.0));
        view.sort_by_key(|excerpt| Position::of(&excerpt.memory));
        views.push(view);
    }
    Ok(views)
}

/// Returns `None` if the source names nothing that `selection` lets through.
fn read_source(store: &Reader, selection: &Selection, source: &str) -> Result<Option<Excerpt>> {
    let Some((memory, numbers)) = find_memory(store, source)? else { return Ok(None) };
    if selection.among([memory.key]).count()? == 0 {
        return Ok(None);
    }
    if memory.id != source {
        check_not_moved(store, &memory, numbers.clone())?;
    }
    let mut lines = selection.lines_from(memory.key, *numbers.start(), MAX_LINES)?;
    lines.retain(|line| numbers.contains(&line.number));
    Ok(Excerpt::new(&memory, cut_to_result(lines), 0.0))
}

fn find_memory(store: &Reader, source: &str) -> Result<Option<(Memory, RangeInclusive<u32>)>> {
    // An id may have a # of its own, so the whole source is tried as an id first.
    if let Some(memory) = store.memory_by_id(source)? {
        return Ok(Some((memory, 1..=MAX_LINE_NUMBER)));
    }
    let Some((id, numbers)) = split_source(source) else { return Ok(None) };
    Ok(store.memory_by_id(id)?.map(|memory| (memory, numbers)))
}

/// Cuts off the text that no result could show, because every view copies its lines.
fn cut_to_result(mut lines: Vec<Line>) -> Vec<Line> {
    for line in &mut lines {
        line.text = shortened(&line.text, LINE_LIMIT);
    }
    lines
}

/// The notes from the same conversation of the same app as `memory`. The nearest come first, and the later of two.
fn neighbouring_notes(selection: &Selection, memory: &Memory) -> Result<Vec<Memory>> {
    let Some(source) = memory.note.as_ref().and_then(|note| note.source.as_deref()) else {
        return Ok(Vec::new());
    };
    let conversation = selection.with_source(source);
    let mut with_distances = Vec::new();
    for direction in [Direction::Newer, Direction::Older] {
        let side =
            conversation.by_start(Bound::Excluded(Position::of(memory)), direction, NEIGHBOUR_NOTES)?;
        with_distances.extend(side.into_iter().enumerate());
    }
    with_distances.sort_by_key(|(distance, _)| *distance);
    Ok(with_distances.into_iter().map(|(_, neighbour)| neighbour).collect())
}
