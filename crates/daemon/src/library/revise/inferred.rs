//! Statements, commitments and other names. Each rests on the lines that it cites. A statement also rests on the
//! statements of other memories from which it has taken words.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use earmark_core::model::commitment::State;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::inferred::Inferred;
use earmark_core::model::memory::{Line, line_numbered};
use earmark_core::model::statement::Statement;
use earmark_core::reading::revising::{LineChanges, LostWords, before_splitting, rename, respell};
use earmark_core::text::{counted, skeleton};
use earmark_store::Reader;

use super::change::Change;
use super::plan::{Plan, Update};
use crate::runtime::error::Result;

pub(super) fn plan(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    let key = plan.memory.key;
    let stored = store.inferred(key)?;
    if stored == Inferred::default() {
        return Ok(Vec::new());
    }
    let mut own = stored.clone();
    let mut others = BTreeMap::new();
    match plan.change {
        Change::Spelling(spelling) => {
            respell(&mut own, spelling);
            others = revise_dependents(store, key, &stored, |inferred, _, _| {
                respell(inferred, spelling);
                Ok(true)
            })?;
        }
        Change::Name { old, new: Some(new) } => {
            rename(&mut own, old, new);
            others = revise_dependents(store, key, &stored, |inferred, _, _| {
                rename(inferred, old, new);
                Ok(true)
            })?;
        }
        Change::Split { first } => before_splitting(&mut own, *first),
        Change::Join(_) => own.read_through = 0,
        _ => {
            let changes = line_changes(plan, &stored);
            changes.apply(&mut own);
            if !changes.lost.is_empty() {
                others = revise_dependents(store, key, &stored, |inferred, memory, index| {
                    let statement = &mut inferred.statements[index];
                    let lost = changes.lost.clone().apart_from(&store.all_lines(memory)?);
                    if !lost.are_in(&format!("{}\n{}", statement.matter, statement.text)) {
                        return Ok(false);
                    }
                    statement.erase();
                    inferred.read_through = 0;
                    Ok(true)
                })?;
            }
        }
    }

    let warnings = warnings(plan, &stored, &own, others.len());
    if !plan.deletes_memory() {
        others.insert(key, own);
    }
    let write = Update::new(move |store| {
        others.iter().try_for_each(|(&key, inferred)| store.set_inferred(key, inferred))
    });
    Ok(vec![Update { warnings, ..write }])
}

fn line_changes<'a>(plan: &'a Plan, stored: &Inferred) -> LineChanges<'a> {
    let Plan { before, after, change, .. } = plan;
    let (mut changed, mut gone, mut needs_reading) = (BTreeSet::new(), Vec::new(), false);
    for old in before {
        let new = line_numbered(after, old.number);
        if new == Some(old) {
            continue;
        }
        gone.extend([old.text.clone(), old.person.clone().unwrap_or_default()]);
        needs_reading |= new.is_none_or(|new| new.text != old.text || new.speaker() != old.speaker());
        if new.is_some_and(|new| means_something_else(old, new, change)) {
            changed.insert(old.number);
        }
    }
    if let Change::Name { old, .. } = change {
        gone.push(old.clone());
    }
    // A statement says in other words what its lines say, so those words go when the lines do.
    let is_deleted =
        |statement: &&Statement| statement.lines.iter().any(|&number| plan.deleted.contains(number));
    let paraphrases =
        stored.statements.iter().filter(is_deleted).map(|each| format!("{}\n{}", each.matter, each.text));
    LineChanges {
        after,
        changed,
        lost_here: LostWords::new(gone.iter().map(String::as_str), after),
        lost: LostWords::new(
            Vec::from_iter(gone.iter().cloned().chain(paraphrases)).iter().map(String::as_str),
            after,
        ),
        needs_reading: needs_reading || after.len() > before.len(),
    }
}

/// To learn who spoke an unmarked line puts nothing in doubt, since no reader was told a speaker for it.
fn means_something_else(old: &Line, new: &Line, change: &Change) -> bool {
    let has_other_speaker = (old.speaker().is_some() && old.speaker() != new.speaker())
        || (old.person.is_some() && old.person != new.person && !matches!(change, Change::Name { .. }));
    has_other_speaker || skeleton(&old.text) != skeleton(&new.text)
}

/// Calls `revise` for each statement of another memory that rests on one of `stored`, with what was inferred from
/// that memory and the statement's index in it. Where it returns true, the same is done for what rests on that one.
///
/// Returns the memories that have changed.
fn revise_dependents(
    store: &Reader,
    key: MemoryKey,
    stored: &Inferred,
    revise: impl Fn(&mut Inferred, MemoryKey, usize) -> Result<bool>,
) -> Result<BTreeMap<MemoryKey, Inferred>> {
    let mut waiting: Vec<String> = stored.statements.iter().map(|statement| statement.id.clone()).collect();
    let mut seen = HashSet::new();
    let (mut read, mut changed) = (BTreeMap::new(), BTreeSet::new());
    while let Some(source) = waiting.pop() {
        for (memory, id) in store.statements_resting_on(&source)? {
            if memory == key || !seen.insert(id.clone()) {
                continue;
            }
            let inferred = match read.entry(memory) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(store.inferred(memory)?),
            };
            if let Some(index) = inferred.statements.iter().position(|statement| statement.id == id)
                && revise(inferred, memory, index)?
            {
                changed.insert(memory);
                waiting.push(id);
            }
        }
    }
    read.retain(|memory, _| changed.contains(memory));
    Ok(read)
}

fn warnings(plan: &Plan, before: &Inferred, after: &Inferred, other_memories: usize) -> Vec<String> {
    let id = &plan.memory.id;
    let mut warnings = Vec::new();
    let with_users_word =
        |inferred: &Inferred| inferred.commitments.iter().filter(|each| each.has_users_word()).count();
    if with_users_word(after) < with_users_word(before) {
        warnings
            .push(format!("a commitment that you have changed rests on those lines of {id}, so it goes too"));
    }
    let standing_updates =
        |inferred: &Inferred| inferred.updates.iter().filter(|each| each.state != State::Dismissed).count();
    if standing_updates(after) < standing_updates(before) {
        warnings
            .push(format!("those lines of {id} settle or move a commitment, which will be as it was before"));
    }
    if other_memories > 0 {
        let memories = counted(other_memories, "other memory has", "other memories have");
        warnings.push(format!(
            "{memories} statements with words from {id}; those are erased until a reader reads them again"
        ));
    }
    warnings
}
