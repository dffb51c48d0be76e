//! Small numbers as they are said: "two", "twelfth", 十二.

use std::sync::LazyLock;

const CARDINALS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth \
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
const CHINESE_DIGITS: &str = "零一二三四五六七八九";

/// Matches what [`english_count`] reads.
pub(super) static COUNT: LazyLock<String> =
    LazyLock::new(|| format!(r"(?:[0-9]{{1,3}}|a couple of|an?|{})", CARDINALS.join("|")));
/// Matches what [`english_ordinal`] reads.
pub(super) static ORDINAL: LazyLock<String> = LazyLock::new(|| {
    format!(
        r"(?:[0-9]{{1,2}}(?:st|nd|rd|th)|(?:(?:twenty|thirty)[- ])?(?:{})|thirtieth)",
        ORDINALS.replace(' ', "|")
    )
});
/// Matches what [`chinese_number`] reads.
pub(super) const CHINESE_NUMBER: &str = "(?:[0-9]{1,2}|[一二两三四五六七八九十]{1,3})";

pub(super) fn english_count(text: &str) -> Option<i64> {
    match text {
        "a" | "an" => Some(1),
        "a couple of" => Some(2),
        _ => (1..)
            .zip(CARDINALS)
            .find(|&(_, word)| word == text)
            .map(|(number, _)| number)
            .or(text.parse().ok()),
    }
}

/// Reads "12th", "12", "twelfth" or "twenty-first".
pub(super) fn english_ordinal(text: &str) -> Option<i8> {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return text.trim_end_matches(char::is_alphabetic).parse().ok();
    }
    let value = |word: &str| match word {
        "twenty" => Some(20),
        "thirty" | "thirtieth" => Some(30),
        _ => (1..).zip(ORDINALS.split(' ')).find(|&(_, each)| each == word).map(|(number, _)| number),
    };
    text.split(['-', ' ']).map(value).sum()
}

pub(super) fn chinese_number(text: &str) -> Option<i8> {
    let digit = |text: &str| {
        let text = if text == "两" { "二" } else { text };
        (0..).zip(CHINESE_DIGITS.chars()).find(|&(_, each)| text.chars().eq([each])).map(|(number, _)| number)
    };
    match text.split_once('十') {
        None => digit(text).or(text.parse().ok()),
        Some((tens, ones)) => {
            let tens: i8 = if tens.is_empty() { 1 } else { digit(tens)? };
            let ones = if ones.is_empty() { 0 } else { digit(ones)? };
            Some(10 * tens + ones)
        }
    }
}
