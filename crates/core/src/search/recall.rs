//! The excerpts of `recall_context`: how they are cut from a match, ordered and referred to.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::candidate::Position;
use super::lines::ScoredLine;
use super::shortlist::TimePreference;
use crate::error::{ArgumentError, message};
use crate::model::memory::{Line, Memory};
use crate::time::{Millis, TimeReader, Window, rfc3339};

/// No recording gives more excerpts than this, so that one long conversation cannot fill the result.
const MAX_EXCERPTS_PER_RECORDING: usize = 6;
/// A line with a smaller fraction of the score of its recording's best line is not an answer.
const MIN_FRACTION_OF_BEST_LINE: f32 = 0.7;
/// A line shorter than this brings the next one with it, which often completes it.
const SHORT_LINE_BYTES: usize = 70;
/// What an excerpt gains from lying in the period `around`. It passes a somewhat better match, but not a far better.
const AROUND_BONUS: f32 = 0.6;
/// When the newest come first, relevance does not order the excerpts. So each needs this fraction of the best score.
const MIN_FRACTION_OF_BEST_WHEN_RECENT: f32 = 0.6;

/// Consecutive lines of one recording, or consecutive parts of one note.
#[derive(Debug, Clone, PartialEq)]
pub struct Excerpt {
    pub memory: Memory,
    /// There is always at least one.
    pub lines: Vec<Line>,
    /// The score of the memory plus that of the excerpt's best line.
    pub score: f32,
    /// Whether it is only the closest to the query, and no sure match.
    pub is_weak: bool,
    /// The id of the earlier memory whose matter it takes up, if that is why it is shown.
    pub follows: Option<String>,
}

impl Excerpt {
    /// Returns `None` if there are no lines.
    pub fn new(memory: &Memory, lines: Vec<Line>, score: f32) -> Option<Self> {
        if lines.is_empty() {
            None
        } else {
            Some(Self { memory: memory.clone(), lines, score, is_weak: false, follows: None })
        }
    }

    pub fn time(&self) -> Millis {
        self.lines[0].start
    }

    pub fn numbers(&self) -> RangeInclusive<u32> {
        self.lines[0].number..=self.lines[self.lines.len() - 1].number
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (own, others) = (self.numbers(), other.numbers());
        self.memory.key == other.memory.key && own.start() <= others.end() && others.start() <= own.end()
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

/// Reads the argument `around`, which is a day, a named period or `start..end`.
pub fn parse_around(text: &str, times: &TimeReader) -> Result<Window, ArgumentError> {
    let Some((from, to)) = text.split_once("..") else { return Ok(times.period("around", text)?.into()) };
    let (start, end) = (times.start("around", from)?, times.end("around", to)?);
    if start > end {
        return Err(ArgumentError::Invalid(message!(
            "the start of [around] ({}) is after its end ({}); swap them",
            rfc3339(start, &times.zone),
            rfc3339(end, &times.zone)
        )));
    }
    Ok(Window::from(start..end))
}

/// Cuts an excerpt around each of a recording's best lines. No line is in two excerpts.
///
/// `read` returns the line with a number, or `None` if there is none that may be shown.
pub fn excerpts<E>(
    memory: &Memory,
    memory_score: f32,
    scored: &[ScoredLine],
    read: impl Fn(u32) -> Result<Option<Line>, E>,
) -> Result<Vec<Excerpt>, E> {
    let mut excerpts: Vec<Excerpt> = Vec::new();
    let mut min_score = f32::MIN;
    for candidate in scored {
        if excerpts.len() == MAX_EXCERPTS_PER_RECORDING || candidate.score < min_score {
            break;
        }
        let read_unused = |number| {
            let is_used = excerpts.iter().any(|excerpt| excerpt.numbers().contains(&number));
            if is_used { Ok(None) } else { read(number) }
        };
        let Some(line) = read_unused(candidate.number)? else { continue };
        if !candidate.may_answer(&line) {
            continue;
        }
        min_score = min_score.max(candidate.score * MIN_FRACTION_OF_BEST_LINE);
        let question_before = read_unused(line.number - 1)?.filter(Line::is_question);
        let needs_next = line.is_question() || line.text.len() < SHORT_LINE_BYTES;
        let next = if needs_next { read_unused(line.number + 1)? } else { None };
        let lines = [question_before, Some(line), next].into_iter().flatten().collect();
        excerpts.extend(Excerpt::new(memory, lines, memory_score + candidate.score));
    }
    Ok(excerpts)
}

/// Puts the best excerpts first. If the newest are preferred, it drops the weak ones and puts the newest first.
///
/// Either way, real talk comes before media.
pub fn order(excerpts: &mut Vec<Excerpt>, preference: TimePreference) {
    let is_in_period = |excerpt: &Excerpt| {
        preference.around.is_some_and(|period| period.overlaps(excerpt.time(), excerpt.time()))
    };
    let newest_first =
        |excerpt: &Excerpt| Reverse(Position { started: excerpt.time(), key: excerpt.memory.key });
    if preference.newest {
        let real_talk = excerpts.iter().filter(|excerpt| !excerpt.memory.is_media);
        let best_of_all = || excerpts.iter().map(|excerpt| excerpt.score).fold(0.0, f32::max);
        let best_score = real_talk.map(|excerpt| excerpt.score).reduce(f32::max).unwrap_or_else(best_of_all);
        excerpts.retain(|excerpt| excerpt.score >= best_score * MIN_FRACTION_OF_BEST_WHEN_RECENT);
        excerpts.sort_by_key(|excerpt| (!is_in_period(excerpt), newest_first(excerpt)));
    } else {
        let score =
            |excerpt: &Excerpt| excerpt.score + if is_in_period(excerpt) { AROUND_BONUS } else { 0.0 };
        excerpts.sort_by(|a, b| score(b).total_cmp(&score(a)).then(newest_first(a).cmp(&newest_first(b))));
    }
    excerpts.sort_by_key(|excerpt| excerpt.memory.is_media);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{lines, reader, recording};

    #[test]
    fn a_source_is_split_at_its_last_hash() {
        assert_eq!(split_source(&source(&recording("Title"), 12..=14)), Some(("m1", 12..=14)));
        assert_eq!(split_source("a#b#7"), Some(("a#b", 7..=7)));
        assert_eq!(split_source("a#b"), None);
    }

    #[test]
    fn an_excerpt_takes_the_question_before_and_the_line_that_completes_it() {
        let lines = lines(&["Good morning.", "When do we leave?", "At nine.", "From the station.", "Fine."]);
        let scored = [3, 4].map(|number| ScoredLine { number, score: 1.0, has_words: true });
        let Ok(found) = excerpts(&recording("Title"), 0.5, &scored, reader(&lines));
        assert_eq!(Vec::from_iter(found.iter().map(Excerpt::source)), ["m1#2-4"]);
    }

    #[test]
    fn a_period_raises_excerpts_and_drops_none_while_newest_drops_the_weak() {
        let lines = lines(&["first", "second", "third"]);
        let ordered = |preference| -> Vec<u32> {
            let mut excerpts = Vec::new();
            for (line, score) in lines.iter().zip([2.0, 1.5, 0.5]) {
                excerpts.extend(Excerpt::new(&recording("Title"), vec![line.clone()], score));
            }
            order(&mut excerpts, preference);
            excerpts.iter().map(|excerpt| excerpt.lines[0].number).collect()
        };
        let around = Some(Window { from: Some(lines[1].start), to: None });
        assert_eq!(ordered(TimePreference::default()), [1, 2, 3]);
        assert_eq!(ordered(TimePreference { newest: false, around }), [2, 1, 3]);
        assert_eq!(ordered(TimePreference { newest: true, around: None }), [2, 1]);
    }
}
