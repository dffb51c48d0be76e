//! The argument `limit`, which most tools have.

use earmark_core::message;

use crate::runtime::error::{Error, Result};

pub(super) fn checked_limit(limit: Option<i32>, default: usize, max: usize) -> Result<usize> {
    let Some(given) = limit else { return Ok(default) };
    match usize::try_from(given) {
        Ok(limit) if (1..=max).contains(&limit) => Ok(limit),
        _ => Err(Error::invalid(message!("[limit] is {}, but must be from 1 to {}", given, max))),
    }
}
