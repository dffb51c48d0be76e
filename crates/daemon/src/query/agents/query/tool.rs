//! Checks a call of `query_memory`, and answers it in the mode that it asks for.

use earmark_core::argument::given;
use earmark_core::message;
use earmark_core::ports::Clock;
use earmark_core::render::caveats::Caveats;
use earmark_core::render::query::{Entry, QueryResult, render};
use earmark_core::time::TimeReader;
use earmark_store::{Direction, Store};

use super::actor::explain_empty_result;
use super::arguments::{Format, Mode, QueryArguments};
use super::commitments_mode::{commitments, read_request};
use super::context_mode::context;
use super::counts_mode::counts;
use super::cursors::PageCursor;
use super::entries::{EntryFinder, MAX_RANKING_DEPTH, NOTE_PARTS};
use super::filtering;
use super::reply::{Continuation, Findings, QueryReply};
use super::sweep::{Consumer, sweep};
use crate::query::retrieval::{Results, Retrieval};
use crate::runtime::error::{Error, Result};

/// `to_json` makes the text for the format `raw`. The caller supplies it, because that text is the caller's own
/// structured reply, and its length decides how many entries fit.
pub(crate) fn query_memory(
    store: &Store,
    clock: &dyn Clock,
    retrieval: &Retrieval,
    arguments: QueryArguments,
    to_json: impl Fn(&QueryResult) -> String,
) -> Result<QueryReply> {
    let times = TimeReader::of(clock);
    let (now, zone) = (times.now, &times.zone);
    let mut cursor = cursor_of(arguments)?;
    let mode = cursor.arguments.checked_mode()?;
    let request = if mode == Mode::Commitments {
        Some(read_request(retrieval, &cursor.arguments, &times)?)
    } else {
        None
    };
    let arguments = &cursor.arguments;
    let format = arguments.checked_format()?;
    let limit = arguments.checked_limit()?;
    let mut texts = arguments.checked_queries()?;
    if let Some(request) = request.as_ref().filter(|_| given(&arguments.query).is_some()) {
        texts = Vec::from_iter(request.subject.as_deref());
    }
    let threshold = arguments.checked_threshold()?;
    let queries = texts.into_iter().map(|text| retrieval.query(text)).collect::<Result<_>>()?;
    arguments.check_size()?;
    let request = request.unwrap_or_default();

    let (findings, consumer) = store.read(|store| -> Result<_> {
        let is_moving_period = given(&cursor.arguments.timeframe).is_some();
        let beat = filtering::pin(store, &mut cursor.arguments, now, zone)?;
        let consumer = Consumer::from_arguments(&cursor.arguments, is_moving_period)?;
        let filter = filtering::filter(store, &cursor.arguments, beat, zone)?;
        let selection = &store.select(&filter)?;
        let results = Results { store, selection, note_parts: NOTE_PARTS };
        let finder =
            &mut EntryFinder { results, search: retrieval.search(store, selection, queries)?, threshold };
        let mut findings = match (mode, &consumer) {
            (Mode::Memories, None) if finder.is_listing() => listing_page(finder, cursor, limit)?,
            (Mode::Memories, None) => ranking_page(finder, cursor, limit)?,
            (Mode::Memories, Some(consumer)) => sweep(store, consumer, finder, beat, limit)?,
            (Mode::Counts, None) => Findings::without_next_page(counts(selection, finder)?),
            (Mode::Counts, Some(consumer)) => {
                let changed = selection.changed_between(consumer.watermark(store)?.revision, beat);
                Findings::without_next_page(counts(&changed, finder)?)
            }
            (Mode::Context, _) => Findings::without_next_page(context(store, &filter, finder, limit)?),
            (Mode::Commitments, _) => commitments(store, &filter, &request, finder, cursor, limit)?,
        };
        let result = &mut findings.result;
        result.beat = beat;
        result.caveats = Caveats { on_time: request.note_on_time(zone), ..finder.search.caveats() };
        let is_empty = result.entries.is_empty()
            && result.commitments.is_empty()
            && result.counts.as_ref().is_none_or(|counts| counts.total() == 0);
        if is_empty && consumer.is_none() && mode != Mode::Context {
            result.explanation = explain_empty_result(store, &filter)?;
        }
        Ok((findings, consumer))
    })?;
    // The acknowledgement is saved last, so that a call that is refused changes nothing.
    if let Some(consumer) = consumer {
        consumer.save_ack(store)?;
    }
    Ok(findings.into_reply(|result| match format {
        Format::Formatted => render(result, now, zone),
        Format::Raw => to_json(result),
    }))
}

/// The cursor that a call reads at. A cursor that is given overrides all arguments but `limit` and `format`.
fn cursor_of(arguments: QueryArguments) -> Result<PageCursor> {
    let Some(text) = given(&arguments.cursor) else { return Ok(PageCursor::first_page(arguments)) };
    if arguments.is_sweep() {
        return Err(Error::invalid(message!(
            "[cursor] does not go with [sweep]; pass a sweep's [next_cursor] as [sweep.ack]"
        )));
    }
    if matches!(arguments.checked_mode()?, Mode::Counts | Mode::Context) {
        return Err(Error::invalid(message!(
            "[cursor] goes only with [mode] memories or commitments; counts and context have one page"
        )));
    }
    let mut cursor = PageCursor::from_text(text)?;
    if arguments.limit.is_some() {
        cursor.arguments.limit = arguments.limit;
    }
    if let Some(format) = given(&arguments.format) {
        cursor.arguments.format = format.to_owned();
    }
    Ok(cursor)
}

fn listing_page(finder: &EntryFinder, cursor: PageCursor, limit: usize) -> Result<Findings> {
    // One more is read, to learn whether there is a next page.
    let mut memories =
        finder.results.selection.by_start(cursor.listing_start(), Direction::Older, limit + 1)?;
    let has_more = memories.len() > limit;
    memories.truncate(limit);
    Ok(Findings {
        result: QueryResult { entries: finder.listed_entries(memories)?, has_more, ..QueryResult::default() },
        continuation: Continuation::Listing(Box::new(cursor)),
    })
}

fn ranking_page(finder: &mut EntryFinder, cursor: PageCursor, limit: usize) -> Result<Findings> {
    let already_shown = cursor.ranked_keys();
    let depth = already_shown.len() + limit;
    let mut matches = finder.rank(finder.results.selection, depth)?;
    matches.retain(|each| !already_shown.contains(&each.memory.key));
    let found = finder.found(matches.iter().take(limit))?;
    let cards = finder.results.cards_with_latest_words(&found, limit, &already_shown)?;
    let has_more = matches
        .iter()
        .any(|each| each.is_sure && cards.iter().all(|card| card.memory.key != each.memory.key));
    let (weak_entries, entries) = cards.into_iter().map(Entry::from).partition(|entry| entry.card.is_weak);
    Ok(Findings {
        result: QueryResult { entries, weak_entries, has_more, ..QueryResult::default() },
        continuation: if depth < MAX_RANKING_DEPTH {
            Continuation::Ranking(Box::new(cursor))
        } else {
            Continuation::None
        },
    })
}
