//! What is wrong with a file.

use std::fmt::Display;
use std::io;

use earmark_core::ArgumentError;
use earmark_core::text::without_controls;

/// A long message keeps this many bytes at each end. Its start says where, and its end what was expected.
const KEPT_BYTES_AT_EACH_END: usize = 250;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What is wrong with a file, and where. The text is short, and safe to print.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// Every error is made here, because the messages of the JSON and ZIP libraries repeat a file's content as it is.
    pub(crate) fn new(problem: impl Display) -> Self {
        let mut message = problem.to_string();
        if message.len() > 3 * KEPT_BYTES_AT_EACH_END {
            let start = message.floor_char_boundary(KEPT_BYTES_AT_EACH_END);
            let end = message.floor_char_boundary(message.len() - KEPT_BYTES_AT_EACH_END);
            message.replace_range(start..end, "…");
        }
        Self(without_controls(&message))
    }

    pub(crate) fn unknown_format() -> Self {
        Self::new(
            "it is text, but not in a format that Earmark reads. Those are: its own records; SRT, WebVTT and SBV \
             subtitles; text with a time for each turn, as from Zoom, Teams, Google Meet, Otter or Fathom; JSON with \
             timed words or turns, as from whisper or Deepgram; and the exports of omi, Limitless and Bee",
        )
    }

    pub(crate) fn at(location: impl Display, problem: impl Display) -> Self {
        Self::new(format!("{location}: {problem}"))
    }

    pub(crate) fn at_line(number: usize, problem: impl Display) -> Self {
        Self::at(format!("line {number}"), problem)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(format!("cannot read it: {error}"))
    }
}

impl From<ArgumentError> for Error {
    fn from(error: ArgumentError) -> Self {
        Self::new(error)
    }
}
