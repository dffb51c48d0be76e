//! Checks a call of `recall_context`, and packs its excerpts.

use earmark_core::argument::{choose, given, names};
use earmark_core::message;
use earmark_core::model::memory::Collection;
use earmark_core::model::note::GLOBAL;
use earmark_core::ports::Clock;
use earmark_core::render::RESULT_LIMIT;
use earmark_core::render::packet::Packet;
use earmark_core::search::filter::{Filter, Owner};
use earmark_core::search::{Request, TimePreference, parse_around};
use earmark_core::text::{shows_the_past, without_time_words};
use earmark_core::time::{TimeReader, Window};
use earmark_store::{Reader, Store};

use super::excerpts::{ExcerptFinder, NOTE_PARTS};
use super::source;
use crate::query::agents::unknown_name::unknown_name;
use crate::query::limit::checked_limit;
use crate::query::retrieval::{Results, Retrieval};
use crate::runtime::error::{Error, Result};

const DEFAULT_MAX_CHARS: usize = 4000;
const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 50;

/// The arguments as the caller gave them. An empty text means that the argument was left out.
#[derive(Default)]
pub(crate) struct RecallArguments {
    pub query: String,
    pub max_chars: Option<i32>,
    pub limit: Option<i32>,
    pub recent: bool,
    pub since: String,
    pub around: String,
    pub as_of: String,
    pub knowledge_cutoff: String,
    pub about_assistant: bool,
    pub scopes: Vec<String>,
    pub policy: String,
    pub source: String,
    /// No caller of the tool sets this. It leaves out notes, and what others have shared.
    pub only_own_recordings: bool,
}

/// When a call searches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Policy {
    Always,
    /// It searches only if the query shows some sign of being about the past.
    Auto,
}

const POLICIES: [(&str, Policy); 2] = [("always", Policy::Always), ("auto", Policy::Auto)];

pub(crate) fn recall_context(
    store: &Store,
    clock: &dyn Clock,
    retrieval: &Retrieval,
    arguments: &RecallArguments,
) -> Result<Packet> {
    let times = &TimeReader::of(clock);
    let zone = &times.zone;
    let (query, source) = (given(&arguments.query), given(&arguments.source));
    if query.is_some() && source.is_some() {
        return Err(Error::invalid(message!("[query] and [source] are both given; use one of them")));
    }
    let budget = match arguments.max_chars {
        None if source.is_some() => RESULT_LIMIT,
        None => DEFAULT_MAX_CHARS,
        Some(chars @ 1..) => RESULT_LIMIT.min(chars as usize),
        Some(chars) => {
            return Err(Error::invalid(message!("[max_chars] is {}, but must be 1 or more", chars)));
        }
    };
    let limit = checked_limit(arguments.limit, DEFAULT_LIMIT, MAX_LIMIT)?;
    let filter = filter(arguments, times)?;
    let around = given(&arguments.around).map(|text| parse_around(text, times)).transpose()?;
    let policy = choose("policy", given(&arguments.policy).unwrap_or("always"), &POLICIES)?;
    if policy == Policy::Auto && source.is_none() && !query.is_some_and(shows_the_past) {
        return Ok(Packet::default());
    }
    let mut request = Request::default();
    if let Some(query) = query {
        // Under `as_of`, "yesterday" is the day before that time.
        let now = filter.spoken.to.map_or(times.now, |end| times.now.min(end - 1));
        request = retrieval.request(query, &TimeReader { now, zone: zone.clone() })?;
        if around.is_some() {
            request = request.without_time(query);
        }
    }
    if arguments.recent {
        // A word such as "lately" then says how to order the excerpts, and not what they should be about.
        request.subject = request.subject.as_deref().and_then(without_time_words);
    }
    let mut queries = retrieval.query_for(&request)?;
    for query in &mut queries {
        query.traits.prefers_assistant = arguments.about_assistant;
    }

    store.read(|store| {
        check_scopes(store, &filter.scopes)?;
        let selection = store.select(&filter)?;
        let results = Results { store, selection: &selection, note_parts: NOTE_PARTS };
        if let Some(source) = source {
            let label = |view: Vec<_>| view.into_iter().map(|excerpt| results.with_labels(excerpt)).collect();
            let views = source::views(store, &selection, source, limit)?.into_iter().map(label);
            return Ok(Packet::of_widest(views.collect::<Result<_>>()?, budget, zone));
        }
        let periods = around.into_iter().chain(request.periods()).collect();
        let time_preference = TimePreference { newest: arguments.recent, periods };
        let about_assistant = arguments.about_assistant;
        let finder = ExcerptFinder {
            results,
            filter: &filter,
            request: &request,
            time_preference,
            about_assistant,
            limit,
        };
        let (ranked, order, mut caveats) = finder.find(&mut retrieval.search(store, &selection, queries)?)?;
        caveats.on_time = request.note_on_time(zone);
        if filter.saved_before.is_some() {
            caveats.saved_too_late =
                store.select(&Filter { saved_before: None, ..filter.clone() })?.count()?
                    - selection.count()?;
        }
        Ok(Packet::of_best(&ranked, order, caveats, limit, budget, zone))
    })
}

fn filter(arguments: &RecallArguments, times: &TimeReader) -> Result<Filter> {
    let end_time = |argument, text| given(text).map(|text| times.end_after(argument, text)).transpose();
    let since = given(&arguments.since).map(|text| times.start("since", text)).transpose()?;
    let as_of = end_time("as_of", &arguments.as_of)?;
    let (collection, owner) = if arguments.only_own_recordings {
        (Some(Collection::Recordings), Owner::User)
    } else {
        (None, Owner::Anyone)
    };
    Ok(Filter {
        collection,
        owner,
        spoken: Window { from: since, to: as_of }.in_order(["since", "as_of"], &times.zone)?,
        saved_before: end_time("knowledge_cutoff", &arguments.knowledge_cutoff)?.or(as_of),
        scopes: names("scopes", &arguments.scopes)?,
        ..Filter::default()
    })
}

/// A project may have no note yet. So a list of scopes is refused only if none of them can find anything.
fn check_scopes(store: &Reader, scopes: &[String]) -> Result<()> {
    let Some(first) = scopes.first() else { return Ok(()) };
    for scope in scopes {
        if scope.eq_ignore_ascii_case(GLOBAL) || store.has_scope(scope)? {
            return Ok(());
        }
    }
    let known = [vec![GLOBAL.to_owned()], store.scopes()?].concat();
    Err(unknown_name("scopes", first, "no note has that scope", &known))
}
