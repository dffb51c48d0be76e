//! English phrases of time.

use std::sync::LazyLock;

use jiff::civil::Weekday;

use super::meaning::{AFTERNOON, EVENING, Hours, MORNING, Meaning, NIGHT, Unit, WHOLE_DAY, Week};
use super::numbers::{COUNT, ORDINAL, english_count, english_ordinal};
use super::phrases::{Groups, Rule};
use crate::text::stopwords::is_listed;

const WEEKDAYS: &str = "monday|tuesday|wednesday|thursday|friday|saturday|sunday";
/// Before a weekday, each of these makes the name of a holiday or an event.
const HOLIDAYS: &str =
    "black|cyber|good|easter|ash|palm|shrove|maundy|pancake|super|giving|blue|taco|casual|bloody";
pub(crate) const MONTHS: &str =
    "january|february|march|april|may|june|july|august|september|october|november|december";
const PART_OF_DAY: &str = "(?: (?<part>morning|afternoon|evening|night))?";
const UNIT: &str = "(?<unit>minute|hour|day|week|month|year)s?";
const YEAR: &str = r"(?:,? (?<year>(?:19|20)[0-9]{2})\b)?";
/// Before one of these, "the second" counts things and is no date.
const COUNTED_NOUNS: &str = "anniversary attempt avenue batch birthday century chapter day draft edition episode floor \
    game grade half hole item lot meeting month night of one ones option page part payment person phase place point \
    quarter question round row season slide stage step street thing time try version week year";
/// "The first" and "the second" count things so often that they are a date only after one of these.
const DATE_PREPOSITIONS: &str = "on by until till before";

pub(super) static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let (count, ordinal) = (COUNT.as_str(), ORDINAL.as_str());
    let which_week = "last|next|this coming|this past|this";
    vec![
        Rule::new(
            r"\b(?:just now|a (?:moment|minute|second|little while) ago|a few (?:minutes|moments) ago)\b",
            |_| Some(Meaning::JustNow),
        ),
        Rule::new(r"(?:\b(?:did|was|were|have|has)|'ve)\b(?: \w+){0,3} (?<phrase>just)\b", |_| {
            Some(Meaning::JustNow)
        }),
        Rule::new(r"\b(?<phrase>just) (?:\w+ed|said|told|spoke|made|had)\b", |_| Some(Meaning::JustNow)),
        Rule::new(
            &format!(
                r"\b(?<day>(?:the )?day (?:before yesterday|after tomorrow)|yesterday|tomorrow|(?:earlier )?today){PART_OF_DAY}\b"
            ),
            relative_day,
        ),
        Rule::new(
            &format!(
                r"\b(?<count>{count}) (?<unit>day|week)s? (?:from|after|on) (?<base>today|now|tomorrow|(?:this |next )?(?<weekday>{WEEKDAYS}))\b"
            ),
            days_after,
        ),
        Rule::new(r"\bin a fortnight\b", |_| Some(Meaning::In(Unit::Week, 2))),
        Rule::new(r"\b(?:the )?(?<unit>week|month) after next\b", |groups| {
            Some(Meaning::Offset(unit(groups)?, 2))
        }),
        Rule::new(r"\bthis (?<part>morning|afternoon|evening)\b", |groups| {
            Some(Meaning::Day(0, hours(groups)))
        }),
        Rule::new(r"\btonight\b", |_| Some(Meaning::Day(0, EVENING))),
        Rule::new(r"\blast night\b", |_| Some(Meaning::Day(-1, NIGHT))),
        Rule::new(r"\b(?:end of (?:the )?day|end of play|eod)\b", |_| Some(Meaning::Day(0, WHOLE_DAY))),
        Rule::new(
            &format!(
                r"\b(?:(?<holiday>{HOLIDAYS}) )?(?:(?<before>{which_week})(?<calendar> week,?(?: on)?)? )?(?<weekday>{WEEKDAYS}){PART_OF_DAY}(?: (?:of )?(?<after>last|next|this) week)?\b"
            ),
            weekday,
        ),
        Rule::new(&format!(r"\b(?:(?<before>{which_week})|the) weekend\b"), |groups| {
            Some(Meaning::Weekend(week(groups.get("before"))))
        }),
        Rule::new(r"\bend of (?<which>the|this|next) week\b", |groups| {
            Some(Meaning::Weekday(Weekday::Friday, Week::Calendar(offset(groups.get("which"))), WHOLE_DAY))
        }),
        Rule::new(r"\b(?<which>last|this|next|end of the) (?<unit>week|month|year)\b", |groups| {
            Some(Meaning::Offset(unit(groups)?, offset(groups.get("which"))))
        }),
        Rule::new(&format!(r"\b(?<count>{count}) {UNIT} ago\b"), |groups| {
            let (unit, count) = (unit(groups)?, -english_count(groups.get("count"))?);
            // Nobody means one exact day by "two months ago".
            let is_rough = matches!(unit, Unit::Week | Unit::Month | Unit::Year);
            Some(if is_rough { Meaning::Offset(unit, count) } else { Meaning::In(unit, count) })
        }),
        Rule::new(&format!(r"\b(?:in|within) (?<count>{count}) {UNIT}\b"), |groups| {
            Some(Meaning::In(unit(groups)?, english_count(groups.get("count"))?))
        }),
        Rule::new(r"\b(?:the other day|a few days ago|the (?:last|past) (?:few days|week))\b", |_| {
            Some(Meaning::RecentDays(7))
        }),
        Rule::new(&format!(r"\b(?:the )?(?:last|past) (?<count>{count}) (?<unit>day|week)s\b"), |groups| {
            let days = if unit(groups)? == Unit::Week { 7 } else { 1 };
            Some(Meaning::RecentDays(days * english_count(groups.get("count"))?))
        }),
        Rule::new(&format!(r"\b(?<month>{MONTHS}) (?:the )?(?<day>{ordinal}|[0-9]{{1,2}})\b{YEAR}"), date),
        Rule::new(
            &format!(r"\b(?:the )?(?<day>{ordinal}|[0-9]{{1,2}}) (?:of )?(?<month>{MONTHS})\b{YEAR}"),
            date,
        ),
        Rule::new(r"\b(?<year>[0-9]{4})-(?<month>[0-9]{2})-(?<day>[0-9]{2})\b", date),
        Rule::new(&format!(r"\bthe (?<day>{ordinal}) of (?<which>last|this|next|the) month\b"), |groups| {
            Some(Meaning::DayInMonth {
                months: offset(groups.get("which")),
                day: english_ordinal(groups.get("day"))?,
            })
        }),
        Rule::new(
            &format!(r"(?:\b(?<before>[a-z]+) )?\b(?<phrase>the (?<day>{ordinal}))\b(?: (?<after>[a-z]+))?"),
            day_alone,
        ),
        Rule::new(
            &format!(r"\b(?:in|last|end of) (?<month>{MONTHS})\b{YEAR}(?<day> (?:[0-9]|{ordinal}\b))?"),
            month_alone,
        ),
    ]
});

fn hours(groups: &Groups) -> Hours {
    match groups.get("part") {
        "morning" => MORNING,
        "afternoon" => AFTERNOON,
        "evening" => EVENING,
        "night" => NIGHT,
        _ => WHOLE_DAY,
    }
}

fn offset(which: &str) -> i64 {
    match which {
        "last" => -1,
        "next" => 1,
        _ => 0,
    }
}

fn week(which: &str) -> Week {
    match which {
        "last" | "this past" => Week::Latest,
        "next" | "this" => Week::Calendar(offset(which)),
        _ => Week::Nearest,
    }
}

fn unit(groups: &Groups) -> Option<Unit> {
    match groups.get("unit") {
        "minute" => Some(Unit::Minute),
        "hour" => Some(Unit::Hour),
        "day" => Some(Unit::Day),
        "week" => Some(Unit::Week),
        "month" => Some(Unit::Month),
        "year" => Some(Unit::Year),
        _ => None,
    }
}

/// The place of `name` among `names`, counted from 1.
fn number_in(names: &str, name: &str) -> Option<i8> {
    (1..).zip(names.split('|')).find(|&(_, each)| each == name).map(|(number, _)| number)
}

fn relative_day(groups: &Groups) -> Option<Meaning> {
    let days = match groups.get("day").trim_start_matches("the ") {
        "day before yesterday" => -2,
        "yesterday" => -1,
        "tomorrow" => 1,
        "day after tomorrow" => 2,
        _ => 0,
    };
    Some(Meaning::Day(days, hours(groups)))
}

/// Reads "a week from tomorrow" and "two weeks on Friday".
fn days_after(groups: &Groups) -> Option<Meaning> {
    let (count, unit) = (english_count(groups.get("count"))?, unit(groups)?);
    let days = if unit == Unit::Week { 7 * count } else { count };
    let base = groups.get("base");
    match number_in(WEEKDAYS, groups.get("weekday")) {
        Some(number) => {
            let weekday = Weekday::from_monday_one_offset(number).ok()?;
            Some(Meaning::AfterWeekday(weekday, week(base.split(' ').next()?), days))
        }
        None => Some(Meaning::Day(days + i64::from(base == "tomorrow"), WHOLE_DAY)),
    }
}

fn weekday(groups: &Groups) -> Option<Meaning> {
    if !groups.get("holiday").is_empty() {
        return None;
    }
    let day = Weekday::from_monday_one_offset(number_in(WEEKDAYS, groups.get("weekday"))?).ok()?;
    let week = match (groups.get("before"), groups.get("calendar"), groups.get("after")) {
        (which, "", "") => week(which),
        (which, _, "") | (_, _, which) => Week::Calendar(offset(which)),
    };
    Some(Meaning::Weekday(day, week, hours(groups)))
}

fn date(groups: &Groups) -> Option<Meaning> {
    let month = number_in(MONTHS, groups.get("month")).or(groups.get("month").parse().ok())?;
    let day = english_ordinal(groups.get("day"))?;
    Some(Meaning::Date { year: groups.get("year").parse().ok(), month: Some(month), day })
}

fn day_alone(groups: &Groups) -> Option<Meaning> {
    let day = english_ordinal(groups.get("day"))?;
    let is_everyday_word = day <= 3 && groups.get("day").starts_with(char::is_alphabetic);
    if is_listed(groups.get("after"), COUNTED_NOUNS)
        || (is_everyday_word && !is_listed(groups.get("before"), DATE_PREPOSITIONS))
    {
        return None;
    }
    Some(Meaning::Date { year: None, month: None, day })
}

fn month_alone(groups: &Groups) -> Option<Meaning> {
    if !groups.get("day").is_empty() {
        return None;
    }
    Some(Meaning::Month {
        year: groups.get("year").parse().ok(),
        month: number_in(MONTHS, groups.get("month"))?,
    })
}
