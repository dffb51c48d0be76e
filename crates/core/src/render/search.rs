//! The text of `search_memory`.

use jiff::tz::TimeZone;

use super::card;
use super::caveats::Caveats;
use super::markup::{has_cut_line, join_blocks, note, row};
use super::size::{BODY_LIMIT, take_fitting, width};
use crate::model::memory::{Line, Memory};
use crate::search::follow_up::FollowUp;
use crate::text::counted;

/// The most matched lines that are shown for one memory.
pub const MAX_MATCHED_LINES: usize = 5;
/// The most code points that are shown of one matched line.
const WORDS_LIMIT: usize = 400;
/// The same two limits for a weak match, whose card is short.
pub const MAX_WEAK_LINES: usize = 2;
const WEAK_WORDS_LIMIT: usize = 200;

/// A memory that matches the query.
#[derive(Debug, Clone, PartialEq)]
pub struct Hit {
    pub memory: Memory,
    /// Its best lines, in the order spoken.
    pub lines: Vec<Line>,
    /// How many other lines have the query's words.
    pub more_lines: usize,
    /// The first of those, for a caller that is not bound by the size of the text.
    pub further_lines: Vec<Line>,
    pub later: Vec<FollowUp>,
}

/// All that one call of `search_memory` has found.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings {
    /// The ongoing memories that match come first, and then the finished ones, best first.
    pub hits: Vec<Hit>,
    pub weak: Vec<Hit>,
    /// Whether there are more sure matches than those in `hits`.
    pub has_more: bool,
    /// How many sure matches were ranked, shown or not.
    pub total: usize,
    pub caveats: Caveats,
}

/// Renders `findings`, and removes from them what does not fit.
pub fn render(findings: &mut Findings, zone: &TimeZone) -> String {
    let Findings { hits, weak, has_more, caveats, .. } = findings;
    caveats.has_only_weak = hits.is_empty() && !weak.is_empty();
    let notes: String = caveats.notes().iter().map(|text| note(text)).collect();
    let cards = hits.iter().map(|hit| block(hit, zone)).chain(weak.iter().map(|hit| weak_block(hit, zone)));
    let mut blocks = take_fitting(cards, 1, BODY_LIMIT.saturating_sub(width(&notes)));
    *has_more |= blocks.len() < hits.len();
    weak.truncate(blocks.len().saturating_sub(hits.len()));
    hits.truncate(blocks.len());
    if blocks.is_empty() {
        blocks.push(note("No memory answers this query. Try other words, a wider time, or list_memory."));
    } else if *has_more {
        blocks.push(note("More memories match; to see them, raise limit or narrow the query or the time."));
    }
    if !notes.is_empty() {
        blocks.insert(0, notes);
    }
    join_blocks(&blocks)
}

fn weak_block(Hit { memory, lines, .. }: &Hit, zone: &TimeZone) -> String {
    let mut block = card::open_weak(memory, zone);
    if !lines.is_empty() {
        let rows: String = lines.iter().map(|line| row(line, WEAK_WORDS_LIMIT, memory, zone)).collect();
        block += &format!("<transcript kind=\"matched\">\n{rows}</transcript>\n");
    }
    block + card::CLOSING_TAG
}

fn block(Hit { memory, lines, more_lines, later, .. }: &Hit, zone: &TimeZone) -> String {
    let rows: String = lines.iter().map(|line| row(line, WORDS_LIMIT, memory, zone)).collect();
    let mut block = card::open(memory, card::BRIEF, zone);
    block += &format!("<transcript kind=\"matched\">\n{rows}</transcript>\n");
    if *more_lines > 0 {
        let more = counted(*more_lines, "more line matches", "more lines match");
        block += &note(&format!("{more}; fetch_transcript has every line whole."));
    } else if has_cut_line(&rows) {
        block += &note("A row was cut; fetch_transcript has it whole.");
    }
    block + &card::later_tags(later, zone) + card::CLOSING_TAG
}
