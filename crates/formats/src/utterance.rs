//! One speaker's words in another product's transcript, and the times of those that it gives none for.

use std::ops::Range;

use earmark_core::text::{is_cjk, is_han};
use earmark_core::time::Millis;

use crate::speaker::SpeakerLabel;

/// People say about 15 letters and spaces in a second.
const MILLIS_PER_LETTER: Millis = 65;
/// They say about 4 Chinese characters in a second.
const MILLIS_PER_CJK_CHARACTER: Millis = 250;
/// With their pauses, people take at most this many times as long as their words need.
const MAX_STRETCH: Millis = 3;

#[derive(Debug, Clone, Default)]
pub(crate) struct Utterance {
    pub start: Millis,
    pub end: Millis,
    pub speaker: SpeakerLabel,
    pub text: String,
}

impl Utterance {
    /// An utterance of which only the earliest possible `start` is known. [`estimate_times`] completes it.
    pub fn starting(start: Millis, speaker: SpeakerLabel, text: &str) -> Self {
        Self { start, end: start, speaker, text: text.to_owned() }
    }

    /// Adds the next row of the same speech.
    pub fn append(&mut self, row: &str) {
        append_row(&mut self.text, row);
    }

    pub fn speaking_time(&self) -> Millis {
        speaking_time(&self.text)
    }
}

/// About how long it takes to say `text`.
pub(crate) fn speaking_time(text: &str) -> Millis {
    text.chars().map(|c| if is_cjk(c) { MILLIS_PER_CJK_CHARACTER } else { MILLIS_PER_LETTER }).sum()
}

pub(crate) fn append_row(text: &mut String, row: &str) {
    // Chinese has no space where a row is broken.
    let continues_chinese = text.ends_with(|c: char| !c.is_ascii()) && row.starts_with(is_han);
    if !text.is_empty() && !continues_chinese {
        text.push(' ');
    }
    text.push_str(row);
}

/// Gives ends to utterances that have only starts. Those with the same start share the time until the next.
///
/// `end` is when the whole conversation ended, if that is known.
pub(crate) fn estimate_times(utterances: &mut [Utterance], end: Option<Millis>) {
    let mut next_start = end;
    for group in utterances.chunk_by_mut(|a, b| a.start == b.start).rev() {
        let start = group[0].start;
        let needed: Millis = group.iter().map(Utterance::speaking_time).sum();
        let stretch = if group.len() > 1 { MAX_STRETCH } else { 1 };
        let length = match next_start {
            Some(next) if next > start => (next - start).min(needed * stretch),
            _ => needed,
        };
        share_out(group, start..start + length, needed);
        next_start = Some(start);
    }
}

fn share_out(group: &mut [Utterance], period: Range<Millis>, needed: Millis) {
    let pace = (period.end - period.start) as f64 / needed.max(1) as f64;
    let mut said = 0;
    for utterance in group {
        utterance.start = period.start + (said as f64 * pace).round() as Millis;
        said += utterance.speaking_time();
        utterance.end = period.start + (said as f64 * pace).round() as Millis;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utterances_share_the_time_until_the_next_but_do_not_fill_a_silence() {
        let ten_letters = |start| Utterance::starting(start, SpeakerLabel::Unknown, "ten letter");
        let mut utterances = [0, 0, 1000, 60_000, 60_000].map(ten_letters);
        estimate_times(&mut utterances, Some(600_000));
        let periods = utterances.map(|each| each.start..each.end);
        assert_eq!(periods, [0..500, 500..1000, 1000..1650, 60_000..61_950, 61_950..63_900]);
    }
}
