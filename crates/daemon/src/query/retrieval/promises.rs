//! Answers a request for promises, such as "What did I promise Kim?", from the stored commitments.

use earmark_core::commitments::{Side, Tracked};
use earmark_core::model::memory::is_reserved_name;
use earmark_core::search::{Promises, Request};
use earmark_core::text::{fold_name, mentions, names_no_subject, query_terms, query_words};
use earmark_store::{Reader, Relation, Selection};

use super::search::{RankOptions, Search};
use crate::runtime::error::Result;

/// A subject narrows the commitments to those in this many of the best conversations.
const MAX_MATCHES: usize = 100;

/// Keeps those of `commitments` that `request` asks for, in the order of a list. `search` is for its subject.
///
/// Returns whether the request names a topic, beside any person.
pub(in crate::query) fn asked_commitments(
    store: &Reader,
    selection: &Selection,
    request: &Request,
    search: &mut Search,
    commitments: &mut Vec<Tracked>,
) -> Result<bool> {
    let subject = request.subject.clone().unwrap_or_default();
    let names = people_named(store, &subject, commitments)?;
    let periods = request.periods();
    commitments.retain(|each| {
        let spoken = each.made_in.line.start;
        let is_asked_for = match request.promises {
            Some(Promises::Own) => {
                each.side() == Side::OwedByUser && (names.is_empty() || each.is_made_to(&names))
            }
            Some(Promises::Others) => {
                matches!(each.side(), Side::OwedToUser | Side::BetweenOthers)
                    && (names.is_empty() || each.is_made_by(&names))
            }
            _ => names.is_empty() || each.is_made_to(&names) || each.is_made_by(&names),
        };
        is_asked_for && (periods.is_empty() || periods.iter().any(|period| period.overlaps(spoken, spoken)))
    });
    commitments.sort_by_cached_key(Tracked::position);

    let rest = names.iter().fold(fold_name(&subject), |rest, name| rest.replace(&fold_name(name), " "));
    let has_topic = !names_no_subject(&rest) || (request.subject.is_none() && search.has_queries());
    if has_topic {
        let matches = search.rank(selection, &RankOptions::best(MAX_MATCHES))?;
        commitments.retain(|each| {
            matches.iter().any(|matched| matched.is_sure && matched.memory.key == each.made_in.memory)
        });
    }
    Ok(has_topic)
}

/// All names of the people whom `subject` mentions. If it is only a name, that need not be a known one.
fn people_named(store: &Reader, subject: &str, commitments: &[Tracked]) -> Result<Vec<String>> {
    let groups = store.name_groups()?;
    let mut known = [store.known_names(Relation::With)?, groups.all().concat()].concat();
    known.extend(
        commitments
            .iter()
            .flat_map(|each| [each.stored.to.as_deref(), each.person()])
            .flatten()
            .map(str::to_owned),
    );
    known.sort_unstable();
    known.dedup();
    known.retain(|name| !is_reserved_name(name) && mentions(subject, name));
    if known.is_empty() {
        let names: Vec<String> = query_words(subject, &query_terms(subject))
            .into_iter()
            .filter(|word| word.is_name)
            .map(|word| word.text)
            .collect();
        if names_no_subject(&names.iter().fold(subject.to_owned(), |rest, name| rest.replace(name, " "))) {
            known = names;
        }
    }
    Ok(known.iter().flat_map(|name| groups.names_of(name)).collect())
}
