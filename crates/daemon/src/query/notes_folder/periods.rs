//! The days and the weeks that have notes, and a fingerprint of what each note rests on.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use earmark_core::commitments::Tracked;
use earmark_core::time::{Millis, TimeReader, zoned};
use earmark_formats::week_note;
use earmark_store::{ConversationStamp, Reader};
use jiff::ToSpan;
use jiff::civil::Date;

use crate::query::notes::{gather_week, monday_of, write_day};
use crate::runtime::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Period {
    Day(Date),
    /// The date is its Monday.
    Week(Date),
}

impl Period {
    /// Such as `2026-03-05` or `2026-W10`.
    pub fn name(self) -> String {
        match self {
            Self::Day(date) => date.to_string(),
            Self::Week(monday) => week_note::name(monday),
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let week = || Date::strptime("%G-W%V-%u", format!("{name}-1")).ok().map(Self::Week);
        name.parse().ok().map(Self::Day).or_else(week).filter(|period| period.name() == name)
    }

    pub fn note(self, store: &Reader, commitments: &[Tracked], times: &TimeReader) -> Result<String> {
        match self {
            Self::Day(date) => write_day(store, commitments, times.start("date", &date.to_string())?, times),
            Self::Week(monday) => {
                Ok(week_note::write(&gather_week(store, commitments, monday, times)?, &times.zone))
            }
        }
    }
}

/// Each period that has a conversation or a commitment, with a number that changes when its note may.
pub(super) fn fingerprints(
    conversations: &[ConversationStamp],
    commitments: &[Tracked],
    times: &TimeReader,
) -> BTreeMap<Period, u64> {
    let date_of = |time: Millis| zoned(time, &times.zone).date();
    let today = date_of(times.now);
    let mut hashers: BTreeMap<Period, DefaultHasher> = BTreeMap::new();
    for stamp in conversations {
        let last = date_of(stamp.ended);
        for day in date_of(stamp.started).series(1.day()).take_while(|day| *day <= last) {
            stamp.hash(hashers.entry(Period::Day(day)).or_default());
            stamp.hash(hashers.entry(Period::Week(monday_of(day))).or_default());
        }
    }
    for tracked in commitments {
        let mut hasher = DefaultHasher::new();
        format!("{tracked:?}").hash(&mut hasher);
        let (own, made) = (hasher.finish(), date_of(tracked.made_in.line.start));
        for day in tracked.due.filter(|due| *due <= today).into_iter().chain([made]) {
            own.hash(hashers.entry(Period::Day(day)).or_default());
        }
        // It is in each week from when it was made until it was settled.
        let last = tracked.settled_at.map_or(Date::MAX, date_of).max(made);
        for (_, week) in hashers.range_mut(Period::Week(monday_of(made))..=Period::Week(last)) {
            own.hash(week);
        }
    }
    // What is overdue in this week and the last depends on the day.
    for (_, week) in hashers.range_mut(Period::Week(monday_of(today).saturating_sub(7.days()))..) {
        today.hash(week);
    }
    hashers.into_iter().map(|(period, hasher)| (period, hasher.finish())).collect()
}
