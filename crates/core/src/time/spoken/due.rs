//! Works out the day by which a sentence says that something is to be done. A wrong date is worse than none.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use regex::Regex;

use super::meaning::{Direction, Meaning, Week};
use super::phrases::Phrase;
use super::reading::phrases_in;
use crate::text::{pattern, plain_form};
use crate::time::calendar::zoned;
use crate::time::units::{DAY, HOUR, Millis};

static DEADLINE_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:by|before|on|until) $"));
static END_OF_CLAUSE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[,;.!?，；。！？]|\b(?:but|so|and)\b|但是?|不过"));
static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"n't\b|\b(?:not|cannot|no (?:time|way|chance|good)|busy)\b|来不及|不行|不了|没空|没时间|不是|不在|不能|不方便",
    )
});
/// With one of these, a negation does not rule the day out: "I won't forget", "not later than".
static NO_NEGATION_AFTER_ALL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:forget|worry|later than|until|till)\b|忘不了"));
static BEFORE_A_REPLACED_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:instead of|rather than|since) (?:on )?$"));

/// The last day of the time to come that `sentence` names, as it was meant at the time `spoken`.
pub fn due_date(sentence: &str, spoken: Millis, zone: &TimeZone) -> Option<Date> {
    let plain = plain_form(sentence);
    let phrases = phrases_in(&plain);
    let day_of = |phrase: &Phrase| last_day(phrase.meaning, Direction::Future, spoken, zone);
    let mut dates = Vec::new();
    for group in phrases.chunk_by(|a, b| is_weekday_with_date(&plain, a, b)) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let date = match (first.meaning, last.meaning) {
            (Meaning::Weekday(weekday, ..), Meaning::Date { month: None, .. }) => {
                // The weekday tells this month's 30th from the next month's. If it fits neither, one was misheard.
                let months = day_of(last).into_iter().flat_map(|day| [day, day.saturating_add(1.month())]);
                months.into_iter().find(|day| day.weekday() == weekday)
            }
            (Meaning::Date { .. }, _) => day_of(first),
            _ => day_of(last),
        };
        let is_deadline = DEADLINE_WORD.is_match(&plain[..first.bytes.start])
            || plain[last.bytes.end..].trim_start_matches(['之', '以']).starts_with('前');
        let is_exact = group.iter().any(|phrase| matches!(phrase.meaning, Meaning::Date { .. }));
        if !is_ruled_out(&plain, first) {
            dates.extend(date.map(|date| (!is_deadline, !is_exact, date)));
        }
    }
    // "I'll send the slides for Monday by Friday" is due on Friday.
    dates
        .into_iter()
        .min_by_key(|&(is_no_deadline, is_rough, _)| (is_no_deadline, is_rough))
        .map(|(.., date)| date)
}

/// Every day that a phrase of `text` may mean, whether it looks back or ahead.
pub(crate) fn days_named(text: &str, spoken: Millis, zone: &TimeZone) -> Vec<Date> {
    let mut days = Vec::new();
    for Phrase { meaning, .. } in phrases_in(&plain_form(text)) {
        days.extend(
            [Direction::Future, Direction::Past]
                .into_iter()
                .filter_map(|way| last_day(meaning, way, spoken, zone)),
        );
        // "Next Friday" is the nearest Friday to some people, and "Friday" that of a week which was named earlier.
        if let Meaning::Weekday(day, _, hours) = meaning {
            let weeks = [Week::Nearest, Week::Calendar(1)].map(|week| Meaning::Weekday(day, week, hours));
            days.extend(weeks.into_iter().filter_map(|each| last_day(each, Direction::Future, spoken, zone)));
        }
    }
    days
}

pub(crate) fn has_time(sentence: &str) -> bool {
    !phrases_in(&plain_form(sentence)).is_empty()
}

/// Whether `sentence` names a time that can lie ahead, and does not rule it out.
pub(crate) fn has_time_to_come(sentence: &str) -> bool {
    // Any moment will do. This one is a Monday morning on the first of a month, so most of each period is ahead.
    const SOME_MOMENT: Millis = 151 * DAY + HOUR;
    due_date(sentence, SOME_MOMENT, &TimeZone::UTC).is_some()
}

fn last_day(meaning: Meaning, direction: Direction, spoken: Millis, zone: &TimeZone) -> Option<Date> {
    let period = meaning.period(direction, spoken, zone)?;
    // A night ends on the next morning, but it belongs to the day on which it begins.
    let is_within_a_day = period.end - period.start <= DAY + HOUR;
    Some(zoned(if is_within_a_day { period.start } else { period.end - 1 }, zone).date())
}

/// Whether two phrases name one day twice, as "Friday, March 20th" and 三月二十号星期五 do.
fn is_weekday_with_date(plain: &str, first: &Phrase, second: &Phrase) -> bool {
    let are_adjacent =
        plain[first.bytes.end..second.bytes.start].trim_matches([' ', ',', '，', '(', '（']).is_empty();
    are_adjacent
        && matches!(
            (first.meaning, second.meaning),
            (Meaning::Weekday(..), Meaning::Date { .. }) | (Meaning::Date { .. }, Meaning::Weekday(..))
        )
}

fn is_ruled_out(plain: &str, phrase: &Phrase) -> bool {
    let before = &plain[..phrase.bytes.start];
    let start = END_OF_CLAUSE.find_iter(before).last().map_or(0, |end| end.end());
    let end = END_OF_CLAUSE.find_at(plain, phrase.bytes.end).map_or(plain.len(), |end| end.start());
    let clause = &plain[start..end];
    BEFORE_A_REPLACED_TIME.is_match(before)
        || (NEGATION.is_match(clause) && !NO_NEGATION_AFTER_ALL.is_match(clause))
}
