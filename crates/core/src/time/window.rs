//! The period that a query is limited to.

use std::ops::Range;

use jiff::tz::TimeZone;

use super::calendar::day_of;
use super::display::rfc3339;
use super::units::Millis;
use crate::error::{ArgumentError, message};

/// A period from an inclusive start to an exclusive end. A side that is `None` has no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Window {
    pub from: Option<Millis>,
    pub to: Option<Millis>,
}

impl From<Range<Millis>> for Window {
    fn from(period: Range<Millis>) -> Self {
        Self { from: Some(period.start), to: Some(period.end) }
    }
}

impl Window {
    /// Refuses a window that ends before it starts. The error names the two arguments that it came from.
    pub fn in_order(self, arguments: [&str; 2], zone: &TimeZone) -> Result<Self, ArgumentError> {
        let [from_argument, to_argument] = arguments;
        match (self.from, self.to) {
            (Some(from), Some(to)) if from > to => Err(ArgumentError::Invalid(message!(
                "[{}] ({}) is after [{}] ({}); swap them or leave one out",
                from_argument,
                rfc3339(from, zone),
                to_argument,
                rfc3339(to, zone)
            ))),
            _ => Ok(self),
        }
    }

    /// The local calendar day that holds `time`. It is 23 or 25 hours long when the clocks change.
    pub fn day(time: Millis, zone: &TimeZone) -> Self {
        day_of(time, zone).into()
    }

    /// Whether any of the period from `start` to `end` lies inside. A period of no length counts as an instant.
    pub fn overlaps(&self, start: Millis, end: Millis) -> bool {
        self.to.is_none_or(|to| start < to) && self.from.is_none_or(|from| end > from || start >= from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::parsing::parse_time;
    use crate::time::units::HOUR;

    #[test]
    fn the_start_is_inclusive_and_the_end_exclusive() {
        let window = Window { from: Some(10), to: Some(20) };
        for (start, end, overlaps) in
            [(0, 10, false), (0, 11, true), (10, 10, true), (19, 30, true), (20, 20, false)]
        {
            assert_eq!(window.overlaps(start, end), overlaps, "{start} to {end}");
        }
    }

    #[test]
    fn a_day_follows_the_changes_of_the_clocks() {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        for (noon, hours) in [("2026-03-08 12:00", 23), ("2026-11-01 12:00", 25)] {
            let day = Window::day(parse_time("at", noon, &zone).unwrap(), &zone);
            assert_eq!(day.to.unwrap() - day.from.unwrap(), hours * HOUR);
        }
    }
}
