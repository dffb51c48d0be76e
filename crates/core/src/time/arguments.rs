//! Reads the times that callers give as arguments. They may be written out, or be a name such as `yesterday`.

use std::ops::Range;

use jiff::tz::TimeZone;

use super::calendar::day_of;
use super::clock::Clock;
use super::parsing::{WRITTEN_FORMS, parse_time};
use super::units::{Millis, VALID_TIMES};
use super::window::Window;
use super::{spoken, timeframe};
use crate::error::{ArgumentError, message};
use crate::text::quoted;

type Result<T> = std::result::Result<T, ArgumentError>;

/// The moment and the zone in which a call's arguments are read. Each method takes an argument's name and its text.
pub struct TimeReader {
    pub now: Millis,
    pub zone: TimeZone,
}

enum Given {
    Instant(Millis),
    Date(Range<Millis>),
    Named(Range<Millis>),
}

impl TimeReader {
    pub fn of(clock: &dyn Clock) -> Self {
        Self { now: clock.now(), zone: clock.zone() }
    }

    fn read(&self, argument: &str, text: &str) -> Result<Given> {
        let text = text.trim();
        if let Ok(time) = parse_time(argument, text, &self.zone) {
            let is_date_only = text.len() == "YYYY-MM-DD".len() && text.as_bytes()["YYYY".len()] == b'-';
            return Ok(if is_date_only {
                Given::Date(day_of(time, &self.zone))
            } else {
                Given::Instant(time)
            });
        }
        if let Ok(Window { from: Some(from), to: Some(to) }) = timeframe::window(text, self.now, &self.zone) {
            return Ok(Given::Named(from..to));
        }
        match spoken::period_called(&text.replace('_', " "), self.now, &self.zone) {
            Some(period) if VALID_TIMES.contains(&period.start) => Ok(Given::Named(period)),
            _ => Err(ArgumentError::Invalid(message!(
                "[{}] is {}, which is not a time; write {}, or a period such as today, yesterday or last_week",
                argument,
                quoted(text),
                WRITTEN_FORMS
            ))),
        }
    }

    /// An instant, or the start of a period.
    pub fn start(&self, argument: &str, text: &str) -> Result<Millis> {
        Ok(match self.read(argument, text)? {
            Given::Instant(time) => time,
            Given::Date(period) | Given::Named(period) => period.start,
        })
    }

    /// The same as [`Self::start`], except that a named period gives its middle.
    pub fn centre(&self, argument: &str, text: &str) -> Result<Millis> {
        match self.read(argument, text)? {
            Given::Named(period) => Ok(period.start.midpoint(period.end)),
            _ => self.start(argument, text),
        }
    }

    /// An exclusive end. A date or a named period is included whole.
    pub fn end(&self, argument: &str, text: &str) -> Result<Millis> {
        Ok(match self.read(argument, text)? {
            Given::Instant(time) => time,
            Given::Date(period) | Given::Named(period) => period.end,
        })
    }

    /// Reads the last instant or period that is included, and returns the exclusive end.
    pub fn end_after(&self, argument: &str, text: &str) -> Result<Millis> {
        Ok(match self.read(argument, text)? {
            Given::Instant(time) => time + 1,
            Given::Date(period) | Given::Named(period) => period.end,
        })
    }

    /// A named period, or else the day that holds the given time.
    pub fn period(&self, argument: &str, text: &str) -> Result<Range<Millis>> {
        Ok(match self.read(argument, text)? {
            Given::Instant(time) => day_of(time, &self.zone),
            Given::Date(period) | Given::Named(period) => period,
        })
    }

    /// Reads the arguments `time_from` and `time_to`.
    pub fn window(&self, from: Option<&str>, to: Option<&str>) -> Result<Window> {
        let window = Window {
            from: from.map(|text| self.start("time_from", text)).transpose()?,
            to: to.map(|text| self.end("time_to", text)).transpose()?,
        };
        window.in_order(["time_from", "time_to"], &self.zone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::units::{DAY, HOUR};

    /// It is noon on Saturday, 10 January 1970.
    fn reader() -> TimeReader {
        TimeReader { now: 9 * DAY + 12 * HOUR, zone: TimeZone::UTC }
    }

    #[test]
    fn a_date_as_an_end_includes_its_day() {
        assert_eq!(reader().end("to", "1970-01-01"), Ok(DAY));
        assert_eq!(reader().end_after("to", "1970-01-01"), Ok(DAY));
        assert_eq!(reader().end("to", "1970-01-01 01:00"), Ok(HOUR));
        assert_eq!(reader().end_after("to", "1970-01-01 01:00"), Ok(HOUR + 1));
    }

    #[test]
    fn a_named_period_gives_its_start_and_its_end() {
        for name in ["yesterday", " Yesterday ", "昨天", "last Friday", "last_friday"] {
            assert_eq!(reader().window(Some(name), Some(name)), Ok(Window::from(8 * DAY..9 * DAY)), "{name}");
        }
        assert_eq!(reader().period("around", "this_week"), Ok(4 * DAY..11 * DAY));
        assert_eq!(reader().centre("time_center", "yesterday"), Ok(8 * DAY + 12 * HOUR));
    }

    #[test]
    fn other_words_are_refused_with_the_forms_that_are_read() {
        for text in ["", "soon", "yesterday or so", "2026-02-30"] {
            let error = reader().start("since", text).unwrap_err().to_string();
            assert!(error.starts_with(&format!("since is \"{text}\", which is not a time")), "{error}");
            assert!(error.ends_with("such as today, yesterday or last_week"), "{error}");
        }
    }

    #[test]
    fn a_window_that_ends_before_it_starts_is_refused() {
        let error = reader().window(Some("2026-03-07"), Some("2026-03-05")).unwrap_err();
        assert!(error.to_string().starts_with("time_from (2026-03-07T00:00:00+00:00) is after time_to"));
    }
}
