//! The list of the lines that the user has forgotten. A restore forgets them again in an older backup.

use earmark_core::model::memory::MAX_LINE_NUMBER;
use earmark_store::Reader;

use super::change::Cause;
use super::plan::{Plan, Update};
use crate::runtime::error::Result;

pub(super) fn plan(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    if plan.change.cause() != Some(Cause::Forgotten) {
        return Ok(Vec::new());
    }
    let (memory, ranges) = (plan.memory, plan.deleted.ranges());
    let mut entries = Vec::new();
    // A backup from before a split has the lines in the memory that they were split off.
    for earlier in store.earlier_memories_of(memory)? {
        entries.extend(ranges.iter().map(|numbers| (earlier.id.clone(), numbers.clone())));
    }
    if plan.deletes_memory() {
        // The backup may have lines that this memory has lost since. Those that a split has moved are still wanted.
        let last = if store.moved_lines(memory.key)?.is_empty() { MAX_LINE_NUMBER } else { memory.total };
        entries.push((memory.id.clone(), 1..=last));
    } else {
        entries.extend(ranges.iter().map(|numbers| (memory.id.clone(), numbers.clone())));
    }
    Ok(vec![Update::new(move |store| {
        entries.iter().try_for_each(|(id, numbers)| store.add_forgotten_lines(id, numbers))
    })])
}
