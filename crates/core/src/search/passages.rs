//! Cuts a memory into passages. Each passage gets one vector.

use super::candidate::CARD;
use crate::digest::Origin;
use crate::model::memory::{Line, Memory};
use crate::model::statement::Statement;

/// A passage takes lines until it is this long, which is two or three sentences. A longer one blurs what each says.
const TARGET_PASSAGE_BYTES: usize = 120;
/// A longer text is cut into parts, since the text model reads only 128 tokens.
const MAX_PART_BYTES: usize = 400;

/// Identifies a passage within its memory. The same span always stands for the same text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// The number of the first line, or [`CARD`] for the title and the summary.
    pub first: u32,
    pub last: u32,
    /// Counts the parts of a long text from 0.
    pub part: u32,
}

/// A statement's passages have parts from this number on, which no text is long enough to reach.
pub const FIRST_STATEMENT_PART: u32 = 1 << 24;
/// A statement has one passage for its text, and one for each translation.
const PARTS_PER_STATEMENT: u32 = 4;

impl Span {
    pub fn of_line(number: u32) -> Self {
        Self { first: number, last: number, part: 0 }
    }

    /// If it is a statement's, that statement's place among those whose first line is this passage's line.
    pub fn statement(self) -> Option<usize> {
        Some((self.part.checked_sub(FIRST_STATEMENT_PART)? / PARTS_PER_STATEMENT) as usize)
    }
}

/// Returns each passage of a memory with its text. Adding a line to the memory changes only the last passage.
pub fn cut(memory: &Memory, lines: &[Line], statements: &[Statement]) -> Vec<(Span, String)> {
    let mut passages = Vec::new();
    let mut add = |first, last, parts: Vec<&str>| {
        for (part, text) in (0..).zip(parts) {
            passages.push((Span { first, last, part }, text.to_owned()));
        }
    };
    if let Some(digest) = &memory.digest {
        let mut parts = in_parts(&digest.title.text);
        // A summary that was picked from the lines would only repeat them.
        if digest.summary.origin != Origin::Lines {
            parts.extend(in_parts(&digest.summary.text));
        }
        add(CARD, CARD, parts);
    }
    let mut first_index = 0;
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        text = format!("{text} {}", line.text).trim().to_owned();
        if text.len() >= TARGET_PASSAGE_BYTES || index + 1 == lines.len() {
            add(lines[first_index].number, line.number, in_parts(&text));
            first_index = index + 1;
            text.clear();
        }
    }
    for on_one_line in statements.chunk_by(|a, b| a.first_line() == b.first_line()) {
        for (place, statement) in (0..).zip(on_one_line) {
            for (version, text) in (0..PARTS_PER_STATEMENT).zip(statement.versions()) {
                let part = FIRST_STATEMENT_PART + place * PARTS_PER_STATEMENT + version;
                passages.push((Span { part, ..Span::of_line(statement.first_line()) }, text.clone()));
            }
        }
    }
    passages
}

/// Cuts `text` into parts of about equal length, between words where it has any.
fn in_parts(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let parts_left = rest.len().div_ceil(MAX_PART_BYTES);
        let even_end = rest.ceil_char_boundary(rest.len() / parts_left);
        let end = match rest[..even_end].rfind(' ') {
            Some(space) if even_end < rest.len() && space > even_end / 2 => space,
            _ => even_end,
        };
        parts.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{lines, recording};

    #[test]
    fn short_lines_are_joined_and_a_new_line_changes_only_the_last_passage() {
        let text = "x".repeat(50);
        let lines = lines(&[text.as_str(); 5]);
        let (before, after) =
            (cut(&recording("Title"), &lines[..4], &[]), cut(&recording("Title"), &lines, &[]));
        let spans: Vec<_> = after.iter().map(|(span, _)| (span.first, span.last)).collect();
        assert_eq!(spans, [(CARD, CARD), (1, 3), (4, 5)]);
        assert_eq!(before[..2], after[..2]);
    }

    #[test]
    fn a_long_text_is_cut_between_words_or_characters_and_loses_nothing() {
        let english = ["seven"; 200].join(" ");
        assert_eq!(in_parts(&english).join(" "), english);
        let chinese = "会".repeat(300);
        assert_eq!(in_parts(&chinese), [&chinese[..300]; 3]);
    }
}
