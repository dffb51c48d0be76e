//! Parts two conversations that ran together.

use earmark_core::message;
use earmark_core::model::memory::Memory;
use earmark_core::time::Millis;

use crate::library::handle::Library;
use crate::library::lookup::{numbered_line, own_memory};
use crate::library::revise::Change;
use crate::library::undo::Step;
use crate::runtime::error::{Error, Result};

/// Makes line `first` and those after it a memory of their own. Returns the earlier memory, and then the new one.
pub(crate) fn split(library: &Library, id: &str, first: u32, now: Millis) -> Result<(Memory, Memory)> {
    let _moving = library.lock_for_moving_lines();
    library.write(|store| {
        let memory = own_memory(store, id)?;
        if !memory.is_finished() {
            return Err(Error::invalid(message!("[memory_id] names an ongoing memory; run `earmark end` first")));
        }
        numbered_line(store, &memory, first)?;
        if store.lines_up_to(memory.key, first - 1, 1)?.is_empty() {
            return Err(Error::invalid(message!(
                "[line] is {}, which is this memory's first; give the line at which the second conversation begins",
                first
            )));
        }
        let step = Step::new(format!("the split of {} at line {first}", memory.id), now)?;
        step.revise(store, &memory, &Change::Split { first })?;
        let new_id = store.moved_lines(memory.key)?.swap_remove(0).to;
        Ok((own_memory(store, &memory.id)?, own_memory(store, &new_id)?))
    })
}
