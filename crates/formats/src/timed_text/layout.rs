//! Works out from the whole file where its turns begin, and which of their rows are names.

use std::sync::LazyLock;

use earmark_core::time::{MINUTE, Millis};
use regex::Regex;

use super::headings::{self, Heading, Shape};
use super::page::{FATHOM_LINK, MEET_TITLE, Page, Row};
use crate::error::{Error, Result};
use crate::names::{Candidates, Verdict, are_initials_of, is_header_field, may_be_name, without_brackets};
use crate::speaker::split_label;
use crate::text::pattern;

/// The row that ends a header comes at most this many rows after the title.
const MAX_ROWS_AFTER_TITLE: usize = 10;
/// Rows such as `10:30 Coffee` are a programme. The clock of a transcript starts before this.
const MAX_FIRST_TIME: Millis = 5 * MINUTE;

/// What is above this row may be a summary, with times of its own.
static END_OF_HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(Transcript|文字记录)[:：]?$"));
/// Zoom saves a meeting's chat in nearly the same form as its captions, but nobody said that.
static CHAT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(From .*:|[^:]*:\t|[AP]M\b)"));

pub(super) struct Layout<'a> {
    /// The rows that are known to be a header. More rows of it may stand above the first heading.
    pub header: &'a [Row],
    pub rows: &'a [Row],
    /// Whether the header ends in a row which says that the transcript begins.
    pub is_header_closed: bool,
    pub shape: Shape,
    pub headings: Vec<Heading<'a>>,
    /// Whether the headings name the speakers.
    pub has_names: bool,
    /// Whether each row that begins with a name is a turn, and times are given only now and then.
    pub is_meet: bool,
}

impl<'a> Layout<'a> {
    /// `None` if the text is no transcript. It is an error if it can be read in two ways.
    pub fn of(page: &'a Page) -> Result<Option<Self>> {
        let (header, rows) = page.rows.split_at(header_length(&page.rows));
        let (shape, headings) = headings::find(rows)?;
        let is_header_closed = header.last().is_some_and(|row| END_OF_HEADER.is_match(&row.text));
        let mut layout =
            Self { header, rows, is_header_closed, shape, headings, has_names: false, is_meet: false };
        if shape == Shape::Console {
            return Ok(Some(layout));
        }
        let labels = rows.iter().filter_map(|row| split_label(&row.text));
        let labelled_rows = labels.filter(|(label, _)| !is_header_field(label)).count();
        let other_headings = layout.headings.iter().filter(|each| each.shape != Shape::TimeAlone).count();
        if page.has_signs_of_meet
            && other_headings < 2
            && other_headings * 2 < labelled_rows
            && layout.headings.len() <= labelled_rows * 4
        {
            layout.headings.retain(|heading| heading.shape == Shape::TimeAlone);
            layout.shape = Shape::TimeAlone;
            layout.is_meet = true;
        }
        if !layout.is_meet && !layout.is_transcript(page) {
            return Ok(None);
        }
        match layout.shape {
            Shape::TimeFirst | Shape::BracketedTime => layout.take_names_after_times()?,
            Shape::TimeAlone => layout.take_names_from_own_rows()?,
            _ => layout.drop_repeats_above_headings(),
        }
        layout.has_names = layout.headings.iter().any(|heading| heading.name.is_some());
        layout.is_meet &= !layout.has_names;
        Ok(if layout.is_programme() { None } else { Some(layout) })
    }

    /// The rows of words under the heading at `position`.
    pub fn body(&self, position: usize) -> &'a [Row] {
        let end = self.headings.get(position + 1).map_or(self.rows.len(), |next| next.top);
        &self.rows[self.headings[position].body.min(end)..end]
    }

    fn is_transcript(&self, page: &Page) -> bool {
        let Some(first) = self.headings.first() else { return false };
        let has_words =
            |position: usize| !self.headings[position].words.is_empty() || !self.body(position).is_empty();
        let is_chat =
            self.headings.iter().filter(|each| CHAT.is_match(each.words)).count() * 2 > self.headings.len();
        let names = Candidates::new(self.headings.iter().filter_map(|heading| heading.name));
        let has_sentences_as_names =
            self.shape.is_loose() && names.count(|name| names.is_name(name)) * 2 < names.count(|_| true);
        // A single time somewhere in a text does not make it a transcript.
        let is_enough = self.headings.len() > 1
            || first.index == 0
            || page.has_signs_of_teams
            || (first.shape != Shape::TimeAlone && first.start < MINUTE);
        is_enough && !is_chat && !has_sentences_as_names && (0..self.headings.len()).any(has_words)
    }

    fn is_programme(&self) -> bool {
        let names = Candidates::new(self.headings.iter().filter_map(|heading| heading.name));
        let labels =
            Candidates::new(self.headings.iter().filter_map(|each| Some(split_label(each.words)?.0)));
        let has_speakers = [names, labels].iter().any(|each| each.count(|name| each.recurs(name)) > 0);
        matches!(self.shape, Shape::TimeFirst | Shape::NameAndSpace)
            && !has_speakers
            && self.headings.first().is_some_and(|first| !first.has_hours && first.start >= MAX_FIRST_TIME)
    }

    /// What follows a time is the speaker, if the words come in the next rows.
    fn take_names_after_times(&mut self) -> Result<()> {
        let positions: Vec<usize> =
            (0..self.headings.len()).filter(|&position| !self.headings[position].words.is_empty()).collect();
        let with_body = positions.iter().filter(|&&position| !self.body(position).is_empty()).count();
        if with_body * 2 <= positions.len() {
            return Ok(());
        }
        let candidates =
            Candidates::new(positions.iter().map(|&position| as_name(self.headings[position].words)));
        let is_fathom =
            self.rows[..self.headings[0].index].iter().any(|row| row.text.starts_with(FATHOM_LINK));
        match if is_fathom { Verdict::Names } else { candidates.verdict() } {
            Verdict::Speech => return Ok(()),
            Verdict::Unclear => {
                return Err(self.unclear(positions[0], "what follows each time is a speaker or speech"));
            }
            Verdict::Names => {}
        }
        for heading in self.headings.iter_mut().filter(|heading| heading.shape != Shape::TimeAlone) {
            let name = as_name(heading.words);
            (heading.name, heading.words) = match split_label(heading.words) {
                _ if name.is_empty() || may_be_name(name) => (Some(without_brackets(name)), ""),
                Some((label, words)) if candidates.is_name(label) => (Some(without_brackets(label)), words),
                _ => (Some(""), heading.words),
            };
        }
        Ok(())
    }

    /// Where the time has a row of its own, the name may have one too, above or below it.
    fn take_names_from_own_rows(&mut self) -> Result<()> {
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for (position, heading) in self.headings.iter().enumerate() {
            // A turn has words, so its only row is never a name.
            let may_be_above = match position {
                0 => heading.index > 0,
                _ => self.body(position - 1).len() > 1,
            };
            if may_be_above {
                above.push((position, as_name(&self.rows[heading.index - 1].text)));
            }
            if let [first, _, ..] = self.body(position) {
                below.push((position, as_name(&first.text)));
            }
        }
        let judge = |places: &[(usize, &'a str)]| {
            let candidates = Candidates::new(places.iter().map(|&(_, text)| text));
            let takes_all = candidates.fills_every_turn();
            let is_name = |text: &str| candidates.is_name(text) || (takes_all && may_be_name(text));
            let names: Vec<_> = places.iter().copied().filter(|(_, text)| is_name(text)).collect();
            let is_in_most_turns = names.len() * 2 > self.headings.len();
            let has_repeat = names.iter().any(|(_, name)| candidates.recurs(name));
            // Names that are written only at a change of speaker begin with the first turn.
            let has_first = names.first().is_some_and(|&(position, _)| position == 0);
            let verdict = match candidates.verdict() {
                _ if names.len() < 2 || !(has_first || is_in_most_turns) => Verdict::Speech,
                // A few rows that never come again may be the titles of chapters.
                Verdict::Names if !is_in_most_turns && !has_repeat => Verdict::Unclear,
                verdict => verdict,
            };
            (verdict, names)
        };
        match (judge(&above), judge(&below)) {
            ((Verdict::Speech, _), (Verdict::Speech, _)) => {}
            ((Verdict::Names, names), (Verdict::Speech, _)) => {
                for (position, name) in names {
                    self.headings[position].name = Some(name);
                    self.headings[position].top -= 1;
                    self.drop_initials_above(position, name);
                }
            }
            ((Verdict::Speech, _), (Verdict::Names, names)) => {
                for (position, name) in names {
                    self.headings[position].name = Some(name);
                    self.headings[position].body += 1;
                }
            }
            _ => return Err(self.unclear(0, "the rows above and below each time are speakers or speech")),
        }
        Ok(())
    }

    /// Teams' pane has the initials, the name and the time above a heading that gives them again.
    fn drop_repeats_above_headings(&mut self) {
        let mut kept: Vec<Heading> = Vec::new();
        for mut heading in std::mem::take(&mut self.headings) {
            let is_repeat = |last: &mut Heading| {
                last.shape == Shape::TimeAlone && last.body == heading.index && heading.name.is_some()
            };
            if let Some(time_alone) = kept.pop_if(is_repeat) {
                heading.top = time_alone.index;
            }
            kept.push(heading);
        }
        self.headings = kept;
        for position in 0..self.headings.len() {
            let Heading { index, top, name, .. } = self.headings[position];
            if let Some(name) = name
                && top < index
                && self.row_above(position) == Some(name)
            {
                self.headings[position].top -= 1;
                self.drop_initials_above(position, name);
            }
        }
    }

    fn drop_initials_above(&mut self, position: usize, name: &str) {
        let is_only_row = position > 0 && self.body(position - 1).len() == 1;
        if !is_only_row && self.row_above(position).is_some_and(|row| are_initials_of(row, name)) {
            self.headings[position].top -= 1;
        }
    }

    fn row_above(&self, position: usize) -> Option<&'a str> {
        let rows = if position == 0 { &self.rows[..self.headings[0].top] } else { self.body(position - 1) };
        rows.last().map(|row| row.text.as_str())
    }

    /// `question` completes "it is not clear whether".
    pub fn unclear(&self, position: usize, question: &str) -> Error {
        let problem = format!(
            "it is not clear whether {question}; write each turn as a row like `[00:01:05] Name: words`"
        );
        Error::at_line(self.rows[self.headings[position].index].number, problem)
    }
}

fn as_name(text: &str) -> &str {
    let text = text.trim_end_matches([':', '：']).trim();
    text.strip_prefix('[').and_then(|inside| inside.strip_suffix(']')).unwrap_or(text)
}

/// Gemini's notes come before the transcript in the same document, and nobody said those.
fn header_length(rows: &[Row]) -> usize {
    let is_end = |row: &Row| END_OF_HEADER.is_match(&row.text);
    let last = match rows.iter().position(|row| MEET_TITLE.is_match(&row.text)) {
        Some(title) => {
            Some(title + rows[title..].iter().take(MAX_ROWS_AFTER_TITLE).position(is_end).unwrap_or(0))
        }
        None => rows.iter().position(is_end),
    };
    match last {
        // In a file that begins with a turn, or right under a heading, those are somebody's words.
        Some(last @ 1..) if [0, last - 1].iter().any(|&index| headings::is_heading(&rows[index].text)) => 0,
        Some(last) => last + 1,
        None => 0,
    }
}
