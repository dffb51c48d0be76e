//! An excerpt: some lines of one memory, with what a reader has inferred from them.

use std::ops::RangeInclusive;

use crate::model::ids::MemoryKey;
use crate::model::memory::{Line, Memory};
use crate::text::{content_terms, is_small_talk};
use crate::time::Millis;

/// Some lines of one recording, or consecutive parts of one note.
#[derive(Debug, Clone, PartialEq)]
pub struct Excerpt {
    pub memory: Memory,
    /// They are in order, and there is always at least one.
    pub lines: Vec<Line>,
    /// The statements that the search found here, and each replaced one that cites any of the lines.
    pub statements: Vec<ShownStatement>,
    pub score: f32,
    /// Whether it is only the closest to the query, and no sure match.
    pub is_weak: bool,
    /// Whether it lies in the time that was asked about.
    pub is_preferred: bool,
}

/// A statement, with its place in its matter.
#[derive(Debug, Clone, PartialEq)]
pub struct ShownStatement {
    pub id: String,
    /// It is empty if its words have been erased.
    pub text: String,
    pub matter: String,
    pub lines: Vec<u32>,
    /// Where the statement before it on the same matter was made.
    pub replaces: Option<Place>,
    /// Where each later one was made, in order. The last of them stands now.
    pub later: Vec<Place>,
}

/// Where a statement was made.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub statement_id: String,
    pub memory: MemoryKey,
    pub memory_id: String,
    pub title: Option<String>,
    /// The first line that it cites.
    pub line: u32,
    pub spoken: Millis,
}

impl ShownStatement {
    pub fn is_replaced(&self) -> bool {
        !self.later.is_empty()
    }
}

impl Excerpt {
    /// Returns `None` if there are no lines.
    pub fn new(memory: &Memory, lines: Vec<Line>, score: f32) -> Option<Self> {
        if lines.is_empty() {
            return None;
        }
        Some(Self {
            memory: memory.clone(),
            lines,
            statements: Vec::new(),
            score,
            is_weak: false,
            is_preferred: false,
        })
    }

    pub fn time(&self) -> Millis {
        self.lines[0].start
    }

    pub fn numbers(&self) -> RangeInclusive<u32> {
        self.lines[0].number..=self.lines[self.lines.len() - 1].number
    }

    /// Whether the two overlap, or one goes on directly after the other.
    pub fn touches(&self, other: &Self) -> bool {
        let (own, others) = (self.numbers(), other.numbers());
        self.memory.key == other.memory.key
            && *own.start() <= others.end() + 1
            && *others.start() <= own.end() + 1
    }

    /// Takes in the lines and the statements of another excerpt of the same memory.
    pub fn merge(&mut self, other: &Self) {
        self.lines.extend(other.lines.iter().cloned());
        self.lines.sort_by_key(|line| line.number);
        self.lines.dedup_by_key(|line| line.number);
        for statement in &other.statements {
            self.add_statement(statement.clone());
        }
        self.score = self.score.max(other.score);
        self.is_weak &= other.is_weak;
        self.is_preferred |= other.is_preferred;
    }

    /// The same with the rank of `found`, because it is shown for the sake of that excerpt.
    #[must_use]
    pub fn in_place_of(self, found: &Self) -> Self {
        Self { score: found.score, is_weak: found.is_weak, is_preferred: found.is_preferred, ..self }
    }

    pub fn add_statement(&mut self, statement: ShownStatement) {
        if self.statements.iter().all(|own| own.id != statement.id) {
            self.statements.push(statement);
            self.statements.sort_by(|a, b| a.lines.cmp(&b.lines));
        }
    }

    /// For each of its statements that has been replaced, where the one is that stands now.
    pub fn latest_words(&self) -> impl Iterator<Item = &Place> {
        self.statements.iter().filter_map(|statement| statement.later.last())
    }

    /// The id of the first memory in which one of its statements replaces one.
    pub fn replaced_memory(&self) -> Option<&str> {
        self.statements
            .iter()
            .find_map(|statement| statement.replaces.as_ref())
            .map(|place| place.memory_id.as_str())
    }

    pub fn shows(&self, place: &Place) -> bool {
        self.statements.iter().any(|statement| statement.id == place.statement_id)
    }

    /// The value of the argument `source` that opens this excerpt again.
    pub fn source(&self) -> String {
        source(&self.memory, self.numbers())
    }
}

/// Refers to lines as `ID#12-14` or `ID#12`, and to a whole note by its id alone.
pub(crate) fn source(memory: &Memory, numbers: RangeInclusive<u32>) -> String {
    match numbers.into_inner() {
        (1, last) if last == memory.total && memory.is_note() => memory.id.clone(),
        (first, last) if first == last => format!("{}#{first}", memory.id),
        (first, last) => format!("{}#{first}-{last}", memory.id),
    }
}

/// Splits a source into its id and its line numbers. Returns `None` if it names no lines.
pub fn split_source(source: &str) -> Option<(&str, RangeInclusive<u32>)> {
    let (id, lines) = source.rsplit_once('#')?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some((id, first.parse().ok()?..=last.parse().ok()?))
}

/// Chooses what to show of a passage, so that a question stays with its answer.
///
/// `lines` are those of the `passage` and the one on each side of it. `has_words` says whether a line has one of the
/// query's words.
pub fn lines_to_show(
    mut lines: Vec<Line>,
    passage: RangeInclusive<u32>,
    has_words: impl Fn(&Line) -> bool,
) -> Vec<Line> {
    let says_something = |line: &Line| {
        passage.contains(&line.number)
            && (has_words(line) || (!content_terms(&line.text).is_empty() && !is_small_talk(&line.text)))
    };
    let (Some(first), Some(last)) =
        (lines.iter().position(says_something), lines.iter().rposition(says_something))
    else {
        return Vec::new();
    };
    // Where the passage ends by naming the subject, what was asked about is likely to follow.
    let needs_next = lines[last].is_question() || has_words(&lines[last]);
    lines.truncate(last + 1 + usize::from(needs_next));
    let answers_a_question = first > 0 && lines[first - 1].is_question();
    lines.split_off(first - usize::from(answers_a_question))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{lines, recording};

    #[test]
    fn a_source_is_split_at_its_last_hash() {
        assert_eq!(split_source(&source(&recording("Title"), 12..=14)), Some(("m1", 12..=14)));
        assert_eq!(split_source("a#b#7"), Some(("a#b", 7..=7)));
        assert_eq!(split_source("a#b"), None);
    }

    #[test]
    fn a_question_and_its_answer_stay_together_and_filler_is_left_out() {
        let shown = |texts: &[&str], passage| -> Vec<u32> {
            lines_to_show(lines(texts), passage, |_| false).iter().map(|line| line.number).collect()
        };
        assert_eq!(shown(&["When do we leave?", "At nine.", "Yeah.", "Lunch."], 2..=3), [1, 2]);
        assert_eq!(shown(&["Lunch.", "Okay.", "When do we leave?", "At nine."], 2..=3), [3, 4]);
    }
}
