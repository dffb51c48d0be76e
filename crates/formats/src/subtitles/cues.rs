//! The cues of an SRT or WebVTT file. The two differ so little that one reader takes both.

use earmark_core::text::{is_han, quoted};
use earmark_core::time::{Millis, SECOND};

use super::styling;
use crate::{Error, Result};

const SIGNATURE: &str = "WEBVTT";
const ARROW: &str = "-->";
/// WebVTT's blocks that hold no speech.
const ASIDES: [&str; 4] = [SIGNATURE, "NOTE", "STYLE", "REGION"];

pub(super) struct Cue {
    pub line_number: usize,
    pub start: Millis,
    pub end: Millis,
    pub text: String,
}

struct Row<'a> {
    number: usize,
    text: &'a str,
    blanks_before: usize,
}

pub(crate) fn looks_like(head: &str) -> bool {
    let mut rows = head.split(['\r', '\n']).map(str::trim).filter(|row| !row.is_empty());
    head.starts_with(SIGNATURE) || rows.any(is_meant_as_timing)
}

pub(super) fn parse(text: &str) -> Result<Vec<Cue>> {
    let rows = rows_of(text);
    let is_vtt = rows.first().is_some_and(|row| row.text.starts_with(SIGNATURE));
    // Some files have a blank line after every line.
    let parting = if rows.iter().skip(1).all(|row| row.blanks_before > 0) { 2 } else { 1 };

    let mut cues: Vec<(Cue, Vec<&str>)> = Vec::new();
    let mut in_aside = false;
    for (index, row) in rows.iter().enumerate() {
        let opens_block = index == 0 || row.blanks_before >= parting;
        let precedes_timing = rows.get(index + 1).is_some_and(|next| is_meant_as_timing(next.text));
        let follows_timing = index > 0 && is_meant_as_timing(rows[index - 1].text) && !opens_block;
        let is_number = row.text.bytes().all(|byte| byte.is_ascii_digit());
        if opens_block {
            in_aside =
                is_vtt && row.text.split_whitespace().next().is_some_and(|word| ASIDES.contains(&word));
        }
        if is_meant_as_timing(row.text) {
            in_aside = false;
            cues.push((timing(row)?, Vec::new()));
        } else if in_aside || (precedes_timing && !follows_timing && (is_number || (is_vtt && opens_block))) {
            // A remark, or the cue's own name.
        } else {
            match cues.last_mut() {
                Some((_, text)) if !(opens_block && is_number) => text.push(row.text),
                _ => return Err(not_a_timing(rows.get(index + 1).filter(|_| is_number).unwrap_or(row))),
            }
        }
    }
    Ok(with_words(cues, is_vtt))
}

fn rows_of(text: &str) -> Vec<Row<'_>> {
    let mut blanks = 0;
    let row = |(number, text)| {
        blanks += usize::from(str::is_empty(text));
        (!text.is_empty()).then(|| Row { number, text, blanks_before: std::mem::take(&mut blanks) })
    };
    (1..).zip(text.lines().map(str::trim)).filter_map(row).collect()
}

/// Live captions time each word, and repeat a row in the next cue as it rolls up.
fn with_words(cues: Vec<(Cue, Vec<&str>)>, is_vtt: bool) -> Vec<Cue> {
    let rolls = cues.iter().flat_map(|(_, rows)| rows).any(|row| row.contains("><c>"));
    let mut last_row = String::new();
    let fill = |(mut cue, rows): (Cue, Vec<&str>)| {
        for (index, row) in rows.into_iter().map(|row| styling::removed(row, is_vtt)).enumerate() {
            if row.is_empty() || (rolls && index == 0 && row == last_row) {
                continue;
            }
            let runs_on = cue.text.is_empty()
                || (!cue.text.ends_with(|c: char| c.is_ascii()) && row.starts_with(is_han));
            cue.text += if runs_on { "" } else { " " };
            cue.text += &row;
            last_row = row;
        }
        Some(cue).filter(|cue| !cue.text.is_empty())
    };
    cues.into_iter().filter_map(fill).collect()
}

/// Also true of a broken timing, which must be reported rather than read as speech.
fn is_meant_as_timing(row: &str) -> bool {
    let is_clock = |word: &str| word.contains([',', '.']) && instant(word).is_some();
    match row.split_once(ARROW) {
        Some((start, end)) => [start, end]
            .iter()
            .any(|side| side.trim().starts_with(|c: char| c.is_ascii_digit()) && side.contains(':')),
        None => {
            row.split([' ', '-', '>']).filter(|word| is_clock(word)).count() == 2
                && !row.contains(char::is_alphabetic)
        }
    }
}

fn timing(row: &Row) -> Result<Cue> {
    // Settings for the cue's place on screen may follow.
    let times = row
        .text
        .split_once(ARROW)
        .and_then(|(start, rest)| instant(start).zip(instant(rest.split_whitespace().next()?)));
    match times.ok_or_else(|| not_a_timing(row))? {
        (start, end) if end < start => Err(Error::at_line(row.number, "the cue ends before it starts")),
        (start, end) => Ok(Cue { line_number: row.number, start, end, text: String::new() }),
    }
}

fn not_a_timing(row: &Row) -> Error {
    let problem =
        format!("expected a timing like 00:01:02,500 --> 00:01:04,000, but found {}", quoted(row.text));
    Error::at_line(row.number, problem)
}

/// Reads `[hours:]minutes:seconds[,fraction]`.
fn instant(text: &str) -> Option<Millis> {
    let (clock, fraction) = text.trim().split_once([',', '.']).unwrap_or((text.trim(), "0"));
    let number =
        |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+')).map(Millis::from);
    let fields: Vec<Millis> = clock.split(':').map(number).collect::<Option<_>>()?;
    let seconds = match fields[..] {
        [hours, minutes @ ..60, seconds @ ..60] => (hours * 60 + minutes) * 60 + seconds,
        [minutes, seconds @ ..60] => minutes * 60 + seconds,
        _ => return None,
    };
    Some(seconds * SECOND + number(fraction)? * SECOND / 10_i64.checked_pow(fraction.len() as u32)?)
}
