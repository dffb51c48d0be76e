//! Gathers the brief on one person, who may have been present or only spoken of.

use std::collections::HashSet;

use earmark_core::argument::label;
use earmark_core::commitments::{Side, Tracked};
use earmark_core::message;
use earmark_core::model::commitment::State;
use earmark_core::model::memory::{Collection, MAX_NAME_CHARS, is_reserved_name};
use earmark_core::render::person::Brief;
use earmark_core::search::Request;
use earmark_core::search::excerpt::Excerpt;
use earmark_core::search::filter::{Filter, Owner};
use earmark_core::text::{mentions, quoted};
use earmark_core::time::{DAY, Millis, TimeReader, Window};
use earmark_store::{PlacedStatement, Reader};

use super::notes::own_commitments;
use super::retrieval::{Results, shorten_lines};
use crate::library::Library;
use crate::library::commitments::{find_promises, listed};
use crate::runtime::error::{Error, Result};

const RECENT: Millis = 30 * DAY;
const MAX_COMMITMENTS: usize = 100;
const MAX_STATEMENTS: usize = 12;
/// Those about the person are looked for among this many of the latest statements.
const STATEMENTS_SEARCHED: u32 = 20_000;
const MAX_CONVERSATIONS: usize = 5;

pub(crate) fn brief(library: &Library, name: &str, times: &TimeReader) -> Result<Brief> {
    let name = label("name", name, MAX_NAME_CHARS)?.filter(|name| !is_reserved_name(name));
    let name = name.ok_or_else(|| Error::invalid(message!("[name] must be another person's name")))?;
    find_promises(library, &times.zone)?;
    library.read(|store| {
        let mut names = store.name_groups()?.names_of(&name);
        if let Some(known) = store.known_person(&names[0])? {
            names[0] = known;
        }
        let own =
            Filter { collection: Some(Collection::Recordings), owner: Owner::User, ..Filter::default() };
        let with_them = Filter { with_any: names.clone(), ..own.clone() };
        let recently =
            Filter { window: Window { from: Some(times.now - RECENT), to: None }, ..with_them.clone() };
        let (talks, everything) = (store.select(&with_them)?, store.select(&own)?);
        let results = Results { store, selection: &everything, note_parts: 1 };

        let mut open = own_commitments(store)?;
        open.retain(|each| each.state == State::Open);
        let among_open = |is_wanted: &dyn Fn(&Tracked) -> bool| {
            listed(store, open.iter().filter(|each| is_wanted(each)).take(MAX_COMMITMENTS).cloned())
        };
        let brief = Brief {
            talks: talks.count()?,
            recent_talks: store.select(&recently)?.count()?,
            last_talked: talks.newest(1)?.first().map(|memory| memory.started),
            owed_to_them: among_open(&|each| each.side() == Side::OwedByUser && each.is_made_to(&names))?,
            owed_by_them: among_open(&|each| each.side() != Side::BetweenOthers && each.is_made_by(&names))?,
            statements: statements_about(results, &names)?,
            conversations: conversations(
                results,
                &with_them,
                &Filter { about: names.clone(), ..own.clone() },
            )?,
            name: names[0].clone(),
            other_names: names[1..].to_vec(),
        };
        if brief == (Brief { name: brief.name.clone(), ..Brief::default() })
            && store.known_person(&name)?.is_none()
        {
            return Err(Error::not_found(format!(
                "nobody called {} has spoken or been spoken of; `earmark people` lists who is known",
                quoted(&name)
            )));
        }
        Ok(brief)
    })
}

fn statements_about(results: Results, names: &[String]) -> Result<Vec<Excerpt>> {
    let mut matters = HashSet::new();
    let mut found = Vec::new();
    for PlacedStatement { statement, place } in
        results.store.statements_before(Millis::MAX, STATEMENTS_SEARCHED)?
    {
        if found.len() == MAX_STATEMENTS {
            break;
        }
        if matters.insert(statement.matter_id.clone())
            && names.iter().any(|name| mentions(&statement.all_text(), name))
        {
            found.extend(results.at(&place)?);
        }
    }
    Ok(found)
}

/// The latest conversations with the person or about them. One that is only about them shows where they are named.
fn conversations(results: Results, with_them: &Filter, about_them: &Filter) -> Result<Vec<Excerpt>> {
    let store: &Reader = results.store;
    let mut found = Vec::new();
    for memory in store.select(with_them)?.newest(MAX_CONVERSATIONS)? {
        let key_lines = results.of_key_lines(&memory, &Request::default(), 1)?.pop();
        found.extend(key_lines.or(Excerpt::new(&memory, store.lines_from(memory.key, 1, 1)?, 0.0)));
    }
    let mentioning = store.select(about_them)?;
    for memory in mentioning.newest(MAX_CONVERSATIONS)? {
        if let Some(first) = mentioning.first_mention(memory.key)
            && !memory.is_media
            && found.iter().all(|excerpt| excerpt.memory.key != memory.key)
        {
            let mut lines = store.lines_from(memory.key, first, 2)?;
            shorten_lines(&mut lines, &[]);
            found.extend(
                Excerpt::new(&memory, lines, 0.0).map(|excerpt| results.with_labels(excerpt)).transpose()?,
            );
        }
    }
    found.sort_by_key(|excerpt| std::cmp::Reverse(excerpt.memory.started));
    found.truncate(MAX_CONVERSATIONS);
    Ok(found)
}
