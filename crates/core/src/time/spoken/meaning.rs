//! What a phrase of time means, and the period that it stands for at a given moment.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, Weekday};
use jiff::tz::TimeZone;

use crate::time::calendar::{local_instant, zoned};
use crate::time::units::{DAY, HOUR, MINUTE, Millis};

/// "Just now" reaches back this far, which covers the end of a conversation and the walk away from it.
const JUST_NOW: Millis = 30 * MINUTE;

/// Hours on the clock, counted from the midnight at which a day begins.
pub(super) type Hours = (i64, i64);
pub(super) const WHOLE_DAY: Hours = (0, 24);
pub(super) const MORNING: Hours = (0, 12);
pub(super) const MIDDAY: Hours = (11, 14);
pub(super) const AFTERNOON: Hours = (12, 18);
pub(super) const EVENING: Hours = (18, 24);
pub(super) const NIGHT: Hours = (18, 30);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

/// Which week a day of the week is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Week {
    /// The nearest such day in the direction of the sentence, as in "on Friday".
    Nearest,
    /// The latest such day before today, as in "last Friday".
    Latest,
    /// This many calendar weeks from the present one. A week starts on Monday.
    Calendar(i64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    JustNow,
    /// Some hours of the day that is this many days from today.
    Day(i64, Hours),
    Weekday(Weekday, Week, Hours),
    /// The day that is this many days after a weekday, as in "a week from Friday".
    AfterWeekday(Weekday, Week, i64),
    Weekend(Week),
    /// The calendar period that is this many from the present one. `Offset(Week, -1)` is last week.
    Offset(Unit, i64),
    /// The day that is this many units from today, as in "in two weeks".
    In(Unit, i64),
    /// A period of this many days that ends now.
    RecentDays(i64),
    Date {
        year: Option<i16>,
        month: Option<i8>,
        day: i8,
    },
    /// A day of the month that is this many from the present one.
    DayInMonth {
        months: i64,
        day: i8,
    },
    Month {
        year: Option<i16>,
        month: i8,
    },
}

/// Whether a sentence looks back or ahead. That decides which Friday "Friday" is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Past,
    Future,
}

impl Meaning {
    /// The period that was meant at the time `now`. `None` if it lies wholly in the other direction.
    pub fn period(self, direction: Direction, now: Millis, zone: &TimeZone) -> Option<Range<Millis>> {
        let period = match self {
            Self::JustNow => now - JUST_NOW..now + 1,
            Self::RecentDays(days) => now - days * DAY..now + 1,
            Self::In(Unit::Minute, count) => around(now, count * MINUTE),
            Self::In(Unit::Hour, count) => around(now, count * HOUR),
            _ => {
                let local = self.local_period(direction, zoned(now, zone).date())?;
                local_instant(local.start, zone)?..local_instant(local.end, zone)?
            }
        };
        let is_in_direction = match direction {
            Direction::Past => period.start <= now,
            // A day that is promised may have begun, but it must not be over.
            Direction::Future => period.end > now + 1,
        };
        if is_in_direction { Some(period) } else { None }
    }

    fn local_period(self, direction: Direction, today: Date) -> Option<Range<DateTime>> {
        let hours_of = |day: Date, (from, to): Hours| {
            let midnight = DateTime::from(day);
            Some(midnight.saturating_add(from.hours())..midnight.saturating_add(to.hours()))
        };
        let days = |first: Date, end: Date| Some(DateTime::from(first)..DateTime::from(end));
        match self {
            Self::Day(offset, hours) => hours_of(today.saturating_add(offset.days()), hours),
            Self::Weekday(weekday, week, hours) => {
                hours_of(day_in_week(weekday, week, direction, today), hours)
            }
            Self::AfterWeekday(weekday, week, days) => {
                hours_of(shifted(day_in_week(weekday, week, direction, today), Unit::Day, days), WHOLE_DAY)
            }
            Self::Weekend(week) => {
                let is_weekend_now = matches!(today.weekday(), Weekday::Saturday | Weekday::Sunday);
                let week = match (week, direction) {
                    (Week::Nearest | Week::Calendar(0), Direction::Past) if !is_weekend_now => {
                        Week::Calendar(-1)
                    }
                    (Week::Nearest, _) => Week::Calendar(0),
                    (Week::Latest, _) => Week::Calendar(-1),
                    (week, _) => week,
                };
                hours_of(day_in_week(Weekday::Saturday, week, direction, today), (0, 48))
            }
            Self::Offset(unit, count) => {
                let present = start_of(unit, today);
                days(shifted(present, unit, count), shifted(present, unit, count + 1))
            }
            Self::In(unit, count) => hours_of(shifted(today, unit, count), WHOLE_DAY),
            Self::Date { year, month, day } => {
                hours_of(nearest_date(year, month, day, direction, today)?, WHOLE_DAY)
            }
            Self::DayInMonth { months, day } => {
                let first = shifted(today.first_of_month(), Unit::Month, months);
                hours_of(Date::new(first.year(), first.month(), day).ok()?, WHOLE_DAY)
            }
            Self::Month { year, month } => {
                let first = nearest_date(year, Some(month), 1, direction, today.first_of_month())?;
                days(first, shifted(first, Unit::Month, 1))
            }
            Self::JustNow | Self::RecentDays(_) => None,
        }
    }
}

/// People round a length of time, so "two hours ago" is taken for one to three hours ago.
fn around(now: Millis, distance: Millis) -> Range<Millis> {
    if distance > 0 {
        return now + distance..now + distance + 1;
    }
    now + distance * 3 / 2..now + distance / 2
}

fn start_of(unit: Unit, day: Date) -> Date {
    match unit {
        Unit::Minute | Unit::Hour | Unit::Day => day,
        Unit::Week => day.saturating_sub(day.weekday().to_monday_zero_offset().days()),
        Unit::Month => day.first_of_month(),
        Unit::Year => day.first_of_year(),
    }
}

fn shifted(day: Date, unit: Unit, count: i64) -> Date {
    match unit {
        Unit::Minute | Unit::Hour => day,
        Unit::Day => day.saturating_add(count.days()),
        Unit::Week => day.saturating_add(count.weeks()),
        Unit::Month => day.saturating_add(count.months()),
        Unit::Year => day.saturating_add(count.years()),
    }
}

/// Nobody calls today by its weekday, so the nearest such day is then a week away.
fn day_in_week(weekday: Weekday, week: Week, direction: Direction, today: Date) -> Date {
    let this_week = start_of(Unit::Week, today).saturating_add(weekday.to_monday_zero_offset().days());
    let weeks = match (week, direction) {
        (Week::Latest, _) | (Week::Nearest, Direction::Past) => -i64::from(this_week >= today),
        (Week::Nearest, Direction::Future) => i64::from(this_week <= today),
        // On a Saturday, "this Monday" is the one to come.
        (Week::Calendar(0), Direction::Future) => i64::from(this_week < today),
        (Week::Calendar(weeks), _) => weeks,
    };
    shifted(this_week, Unit::Week, weeks)
}

/// The nearest date in a direction, today included, that has the parts which are given.
fn nearest_date(
    year: Option<i16>,
    month: Option<i8>,
    day: i8,
    direction: Direction,
    today: Date,
) -> Option<Date> {
    if let (Some(year), Some(month)) = (year, month) {
        return Date::new(year, month, day).ok();
    }
    let step = if direction == Direction::Past { -1 } else { 1 };
    let months = (0..=12).map(|count| shifted(today.first_of_month(), Unit::Month, step * count));
    months
        .filter(|first| month.is_none_or(|month| month == first.month()))
        .filter_map(|first| Date::new(first.year(), first.month(), day).ok())
        .find(|&date| if direction == Direction::Past { date <= today } else { date >= today })
}
