//! The kept audio beside a deleted line. Where speech goes on without a pause, the cut between two lines is only a
//! guess, so the first or the last word of one can be in the other's audio.

use std::ops::Range;

use earmark_core::time::{Millis, SECOND};
use earmark_store::Reader;

use super::change::{Cause, Change};
use super::plan::{Plan, Update};
use crate::runtime::error::Result;

/// Each line has a little quiet at both ends. With a longer gap than this between two, there was a real pause.
const MAX_GAP_WITHOUT_PAUSE: Millis = 250;
/// This much beyond each end of a deleted line is made silent. It holds two or three words.
const EDGE: Millis = SECOND;

pub(super) fn plan(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    if plan.change.cause() != Some(Cause::Forgotten) && !matches!(plan.change, Change::Replace { .. }) {
        return Ok(Vec::new());
    }
    let deleted = deleted_times(plan);
    let (Some(first), Some(last)) = (deleted.first(), deleted.last()) else { return Ok(Vec::new()) };
    let mut parts = Vec::new();
    // After a split, the next line is in another memory.
    for memory in store.memories_during(&(first.start - EDGE..last.end + EDGE))? {
        let is_own = memory.key == plan.memory.key;
        if memory.device != plan.memory.device || (is_own && plan.deletes_memory()) {
            continue;
        }
        for piece in store.kept_audio_of(memory.key)? {
            if is_own && piece.unclear.is_none() && plan.deleted.contains(piece.line) {
                continue;
            }
            let from = deleted.partition_point(|times| times.end + MAX_GAP_WITHOUT_PAUSE < piece.start);
            for times in
                deleted[from..].iter().take_while(|times| times.start - MAX_GAP_WITHOUT_PAUSE <= piece.end)
            {
                parts.push((piece.id, times.start - EDGE - piece.start..times.end + EDGE - piece.start));
            }
        }
    }
    if parts.is_empty() {
        return Ok(Vec::new());
    }
    let update =
        Update::new(move |store| parts.iter().try_for_each(|(id, part)| store.mute_audio_later(*id, part)));
    Ok(vec![update.warning(
        "a second of the kept audio on each side goes too, since it may hold a word of those lines",
    )])
}

/// The times of the deleted lines, in order, and joined where they overlap.
fn deleted_times(plan: &Plan) -> Vec<Range<Millis>> {
    let lines = plan.before.iter().filter(|line| plan.deleted.contains(line.number));
    let mut times: Vec<_> = lines.map(|line| line.start..line.end).collect();
    times.sort_by_key(|each| each.start);
    times.dedup_by(|next, previous| {
        let overlaps = next.start <= previous.end;
        if overlaps {
            previous.end = previous.end.max(next.end);
        }
        overlaps
    });
    times
}
