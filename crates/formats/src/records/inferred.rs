//! Checks what a record says was inferred from its lines.

use earmark_core::limits::MAX_LINES_IN_MEMORY;
use earmark_core::model::inferred::Inferred;
use earmark_core::model::memory::{Line, line_numbered};
use earmark_core::model::record::is_valid_id;
use earmark_core::model::statement::Statement;

use crate::error::{Error, Result};

/// Whoever deletes a line from an export leaves in it what was inferred from that line, so that is dropped here.
pub(super) fn checked(inferred: Option<Inferred>, lines: &[Line]) -> Result<Inferred> {
    let mut inferred = inferred.unwrap_or_default();
    let statement_ids = inferred.statements.iter().flat_map(|each| [&each.id, &each.matter_id]);
    if !statement_ids
        .chain(inferred.commitments.iter().map(|each| &each.id))
        .all(|id| id.is_empty() || is_valid_id(id))
    {
        return Err(Error::new("inferred has an id that Earmark did not give; leave that id out"));
    }
    if inferred.cited_lines().count() > MAX_LINES_IN_MEMORY {
        return Err(Error::new(format!(
            "inferred cites lines more than {MAX_LINES_IN_MEMORY} times; leave it out"
        )));
    }
    let line = |number: u32| line_numbered(lines, number);
    inferred.statements.retain_mut(|statement| {
        statement.lines.sort_unstable();
        !statement.lines.is_empty() && statement.lines.iter().all(|&number| line(number).is_some())
    });
    inferred.commitments.retain_mut(|commitment| {
        commitment.request.take_if(|quote| line(quote.line).is_none());
        line(commitment.line).is_some()
    });
    inferred.updates.retain(|update| line(update.line).is_some());
    inferred.other_names.retain(|name| line(name.line).is_some());
    inferred.statements.sort_by_key(Statement::first_line);
    Ok(inferred)
}
