//! Makes lines from a transcript that times each word, or each part of a word.

use std::sync::LazyLock;

use earmark_core::text::{is_cjk, is_han};
use earmark_core::time::{Millis, SECOND};
use regex::Regex;

use crate::cue::Cue;
use crate::text::pattern;
use crate::utterance::Utterance;

/// A pause of this length ends a line, and so does a shorter one after a sentence.
const LONG_PAUSE: Millis = 2 * SECOND;
const PAUSE_AFTER_SENTENCE: Millis = SECOND;
/// A line of this length ends with its sentence. Without punctuation, it ends at twice the length.
const LONG_LINE: Millis = 30 * SECOND;
/// whisper hears this much at a time, and its times are never wrong by more.
const MAX_JUMP_BACK: Millis = 30 * SECOND;
const MAX_CJK_CHARACTERS_IN_WORD: usize = 4;
pub(crate) const SENTENCE_ENDS: [char; 6] = ['.', '?', '!', '。', '？', '！'];

/// whisper.cpp's notes on silence and on a change of speaker.
static NOT_SPEECH: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[BLANK_AUDIO\]|\[SPEAKER_TURN\]"));
static CLOSING_PUNCTUATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[.,?!:;%)\]…。，、？！：；]+$"));

/// Tidies what a speech recogniser wrote. The order of its cues is right, even where their times are not.
pub(crate) fn tidy_recognised(mut cues: Vec<Cue>) -> Vec<Cue> {
    for Cue { utterance, .. } in &mut cues {
        utterance.text = NOT_SPEECH.replace_all(&utterance.text, "").into_owned();
    }
    let mut cues = join_if_broken(cues);
    keep_order(&mut cues);
    cues
}

/// Joins cues of one word each, if they would otherwise be stored out of order or in parts. All text is trimmed.
///
/// Other cues stay apart, because a file that was imported before is known again by them.
pub(crate) fn join_if_broken(mut cues: Vec<Cue>) -> Vec<Cue> {
    let jumps_back = cues.windows(2).any(|pair| pair[1].utterance.start < pair[0].utterance.start);
    let has_parts =
        begins_words_with_spaces(&cues) && texts(&cues).skip(1).any(|text| !text.starts_with(' '));
    if (jumps_back || has_parts) && is_word_by_word(&cues) {
        return join(cues);
    }
    for Cue { utterance, .. } in &mut cues {
        utterance.text = utterance.text.trim().to_owned();
    }
    cues
}

fn texts(cues: &[Cue]) -> impl Iterator<Item = &str> {
    cues.iter().map(|cue| cue.utterance.text.as_str()).filter(|text| !text.trim().is_empty())
}

pub(crate) fn is_word_by_word(cues: &[Cue]) -> bool {
    let is_word = |text: &&str| {
        !text.trim().contains(' ')
            && text.chars().filter(|&c| is_cjk(c)).count() <= MAX_CJK_CHARACTERS_IN_WORD
    };
    // Replies such as "Yes." have one word too, but each of them is a sentence.
    let sentences = texts(cues).filter(|text| text.ends_with(SENTENCE_ENDS)).count();
    let total = texts(cues).count();
    total > 2 && texts(cues).filter(is_word).count() * 10 >= total * 9 && sentences * 2 <= total
}

/// whisper puts a space before each word, so a piece without one goes on with the last word.
fn begins_words_with_spaces(cues: &[Cue]) -> bool {
    texts(cues).filter(|text| text.starts_with(' ')).count() * 4 > texts(cues).count()
}

/// Makes lines of `words`, in the order of the file.
pub(crate) fn join(words: Vec<Cue>) -> Vec<Cue> {
    let has_spaces = begins_words_with_spaces(&words);
    let mut lines: Vec<Cue> = Vec::new();
    for mut cue in words {
        let word = &cue.utterance;
        let text = word.text.trim();
        if text.is_empty() {
            continue;
        }
        let is_part_of_last_word = CLOSING_PUNCTUATION.is_match(text)
            || (has_spaces && !word.text.starts_with(' ') && !text.starts_with(is_cjk));
        match lines.last_mut() {
            Some(Cue { utterance: line, .. }) if is_part_of_last_word || goes_on(line, word) => {
                let is_unspaced = line.text.ends_with(is_written_without_spaces)
                    && text.starts_with(is_written_without_spaces);
                let needs_space = if has_spaces { word.text.starts_with(' ') } else { !is_unspaced };
                if needs_space && !is_part_of_last_word {
                    line.text.push(' ');
                }
                line.text.push_str(text);
                line.end = line.end.max(word.end);
            }
            _ => {
                cue.utterance.text = text.to_owned();
                lines.push(cue);
            }
        }
    }
    keep_order(&mut lines);
    lines
}

/// Chinese and Japanese, with their punctuation.
fn is_written_without_spaces(c: char) -> bool {
    is_han(c) || matches!(c, '\u{3000}'..='\u{30ff}' | '\u{ff01}'..='\u{ff1f}')
}

fn goes_on(line: &Utterance, word: &Utterance) -> bool {
    let (pause, length) = (word.start - line.end, line.end - line.start);
    let (max_pause, max_length) = if line.text.ends_with(SENTENCE_ENDS) {
        (PAUSE_AFTER_SENTENCE, LONG_LINE)
    } else {
        (LONG_PAUSE, 2 * LONG_LINE)
    };
    word.speaker == line.speaker && (-MAX_JUMP_BACK..max_pause).contains(&pause) && length < max_length
}

/// Lines are stored in the order of their starts. So one person's cue must not start before their last one.
fn keep_order(cues: &mut [Cue]) {
    for index in 1..cues.len() {
        let (previous, this) = (&cues[index - 1].utterance, &cues[index].utterance);
        if this.speaker == previous.speaker && (1..=MAX_JUMP_BACK).contains(&(previous.start - this.start)) {
            let start = previous.start;
            let this = &mut cues[index].utterance;
            (this.start, this.end) = (start, this.end.max(start));
        }
    }
}
