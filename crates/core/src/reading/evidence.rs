//! The words, numbers and names that some lines support.

use std::collections::BTreeSet;

use jiff::ToSpan;
use jiff::tz::TimeZone;

use crate::model::memory::Line;
use crate::text::{
    Name, content_terms, index_terms, is_calendar_word, number_terms, numbers_in, plain_form,
    possible_values, proper_words, stem,
};
use crate::time::spoken::{MONTHS, days_named};
use crate::time::zoned;

/// Even a free paraphrase takes at least this fraction of its content terms from what was said.
const MIN_FRACTION_SAID: f32 = 0.3;
/// Words that stand for a number in a time of day or an amount.
const IMPLIED_NUMBERS: [(&str, &str); 8] = [
    ("half", "30 0.5 1.5 50"),
    ("半", "30 0.5 1.5 50"),
    ("quarter", "15 45"),
    ("刻", "15 45"),
    ("noon", "12"),
    ("中午", "12"),
    ("twice", "2"),
    ("both", "2"),
];

#[derive(Debug, Clone, Default)]
pub(super) struct Evidence {
    terms: BTreeSet<String>,
    values: BTreeSet<String>,
}

impl Evidence {
    pub fn of_text(text: &str) -> Self {
        let mut evidence = Self::default();
        evidence.add_text(text);
        evidence
    }

    /// A line also supports its speaker's name, the day on which it was spoken, and each day that it names.
    pub fn of_lines<'a>(lines: impl IntoIterator<Item = &'a Line>, zone: &TimeZone) -> Self {
        let mut evidence = Self::default();
        for line in lines {
            evidence.add_text(&line.text);
            evidence.add_text(line.person.as_deref().unwrap_or_default());
            let mut days = days_named(&line.text, line.start, zone);
            // "The ninth" may be that of a later month, which the speakers both know.
            let later_months: Vec<_> = days.iter().map(|day| day.saturating_add(1.month())).collect();
            for day in later_months {
                evidence.add_text(&day.strftime("%B %-m").to_string());
            }
            days.push(zoned(line.start, zone).date());
            for day in days {
                evidence.add_text(&day.strftime("%A, %B, %-d, %-m, %Y").to_string());
            }
        }
        evidence
    }

    pub fn add_text(&mut self, text: &str) {
        self.terms.extend(index_terms(text));
        let plain = plain_form(text);
        let implied = IMPLIED_NUMBERS.iter().filter(|(word, _)| plain.contains(word));
        self.values.extend(implied.flat_map(|(_, values)| values.split(' ')).map(str::to_owned));
        self.values.extend(months_in(&plain).map(|month| month.to_string()));
        let has_any = |words: &[&str]| words.iter().any(|word| plain.contains(word));
        for value in possible_values(text) {
            // People leave out "hundred" and "thousand" once the size of an amount is known: "sixteen nine".
            // In "three, four thousand" both numbers are thousands.
            if (value.len() > 1 || has_any(&["thousand", "grand", "千"])) && !value.contains('.') {
                self.values.extend([format!("{value}00"), format!("{value}000")]);
            }
            if has_any(&["half", "半"]) {
                self.values.insert(format!("{value}.5"));
            }
            self.values.insert(value);
        }
    }

    pub fn has_term(&self, term: &str) -> bool {
        self.terms.contains(term)
    }

    /// The numbers of `text` that are not supported. "One" and 一 are mostly no numbers, so they pass.
    pub fn missing_numbers(&self, text: &str) -> Vec<String> {
        let is_checked = |start: usize, value: f64| {
            value > 2.0 || (value > 0.0 && text[start..].starts_with(|c: char| c.is_ascii_digit()))
        };
        // 星期三 is a weekday.
        let is_weekday = |start: usize| text[..start].ends_with(['期', '周', '拜']);
        let numbers = numbers_in(text)
            .into_iter()
            .filter(|number| is_checked(number.bytes.start, number.value) && !is_weekday(number.bytes.start));
        numbers.map(|number| number.value.to_string()).filter(|value| !self.values.contains(value)).collect()
    }

    /// The names, months and weekdays of `text` that are not supported, not even in another spelling.
    pub fn missing_names(&self, text: &str) -> Vec<String> {
        let mut names = proper_words(text);
        names.retain(|word| {
            let term = stem(&word.to_lowercase());
            if self.terms.contains(&term) || index_terms(word).iter().all(|each| self.terms.contains(each)) {
                return false;
            }
            let sounds_alike = |own: &Name| {
                self.terms.iter().filter_map(|each| Name::of(each)).any(|each| own.is_like(&each))
            };
            is_calendar_word(word) || !Name::of(&term).as_ref().is_some_and(sounds_alike)
        });
        names
    }

    /// Whether enough of the words of `text` were said. A number counts however it was written.
    pub fn is_source_of(&self, text: &str) -> bool {
        let mut words = BTreeSet::from_iter(content_terms(text));
        words.retain(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
        let numbers = Self::default().missing_numbers(text).len();
        let said = words.intersection(&self.terms).count() + numbers - self.missing_numbers(text).len();
        said as f32 >= MIN_FRACTION_SAID * (words.len() + numbers) as f32
    }

    /// Whether `text` has a word or a number that was said, and that `earlier` lacks.
    pub fn adds_to(&self, earlier: &Self, text: &str) -> bool {
        let is_new_word = |term: &String| self.terms.contains(term) && !earlier.terms.contains(term);
        let not_said = self.missing_numbers(text);
        content_terms(text).iter().any(is_new_word)
            || earlier.missing_numbers(text).iter().any(|number| !not_said.contains(number))
    }

    /// Whether `text` has a word in common with what was said that tells what it is about. A day does not, nor does
    /// a Chinese character that stands alone, such as 给.
    pub fn shares_a_subject_with(&self, text: &str) -> bool {
        let is_subject = |term: &&String| term.chars().count() > 1 && !is_calendar_word(term);
        content_terms(text).iter().filter(is_subject).any(|term| self.terms.contains(term))
            || self.shares_a_number_with(text)
    }

    /// Whether `text` has a word or a number in common with what was said.
    pub fn shares_something_with(&self, text: &str) -> bool {
        content_terms(text).iter().any(|term| self.terms.contains(term)) || self.shares_a_number_with(text)
    }

    fn shares_a_number_with(&self, text: &str) -> bool {
        number_terms(text).iter().any(|value| self.values.contains(&value.replace('·', ".")))
    }
}

/// Whether the statement `text` has a number that its own `lines` lack, from the `earlier` one that it replaces.
pub fn takes_a_number_from(earlier: &str, text: &str, lines: &[Line]) -> bool {
    let mut evidence = Evidence::default();
    lines.iter().for_each(|line| evidence.add_text(&line.text));
    let not_in_lines = evidence.missing_numbers(text).len();
    evidence.add_text(earlier);
    evidence.missing_numbers(text).len() < not_in_lines
}

/// The number of each month that is named in English, since a Chinese sentence writes it as a number.
fn months_in(plain: &str) -> impl Iterator<Item = usize> {
    (1..).zip(MONTHS.split('|')).filter(|(_, name)| plain.contains(name)).map(|(number, _)| number)
}
