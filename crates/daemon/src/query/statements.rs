//! Lists statements: those of one memory, and those on one matter.

use earmark_core::argument::given;
use earmark_core::message;
use earmark_core::search::excerpt::Excerpt;
use earmark_core::search::filter::Filter;
use earmark_store::Reader;

use super::retrieval::Results;
use crate::library::lookup::visible_memory;
use crate::library::statements::statement_with_id;
use crate::runtime::error::{Error, Result};

/// With lines of the greatest length, this many still fit in the 4 MB that a client accepts.
const MAX_LISTED: usize = 200;

/// Each excerpt has one statement, with the lines that it cites. They come in the order spoken.
pub(crate) fn list_statements(store: &Reader, memory_id: &str, statement_id: &str) -> Result<Vec<Excerpt>> {
    let results = Results { store, selection: &store.select(&Filter::default())?, note_parts: 1 };
    let mut excerpts = Vec::new();
    match (given(memory_id), given(statement_id)) {
        (Some(id), None) => {
            let memory = visible_memory(store, id)?;
            for statement in
                store.statements(memory.key)?.iter().filter(|each| !each.text.is_empty()).take(MAX_LISTED)
            {
                excerpts.extend(results.of_statement(&memory, statement)?);
            }
        }
        (None, Some(id)) => {
            let history = store.statements_on(&statement_with_id(store, id)?.statement.matter_id)?;
            for placed in &history[history.len().saturating_sub(MAX_LISTED)..] {
                excerpts.extend(results.at(&placed.place)?);
            }
        }
        _ => return Err(Error::invalid(message!("give either [memory_id] or [statement_id]"))),
    }
    Ok(excerpts)
}
