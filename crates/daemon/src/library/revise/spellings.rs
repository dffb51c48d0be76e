//! Learnt spellings. One goes with the last line that got its words from it.

use earmark_core::model::ids::MemoryKey;
use earmark_core::text::quoted;
use earmark_store::Reader;

use super::plan::{Plan, Update};
use crate::runtime::error::Result;

pub(super) fn plan(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    if plan.deleted.ranges().is_empty() {
        return Ok(Vec::new());
    }
    let is_deleted =
        |&(key, number): &(MemoryKey, u32)| key == plan.memory.key && plan.deleted.contains(number);
    let (mut staying, mut warnings) = (Vec::new(), Vec::new());
    let before = store.learnt_spellings()?;
    for mut learnt in before.clone() {
        // A spelling that was learnt before any line had its words rests on those that have got them since.
        if learnt.line.as_ref().is_none_or(is_deleted) {
            let spelled = store.lines_spelled_by(&learnt)?;
            let had_line = learnt.line.is_some() || !spelled.is_empty();
            learnt.line = spelled.into_iter().find(|line| !is_deleted(line));
            if had_line && learnt.line.is_none() {
                warnings.push(format!("the learnt spelling {} goes too", quoted(&learnt.spelling.right)));
                continue;
            }
        }
        staying.push(learnt);
    }
    if staying == before {
        return Ok(Vec::new());
    }
    Ok(vec![Update { warnings, ..Update::new(move |store| store.set_spellings(&staying)) }])
}
