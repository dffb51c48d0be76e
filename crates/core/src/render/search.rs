//! The text of `search_memory`.

use jiff::tz::TimeZone;

use super::card;
use super::caveats::Caveats;
use super::markup::{has_cut_line, join_blocks, note, row};
use super::size::{BODY_LIMIT, take_fitting, weight};
use super::statement;
use crate::model::memory::Line;
use crate::search::picking::Card;
use crate::text::counted;

/// The most code points that are shown of one matched line.
const WORDS_LIMIT: usize = 400;

/// A memory that matches the query.
#[derive(Debug, Clone, PartialEq)]
pub struct Hit {
    pub card: Card,
    /// How many other lines have the query's words.
    pub more_lines: usize,
    /// The first of those, for a caller that is not bound by the size of the text.
    pub further_lines: Vec<Line>,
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
    let cards = hits.iter().chain(weak.iter()).map(|hit| block(hit, zone));
    let mut blocks = take_fitting(cards, 1, BODY_LIMIT.saturating_sub(weight(&notes)));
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

fn block(Hit { card: shown, more_lines, .. }: &Hit, zone: &TimeZone) -> String {
    let Card { memory, lines, statements, is_weak, .. } = shown;
    let rows: String = lines.iter().map(|line| row(line, WORDS_LIMIT, memory, zone)).collect();
    let mut block =
        if *is_weak { card::open_weak(memory, zone) } else { card::open(memory, card::BRIEF, zone) };
    if !is_weak || !lines.is_empty() {
        block += &format!("<transcript kind=\"matched\">\n{rows}</transcript>\n");
    }
    block += &statement::tags(statements, zone);
    if *more_lines > 0 {
        let more = counted(*more_lines, "more line matches", "more lines match");
        block += &note(&format!("{more}; fetch_transcript has every line whole."));
    } else if has_cut_line(&rows) {
        block += &note("A row was cut; fetch_transcript has it whole.");
    }
    block + &statement::later_tags(&shown.later(), zone) + card::CLOSING_TAG
}
