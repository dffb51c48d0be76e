//! Speech in which no words could be trusted, or that was left out. It is kept so that a transcript does not read as silence there.

use crate::time::{Millis, SECOND};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct UnclearSpeech {
    /// The number of the line before it, or 0 if it came before the first.
    pub after_line: u32,
    pub start: Millis,
    pub end: Millis,
    /// It was never recognised, because it may have been an ignored person's.
    pub is_left_out: bool,
}

/// Says how long the `stretches` are together, as in "12 s of speech not understood".
pub fn describe(stretches: &[UnclearSpeech]) -> String {
    let length: Millis = stretches.iter().map(|stretch| stretch.end - stretch.start).sum();
    let cause = match stretches.iter().filter(|stretch| stretch.is_left_out).count() {
        0 => "not understood",
        count if count == stretches.len() => "left out",
        _ => "left out or unclear",
    };
    format!("{} s of speech {cause}", ((length + SECOND / 2) / SECOND).max(1))
}
