//! Reads the words and the speakers in subtitles.

use earmark_core::time::{HOUR, SECOND};

use super::cues::{self, RawCue};
use super::repeats::{self, ShownCue, ShownRow};
use super::styling;
use crate::cue::Cue;
use crate::error::Result;
use crate::names::{Candidates, Verdict, may_be_name};
use crate::speaker::SpeakerLabel;
use crate::timeline::{Clock, Timeline};
use crate::utterance::{Utterance, append_row};
use crate::words;

pub(crate) fn parse(text: &str) -> Result<Timeline> {
    let raw_cues = cues::parse(text)?;
    let clock = if has_times_of_day(&raw_cues) { Clock::TimeOfDay } else { Clock::Recording };
    let mut shown_cues: Vec<ShownCue> = raw_cues.into_iter().map(shown_cue).collect();
    take_names_from_first_rows(&mut shown_cues);
    let lines: Vec<&str> = text.lines().collect();
    let mut cues = Vec::new();
    for shown in repeats::remove(shown_cues) {
        for rows in shown.rows.chunk_by(|a, b| a.voice == b.voice) {
            let mut text = String::new();
            for row in rows {
                append_row(&mut text, &row.words);
            }
            // Where each cue is a word or a part of one, a space before it says that a word begins.
            if lines.get(shown.line_number).is_some_and(|first_row| first_row.starts_with(' ')) {
                text.insert(0, ' ');
            }
            let speaker = rows[0].voice.as_deref().map(SpeakerLabel::of).unwrap_or_default();
            let utterance = Utterance { start: shown.period.start, end: shown.period.end, speaker, text };
            cues.push(Cue { line_number: shown.line_number, utterance, has_label: rows[0].voice.is_some() });
        }
    }
    Ok(Timeline { clock, may_have_labels: true, cues: words::join_if_broken(cues), ..Timeline::default() })
}

/// Teams' older Word files have the speaker in a row of its own, between the timing and the words.
fn take_names_from_first_rows(cues: &mut [ShownCue]) {
    let may_have_name =
        |cue: &ShownCue| cue.rows.len() > 1 && cue.rows[0].voice.is_none() && may_be_name(&cue.rows[0].words);
    let first_rows: Vec<&str> =
        cues.iter().filter(|cue| may_have_name(cue)).map(|cue| cue.rows[0].words.as_str()).collect();
    // Rolling captions repeat a row too, but as the first row of one cue and the last of another.
    let last_rows = Candidates::new(cues.iter().filter_map(|cue| Some(cue.rows.last()?.words.as_str())));
    let is_rolling = first_rows.iter().filter(|row| last_rows.occurs(row)).count() * 2 >= first_rows.len();
    let is_in_most_cues = first_rows.len() > 1 && first_rows.len() * 5 >= cues.len() * 4;
    let candidates = Candidates::new(first_rows);
    let are_names =
        candidates.verdict() == Verdict::Names && candidates.count(|row| candidates.recurs(row)) > 0;
    if is_rolling || !is_in_most_cues || !are_names {
        return;
    }
    for cue in cues.iter_mut().filter(|cue| may_have_name(cue)) {
        let name = cue.rows.remove(0).words;
        for row in &mut cue.rows {
            row.voice = Some(name.clone());
        }
    }
}

/// Zoom saves captions with the time of day, in whole seconds. Subtitles begin near zero, and have fractions.
fn has_times_of_day(cues: &[RawCue]) -> bool {
    cues.first().is_some_and(|first| (HOUR..24 * HOUR).contains(&first.period.start))
        && cues.iter().all(|cue| cue.period.start % SECOND == 0 && !cue.timing.contains([',', '.']))
}

fn shown_cue(RawCue { line_number, period, rows: markup, .. }: RawCue) -> ShownCue {
    let mut rows = Vec::new();
    let mut voice = None;
    for row in &markup {
        for (new_voice, text) in styling::split_at_voices(row) {
            voice = new_voice.or(voice);
            let words = styling::remove(text);
            if !words.is_empty() {
                rows.push(ShownRow { voice: voice.clone(), words });
            }
        }
    }
    ShownCue { line_number, period, markup, rows }
}
