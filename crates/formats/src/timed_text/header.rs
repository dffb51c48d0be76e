//! Finds the start and the title of a meeting in the rows above its first turn.

use std::sync::LazyLock;

use earmark_core::time::{DAY, HOUR, MINUTE, Millis, find_in, zoned};
use jiff::tz::{Offset, TimeZone};
use regex::Regex;

use super::page::{FATHOM_LINK, MEET_TITLE};
use crate::speaker::split_label;
use crate::text::pattern;

/// A date further down belongs to a summary.
const MAX_ROWS: usize = 12;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// Every zone is a multiple of this from UTC.
const ZONE_STEP: Millis = 15 * MINUTE;
/// Teams' two times are those of one moment, but one of them has no seconds.
const MAX_ROUNDING: Millis = 2 * MINUTE;
/// Nearly all people live between this offset and the one a day later.
const WESTERNMOST_OFFSET: Millis = -10 * HOUR - 30 * MINUTE;

/// What follows a meeting's name in Meet's title, and the code that stands for a meeting without a name.
static NOT_A_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(\(|[-–—] )\s*[0-9]{4}[-/][0-9].*$|^[a-z]{3}-[a-z]{4}-[a-z]{3}\b"));
static FATHOM_TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.*) - [A-Z][a-z]+ [0-9]{1,2}$"));
static TEAMS_TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"-([0-9]{8}_[0-9]{6})(UTC)?(-|$)"));
/// Teams writes the date in the user's language, so only the time at its end is read.
static TEAMS_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[0-9]{4}.*[ ,]([0-9]{1,2}:[0-9]{2}\s?(?:[ap]\.?m\.?)?)$"));
static START_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(meeting )?(date|time|date (and|&) time|when|start|started|start time|recorded( on| at)?)$|^(会议|开始|录制)?(日期|时间)$",
    )
});
/// `5 March 2026` or `March 5, 2026`, perhaps after a weekday, and then the rest.
static SPELLED_DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(?:[A-Za-z]+,?\s)??
          (?:(?<day>[0-9]{1,2})(?:st|nd|rd|th)?\s(?<month>[A-Za-z]{3})[a-z]*\.?
          |(?<month_first>[A-Za-z]{3})[a-z]*\.?\s(?<day_second>[0-9]{1,2})(?:st|nd|rd|th)?)
          ,?\s(?<year>[0-9]{4})(?<rest>.*)$",
    )
});

pub(super) fn title(rows: &[&str]) -> Option<String> {
    if let Some(found) = rows.iter().find_map(|row| MEET_TITLE.captures(row)) {
        return Some(NOT_A_NAME.replace_all(&found[1], "").into_owned());
    }
    match rows {
        [first, second, ..] if second.starts_with(FATHOM_LINK) => {
            Some(FATHOM_TITLE.replace(first, "$1").into_owned())
        }
        _ => None,
    }
}

pub(super) fn start(rows: &[&str], has_signs_of_teams: bool, zone: &TimeZone) -> Option<Millis> {
    if let Some(start) = rows.iter().find_map(|row| find_in(&MEET_TITLE.captures(row)?[1], zone)) {
        return Some(start);
    }
    let rows = &rows[..rows.len().min(MAX_ROWS)];
    let teams_title = rows.iter().find_map(|row| TEAMS_TITLE.captures(row));
    if teams_title.is_none() && !has_signs_of_teams {
        return written_start(rows, zone);
    }
    // Teams' title has the organiser's local time, and the row below it has UTC.
    let in_utc = rows.iter().find_map(|row| date_and_time(row, &TimeZone::UTC));
    let Some(title) = teams_title else { return in_utc };
    let on_title_clock = find_in(&title[1], &TimeZone::UTC)?;
    if title.get(2).is_some() {
        return Some(on_title_clock);
    }
    let by_both_clocks = rows.iter().find_map(|row| {
        let time_of_day = find_in(&format!("2000-01-01 {}", &TEAMS_TIME.captures(row)?[1]), &TimeZone::UTC)?;
        let ahead = (on_title_clock - time_of_day - WESTERNMOST_OFFSET).rem_euclid(DAY) + WESTERNMOST_OFFSET;
        let offset = (ahead + ZONE_STEP / 2).div_euclid(ZONE_STEP) * ZONE_STEP;
        if (ahead - offset).abs() <= MAX_ROUNDING { Some(on_title_clock - offset) } else { None }
    });
    by_both_clocks.or(in_utc).or_else(|| find_in(&title[1], zone))
}

/// A row that begins with a date and a time, or else the fields that give them.
fn written_start(rows: &[&str], zone: &TimeZone) -> Option<Millis> {
    rows.iter().find_map(|row| date_and_time(row, zone)).or_else(|| {
        let fields =
            rows.iter().filter_map(|row| split_label(row)).filter(|(label, _)| START_FIELD.is_match(label));
        date_and_time(&fields.map(|(_, value)| value).collect::<Vec<_>>().join(" "), zone)
    })
}

fn date_and_time(text: &str, zone: &TimeZone) -> Option<Millis> {
    // 飞书妙记 writes the length after a bar.
    let (text, has_length) = text.split_once('|').map_or((text, false), |(start, _)| (start, true));
    let text = in_digits(text).unwrap_or_else(|| text.to_owned());
    if !text.starts_with(|c: char| c.is_ascii_digit()) || !text.contains(':') {
        return None;
    }
    let local = find_in(&text, zone)?;
    // There, CST is the time of China, unless it is the user's own zone in America.
    if has_length && text.trim_end().ends_with("CST") && zoned(local, zone).offset() != Offset::constant(-6) {
        return find_in(&text, &TimeZone::fixed(Offset::constant(8)));
    }
    Some(local)
}

fn in_digits(text: &str) -> Option<String> {
    let found = SPELLED_DATE.captures(text)?;
    let month = found.name("month").or(found.name("month_first"))?.as_str().to_lowercase();
    let day = found.name("day").or(found.name("day_second"))?.as_str();
    let month = MONTHS.iter().position(|name| *name == month)? + 1;
    Some(format!("{}-{month:02}-{day:0>2}{}", &found["year"], &found["rest"]))
}
