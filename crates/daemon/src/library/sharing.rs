//! Picks what of one memory goes to another person.

use earmark_core::message;
use earmark_core::model::memory::is_reserved_name;
use earmark_core::model::record::Record;
use earmark_core::text::quoted;
use earmark_core::time::Millis;
use earmark_formats::records::share::{self, Extent};
use earmark_store::Reader;

use super::lookup::{GivenRange, chosen_lines, visible_memory};
use super::profiles::checked_name;
use crate::runtime::error::{Error, Result};

pub(crate) struct ShareOptions {
    pub memory_id: String,
    /// The name that the receiver knows the user by.
    pub name: String,
    /// It is empty for the whole memory.
    pub ranges: Vec<GivenRange>,
}

/// The record that a share file holds.
pub(crate) fn share(store: &Reader, options: &ShareOptions, now: Millis) -> Result<Record> {
    let name = checked_sharer(&options.name)?;
    let memory = visible_memory(store, &options.memory_id)?;
    if memory.shared_by.is_some() {
        return Err(Error::invalid(message!(
            "[memory_id] names a shared memory, which only its owner can share"
        )));
    }
    let mut lines = store.all_lines(memory.key)?;
    let extent = match chosen_lines(store, &memory, &options.ranges)? {
        None => Extent::Whole,
        Some(chosen) => {
            lines.retain(|line| chosen.contains(line.number));
            Extent::Part
        }
    };
    if lines.is_empty() {
        return Err(Error::out_of_range("there is no line to share there"));
    }
    Ok(share::record(memory, lines, extent, &name, now))
}

fn checked_sharer(name: &str) -> Result<String> {
    const REMEDY: &str = "give the name that the receiver knows you by";
    if is_reserved_name(name) {
        return Err(Error::invalid(message!("[name] is {}, which is a mark; {}", quoted(name), REMEDY)));
    }
    checked_name(name)?.ok_or_else(|| Error::invalid(message!("[name] is empty; {}", REMEDY)))
}
