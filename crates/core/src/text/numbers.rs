//! Numbers, however they are written: 46200, 46,200, forty-six thousand two hundred, 四万六千二.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::patterns::{pattern, plain_form};

/// Each word stands at the place of its value.
const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const SMALL_ORDINALS: &str = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth \
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const CHINESE_DIGITS: &str = "零一二三四五六七八九";
/// A longer run of digits is a code, and a float would not hold it exactly.
const LARGEST: f64 = 1e15;
/// What may stand between the groups of a code or a price, as in "twenty-eight fifty" or 三块五.
const GROUP_SEPARATORS: [&str; 5] = [" ", "-", " point ", "点", "块"];

static DIGITS_OR_WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[0-9]{1,3}(?:,[0-9]{3})+\b(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?|[a-z]+"));
static CHINESE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:[0-9]+(?:\.[0-9]+)?[十百千万亿]|[零〇一二两三四五六七八九十])[0-9零〇一二两三四五六七八九十百千万亿]*",
    )
});
static CHINESE_PIECE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:\.[0-9]+)?|."));

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Number {
    pub bytes: Range<usize>,
    pub value: f64,
}

/// The numbers in `text`, from left to right.
pub(crate) fn numbers_in(text: &str) -> Vec<Number> {
    let plain = plain_form(text);
    let mut numbers = english_numbers(&plain);
    if !plain.is_ascii() {
        for found in CHINESE.find_iter(&plain) {
            numbers.extend(chinese_value(found.as_str()).map(|value| Number { bytes: found.range(), value }));
        }
        // In 4万6 the Chinese number includes the digits.
        numbers.sort_by_key(|number| (number.bytes.start, std::cmp::Reverse(number.bytes.end)));
        numbers.dedup_by(|later, kept| later.bytes.start < kept.bytes.end);
    }
    numbers.retain(|number| number.value < LARGEST);
    numbers
}

/// Every value that the numbers of `text` may stand for, in digits. "Twenty-eight fifty" may be 2850 or 28.5 too.
pub(crate) fn possible_values(text: &str) -> BTreeSet<String> {
    let numbers = numbers_in(text);
    let mut values: BTreeSet<String> = numbers.iter().map(|number| number.value.to_string()).collect();
    let is_spoken = |number: &Number| !text[number.bytes.start..].starts_with(|c: char| c.is_ascii_digit());
    let are_one = |a: &Number, b: &Number| {
        is_spoken(a) && is_spoken(b) && GROUP_SEPARATORS.contains(&&text[a.bytes.end..b.bytes.start])
    };
    for groups in numbers.chunk_by(are_one).filter(|groups| groups.len() > 1) {
        let digits: Vec<String> = groups.iter().map(|group| group.value.to_string()).collect();
        for joined in [digits.concat(), format!("{}.{}", digits[0], digits[1..].concat())] {
            values.extend(
                joined.parse::<f64>().ok().filter(|&value| value < LARGEST).map(|value| value.to_string()),
            );
        }
    }
    values
}

/// The search term of a value. A full stop would end a term, so a decimal has a raised one.
pub(super) fn term_of(value: &str) -> String {
    value.replace('.', "·")
}

/// The terms by which the numbers of `text` are found in any spelling.
///
/// A single digit has none. "One" and 一 are in every other sentence, so [`digit_forms`] finds those when asked.
pub fn number_terms(text: &str) -> Vec<String> {
    possible_values(text).iter().filter(|value| value.len() > 1).map(|value| term_of(value)).collect()
}

/// The terms of a digit from 2 to 9 as a numeral, in English and in Chinese, if `term` is one of those.
pub(super) fn digit_forms(term: &str) -> Option<[String; 3]> {
    let spellings = SMALL.split(' ').zip(CHINESE_DIGITS.chars()).enumerate().skip(2);
    spellings
        .map(|(digit, (english, chinese))| [digit.to_string(), english.to_owned(), chinese.to_string()])
        .find(|forms| forms.iter().any(|form| form == term))
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Digits(f64),
    /// From zero to nineteen.
    Small(f64),
    Tens(f64),
    Scale(f64),
}

fn token(word: &str) -> Option<Token> {
    let place = |words: &str| words.split(' ').position(|each| each == word).map(|place| place as f64);
    Some(match word {
        "hundred" => Token::Scale(100.0),
        "thousand" | "grand" | "k" => Token::Scale(1e3),
        "million" => Token::Scale(1e6),
        "billion" => Token::Scale(1e9),
        "oh" => Token::Small(0.0),
        "twentieth" => Token::Tens(20.0),
        "thirtieth" => Token::Tens(30.0),
        _ if word.starts_with(|c: char| c.is_ascii_digit()) => {
            Token::Digits(word.replace(',', "").parse().ok()?)
        }
        _ => match place(SMALL).or_else(|| place(SMALL_ORDINALS)) {
            Some(value) => Token::Small(value),
            None => Token::Tens(20.0 + 10.0 * place(TENS)?),
        },
    })
}

fn english_numbers(plain: &str) -> Vec<Number> {
    let mut numbers: Vec<Number> = Vec::new();
    let mut previous = None;
    for word in DIGITS_OR_WORD.find_iter(plain) {
        let Some(token) = token(word.as_str()) else { continue };
        let gap = numbers.last().map(|last| &plain[last.bytes.end..word.start()]);
        let is_next_word = matches!(gap, Some("" | " " | "-"));
        let goes_on = match (previous, token) {
            (Some(Token::Scale(_)), Token::Small(_) | Token::Tens(_)) => is_next_word || gap == Some(" and "),
            (Some(Token::Tens(_)), Token::Small(1.0..10.0)) | (Some(_), Token::Scale(_)) => is_next_word,
            _ => false,
        };
        let (Token::Digits(value) | Token::Small(value) | Token::Tens(value) | Token::Scale(value)) = token;
        match (numbers.last_mut(), token) {
            (Some(last), Token::Scale(scale)) if goes_on => {
                // In "two thousand three hundred" only the three is multiplied.
                let multiplied = if last.value < 1e3 { last.value } else { last.value % 1e3 };
                last.value = (last.value - multiplied + multiplied * scale).round();
                last.bytes.end = word.end();
            }
            (Some(last), _) if goes_on => {
                last.value += value;
                last.bytes.end = word.end();
            }
            _ if matches!(word.as_str(), "grand" | "k") || (word.as_str() == "oh" && !is_next_word) => {
                continue;
            }
            _ => numbers.push(Number { bytes: word.range(), value }),
        }
        previous = Some(token);
    }
    numbers
}

fn chinese_value(numeral: &str) -> Option<f64> {
    // `section` is what has been read since the last 万 or 亿, and `digits` what has been read since the last unit.
    let (mut total, mut section, mut last_unit) = (0.0, 0.0, 1.0);
    let mut digits = String::new();
    for piece in CHINESE_PIECE.find_iter(numeral).map(|piece| piece.as_str()) {
        let unit: f64 = match piece {
            "十" => 10.0,
            "百" => 100.0,
            "千" => 1e3,
            "万" => 1e4,
            "亿" => 1e8,
            _ => {
                let piece = piece.replace('两', "二").replace('〇', "零");
                let digit = CHINESE_DIGITS.chars().position(|digit| piece.starts_with(digit));
                digits += &digit.map_or(piece, |digit| digit.to_string());
                continue;
            }
        };
        let count: Option<f64> = std::mem::take(&mut digits).parse().ok();
        if unit >= 1e4 {
            total += (section + count.unwrap_or(0.0)) * unit;
            section = 0.0;
        } else {
            section += count.unwrap_or(1.0) * unit;
        }
        last_unit = unit;
    }
    if last_unit == 1.0 {
        // Two digits without a unit, as in 两三天, mean "two or three".
        return if digits.len() == 2 { None } else { digits.parse().ok() };
    }
    // In speech the last unit is left out, so 四万六 is 46,000 and 四万零六 is 40,006.
    let place = if digits.len() == 1 { last_unit / 10.0 } else { 1.0 };
    Some((total + section + digits.parse().unwrap_or(0.0) * place).round())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_value() {
        for (text, value) in [
            ("46200", "46200"),
            ("£46,200.", "46200"),
            ("46.2k", "46200"),
            ("Forty-six thousand two hundred", "46200"),
            ("sixty-two hundred", "6200"),
            ("two hundred and five thousand", "205000"),
            ("one million two hundred thousand", "1200000"),
            ("$28.50", "28.5"),
            ("twenty-eight fifty", "28.5"),
            ("nine oh two six", "9026"),
            ("the twenty-first", "21"),
            ("四万六千二元", "46200"),
            ("四萬六", "46000"),
            ("四万零六", "40006"),
            ("4.62万", "46200"),
            ("两百五十", "250"),
            ("十二号", "12"),
            ("九零二六", "9026"),
            ("三块五", "3.5"),
        ] {
            assert!(possible_values(text).contains(value), "{text}: {:?}", possible_values(text));
        }
    }

    #[test]
    fn words_that_only_look_like_numbers_have_no_term() {
        assert_eq!(number_terms("Oh, a grand one. 千万别，万一，两三天"), [""; 0]);
    }
}
