//! Finds the line that `fetch_transcript`'s `time_anchor` points at.

use std::ops::Range;

use jiff::civil;
use jiff::tz::TimeZone;

use crate::error::{ArgumentError, message};
use crate::text::quoted;
use crate::time::{self, MINUTE, Millis, SECOND, TimeReader};

/// Returns the number of the line that was spoken at `anchor`, or `None` if there are no lines.
///
/// The memory runs through `period`, and `line_starts` has the number and the start of each of its lines.
pub fn line_at(
    anchor: &str,
    period: Range<Millis>,
    line_starts: &[(u32, Millis)],
    times: &TimeReader,
) -> Result<Option<u32>, ArgumentError> {
    let zone = &times.zone;
    // A card shows only whole minutes, so a time that was copied from one may lie just outside the memory.
    let accepted = period.start - MINUTE..=period.end + MINUTE;
    let mut instants = match parse_row_time(anchor) {
        Some(clock) => instants_of(clock, *accepted.start(), *accepted.end(), zone),
        None => vec![first_instant_in(anchor, &period, times).map_err(|_| not_a_time(anchor))?],
    };
    instants.retain(|instant| accepted.contains(instant));
    let Some(&first_instant) = instants.first() else {
        return Err(ArgumentError::OutOfRange(message!(
            "[time_anchor] is {}, but this memory runs from {}; use a time inside it",
            quoted(anchor),
            time::span(period.start, period.end, zone)
        )));
    };

    // When the clocks go back, a clock time occurs twice. The one at which a line starts is then meant.
    for instant in instants {
        for &(number, start) in line_starts {
            if start.div_euclid(SECOND) == instant.div_euclid(SECOND) {
                return Ok(Some(number));
            }
        }
    }
    let last_begun =
        line_starts.iter().filter(|&&(_, start)| start <= first_instant).max_by_key(|&&(_, start)| start);
    Ok(last_begun.or(line_starts.first()).map(|&(number, _)| number))
}

/// A whole day, such as `yesterday`, points at the first moment of the memory that lies in it.
fn first_instant_in(
    anchor: &str,
    memory: &Range<Millis>,
    times: &TimeReader,
) -> Result<Millis, ArgumentError> {
    let given = times.start("time_anchor", anchor)?..times.end("time_anchor", anchor)?;
    Ok(if given.contains(&memory.start) { memory.start } else { given.start })
}

/// Reads `09:03:44`, also with the brackets and the line number that a row puts around it.
fn parse_row_time(anchor: &str) -> Option<civil::Time> {
    let clock = anchor.trim().trim_matches(['[', ']']).rsplit(',').next()?.trim();
    ["%H:%M:%S", "%H:%M"].iter().find_map(|format| civil::Time::strptime(format, clock).ok())
}

/// Every instant, on the days from `from` to `to`, at which the user's clock read `clock`.
fn instants_of(clock: civil::Time, from: Millis, to: Millis, zone: &TimeZone) -> Vec<Millis> {
    let last_day = time::zoned(to, zone).date();
    std::iter::successors(Some(time::zoned(from, zone).date()), |day| day.tomorrow().ok())
        .take_while(|day| *day <= last_day)
        .flat_map(|day| {
            let local = zone.to_ambiguous_timestamp(day.to_datetime(clock));
            [local.earlier(), local.later()]
        })
        .filter_map(|instant| Some(instant.ok()?.as_millisecond()))
        .filter(|&instant| time::zoned(instant, zone).time() == clock)
        .collect()
}

fn not_a_time(anchor: &str) -> ArgumentError {
    ArgumentError::Invalid(message!(
        "[time_anchor] is {}, which is not a time; copy a row's time (09:03:44) or give a full one \
         (2026-03-05 09:03:44)",
        quoted(anchor)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(anchor: &str) -> Result<Option<u32>, ArgumentError> {
        line_at(
            anchor,
            10 * SECOND..MINUTE,
            &[(1, 10_400), (2, 20_900), (5, 40_000)],
            &TimeReader { now: 400 * time::DAY, zone: TimeZone::UTC },
        )
    }

    #[test]
    fn a_time_finds_the_line_that_starts_in_that_second_or_else_the_one_before() {
        assert_eq!(find("[2, 00:00:20]"), Ok(Some(2)));
        assert_eq!(find("1970-01-01 00:00:39"), Ok(Some(2)));
        assert_eq!(find("00:00"), Ok(Some(1)));
    }

    #[test]
    fn a_time_outside_the_memory_is_another_error_than_text_that_is_no_time() {
        assert!(matches!(find("00:05:00"), Err(ArgumentError::OutOfRange(_))));
        assert!(matches!(find("soon"), Err(ArgumentError::Invalid(_))));
    }
}
