//! Turns the arguments of `query_memory` into a filter.

use earmark_core::argument::{choose, given, label, names};
use earmark_core::limits::MAX_NAME_CHARS;
use earmark_core::message;
use earmark_core::model::ids::Revision;
use earmark_core::model::memory::AUTHORS;
use earmark_core::model::tags::{HERE, checked_importance};
use earmark_core::search::filter::{Actor, Filter, Owner};
use earmark_core::time::{Millis, VALID_TIMES, Window, timeframe};
use earmark_store::Reader;
use jiff::tz::TimeZone;

use super::arguments::{QueryArguments, is_user};
use super::known_names::{check_person, check_place, check_sharer, check_thing, places_called};
use crate::library::places;
use crate::runtime::error::{Error, Result};

/// Replaces what would mean something else on a later page: `timeframe`, `here`, and a beat that was left out.
///
/// Returns the beat.
pub(super) fn pin(
    store: &Reader,
    arguments: &mut QueryArguments,
    now: Millis,
    zone: &TimeZone,
) -> Result<Revision> {
    if let Some(name) = given(&arguments.timeframe) {
        let window = timeframe::window(name, now, zone)?;
        if arguments.from_ms.is_none() && arguments.to_ms.is_none() {
            (arguments.from_ms, arguments.to_ms) = (window.from, window.to);
        }
    }
    arguments.timeframe.clear();
    arguments.at = places::resolve(store, "at", &arguments.at)?.unwrap_or_default();
    arguments.within = places::resolve(store, "within", &arguments.within)?.unwrap_or_default();
    if arguments.whose.trim().eq_ignore_ascii_case(HERE) {
        arguments.whose = format!("place:{}", places::resolve(store, "whose", HERE)?.unwrap_or_default());
    }

    let Revision(latest) = store.revision()?;
    let beat = *arguments.beat.get_or_insert(latest);
    if !(0..=latest).contains(&beat) {
        return Err(Error::invalid(message!(
            "[beat] is {}, but the latest is {}; copy it from a reply, or leave it out",
            beat,
            latest
        )));
    }
    Ok(Revision(beat))
}

/// `arguments` must have been through [`pin`], which gave `beat`.
pub(super) fn filter(
    store: &Reader,
    arguments: &QueryArguments,
    beat: Revision,
    zone: &TimeZone,
) -> Result<Filter> {
    let window = Window {
        from: checked_time("from_ms", arguments.from_ms)?,
        to: checked_time("to_ms", arguments.to_ms)?,
    };
    let groups = store.name_groups()?;
    let mut filter = Filter {
        collection: given(&arguments.author).map(|author| choose("author", author, &AUTHORS)).transpose()?,
        window: window.in_order(["from_ms", "to_ms"], zone)?,
        with_any: other_people(store, "with", &arguments.with)?,
        with_all: other_people(store, "with_all", &arguments.with_all)?,
        actor: actor(store, &arguments.actor)?,
        about: names("about", &arguments.about)?.iter().flat_map(|name| groups.names_of(name)).collect(),
        at: place(store, "at", &arguments.at)?,
        kind: arguments.checked_kind()?,
        ..Filter::default()
    };
    if let Some(path) = place(store, "within", &arguments.within)? {
        filter.within.push(vec![path]);
    }
    if let Some(importance) = arguments.min_importance {
        filter.min_importance = Some(checked_importance("min_importance", importance)?);
    }
    // The latest beat hides nothing, and it would cost time to check each line against it.
    if beat < store.revision()? {
        filter.beat = Some(beat);
    }
    add_whose(store, arguments.whose.trim(), &mut filter)?;
    Ok(filter)
}

fn checked_time(argument: &str, time: Option<Millis>) -> Result<Option<Millis>> {
    match time {
        Some(time) if !VALID_TIMES.contains(&time) => Err(Error::invalid(message!(
            "[{}] is {}, which is not a time; give epoch milliseconds",
            argument,
            time
        ))),
        _ => Ok(time),
    }
}

/// The people in a list, apart from the user, who is always taken to be present.
fn other_people(store: &Reader, argument: &str, given: &[String]) -> Result<Vec<String>> {
    let mut people = names(argument, given)?;
    people.retain(|name| !is_user(name));
    people.iter().map(|name| known_name(store, argument, name)).collect()
}

/// The name by which the person is known who may also be called `name`.
fn known_name(store: &Reader, argument: &str, name: &str) -> Result<String> {
    let names = store.name_groups()?.names_of(name);
    let is_known = |each: &&String| check_person(store, argument, each).is_ok();
    match names.iter().find(is_known) {
        Some(known) => Ok(known.clone()),
        None => check_person(store, argument, name).map(|()| name.to_owned()),
    }
}

fn actor(store: &Reader, given: &str) -> Result<Option<Actor>> {
    let Some(name) = label("actor", given, MAX_NAME_CHARS)? else { return Ok(None) };
    if is_user(&name) {
        return Ok(Some(Actor::User));
    }
    Ok(Some(Actor::Named(known_name(store, "actor", &name)?)))
}

fn place(store: &Reader, argument: &str, path: &str) -> Result<Option<String>> {
    let Some(path) = given(path) else { return Ok(None) };
    check_place(store, argument, path)?;
    Ok(Some(path.to_owned()))
}

fn add_whose(store: &Reader, whose: &str, filter: &mut Filter) -> Result<()> {
    if is_user(whose) {
        filter.owner = Owner::User;
    } else if let Some(name) = whose.strip_prefix("place:") {
        filter.within.push(places_called(store, name)?);
    } else if let Some(name) = whose.strip_prefix("thing:") {
        check_thing(store, name)?;
        filter.thing = Some(name.to_owned());
    } else {
        // Only a sharer whose name looks like one of the other forms needs this prefix.
        let name = whose.strip_prefix("sharer:").unwrap_or(whose);
        check_sharer(store, whose, name)?;
        filter.owner = Owner::Sharer(name.to_owned());
    }
    Ok(())
}
