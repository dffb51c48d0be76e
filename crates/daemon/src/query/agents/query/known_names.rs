//! Checks the people, places and things in a filter. An unknown name is an error, which lists the known names.

use std::collections::BTreeMap;

use earmark_core::message;
use earmark_core::model::memory::ME;
use earmark_core::model::tags::{HERE, checked_place};
use earmark_core::text::fold_name;
use earmark_store::{Reader, Relation};

use crate::query::agents::unknown_name::unknown_name;
use crate::runtime::error::Result;

const PEOPLE: [Relation; 3] = [Relation::With, Relation::Sharer, Relation::Actor];
const THINGS: [Relation; 2] = [Relation::Thing, Relation::About];

pub(super) fn check_person(store: &Reader, argument: &str, name: &str) -> Result<()> {
    // Someone that a note is about is known, although they may never have been present.
    if is_known(store, &PEOPLE, name)?
        || store.is_known(Relation::About, name)?
        || store.known_person(name)?.is_some()
    {
        return Ok(());
    }
    let people = sorted_without_repeats(
        [vec![ME.to_owned()], known(store, &PEOPLE)?, store.enrolled_names()?].concat(),
    );
    Err(unknown_name(
        argument,
        name,
        message!("nobody of that name is known ([about] finds any name that is mentioned)"),
        &people,
    ))
}

/// Checks the name in the argument `whose`, when it has the form `thing:NAME`.
pub(super) fn check_thing(store: &Reader, name: &str) -> Result<()> {
    if is_known(store, &THINGS, name)? {
        return Ok(());
    }
    Err(unknown_name("whose", &format!("thing:{name}"), "no such thing is known", &known(store, &THINGS)?))
}

/// Checks the `name` that was read from the argument `whose`, when it has none of the other forms.
pub(super) fn check_sharer(store: &Reader, whose: &str, name: &str) -> Result<()> {
    if store.is_known(Relation::Sharer, name)? {
        return Ok(());
    }
    let mut accepted = Vec::from(["me", HERE, "place:NAME", "thing:NAME"].map(str::to_owned));
    accepted.extend(store.known_names(Relation::Sharer)?);
    Err(unknown_name("whose", whose, "nobody of that name has shared a memory", &accepted))
}

pub(super) fn check_place(store: &Reader, argument: &str, path: &str) -> Result<()> {
    let known = known_places(store)?;
    if known.iter().any(|place| fold_name(place) == fold_name(path)) {
        return Ok(());
    }
    Err(unknown_name(argument, path, "no such place is known", &known))
}

/// The places that `place:NAME` in the argument `whose` stands for: that whole path, or else all that end in it.
pub(super) fn places_called(store: &Reader, name: &str) -> Result<Vec<String>> {
    let known = known_places(store)?;
    let wanted = fold_name(&checked_place("whose", name)?.unwrap_or_default());
    if let Some(whole_path) = known.iter().find(|path| fold_name(path) == wanted) {
        return Ok(vec![whole_path.clone()]);
    }
    let ending = format!("/{wanted}");
    let paths: Vec<String> =
        known.iter().filter(|path| fold_name(path).ends_with(&ending)).cloned().collect();
    if paths.is_empty() {
        return Err(unknown_name("whose", &format!("place:{name}"), "no such place is known", &known));
    }
    Ok(paths)
}

/// The places of all memories, the current place, and every place that holds one of those.
fn known_places(store: &Reader) -> Result<Vec<String>> {
    let mut places = Vec::new();
    for path in store.known_names(Relation::Place)?.into_iter().chain(store.current_place()?) {
        places.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()));
        places.push(path);
    }
    Ok(sorted_without_repeats(places))
}

fn is_known(store: &Reader, relations: &[Relation], name: &str) -> Result<bool> {
    for &relation in relations {
        if store.is_known(relation, name)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn known(store: &Reader, relations: &[Relation]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for &relation in relations {
        names.extend(store.known_names(relation)?);
    }
    Ok(sorted_without_repeats(names))
}

/// Of several spellings of one name, the first is kept.
fn sorted_without_repeats(names: Vec<String>) -> Vec<String> {
    let mut by_folded_name = BTreeMap::new();
    for name in names {
        by_folded_name.entry(fold_name(&name)).or_insert(name);
    }
    by_folded_name.into_values().collect()
}
