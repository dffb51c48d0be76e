//! Decides whether the words of a second pass may take the place of those that were first heard.

use super::transcriber::Transcript;
use crate::text::{has_substance, is_cjk, skeleton, word_count};
use crate::time::{Millis, SECOND};

/// The quickest talkers stay under this, even when only the frames with speech are counted.
const MAX_WORDS_PER_SECOND: usize = 9;
/// These words are allowed on top, because the voice detector misses much of a short reply.
const EXTRA_WORDS: usize = 2;
/// A line of this many words has enough of them to show that the second pass skipped a part.
const MIN_WORDS_TO_COMPARE: usize = 6;
/// A loop is one phrase at least this many times in a row.
const MIN_LOOP_REPEATS: usize = 3;
/// A loop also has at least this many letters, so "No, no, no, no" is not one.
const MIN_LOOP_LETTERS: usize = 24;

/// Whether `second` can be stored. `detected_speech` is how much of its audio the voice detector took for speech.
///
/// `first_text` is `None` where the first pass understood nothing.
pub fn is_trusted(second: &Transcript, first_text: Option<&str>, detected_speech: Millis) -> bool {
    let words = word_count(&second.text);
    let speakable_words = EXTRA_WORDS + MAX_WORDS_PER_SECOND * detected_speech as usize / SECOND as usize;
    if second.text.is_empty() || detected_speech == 0 || words > speakable_words {
        return false;
    }
    if second.has_looped || repeats_itself(&second.text) {
        return false;
    }
    if first_text.is_some_and(|first| {
        is_translation(first, &second.text) || only_rewrites_numbers(first, &second.text)
    }) {
        return false;
    }
    match first_text.map(word_count) {
        Some(first_words) => first_words < MIN_WORDS_TO_COMPARE || 2 * words >= first_words,
        // For a mumble, whisper writes a stock phrase such as "Thank you". A gap is better than that.
        None => has_substance(&second.text),
    }
}

/// Whisper translates when it mistakes the language. Between Chinese and English, the script shows that.
fn is_translation(first: &str, second: &str) -> bool {
    first.contains(is_cjk) != second.contains(is_cjk)
}

/// Whether the texts differ only in that one has Chinese numerals where the other has digits. That is no gain.
fn only_rewrites_numbers(first: &str, second: &str) -> bool {
    let in_plain_digits = |text: &str| -> String {
        let digit = |letter: char| {
            "一二三四五六七八九".chars().zip('1'..='9').find(|(numeral, _)| *numeral == letter)
        };
        let significant = skeleton(text).replace(['0', '零', '十', '百', '千'], "");
        significant.chars().map(|letter| digit(letter).map_or(letter, |(_, digit)| digit)).collect()
    };
    let has_digits = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
    has_digits(first) != has_digits(second) && in_plain_digits(first) == in_plain_digits(second)
}

fn repeats_itself(text: &str) -> bool {
    let letters: Vec<char> = skeleton(text).chars().collect();
    for period in 1..=letters.len() / MIN_LOOP_REPEATS {
        let loop_letters = MIN_LOOP_LETTERS.max(MIN_LOOP_REPEATS * period);
        let mut repeated = 0;
        for (letter, one_period_later) in letters.iter().zip(&letters[period..]) {
            repeated = if letter == one_period_later { repeated + 1 } else { 0 };
            if repeated + period >= loop_letters {
                return true;
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_need_speech_behind_them_and_must_neither_loop_nor_lose_the_line() {
        let first = Some("we do have to use a metal");
        for (text, first_text, speech, expected) in [
            ("We don't have to use metal.", first, 2000, true),
            ("We don't have to use metal.", first, 300, false),
            ("Yes.", Some("Yeah."), 0, false),
            ("", first, 2000, false),
            ("Metal.", first, 2000, false),
            ("So we have to, we have to, we have to use it.", first, 9000, false),
            ("No, no, no, no, not metal.", first, 2000, true),
            ("I believe it's very good.", Some("我相信很好吃"), 2000, false),
            ("我们不必用金属。", first, 2000, false),
            ("我相信很好吃。", Some("我想信很好吃"), 2000, true),
            ("他60岁。", Some("他六十岁。"), 2000, false),
            ("他70岁。", Some("他六十岁。"), 2000, true),
            ("他有600元。", Some("他有60元。"), 2000, true),
            ("Thank you.", None, 2000, false),
            ("The case is plastic.", None, 2000, true),
        ] {
            let second = Transcript { text: text.to_owned(), ..Transcript::default() };
            assert_eq!(is_trusted(&second, first_text, speech), expected, "{text}");
            assert!(!is_trusted(&Transcript { has_looped: true, ..second }, first_text, speech));
        }
    }
}
