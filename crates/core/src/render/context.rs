//! The text of `get_context`.

use jiff::tz::TimeZone;

use super::card;
use super::markup::{attribute, clip, escape, has_cut_line, join_blocks, note, pending_row, row};
use super::size::{BODY_LIMIT, take_fitting, weight, width_within};
use super::unclear;
use crate::model::memory::{Line, Memory, Pending};
use crate::model::unclear::UnclearSpeech;
use crate::text::counted;
use crate::time::{self, MINUTE, Millis, SECOND};

/// The most lines that are shown from the start of an ongoing memory.
pub const OPENING_LINES: usize = 3;
/// The most lines that are shown from its end.
pub const LATEST_LINES: usize = 40;

/// The code points that the rows of all ongoing memories may take together.
const ONGOING_ROWS_BUDGET: usize = 12_000;
/// With more ongoing memories than this, too little of each could be shown to be of use.
const MAX_ONGOING: usize = 8;
/// The most code points that are shown of one warning.
const WARNING_LIMIT: usize = 600;

/// A memory that is still being recorded.
#[derive(Debug, Clone, PartialEq)]
pub struct Ongoing {
    pub memory: Memory,
    pub opening: Vec<Line>,
    /// The newest lines that are not among the opening ones.
    pub latest: Vec<Line>,
    pub unclear: Vec<UnclearSpeech>,
    pub pending: Vec<Pending>,
}

/// All that `get_context` reports.
#[derive(Debug, Clone, PartialEq)]
pub struct Context {
    pub now: Millis,
    /// The capture state: `recording`, or one word that says why nothing is being recorded.
    pub capture: &'static str,
    /// How long the oldest finished utterance has waited for recognition.
    pub behind: Millis,
    /// Reasons why speech may be missing.
    pub warnings: Vec<String>,
    /// How many memories no reader has read.
    pub unread: u32,
    /// Today's finished memories, oldest first.
    pub finished: Vec<Memory>,
    /// How many of today's earlier memories are not in `finished`.
    pub omitted: usize,
    /// The ongoing memories, in the order in which they began.
    pub ongoing: Vec<Ongoing>,
}

/// The zone's IANA name, or its offset at `now` when it has none.
pub fn zone_name(zone: &TimeZone, now: Millis) -> String {
    zone.iana_name().map_or_else(|| time::zoned(now, zone).strftime("%:z").to_string(), str::to_owned)
}

/// Renders `context`, and removes from it the cards and lines that do not fit.
pub fn render(context: &mut Context, zone: &TimeZone) -> String {
    let mut heading = heading(context, zone);
    if context.ongoing.len() > MAX_ONGOING {
        let surplus = context.ongoing.len() - MAX_ONGOING;
        context.ongoing.drain(..surplus);
        let memories = counted(surplus, "earlier ongoing memory is", "earlier ongoing memories are");
        heading += &note(&format!("{memories} left out; list_memory has them."));
    }
    let budget_of_each = ONGOING_ROWS_BUDGET / context.ongoing.len().max(1);
    let ongoing: Vec<String> =
        context.ongoing.iter_mut().map(|each| ongoing_block(each, budget_of_each, zone)).collect();

    // The finished memories get what is left, so that a long day never pushes an ongoing memory out.
    let used = weight(&heading) + ongoing.iter().map(|block| weight(block) + 1).sum::<usize>();
    let finished_count = context.finished.len();
    let cards = keep_newest(&mut context.finished, 1, BODY_LIMIT.saturating_sub(used), |memory| {
        card::brief(memory, zone)
    });
    context.omitted += finished_count - cards.len();

    let mut blocks = vec![heading];
    if context.omitted > 0 {
        let today = time::zoned(context.now, zone).date();
        blocks.push(note(&format!(
            "{} from today left out; list_memory with time_from=\"{today}\" has them all.",
            counted(context.omitted, "earlier memory", "earlier memories")
        )));
    } else if cards.is_empty() && ongoing.is_empty() {
        blocks.push(note("No memories today."));
    }
    if context.unread > 0 {
        let memories = counted(context.unread as usize, "memory is", "memories are");
        blocks[0] += &note(&format!("{memories} unread, so a search may miss a change or a promise."));
    }
    blocks.extend(cards);
    blocks.extend(ongoing);
    join_blocks(&blocks)
}

fn heading(context: &Context, zone: &TimeZone) -> String {
    let mut heading = format!(
        "<context timezone=\"{}\" {} capture=\"{}\" behind_seconds=\"{}\"/>\n",
        attribute(&zone_name(zone, context.now)),
        time::zoned(context.now, zone).strftime("now=\"%Y-%m-%dT%H:%M:%S%:z\" weekday=\"%A\""),
        context.capture,
        context.behind / SECOND,
    );
    for warning in &context.warnings {
        heading += &format!("<note>{}</note>\n", clip(warning, WARNING_LIMIT, escape));
    }
    heading
}

/// A quarter of `budget` goes to the opening lines, half to the latest lines, and a quarter to what is pending.
fn ongoing_block(ongoing: &mut Ongoing, budget: usize, zone: &TimeZone) -> String {
    let Ongoing { memory, opening, latest, unclear, pending } = ongoing;
    let row_with_unclear = |line: &Line, limit: usize| {
        let mut stretches =
            &unclear[unclear.partition_point(|stretch| stretch.after_line + 1 < line.number)..];
        unclear::take_row_before(line.number, &mut stretches, zone)
            + &row(line, width_within(&line.text, limit), memory, zone)
    };
    let mut rows: String =
        opening.iter().map(|line| row_with_unclear(line, budget / 4 / OPENING_LINES)).collect();
    // The words of one row get less than all rows together, so the newest row always fits.
    let latest_rows = keep_newest(latest, 0, budget / 2, |line| row_with_unclear(line, budget / 4));
    let pending_rows = keep_newest(pending, 0, budget / 4, |words| {
        pending_row(words.start, &words.text, width_within(&words.text, budget / 5), memory, zone)
    });

    let mut first_omitted = None;
    if let (Some(before), Some(after)) = (opening.last(), latest.first())
        && before.number + 1 < after.number
    {
        first_omitted = Some(before.number + 1);
        rows += &format!("({} omitted)\n", length_in_words(after.start - before.end));
    }
    rows.extend(latest_rows);
    let mut after_last_line =
        &unclear[unclear.partition_point(|stretch| stretch.after_line < memory.total)..];
    rows += &unclear::take_row_before(u32::MAX, &mut after_last_line, zone);

    let mut block = card::open(memory, card::BRIEF, zone);
    if !rows.is_empty() {
        block += &format!("<transcript kind=\"excerpt\">\n{rows}</transcript>\n");
    }
    if let Some(number) = first_omitted {
        block += &note(&format!("fetch_transcript with line_start={number} has what is omitted."));
    } else if has_cut_line(&rows) {
        block += &note("A row was cut; fetch_transcript has it whole.");
    }
    if !pending_rows.is_empty() {
        block += &format!("<pending>\n{}</pending>\n", pending_rows.concat());
    }
    block + card::CLOSING_TAG
}

/// Renders the last of `items` that fit in `budget`, in their order, and removes the earlier ones.
fn keep_newest<T>(
    items: &mut Vec<T>,
    separator_width: usize,
    budget: usize,
    render: impl Fn(&T) -> String,
) -> Vec<String> {
    let mut rendered = take_fitting(items.iter().rev().map(render), separator_width, budget);
    rendered.reverse();
    items.drain(..items.len() - rendered.len());
    rendered
}

fn length_in_words(length: Millis) -> String {
    if length < MINUTE {
        counted((length / SECOND).max(1) as usize, "second", "seconds")
    } else {
        counted(((length + MINUTE / 2) / MINUTE) as usize, "minute", "minutes")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{lines, recording};
    use crate::model::memory::Status;
    use crate::render::size::{RESULT_LIMIT, width};

    #[test]
    fn the_oldest_cards_give_way_to_the_ongoing_memory() {
        let ongoing = Ongoing {
            memory: Memory { status: Status::Ongoing, digest: None, ..recording("") },
            opening: lines(&["Hello."]),
            latest: Vec::new(),
            unclear: Vec::new(),
            pending: vec![Pending { start: MINUTE, end: MINUTE, text: "\u{41c}e: \u{202e}and".to_owned() }],
        };
        let mut context = Context {
            now: MINUTE,
            capture: "recording",
            behind: 0,
            warnings: Vec::new(),
            finished: (0..300).map(|number| recording(&format!("Talk {number}"))).collect(),
            omitted: 5,
            unread: 0,
            ongoing: vec![ongoing],
        };
        let text = render(&mut context, &TimeZone::UTC);
        assert!(width(&text) <= RESULT_LIMIT);
        assert!(text.contains("Talk 299\n") && !text.contains("Talk 0\n"));
        assert_eq!(context.finished.len() + context.omitted, 305);
        assert!(text.ends_with("[00:01:00] \u{41c}e&#58;  and\n</pending>\n</memory>"), "{text}");
    }
}
