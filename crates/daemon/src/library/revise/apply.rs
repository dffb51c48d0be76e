//! Plans the updates of every kind of derived data, and makes them together with the change.

use earmark_core::digest::Digest;
use earmark_core::model::memory::{Line, Memory};
use earmark_store::{Reader, Writer};

use super::change::Change;
use super::plan::{Plan, Update};
use super::{
    audio_edges, captions, forgotten_lines, inferred, places, replacing, spellings, undo_steps, voiceprints,
};
use crate::runtime::error::Result;

type PlanUpdates = fn(&Reader, &Plan) -> Result<Vec<Update>>;

/// Every kind of data that rests on lines. No kind reads what another one writes.
const DERIVED: [PlanUpdates; 8] = [
    captions::plan,
    inferred::plan,
    voiceprints::plan,
    spellings::plan,
    audio_edges::plan,
    places::plan,
    undo_steps::plan,
    forgotten_lines::plan,
];

pub(crate) struct Revised {
    /// The lines that have got other words or another speaker, as they were.
    pub previous_lines: Vec<Line>,
    /// What else has gone with the lines that were forgotten.
    pub warnings: Vec<String>,
}

/// Makes `change` to the lines of `memory`, which must have been read in this transaction.
pub(crate) fn revise(store: &Writer, memory: &Memory, change: &Change) -> Result<Revised> {
    if let Change::Replace { record, .. } = change
        && let Some(second) = replacing::memory_to_join(store, memory, record)?
    {
        revise(store, memory, &Change::Join(Box::new(second)))?;
        let joined = store.memory(memory.key)?;
        return revise(store, joined.as_ref().unwrap_or(memory), change);
    }
    let plan = Plan::new(store, memory, change)?;
    let mut warnings = Vec::new();
    for update in updates(store, &plan)? {
        warnings.extend(update.warnings);
        (update.write)(store)?;
    }
    match change {
        Change::Replace { record, now } => replacing::replace(store, &plan, record, *now)?,
        _ if plan.deletes_memory() => store.forget_memory(memory.key)?,
        _ => store.updating_people(memory.key, || write_lines(store, &plan))?,
    }
    Ok(Revised { previous_lines: plan.changed_lines().map(|(old, _)| old.clone()).collect(), warnings })
}

/// The warnings that [`revise`] would give.
pub(crate) fn preview(store: &Reader, memory: &Memory, change: &Change) -> Result<Vec<String>> {
    let updates = updates(store, &Plan::new(store, memory, change)?)?;
    Ok(updates.into_iter().flat_map(|update| update.warnings).collect())
}

fn updates(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    let mut updates = Vec::new();
    for plan_updates in DERIVED {
        updates.extend(plan_updates(store, plan)?);
    }
    Ok(updates)
}

fn write_lines(store: &Writer, plan: &Plan) -> earmark_store::Result<()> {
    let Plan { memory, before, after, deleted, .. } = plan;
    let changed: Vec<Line> = plan.changed_lines().map(|(_, new)| new.clone()).collect();
    match plan.change {
        Change::Words(_) | Change::Spelling(_) | Change::HeardAgain { .. } if !changed.is_empty() => {
            store.set_texts(memory.key, &changed)
        }
        Change::Speakers(_) => store.set_speakers(memory.key, &changed),
        Change::Name { old, new } => {
            store.set_speakers(memory.key, &changed)?;
            store.set_people_tags(memory.key, &store.people_tags(memory.key)?.renamed(old, new.as_deref()))
        }
        Change::Split { first } => {
            store.split_memory(memory, *first, &Digest::of(&before[after.len()..], &memory.owner_label()))
        }
        Change::Join(second) => store.join_memories(memory, second),
        Change::Delete { .. } | Change::DeleteFirstPart(_) => store.forget_lines(memory.key, deleted),
        _ => Ok(()),
    }
}
