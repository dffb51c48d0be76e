//! Reads the events of an iCalendar file.

use std::collections::BTreeMap;
use std::io;

use calcard::common::timezone::Tz;
use calcard::icalendar::{
    ICalendar, ICalendarComponent, ICalendarParameterName, ICalendarProperty, ICalendarStatus,
};
use earmark_core::limits::{MAX_NAME_CHARS, MAX_NAMES_IN_ARGUMENT};
use earmark_core::model::calendar::Event;
use earmark_core::text::{add_name, without_controls};
use earmark_core::time::{DAY, Millis, SECOND};
use jiff::tz::TimeZone;

use crate::text::as_utf8;

pub const MAX_CALENDAR_BYTES: u64 = 64 << 20;
/// A daily event has this many occurrences in 50 years.
const MAX_OCCURRENCES: Millis = 18_300;
const MAX_TITLE_CHARS: usize = 200;

/// The occurrences that begin before `until`. A time without a zone, and a whole day, is taken to be in `zone`.
pub fn events(file: &[u8], zone: &TimeZone, until: Millis) -> Result<Vec<Event>, &'static str> {
    if file.len() as u64 >= MAX_CALENDAR_BYTES {
        return Err("it is larger than 64 MiB");
    }
    let text = io::read_to_string(as_utf8(file)).map_err(|_| "it is not UTF-8 text")?;
    let text = without_trailing_spaces(&text);
    let calendar = ICalendar::parse(&text).map_err(|_| "it is not an iCalendar file")?;
    if !text.trim_end().to_ascii_uppercase().ends_with("END:VCALENDAR") {
        return Err("it is cut short");
    }
    let zones: Vec<ICalendarComponent> = calendar.timezones().cloned().collect();
    let zone: Tz = zone.iana_name().and_then(|name| name.parse().ok()).unwrap_or(Tz::UTC);

    // calcard matches a moved occurrence to its series by SEQUENCE, which real calendars raise on each move. So each
    // series is expanded alone, and without that property.
    let mut series: BTreeMap<String, Vec<ICalendarComponent>> = BTreeMap::new();
    for (index, mut component) in calendar.components.into_iter().enumerate() {
        if component.component_type.is_event() {
            component.entries.retain(|entry| entry.name != ICalendarProperty::Sequence);
            series
                .entry(component.uid().map_or_else(|| index.to_string(), str::to_owned))
                .or_default()
                .push(component);
        }
    }
    let of_series = |own| occurrences(&ICalendar { components: [own, zones.clone()].concat() }, zone, until);
    Ok(series.into_values().flat_map(of_series).collect())
}

/// The folded rows are joined first, because a space before a fold belongs to the text.
fn without_trailing_spaces(text: &str) -> String {
    let unfolded = text.replace("\r\n", "\n").replace("\n ", "").replace("\n\t", "");
    unfolded.lines().flat_map(|row| [row.trim_end(), "\r\n"]).collect()
}

fn occurrences(series: &ICalendar, zone: Tz, until: Millis) -> Vec<Event> {
    // calcard stops at a count and not at a date. Calendars repeat an event at most once a day.
    let first_start =
        series.expand_dates(zone, 1).events.iter().map(|each| each.timestamps().0 * SECOND).min();
    let days = (until - first_start.unwrap_or(0)) / DAY + 2;
    let mut events = Vec::new();
    for occurrence in series.expand_dates(zone, days.clamp(1, MAX_OCCURRENCES) as usize).events {
        let (component, (start, end)) =
            (&series.components[occurrence.comp_id as usize], occurrence.timestamps());
        if start * SECOND < until && component.status() != Some(&ICalendarStatus::Cancelled) {
            let summary = component
                .property(&ICalendarProperty::Summary)
                .and_then(|entry| entry.values.first()?.as_text());
            let title = one_line(summary.unwrap_or_default(), MAX_TITLE_CHARS);
            events.push(Event { period: start * SECOND..end * SECOND, title, invited: invited(component) });
        }
    }
    events
}

/// A person without a name is shown by their address.
fn invited(event: &ICalendarComponent) -> Vec<String> {
    let is_person =
        |name: &ICalendarProperty| matches!(name, ICalendarProperty::Organizer | ICalendarProperty::Attendee);
    let mut names = Vec::new();
    for entry in event.entries.iter().filter(|entry| is_person(&entry.name)).take(MAX_NAMES_IN_ARGUMENT) {
        let name = entry.parameter(&ICalendarParameterName::Cn).and_then(|name| name.as_text());
        let name = one_line(name.or(entry.calendar_address()).unwrap_or_default(), MAX_NAME_CHARS);
        if !name.is_empty() {
            add_name(&mut names, name);
        }
    }
    names
}

fn one_line(text: &str, max_chars: usize) -> String {
    String::from_iter(without_controls(text).trim().chars().take(max_chars))
}
