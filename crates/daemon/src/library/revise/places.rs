//! The history of places. A place leaves it when the last memory from there is forgotten, unless the user is there.

use earmark_store::Reader;

use super::change::Cause;
use super::plan::{Plan, Update};
use crate::runtime::error::Result;

pub(super) fn plan(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    if plan.deletes_memory()
        && plan.change.cause() == Some(Cause::Forgotten)
        && let Some(place) = plan.memory.tags.place.clone()
        && store.current_place()?.as_ref() != Some(&place)
        && !store.has_other_memory_at(&place, plan.memory.key)?
    {
        return Ok(vec![Update::new(move |store| store.forget_place(&place))]);
    }
    Ok(Vec::new())
}
