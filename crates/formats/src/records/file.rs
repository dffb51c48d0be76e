//! Reads a file of records, one line at a time.

use std::io::{BufRead, Read, Seek};

use earmark_core::limits::MAX_RECORD_BYTES;
use jiff::tz::TimeZone;

use super::reading;
use crate::entry::{Entry, Sink};
use crate::error::{Error, Result};
use crate::limits::{SPLIT_THE_MEMORY, too_large};
use crate::text;

pub(crate) fn read_file(mut file: impl Read + Seek, zone: &TimeZone, sink: Sink) -> Result<()> {
    check_line_lengths(text::as_utf8(&mut file))?;
    file.rewind()?;
    for (number, line) in (1..).zip(text::as_utf8(file).split(b'\n')) {
        let line = String::from_utf8(line?).map_err(|_| Error::at_line(number, text::NOT_UTF8))?;
        let json = line.trim_start_matches(text::BYTE_ORDER_MARK).trim();
        if json.is_empty() {
            continue;
        }
        let record = reading::parse(json, zone).map_err(|error| Error::at_line(number, error))?;
        sink(Entry { location: format!("line {number}"), record })?;
    }
    Ok(())
}

/// Measures every line without holding any, so that one over the limit takes no memory.
fn check_line_lengths(mut text: impl BufRead) -> Result<()> {
    for number in 1.. {
        let bytes = (&mut text).take(MAX_RECORD_BYTES + 1).skip_until(b'\n')? as u64;
        if bytes == 0 {
            break;
        }
        if bytes > MAX_RECORD_BYTES {
            return Err(Error::at_line(number, too_large("one record", MAX_RECORD_BYTES, SPLIT_THE_MEMORY)));
        }
    }
    Ok(())
}
