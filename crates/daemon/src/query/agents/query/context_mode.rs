//! The mode `context`, which gives the user's own goals, plans and reflections, and frequent people and places.

use earmark_core::limits::MAX_NAME_CHARS;
use earmark_core::render::query::{QueryResult, Tally};
use earmark_core::search::filter::{Actor, Filter};
use earmark_core::text::focus;
use earmark_store::{Reader, Relation, Selection};

use super::arguments::CONTEXT_KINDS;
use super::entries::EntryFinder;
use crate::runtime::error::Result;

/// How many people, and how many places, are named.
const MAX_FREQUENT_NAMES: usize = 10;

/// Finds up to `limit` notes of each kind. The kinds take turns, so that a result that is cut still has all of them.
pub(super) fn context(
    store: &Reader,
    filter: &Filter,
    finder: &mut EntryFinder,
    limit: usize,
) -> Result<QueryResult> {
    let mut has_more = false;
    let mut entries_with_ranks = Vec::new();
    for kind in CONTEXT_KINDS {
        if filter.kind.is_some_and(|only| only != kind) {
            continue;
        }
        let actor = filter.actor.clone().or(Some(Actor::NobodyElse));
        let own_notes = store.select(&Filter { kind: Some(kind), actor, ..filter.clone() })?;
        let entries = if finder.is_listing() {
            finder.listed_entries(own_notes.most_important(limit + 1)?)?
        } else {
            let ranking = finder.rank_sure(&own_notes, limit)?;
            finder.ranked_entries(ranking.iter().take(limit + 1))?
        };
        has_more |= entries.len() > limit;
        entries_with_ranks.extend(entries.into_iter().take(limit).enumerate());
    }
    entries_with_ranks.sort_by_key(|(rank, _)| *rank);

    let all_kinds = store.select(&Filter { kind: None, ..filter.clone() })?;
    Ok(QueryResult {
        entries: entries_with_ranks.into_iter().map(|(_, entry)| entry).collect(),
        has_more,
        frequent_people: most_frequent(&all_kinds, Relation::With)?,
        frequent_places: most_frequent(&all_kinds, Relation::Place)?,
        ..QueryResult::default()
    })
}

fn most_frequent(selection: &Selection, relation: Relation) -> Result<Vec<Tally>> {
    let mut tallies = selection.most_frequent(relation, MAX_FREQUENT_NAMES)?;
    for tally in &mut tallies {
        tally.name = focus(&tally.name, &[], MAX_NAME_CHARS);
    }
    Ok(tallies)
}
