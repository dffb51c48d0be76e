//! The error for a name that no memory has. An empty result would read as "this never happened".

use earmark_core::text::quoted;
use earmark_core::{Message, message};

use crate::runtime::error::Error;

/// With more names than this, the error would be too long to read.
const MAX_NAMES_LISTED: usize = 40;

/// Says that `argument` cannot be `value`, and lists the `known` values that it can be.
pub(super) fn unknown_name(
    argument: &str,
    value: &str,
    problem: impl Into<Message>,
    known: &[String],
) -> Error {
    let listed = known.iter().take(MAX_NAMES_LISTED).map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    let remedy = match known.len() {
        0 => "there are none yet, so leave it out".to_owned(),
        1..=MAX_NAMES_LISTED => format!("use one of {listed}"),
        count => format!("use one of {listed} or {} more", count - MAX_NAMES_LISTED),
    };
    let start = message!("[{}] is {}, but ", argument, quoted(value));
    Error::invalid(start.followed_by(problem).followed_by(format!("; {remedy}")))
}
