//! The formatted text of `query_memory`.

use jiff::tz::TimeZone;

use super::caveats::Caveats;
use super::commitment::{self, Listed};
use super::context::zone_name;
use super::entry;
pub use super::entry::Entry;
use super::markup::{attribute, attributes, clip, continuation, escape_name, join_blocks, note};
use crate::model::ids::Revision;
use crate::time::{self, MINUTE, Millis};

/// The most code points that are shown of a name in a list of counts.
const TALLY_NAME_LIMIT: usize = 220;

/// All that one call of `query_memory` reports.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct QueryResult {
    /// Nothing that was saved after this revision is in the result.
    pub beat: Revision,
    pub entries: Vec<Entry>,
    /// The closest others, on the page on which the sure matches end.
    pub weak_entries: Vec<Entry>,
    pub commitments: Vec<Listed>,
    pub caveats: Caveats,
    /// The cursor of the next page, or in a sweep the cursor to acknowledge with.
    pub next_cursor: Option<String>,
    pub has_more: bool,
    /// In a sweep, the name of the consumer.
    pub consumer: Option<String>,
    pub counts: Option<Counts>,
    pub frequent_people: Vec<Tally>,
    pub frequent_places: Vec<Tally>,
    /// Why a filter has found nothing, where the caller could not know that.
    pub explanation: Option<String>,
}

/// How many memories match.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Counts {
    pub recordings: u32,
    pub notes: u32,
    pub kinds: Vec<Tally>,
    pub time_by_person: Vec<TimeWith>,
    /// Whether counting stopped before the last match.
    pub is_lower_bound: bool,
}

impl Counts {
    pub fn total(&self) -> u32 {
        self.recordings + self.notes
    }
}

/// The conversations in which one person took part.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TimeWith {
    pub name: String,
    pub conversations: u32,
    /// Their whole length, and not only that person's speech.
    pub length: Millis,
}

impl TimeWith {
    /// Even a short conversation counts as a minute.
    pub fn minutes(&self) -> u32 {
        ((self.length + MINUTE / 2) / MINUTE).max(1) as u32
    }
}

/// How many memories have one kind, person or place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tally {
    pub name: String,
    pub count: u32,
}

/// Renders all of `result`. The caller checks whether the text fits, since the cursor depends on what is shown.
pub fn render(result: &QueryResult, now: Millis, zone: &TimeZone) -> String {
    let mut blocks = vec![heading(result.beat, now, zone)];
    blocks.push(result.caveats.notes().iter().map(|text| note(text)).collect());
    blocks.extend(
        result.entries.iter().chain(&result.weak_entries).map(|entry| entry::render(entry, now, zone)),
    );
    let today = time::zoned(now, zone).date();
    blocks.push(result.commitments.iter().map(|listed| commitment::render(listed, today, zone)).collect());
    blocks.push(
        tallies("frequent_people", &result.frequent_people)
            + &tallies("frequent_places", &result.frequent_places),
    );
    if let Some(counts) = &result.counts {
        blocks.push(counts_block(counts));
    } else if result.entries.is_empty()
        && result.weak_entries.is_empty()
        && result.commitments.is_empty()
        && !result.has_more
    {
        blocks.push(note(match result.consumer {
            Some(_) => "Nothing is new.",
            None => "Nothing matches. Try other words or fewer filters.",
        }));
    }
    blocks.extend(result.explanation.as_deref().map(note));
    match (&result.consumer, &result.next_cursor) {
        (Some(consumer), Some(cursor)) => blocks.push(format!(
            "<sweep consumer=\"{}\" next_cursor=\"{cursor}\" has_more=\"{}\"/>\n",
            attribute(consumer),
            result.has_more
        )),
        (None, Some(cursor)) => blocks.push(continuation(cursor)),
        (_, None) if result.has_more => {
            blocks.push(note("More are left out; narrow the request, or raise limit."))
        }
        (_, None) => {}
    }
    blocks.retain(|block| !block.is_empty());
    join_blocks(&blocks)
}

fn heading(beat: Revision, now: Millis, zone: &TimeZone) -> String {
    let local_time = time::zoned(now, zone).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string();
    let attributes = attributes([
        ("beat", Some(beat.0.to_string().as_str())),
        ("timezone", Some(&zone_name(zone, now))),
        ("now", Some(&local_time)),
        ("weekday", Some(&time::weekday(now, zone))),
    ]);
    format!("<result{attributes}/>\n")
}

fn counts_block(counts: &Counts) -> String {
    let Counts { recordings, notes, kinds, time_by_person, is_lower_bound } = counts;
    let total = counts.total();
    let minutes: Vec<Tally> =
        time_by_person.iter().map(|time| Tally { name: time.name.clone(), count: time.minutes() }).collect();
    let at_least = if *is_lower_bound { " at_least=\"true\"" } else { "" };
    format!("<counts total=\"{total}\" recordings=\"{recordings}\" notes=\"{notes}\"{at_least}/>\n")
        + &tallies("kinds", kinds)
        + &tallies("minutes_by_person", &minutes)
}

/// Names with their counts, such as `<people>Kim (12), Lee (3)</people>`. It is empty if there are none.
fn tallies(tag: &str, tallies: &[Tally]) -> String {
    if tallies.is_empty() {
        return String::new();
    }
    let items: Vec<String> = tallies
        .iter()
        .map(|Tally { name, count }| format!("{} ({count})", clip(name, TALLY_NAME_LIMIT, escape_name)))
        .collect();
    format!("<{tag}>{}</{tag}>\n", items.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{lines, recording};
    use crate::search::picking::Card;

    #[test]
    fn a_sweep_says_where_the_new_lines_go_on_and_how_to_acknowledge() {
        let entry = Entry {
            card: Card::listed(recording("Title"), lines(&["\u{41c}e: first", "\u{202e}second"])),
            first_new_line: Some(1),
        };
        let result = QueryResult {
            entries: vec![entry],
            next_cursor: Some("s1".to_owned()),
            consumer: Some("a\"b".to_owned()),
            ..QueryResult::default()
        };
        let text = render(&result, 0, &TimeZone::UTC);
        let end = "[1, 00:00:01] \u{41c}e&#58; first\n[2, 00:00:02]  second\n</transcript>\n\
                   <note>7 more lines are new; fetch_transcript with line_start=3 has them.</note>\n</memory>\n\n\
                   <sweep consumer=\"a&quot;b\" next_cursor=\"s1\" has_more=\"false\"/>";
        assert!(text.ends_with(end), "{text}");
    }
}
