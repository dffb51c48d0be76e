//! Makes cues from the rows of a transcript, once its layout is known.

use earmark_core::time::{HOUR, MINUTE, Millis};
use jiff::tz::TimeZone;

use super::header;
use super::headings::{Heading, Shape};
use super::layout::Layout;
use super::page::{Page, Row};
use crate::cue::{Cue, estimate_ends};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::names::{Candidates, is_header_field, may_begin_with_name};
use crate::speaker::{SpeakerLabel, split_label};
use crate::timeline::{Clock, Timeline};
use crate::utterance::Utterance;
use crate::words::{self, SENTENCE_ENDS};

/// Nobody speaks this many times faster than usual.
const IMPOSSIBLE_PACE: Millis = 4;

/// Whether a file that starts with `head` is such a transcript. [`parse`] says what is wrong with a broken one.
pub(crate) fn looks_like(head: &str) -> bool {
    !matches!(Layout::of(&Page::of(head)), Ok(None))
}

pub(crate) fn parse(text: &str, zone: &TimeZone) -> Result<(Format, Timeline)> {
    let page = Page::of(text);
    let layout = Layout::of(&page)?.ok_or_else(|| Error::at_line(1, Error::unknown_format()))?;
    if layout.shape == Shape::Console {
        return Ok((Format::Whisper, console_timeline(&layout)));
    }
    let mut turns = Turns::new(&layout);
    let above = &layout.rows[..layout.headings.first().map_or(layout.rows.len(), |first| first.top)];
    let (fields, speech) = above.split_at(turns.first_speech_in(above).unwrap_or(above.len()));
    turns.add_rows(speech, 0);
    for (position, heading) in layout.headings.iter().enumerate() {
        turns.add_turn(heading, layout.body(position));
    }
    let mut cues = turns.cues;
    check_pace(&layout, &cues)?;
    let has_ends =
        cues.len() == layout.headings.len() && layout.headings.iter().all(|each| each.end.is_some());
    if !has_ends {
        estimate_ends(&mut cues, page.length);
    }

    let header: Vec<&str> = layout.header.iter().chain(fields).map(|row| row.text.as_str()).collect();
    let clock = match header::start(&header, page.has_signs_of_teams, zone) {
        _ if has_times_of_day(&layout) => Clock::TimeOfDay,
        Some(start) => Clock::Meeting(start),
        None => Clock::Recording,
    };
    let may_have_labels = !layout.is_meet && !layout.has_names;
    let timeline = Timeline { clock, title: header::title(&header), is_meeting: true, may_have_labels, cues };
    Ok((format_of(&layout), timeline))
}

/// A layout has the name of the product that it is best known from.
fn format_of(layout: &Layout) -> Format {
    match layout.shape {
        _ if layout.is_meet => Format::Meet,
        Shape::NameInBrackets => Format::Zoom,
        Shape::NameAndGap => Format::Otter,
        Shape::TimeFirst if !layout.has_names && layout.headings[0].has_hours => Format::Zoom,
        Shape::TimeAlone if !layout.has_names => Format::Otter,
        _ => Format::Text,
    }
}

/// Zoom writes the time of day. So does any file whose rows begin with a time that is far from zero.
fn has_times_of_day(layout: &Layout) -> bool {
    let Some(first) = layout.headings.first() else { return false };
    match layout.shape {
        Shape::NameInBrackets => first.has_hours,
        Shape::TimeFirst | Shape::BracketedTime | Shape::NameAndBracketedTime => {
            first.has_hours && first.start >= HOUR
        }
        _ => false,
    }
}

/// `14:30` may be a time of day. That shows when the words would not fit into so few seconds.
fn check_pace(layout: &Layout, cues: &[Cue]) -> Result<()> {
    let ([first, .., last], [earlier @ .., _]) = (&layout.headings[..], cues) else { return Ok(()) };
    let needed: Millis = earlier.iter().map(|cue| cue.utterance.speaking_time()).sum();
    let could_be_hours =
        !last.has_hours && first.start >= MINUTE && last.start < 24 * MINUTE && earlier.len() > 1;
    if could_be_hours && needed > IMPOSSIBLE_PACE * (last.start - first.start) {
        return Err(layout.unclear(0, "the times are hours and minutes, or minutes and seconds"));
    }
    Ok(())
}

/// Rows without times are the program's own messages, and are skipped.
fn console_timeline(layout: &Layout) -> Timeline {
    let cue = |heading: &Heading| {
        // whisper.cpp puts two spaces before the text. A third one is the text's own, and begins a word.
        let text = heading.words.strip_prefix("  ").unwrap_or(heading.words);
        cue_at(layout, heading, None, text)
    };
    let cues = words::tidy_recognised(layout.headings.iter().map(cue).collect());
    Timeline { may_have_labels: true, cues, ..Timeline::default() }
}

fn cue_at(layout: &Layout, heading: &Heading, speaker: Option<SpeakerLabel>, text: &str) -> Cue {
    let (start, has_label) = (heading.start, speaker.is_some());
    let end = heading.end.unwrap_or(start).max(start);
    let utterance = Utterance { start, end, speaker: speaker.unwrap_or_default(), text: text.to_owned() };
    Cue { line_number: layout.rows[heading.index].number, utterance, has_label }
}

/// Collects the turns, row by row.
struct Turns<'a> {
    layout: &'a Layout<'a>,
    /// The labels of all rows such as `Kim: Hello.`, if those begin turns in this file.
    labels: Option<Candidates<'a>>,
    /// Whether a label begins the words under every time. Each of those is a name, however it is written.
    has_label_under_every_time: bool,
    cues: Vec<Cue>,
}

impl<'a> Turns<'a> {
    fn new(layout: &'a Layout<'a>) -> Self {
        let mut labels = Vec::new();
        for (position, heading) in layout.headings.iter().enumerate() {
            // A name that has a row to itself holds for all the rows under it.
            if heading.name.is_some() && heading.words.is_empty() {
                continue;
            }
            let rows = layout.body(position).iter().map(|row| row.text.as_str()).chain([heading.words]);
            labels.extend(rows.filter_map(|row| Some(split_label(row)?.0)).chain(heading.name));
        }
        let labels = Candidates::new(labels);
        let has_labels =
            layout.is_meet || labels.count(|label| labels.is_name(label)) * 2 > layout.headings.len();
        let has_label_under_every_time = (0..layout.headings.len()).all(|position| {
            layout.body(position).first().is_some_and(|row| split_label(&row.text).is_some())
        });
        Self { layout, has_label_under_every_time, labels: has_labels.then_some(labels), cues: Vec::new() }
    }

    /// Meet gives its first time after some minutes, so the `rows` above that hold speech as well as the header.
    fn first_speech_in(&self, rows: &[Row]) -> Option<usize> {
        let labels = self.labels.as_ref().filter(|_| self.layout.shape == Shape::TimeAlone)?;
        let first_time = self.layout.headings.first().map(|first| first.start);
        rows.iter().position(|row| {
            let Some((label, words)) = split_label(&row.text) else { return false };
            let is_sentence = words.ends_with(SENTENCE_ENDS);
            !is_header_field(label)
                && match first_time {
                    None => true,
                    Some(0) => false,
                    Some(time) if time >= MINUTE && (self.layout.is_header_closed || is_sentence) => true,
                    Some(_) => labels.occurs(label),
                }
        })
    }

    fn add_turn(&mut self, heading: &Heading, body: &[Row]) {
        let layout = self.layout;
        let speaker = match heading.name {
            Some(name) => Some(SpeakerLabel::of(name)),
            None if body.first().is_some_and(|row| may_begin_with_name(&row.text)) => None,
            // A name holds until the next one. Only Otter leaves it out where it does not know the speaker.
            None if layout.shape != Shape::NameAndGap => {
                self.cues.last().filter(|last| last.has_label).map(|last| last.utterance.speaker.clone())
            }
            None => None,
        };
        let is_only_a_time = heading.shape == Shape::TimeAlone
            && heading.name.is_none()
            && ((layout.is_meet && !self.cues.is_empty())
                || body.first().is_some_and(|row| self.turn_in(row, true).is_some()));
        if !is_only_a_time {
            self.cues.push(cue_at(layout, heading, speaker, heading.words.trim()));
        }
        self.add_rows(body, heading.start);
    }

    fn add_rows(&mut self, rows: &[Row], start: Millis) {
        for (index, row) in rows.iter().enumerate() {
            if let Some((speaker, words)) = self.turn_in(row, index == 0) {
                let has_label = speaker.is_some();
                let utterance = Utterance::starting(start, speaker.unwrap_or_default(), words);
                self.cues.push(Cue { line_number: row.number, utterance, has_label });
            } else if let Some(last) = self.cues.last_mut() {
                last.utterance.append(&row.text);
            }
        }
    }

    /// The speaker and the words, if `row` begins a turn.
    fn turn_in<'r>(&self, row: &'r Row, is_under_time: bool) -> Option<(Option<SpeakerLabel>, &'r str)> {
        let (label, words) = split_label(&row.text)?;
        let is_name =
            self.labels.as_ref()?.is_name(label) || (is_under_time && self.has_label_under_every_time);
        (self.layout.is_meet || is_name).then(|| match self.layout.shape {
            // The name stays in the text like those after the times, and the timeline takes them all out.
            Shape::TimeFirst | Shape::BracketedTime if !self.layout.has_names => (None, row.text.as_str()),
            _ => (Some(SpeakerLabel::of(label)), words),
        })
    }
}
