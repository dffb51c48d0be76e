//! The rows that give the time of a turn. A file writes them all in one way, which is found by counting.

use std::sync::LazyLock;

use earmark_core::limits::MAX_DURATION_DAYS;
use earmark_core::time::{DAY, HOUR, MINUTE, Millis, SECOND};
use regex::Regex;

use super::page::Row;
use crate::error::{Error, Result};
use crate::names::{Candidates, is_header_field, may_be_name, reads_like_name};
use crate::subtitles::parse_time;
use crate::text::pattern;

/// Where people talk at once, a turn may be written after one that began this much later.
const MAX_OVERLAP: Millis = MINUTE;
const CLOCK: &str = r"[0-9]{1,3}:[0-9]{2}(?::[0-9]{2})?(?:[.,][0-9]{1,3})?";
const SPELLED_TIME: &str = r"(?:[0-9]{1,3} (?:hours?|minutes?|seconds?) ?){1,3}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Console,
    NameInBrackets,
    NameAndGap,
    NameAndBracketedTime,
    BracketedTime,
    NameAndSpelledTime,
    TimeFirst,
    NameAndWords,
    NameAndSpace,
    TimeAlone,
}

/// Each way to write a heading. Where two fit equally many rows, the earlier one wins.
const SHAPES: [(Shape, &str); 9] = [
    // whisper: `[00:02.000 --> 00:04.000] Hello.` faster-whisper's examples print `2.00s`.
    (Shape::Console, r"^\[ *(?<start>[0-9:.,]+s?) *--?> *(?<end>[0-9:.,]+s?) *\](?<words>.*)$"),
    // Zoom: `[Kim Lee] 09:00:04`
    (Shape::NameInBrackets, r"^\[(?<name>.*)\]\s+TIME$"),
    // Otter, and Teams' Word file: `Kim Lee  1:05`
    (Shape::NameAndGap, r"^(?<name>.*?)(?:\s\s+|\t)TIME$"),
    // 腾讯会议: `林晚秋(00:01:05): 你好。`
    (Shape::NameAndBracketedTime, r"^NAME[:：]?\s*[\[(（]TIME[\])）]\s*[:：]?\s*(?<words>.*)$"),
    // `[00:01:05] Kim Lee: Hello.`
    (Shape::BracketedTime, r"^[\[(（【]TIME[\])）】]\s*(?:[-–—:：]\s*)?(?<words>.+)$"),
    // Teams' transcript pane: `Kim Lee 1 minute 5 seconds`
    (Shape::NameAndSpelledTime, r"^(?<name>[^0-9].*?)\s+(?<start>SPELLED)$"),
    // Plaud: `00:01:05 Kim Lee`. Fathom: `1:05 - Kim Lee (Acme)`. Zoom's older captions: `09:00:04 Hello.`
    (Shape::TimeFirst, r"^@?TIME(?:\s*[-–—|]\s*|:?\s+)(?<words>.*)$"),
    // Teams' Word file, where its line breaks were lost: `Kim Lee   1:05Hello.`
    (Shape::NameAndWords, r"^NAME(?:\s\s+|\t)TIME\s*(?<words>[^\s0-9:].*)$"),
    // 飞书妙记: `林晚秋 01:05`
    (Shape::NameAndSpace, r"^NAME(?:\s[-–—|•·]|[:：])?\s+TIME$"),
];

static PATTERNS: LazyLock<[(Shape, Regex); 9]> =
    LazyLock::new(|| SHAPES.map(|(shape, source)| (shape, compile(source))));
/// A file of any shape may have rows of a time alone. Teams' pane spells that time out as well.
static TIME_ALONE: LazyLock<Regex> = LazyLock::new(|| compile(r"^(?:SPELLED)?[\[(（]?TIME[\])）]?:?$"));

fn compile(source: &str) -> Regex {
    let time = format!(r"(?<start>{CLOCK})(?:\s*[-–—~]\s*(?<end>{CLOCK}))?");
    let source = source.replace("NAME", r"(?<name>[^:：。？！?!]+?)").replace("TIME", &time);
    pattern(&source.replace("SPELLED", SPELLED_TIME))
}

impl Shape {
    /// Whether a row of speech can have this shape too, as "See you at 10:30" has.
    pub fn is_loose(self) -> bool {
        use Shape::{NameAndSpace, NameAndSpelledTime, NameAndWords, TimeAlone, TimeFirst};
        matches!(self, NameAndSpelledTime | TimeFirst | NameAndWords | NameAndSpace | TimeAlone)
    }
}

/// The start of one turn.
pub(super) struct Heading<'a> {
    pub shape: Shape,
    /// The position of the row that has the time.
    pub index: usize,
    /// The position of the turn's first row, which may be a name above the time.
    pub top: usize,
    /// The position of the first row of its words, other than `words`.
    pub body: usize,
    pub start: Millis,
    pub end: Option<Millis>,
    pub has_hours: bool,
    pub name: Option<&'a str>,
    /// What follows in the same row.
    pub words: &'a str,
}

pub(crate) fn is_console_row(row: &str) -> bool {
    PATTERNS[0].1.is_match(row)
}

pub(super) fn is_heading(row: &str) -> bool {
    TIME_ALONE.is_match(row) || PATTERNS.iter().any(|(shape, found)| !shape.is_loose() && found.is_match(row))
}

/// The headings among `rows`, and the shape that the file has.
pub(super) fn find(rows: &[Row]) -> Result<(Shape, Vec<Heading<'_>>)> {
    let (shape, shape_pattern) = commonest_shape(rows);
    let mut headings = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let is_time_alone = shape != Shape::Console && TIME_ALONE.is_match(&row.text);
        let (shape, pattern) =
            if is_time_alone { (Shape::TimeAlone, &*TIME_ALONE) } else { (shape, shape_pattern) };
        let Some(found) = pattern.captures(&row.text) else { continue };
        let part = |name| found.name(name).map(|part| part.as_str());
        let (start, end) = (read_time(&found["start"]), part("end").map(read_time));
        let (Some(start), None | Some(Some(_))) = (start, end) else {
            if shape.is_loose() {
                continue;
            }
            let example =
                if shape == Shape::Console { "[00:01:02.500 --> 00:01:04.000]" } else { "00:01:02" };
            return Err(Error::at_line(row.number, format!("expected times like {example}")));
        };
        headings.push(Heading {
            shape,
            index,
            top: index,
            body: index + 1,
            start,
            end: end.flatten(),
            has_hours: found["start"].matches(':').count() == 2,
            name: part("name"),
            words: part("words").unwrap_or_default(),
        });
    }
    let headings = without_speech(headings, rows.len());
    let is_shape_left = headings.iter().any(|heading| heading.shape == shape);
    Ok((if is_shape_left { shape } else { Shape::TimeAlone }, headings))
}

fn commonest_shape(rows: &[Row]) -> (Shape, &'static Regex) {
    let (alone, others): (Vec<&str>, Vec<&str>) = rows
        .iter()
        .map(|row| row.text.as_str())
        .filter(|row| row.contains(|c: char| c.is_ascii_digit()))
        .partition(|row| TIME_ALONE.is_match(row));
    let (mut best, mut best_score) = ((Shape::TimeAlone, &*TIME_ALONE), 0);
    for (shape, pattern) in PATTERNS.iter() {
        let count = others.iter().filter(|row| pattern.is_match(row)).count();
        // The console has the program's own messages between its rows, and those may have any shape.
        if *shape == Shape::Console && count > 0 {
            return (*shape, pattern);
        }
        let score = if shape.is_loose() { count } else { 2 * count };
        if score > best_score && (!shape.is_loose() || count >= alone.len()) {
            (best, best_score) = ((*shape, pattern), score);
        }
    }
    best
}

fn read_time(text: &str) -> Option<Millis> {
    if text.contains(' ') {
        let words: Vec<&str> = text.split_whitespace().collect();
        let unit = |word: &str| match word.chars().next() {
            Some('h') => HOUR,
            Some('m') => MINUTE,
            _ => SECOND,
        };
        return words.chunks(2).map(|pair| Some(pair[0].parse::<Millis>().ok()? * unit(pair.get(1)?))).sum();
    }
    match text.strip_suffix('s') {
        Some(seconds) => {
            let time = (seconds.parse::<f64>().ok()? * SECOND as f64).round() as Millis;
            if time <= MAX_DURATION_DAYS * DAY { Some(time) } else { None }
        }
        None => parse_time(text),
    }
}

/// Leaves out the rows that only have the shape of a heading, because somebody mentioned a time.
fn without_speech(mut found: Vec<Heading>, row_count: usize) -> Vec<Heading> {
    found.retain(|heading| {
        let is_sure = matches!(heading.shape, Shape::NameInBrackets | Shape::NameAndGap);
        heading
            .name
            .is_none_or(|name| !is_header_field(name.trim_end_matches(':')) && (is_sure || may_be_name(name)))
    });
    let names = Candidates::new(found.iter().filter_map(|heading| heading.name));
    let mut headings: Vec<Heading> = Vec::new();
    let mut found = found.into_iter().peekable();
    while let Some(heading) = found.next() {
        let is_known_speaker = heading.name.is_some_and(|name| names.recurs(name) && names.is_name(name));
        let previous = headings.last();
        // People do not speak of hours, minutes and seconds, but a header may give the meeting's length so.
        let may_be_length = previous.is_none() && heading.shape == Shape::TimeAlone;
        let is_speech = heading.shape.is_loose()
            && !is_known_speaker
            && (!heading.has_hours || may_be_length)
            && (is_out_of_order(&heading, previous, found.peek())
                || is_misplaced(&heading, previous, row_count));
        if !is_speech {
            headings.push(heading);
        }
    }
    headings
}

fn is_out_of_order(heading: &Heading, previous: Option<&Heading>, next: Option<&Heading>) -> bool {
    let earliest = previous.map_or(0, |previous| previous.start);
    // A file that has begun to write hours goes on writing them.
    let lacks_hours =
        previous.is_some_and(|previous| previous.has_hours) && heading.shape != Shape::NameAndSpelledTime;
    let is_late = next.is_some_and(|next| next.start >= earliest && heading.start > next.start + MAX_OVERLAP);
    let is_early = heading.start < earliest - MAX_OVERLAP && next.is_none_or(|next| next.start >= earliest);
    lacks_hours || is_late || is_early
}

/// Whether it stands where the words of the last turn must be, or has no words of its own after it.
fn is_misplaced(heading: &Heading, previous: Option<&Heading>, row_count: usize) -> bool {
    let Some(previous) = previous else { return false };
    let is_under_name =
        previous.body == heading.index && previous.name.is_some() && previous.words.is_empty();
    let is_last_row = heading.body == row_count && heading.words.is_empty();
    match heading.name {
        Some(name) => is_last_row || (is_under_name && !reads_like_name(name)),
        None => is_last_row && previous.body == heading.index && previous.words.is_empty(),
    }
}
