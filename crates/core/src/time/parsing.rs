//! Reads a time that is written out.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::calendar::local_instant;
use super::units::{Millis, VALID_TIMES};
use crate::error::{ArgumentError, message};
use crate::text::quoted;

pub(super) const WRITTEN_FORMS: &str =
    "RFC 3339 (2026-03-05T09:00:00+08:00), a local YYYY-MM-DD[ HH:MM[:SS]], or epoch milliseconds";

/// Reads RFC 3339, a local `YYYY-MM-DD[ HH:MM[:SS]]`, or epoch milliseconds.
///
/// A local time that occurs twice means the first. One that the clocks skipped means the time after the skip.
pub fn parse_time(argument: &str, text: &str, zone: &TimeZone) -> Result<Millis, ArgumentError> {
    let text = text.trim();
    let time = if text.bytes().all(|byte| byte.is_ascii_digit()) {
        text.parse().ok()
    } else if let Ok(instant) = text.parse::<Timestamp>() {
        Some(instant.as_millisecond())
    } else {
        text.parse().ok().and_then(|local| local_instant(local, zone))
    };
    match time {
        Some(time) if VALID_TIMES.contains(&time) => Ok(time),
        _ => Err(ArgumentError::Invalid(message!(
            "[{}] is {}, which is not a time; write {}",
            argument,
            quoted(text),
            WRITTEN_FORMS
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::display::rfc3339;
    use crate::time::units::DAY;

    #[test]
    fn each_form_of_a_time_is_read_and_other_text_is_refused() {
        let zone = TimeZone::fixed(jiff::tz::offset(8));
        for text in ["1970-01-02T00:00:00Z", " 1970-01-02 08:00 ", "86400000"] {
            assert_eq!(parse_time("at", text, &zone), Ok(DAY), "{text}");
        }
        for text in ["", "yesterday", "2026-02-30", "999999999999999999"] {
            let error = parse_time("at", text, &zone).unwrap_err().to_string();
            assert!(error.starts_with(&format!("at is \"{text}\", which is not a time")), "{error}");
        }
    }

    #[test]
    fn a_time_at_a_change_of_the_clocks_has_one_reading() {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        let read = |text| rfc3339(parse_time("at", text, &zone).unwrap(), &zone);
        assert_eq!(read("2026-03-08 02:30"), "2026-03-08T03:30:00-04:00");
        assert_eq!(read("2026-11-01 01:30"), "2026-11-01T01:30:00-04:00");
    }
}
