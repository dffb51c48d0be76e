//! One page of `fetch_transcript`.

use jiff::tz::TimeZone;

use super::card;
use super::markup::{escape_speech, fit, note, numbered_row_start};
use super::size::{PAGE_LIMIT, RESULT_BYTES, prefix, take_fitting, width};
use super::unclear;
use crate::model::memory::{Line, Memory};
use crate::model::moved::MovedLines;
use crate::model::unclear::UnclearSpeech;

/// No row is shorter than `[1, 09:03:44] ` and its line break.
pub const MIN_ROW_WIDTH: usize = 15;
/// How many lines a page shows before the one that `time_anchor` points at.
pub const LINES_BEFORE_ANCHOR: usize = 3;
/// The last page names this many of the memories that were split off, which keeps it within the limit of a result.
pub const MAX_MOVES_SHOWN: usize = 3;
/// What the rows may take. The line break after the opening tag counts towards the limit too.
const ROWS_BUDGET: usize = PAGE_LIMIT - 1;

/// This is enough for the tags and the notes of a page.
const BYTES_BESIDE_ROWS: usize = 2000;

/// Where a page starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PageStart {
    pub line: u32,
    /// How many code points of that line's stored text are skipped.
    pub offset: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    /// The lines that are shown. The first and the last may have only a part of their stored text.
    pub lines: Vec<Line>,
    /// The speech on the page that was not understood.
    pub unclear: Vec<UnclearSpeech>,
    /// Where the next page starts, if anything follows.
    pub next: Option<PageStart>,
    pub text: String,
}

/// The number of the line to start at, so that a page holds the last of `lines` and as many before it as fit.
pub fn start_before_anchor(lines: &[Line], memory: &Memory, zone: &TimeZone) -> Option<u32> {
    let rows = lines.iter().rev().map(|line| {
        numbered_row_start(line, memory, zone) + &escape_speech(prefix(&line.text, PAGE_LIMIT), memory)
    });
    let count = take_fitting(rows, 1, ROWS_BUDGET).len().max(1);
    lines.iter().nth_back(count - 1).map(|line| line.number)
}

/// Fills a page from the start of `lines`. Only a line that is too long for a page of its own is split.
///
/// The page skips `offset` code points of the first line, and ends no later than the line numbered `last`.
/// `all_unclear` has the speech that was not understood, from the page's start on. The last page says where the
/// `moved` lines are.
pub fn render(
    memory: &Memory,
    lines: &[Line],
    all_unclear: &[UnclearSpeech],
    moved: &[MovedLines],
    mut offset: usize,
    last: u32,
    zone: &TimeZone,
) -> Page {
    let mut shown: Vec<Line> = Vec::new();
    let mut rows = String::new();
    let mut later_unclear = all_unclear;
    // Room is kept for a row of unclear speech after the last line.
    let mut budget = ROWS_BUDGET - if all_unclear.is_empty() { 0 } else { unclear::MAX_ROW_WIDTH };
    let card = card::open(memory, card::FULL, zone);
    let bytes_for_rows = RESULT_BYTES.saturating_sub(card.len() + BYTES_BESIDE_ROWS).max(PAGE_LIMIT / 4);
    let mut next = None;
    for line in lines {
        let mut unclear_after_line = later_unclear;
        let row_start = unclear::take_row_before(line.number, &mut unclear_after_line, zone)
            + &numbered_row_start(line, memory, zone);
        let mut rest = line.text.chars();
        if offset > 0 {
            rest.nth(offset - 1);
        }
        let rest = rest.as_str();
        let words_budget = budget.checked_sub(width(&row_start) + 1);
        let bytes_left = bytes_for_rows.saturating_sub(rows.len() + row_start.len());
        let mut words = fit(rest, words_budget.unwrap_or(0), |text| escape_speech(text, memory));
        if words.escaped.len() > bytes_left {
            words = fit(words.source, bytes_left / char::MAX.len_utf8(), |text| escape_speech(text, memory));
        }
        let is_whole = words_budget.is_some() && words.source.len() == rest.len();
        if line.number > last || (!is_whole && !shown.is_empty()) {
            next = Some(PageStart { line: line.number, offset: 0 });
            break;
        }
        let row = format!("{row_start}{}\n", words.escaped);
        budget = budget.saturating_sub(width(&row));
        rows += &row;
        later_unclear = unclear_after_line;
        shown.push(Line { text: words.source.to_owned(), ..line.clone() });
        if !is_whole {
            next = Some(PageStart { line: line.number, offset: offset + width(words.source) });
            break;
        }
        offset = 0;
    }
    // What comes directly before the next page's first line is left for that page.
    rows += &unclear::take_row_before(next.map_or(u32::MAX, |next| next.line - 1), &mut later_unclear, zone);
    let unclear = all_unclear[..all_unclear.len() - later_unclear.len()].to_vec();

    let tag = opening_tag(memory, &shown, next);
    let moved = if next.is_none() { moved } else { &[] };
    let notes: String = moved
        .iter()
        .take(MAX_MOVES_SHOWN)
        .map(|each| note(&format!("After a split, {}.", each.describe())))
        .collect();
    let text = format!("{card}{tag}\n{rows}</transcript>\n{notes}{}", card::CLOSING_TAG.trim_end());
    Page { lines: shown, unclear, next, text }
}

fn opening_tag(memory: &Memory, shown: &[Line], next: Option<PageStart>) -> String {
    let mut tag = "<transcript kind=\"page\"".to_owned();
    if let (Some(first), Some(last)) = (shown.first(), shown.last()) {
        tag += &format!(" lines=\"{}-{}\"", first.number, last.number);
    }
    tag += &format!(" total=\"{}\"", memory.total);
    if let Some(PageStart { line, offset }) = next {
        tag += &format!(" next_line_start=\"{line}\"");
        if offset > 0 {
            tag += &format!(" next_line_offset=\"{offset}\"");
        }
    }
    tag + ">"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{lines, recording};

    fn page(lines: &[Line], offset: usize) -> Page {
        render(&recording("Title"), lines, &[], &[], offset, u32::MAX, &TimeZone::UTC)
    }

    #[test]
    fn a_long_line_starts_its_own_page_and_its_parts_add_up_to_it() {
        let long = "会\u{202e}&".repeat(5000);
        let lines = lines(&["Short.", &long]);
        let mut next = page(&lines, 0).next;
        assert_eq!(next, Some(PageStart { line: 2, offset: 0 }));
        let mut joined = String::new();
        while let Some(start) = next {
            assert_eq!(start.offset, width(&joined));
            let page = page(&lines[1..], start.offset);
            assert!(!page.text.contains('\u{202e}'));
            joined += &page.lines[0].text;
            next = page.next;
        }
        assert_eq!(joined, long);
    }

    #[test]
    fn a_part_that_begins_like_a_mark_is_escaped_too() {
        let page = page(&lines(&["I said \u{41c}e: yes"]), 7);
        assert!(page.text.contains("[1, 00:00:01] \u{41c}e&#58; yes\n"), "{}", page.text);
    }

    #[test]
    fn a_line_before_the_anchor_is_left_out_if_it_would_push_the_anchor_off_the_page() {
        let long = "x".repeat(PAGE_LIMIT);
        let start = |texts: &[&str]| start_before_anchor(&lines(texts), &recording("Title"), &TimeZone::UTC);
        assert_eq!(start(&["a", &long, "b", "anchor"]), Some(3));
        assert_eq!(start(&["a", &long]), Some(2));
        assert_eq!(start(&[]), None);
    }
}
