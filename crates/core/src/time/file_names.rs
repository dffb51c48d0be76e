//! Finds the time that a recorder wrote into the name or the metadata of a file.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, civil};
use regex::Regex;

use super::calendar::local_instant;
use super::units::Millis;
use crate::text::pattern;

/// Four digits outside these years are taken for some other number.
const YEARS: Range<i16> = 1990..2100;
/// The same for a year of two digits.
const SHORT_YEARS: Range<i16> = 2005..2050;
/// At most this many characters stand between two fields of a date, or of a time.
const MAX_SEPARATOR_CHARS: usize = 3;
const MORNING_WORDS: [&str; 5] = ["上午", "早上", "凌晨", "午前", "오전"];
const AFTERNOON_WORDS: [&str; 6] = ["下午", "中午", "傍晚", "晚上", "午後", "오후"];
/// These may stand between a date and its time. Any other word there belongs to a title.
const JOINING_WORDS: [&str; 7] = ["", "T", "at", "AM", "PM", "日", "일"];
/// A time that a person typed after a title is a multiple of this many minutes. `22.04` is a version.
const TYPED_MINUTES_STEP: i8 = 5;
/// The hours from UTC of the abbreviations that mean one zone. Others, such as CST and IST, mean several.
const ZONES: [(&str, i8); 16] = [
    ("PST", -8),
    ("PDT", -7),
    ("MST", -7),
    ("MDT", -6),
    ("CDT", -5),
    ("EST", -5),
    ("EDT", -4),
    ("BST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("HKT", 8),
    ("SGT", 8),
    ("JST", 9),
    ("KST", 9),
    ("AEST", 10),
    ("AEDT", 11),
];

/// Recorders by Sony and Samsung write `260305_1430` or `260305_143005`.
static SHORT_DATE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[0-9]{6}[_ -][0-9]{4}([0-9]{2})?([^0-9]|$)"));
static AM_OR_PM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i)[\s_-]?([ap])\.?m\.?([^a-z]|$)"));
/// Its parts are the name of a zone, the sign, the hours and the minutes. Each may be missing.
static ZONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:\.[0-9]+)?(?:[\s_(]*(Z|[A-Z]{3,4}|utc|gmt))?(?: ?([+−-])([0-9]{1,2})(?:[:_.]?(00|30|45))?)?(?:[^0-9A-Za-z]|$)",
    )
});

/// Finds a date with a time of day in `text`, as in `Memo 2026-03-05 14.30` or `REC_20260305_143005`.
///
/// It is in `zone`, unless the text gives another.
pub fn find_in(text: &str, zone: &TimeZone) -> Option<Millis> {
    // Without a colon, `1430-1500` would pass for a time and an offset.
    if text.contains(':')
        && let Ok(instant) = text.parse::<Timestamp>()
    {
        return Some(instant.as_millisecond());
    }
    text.match_indices(is_digit).find_map(|(position, _)| {
        let (before, rest) = text.split_at(position);
        if before.ends_with(is_digit) { None } else { time_at(before, rest, zone) }
    })
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// One or two digits of a date or a time.
struct Field<'a> {
    separator: &'a str,
    digits: &'a str,
    rest: &'a str,
}

impl<'a> Field<'a> {
    fn next_in(text: &'a str) -> Option<Self> {
        let (separator, rest) = text.split_at(text.find(is_digit)?);
        let (digits, rest) = rest.split_at(rest.bytes().take(2).take_while(u8::is_ascii_digit).count());
        Some(Self { separator, digits, rest })
    }

    fn next_close_in(text: &'a str) -> Option<Self> {
        Self::next_in(text).filter(|field| field.separator.chars().count() <= MAX_SEPARATOR_CHARS)
    }

    fn number(&self) -> Option<i8> {
        self.digits.parse().ok()
    }
}

/// Reads the date and the time with which `text` starts.
fn time_at(before: &str, text: &str, zone: &TimeZone) -> Option<Millis> {
    let (year, rest) = year_at(before, text)?;
    let month = Field::next_close_in(rest)?;
    let day = Field::next_close_in(month.rest)?;
    let hour = Field::next_in(day.rest)?;
    // Minutes always have two digits, so "take 2 of 3" is not a time of day.
    let minute = Field::next_close_in(hour.rest).filter(|minute| minute.digits.len() == 2)?;
    let (second, rest) = match seconds_after(&minute) {
        Some(second) => (Some(second.number()?), second.rest),
        None => (None, minute.rest),
    };
    if is_other_number(year, &day, &hour, &minute, second.is_some()) {
        return None;
    }
    let (hour_of_day, rest) = hour_of_day(&hour, rest)?;
    let local = civil::DateTime::new(
        year,
        month.number()?,
        day.number()?,
        hour_of_day,
        minute.number()?,
        second.unwrap_or(0),
        0,
    )
    .ok()?;

    // Elsewhere, `1430-1500` is more likely a period than an offset.
    let is_iso_form = hour.separator == "T" && second.is_some();
    let is_after_utc =
        ["GMT", "UTC"].iter().any(|name| before.trim_end_matches([' ', '_', '-']).ends_with(name));
    match offset_at(rest, is_iso_form) {
        Some(offset) => local_instant(local, &TimeZone::fixed(offset)),
        None if is_after_utc => local_instant(local, &TimeZone::UTC),
        None => local_instant(local, zone),
    }
}

/// Whether the digits that would be the time are more likely a counter, a year or a part of a title.
fn is_other_number(year: i16, day: &Field, hour: &Field, minute: &Field, has_seconds: bool) -> bool {
    let between = hour.separator.trim_matches(|c: char| !c.is_alphabetic());
    let follows_title = !JOINING_WORDS.contains(&between)
        && !MORNING_WORDS.iter().chain(&AFTERNOON_WORDS).any(|word| between.ends_with(word));
    let is_compact = minute.separator.is_empty();
    if has_seconds {
        return follows_title && is_compact;
    }
    if AM_OR_PM.is_match(minute.rest) {
        return false;
    }
    // A digit makes it a longer number, and `1440p` is the size of a video.
    if minute.rest.starts_with(|c: char| is_digit(c) || c == 'p') {
        return true;
    }
    if is_compact {
        let number: i16 = format!("{}{}", hour.digits, minute.digits).parse().unwrap_or_default();
        let is_one_stamp = day.separator.is_empty() && !hour.separator.contains(' ');
        let is_year = (year - 1..=year + 1).contains(&number) && !is_one_stamp;
        let is_counter = hour.digits == "00" && between != "T";
        return follows_title || is_year || is_counter;
    }
    let is_typed_time = match minute.separator {
        ":" | "h" | "点" | "时" | "時" | "시 " => true,
        "." => {
            let goes_on = minute.rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_digit));
            let is_round = minute.number().is_some_and(|minutes| minutes % TYPED_MINUTES_STEP == 0);
            hour.digits.len() == 2 && is_round && !goes_on && !hour.separator.ends_with(char::is_alphabetic)
        }
        _ => false,
    };
    follows_title && !is_typed_time
}

fn year_at<'a>(before: &str, text: &'a str) -> Option<(i16, &'a str)> {
    let (digits, years, century) =
        if SHORT_DATE.is_match(text) { ("YY".len(), SHORT_YEARS, 2000) } else { ("YYYY".len(), YEARS, 0) };
    // In `84-121123-0001`, all three are parts of one serial number.
    if years == SHORT_YEARS && before.strip_suffix('-').is_some_and(|before| before.ends_with(is_digit)) {
        return None;
    }
    let (year, rest) = text.split_at_checked(digits)?;
    let year = century + year.parse::<i16>().ok()?;
    if years.contains(&year) { Some((year, rest)) } else { None }
}

/// A number after the minutes is the seconds only if it is written like them. In `14_30 GMT-5`, the 5 is not.
fn seconds_after<'a>(minute: &Field<'a>) -> Option<Field<'a>> {
    let field = Field::next_in(minute.rest)?;
    let is_joined = field.separator == minute.separator || ["m", "分", "분 "].contains(&field.separator);
    let is_longer_number = !field.separator.is_empty() && field.rest.starts_with(is_digit);
    if is_joined && field.digits.len() == 2 && !is_longer_number { Some(field) } else { None }
}

/// The hour on a 24-hour clock, and what is left of the text `after` the time.
fn hour_of_day<'a>(hour: &Field, after: &'a str) -> Option<(i8, &'a str)> {
    let before = hour.separator.trim_matches([' ', '_', '-']);
    let mut is_am = MORNING_WORDS.iter().any(|word| before.ends_with(word)) || before == "AM";
    let mut is_pm = AFTERNOON_WORDS.iter().any(|word| before.ends_with(word)) || before == "PM";
    let mut rest = after;
    if let Some(found) = AM_OR_PM.captures(after) {
        let following = &after[found.get(2)?.start()..];
        // In `09.30.05 PM standup`, PM begins the title. Only a 12-hour clock writes `at 9.30`.
        let begins_title = following.trim_start_matches([' ', '_']).starts_with(char::is_alphabetic)
            && offset_at(following, false).is_none();
        if !begins_title || hour.digits.len() == 1 || before == "at" {
            is_pm = found[1].eq_ignore_ascii_case("p");
            is_am = !is_pm;
            rest = following;
        }
    }
    let hour = match hour.number()? {
        // 中午 is the time around noon, which begins at 11.
        11 if before.ends_with("中午") => 11,
        hour @ 1..=11 if is_pm => hour + 12,
        12 if is_am => 0,
        hour => hour,
    };
    Some((hour, rest))
}

/// The zone with which `text` starts, such as `UTC`, `GMT-5`, `+0100` or `CET`.
fn offset_at(text: &str, is_iso_form: bool) -> Option<Offset> {
    let found = ZONE.captures(text)?;
    let number = |index| found.get(index).map_or(Some(0), |digits| digits.as_str().parse::<i32>().ok());
    let sign = found.get(2).map(|sign| sign.as_str());
    match found.get(1).map(|name| name.as_str()) {
        Some("Z" | "UTC" | "GMT" | "utc" | "gmt") => {}
        Some(name) => {
            return ZONES.iter().find(|(known, _)| *known == name).map(|&(_, hours)| Offset::constant(hours));
        }
        // Without a name, an offset has its minutes too.
        None if found.get(4).is_some() && (sign == Some("+") || is_iso_form || text.starts_with(" -")) => {}
        None => return None,
    }
    let (hours, minutes) = (number(3)?, number(4)?);
    let seconds = (hours * 60 + minutes) * 60;
    if hours > 14 {
        return None;
    }
    Offset::from_seconds(if sign == Some("+") { seconds } else { -seconds }).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::display::rfc3339;

    /// Each time is on a clock that is 8 hours ahead of UTC.
    fn check(cases: &[(&str, &str)]) {
        let zone = TimeZone::fixed(jiff::tz::offset(8));
        for (name, time) in cases {
            let found = find_in(name, &zone).map(|time| rfc3339(time, &zone));
            assert_eq!(found, Some(format!("2026-03-05T{time}+08:00")), "{name}");
        }
    }

    #[test]
    fn a_time_is_found_in_names_as_recorders_write_them() {
        check(&[
            ("Voice Memo 2026-03-05 14.30", "14:30:00"),
            ("Memo 2026-03-05 14.30 (12)", "14:30:00"),
            ("REC_007_20260305_143005", "14:30:05"),
            ("20260305143005123", "14:30:05"),
            ("2026-03-05_14h30m05s_Ferry", "14:30:05"),
            ("2026年3月5日 14点30分05秒", "14:30:05"),
            ("260305_1430", "14:30:00"),
            ("Voice 001_260305_143005", "14:30:05"),
            ("2026-03-05 1430-1500", "14:30:00"),
            ("REC_20260305_2026", "20:26:00"),
            ("2026-03-05 Standup 14.30", "14:30:00"),
            ("WhatsApp Audio 2026-03-05 um 9.31.07", "09:31:07"),
        ]);
    }

    #[test]
    fn am_and_pm_count_only_beside_the_time() {
        check(&[
            ("Recording 2026-03-05 at 2.30.05\u{202f}PM", "14:30:05"),
            ("Recording 2026-03-05 at 10.30.05 pm copy", "22:30:05"),
            ("2026-03-05 02-30 p.m.", "14:30:00"),
            ("2026-03-05 12.30am", "00:30:00"),
            ("录屏2026-03-05 下午2.30.05", "14:30:05"),
            ("2026-03-05 上午12.30", "00:30:00"),
            ("PM standup-20260305_093005-Meeting Recording", "09:30:05"),
            ("2026-03-05 09.30.05 PM standup", "09:30:05"),
            ("2026-03-05 PM sync 09.30", "09:30:00"),
        ]);
    }

    #[test]
    fn a_zone_in_the_name_wins_over_that_of_the_user() {
        check(&[
            ("GMT20260305-143005_Recording", "22:30:05"),
            ("Sync-20260305_143005UTC-Meeting Recording", "22:30:05"),
            ("abc-defg-hij (2026-03-05 09_30 GMT-5)", "22:30:00"),
            ("abc-defg-hij (2026-03-05 at 14:30 GMT+5:30)", "17:00:00"),
            ("Sync - 2026/03/05 14:30 CET - Recording", "21:30:00"),
            ("call_20260305_143005.123+0100_in", "21:30:05"),
            ("call 20260305T093005-0500", "22:30:05"),
            ("call 2026-03-05T14-30-05Z", "22:30:05"),
            ("2026-03-05T14:30:05+01:00", "21:30:05"),
            ("2026-03-05 09.30 PM UTC+8", "21:30:00"),
            ("2026-03-05 14.30 CST", "14:30:00"),
            ("2026-03-05 14.30.05 Zoom Meeting", "14:30:05"),
            ("2026-03-05 14.30 +1 more", "14:30:00"),
        ]);
    }

    #[test]
    fn other_numbers_are_no_time() {
        for name in [
            "notes 2026-03-05",
            "2026-03-05 take 2 of 12",
            "2035-147960-0001",
            "84-121123-0001",
            "2026-13-45 10.00",
            "PTT-20260305-WA0007",
            "AUD-20260305-WA0112",
            "REC_20260305_0007",
            "2026-03-05 Budget 2026",
            "2026-03-05 2027 budget",
            "2026-03-05 Q1 2026 review",
            "2026-03-05 Room 1204",
            "2026-03-05 Ticket 104512",
            "2026-03-05 Sprint 12-13",
            "2026-03-05 Release 1.10",
            "2026-03-05 Ubuntu 22.04",
            "2026-03-05 Plan for 12.10.2026",
            "2026-03-05 1440p",
        ] {
            assert_eq!(find_in(name, &TimeZone::UTC), None, "{name}");
        }
    }
}
