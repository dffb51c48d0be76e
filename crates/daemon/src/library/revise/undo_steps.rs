//! What is kept for undoing. It has copies of lines, titles and voices, so every deletion erases all of it.

use earmark_store::Reader;

use super::plan::{Plan, Update};
use crate::runtime::error::Result;

pub(super) fn plan(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    if plan.change.cause().is_none() || store.last_undo_step()?.is_none() {
        return Ok(Vec::new());
    }
    Ok(vec![
        Update::new(|store| store.clear_undo()).warning("your latest corrections can no longer be undone"),
    ])
}
