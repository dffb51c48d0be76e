//! What a recording or a note is tied to, besides people: a place, things, and how much it matters.

use std::ops::RangeInclusive;

use crate::argument;
use crate::error::{ArgumentError, message};
use crate::limits::MAX_PLACE_CHARS;
use crate::text::quoted;
pub use crate::text::{add_name, fold_name as folded, remove_name};

const IMPORTANCES: RangeInclusive<u8> = 1..=10;
pub const DEFAULT_IMPORTANCE: u8 = 5;
/// This word stands for the user's present place wherever an argument takes a place.
pub const HERE: &str = "here";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tags {
    /// A path, such as `Seoul/Gangnam/Office`.
    pub place: Option<String>,
    pub things: Vec<String>,
    /// Who was invited to the event that names it. That says nothing about who was there.
    pub invited: Vec<String>,
    /// From 1 to 10.
    pub importance: u8,
}

impl Default for Tags {
    fn default() -> Self {
        Self { place: None, things: Vec::new(), invited: Vec::new(), importance: DEFAULT_IMPORTANCE }
    }
}

impl Tags {
    pub fn checked(place: &str, things: &[String], importance: Option<i32>) -> Result<Self, ArgumentError> {
        let place = checked_place("place", place)?;
        let things = argument::names("things", things)?;
        let importance = match importance {
            Some(value) => checked_importance("importance", value)?,
            None => DEFAULT_IMPORTANCE,
        };
        Ok(Self { place, things, invited: Vec::new(), importance })
    }
}

pub fn checked_importance(argument: &str, value: i32) -> Result<u8, ArgumentError> {
    match u8::try_from(value) {
        Ok(importance) if IMPORTANCES.contains(&importance) => Ok(importance),
        _ => Err(ArgumentError::Invalid(message!("[{}] is {}, but must be from 1 to 10", argument, value))),
    }
}

/// A path without stray slashes and spaces. `None` when nothing is given.
pub fn checked_place(argument: &str, value: &str) -> Result<Option<String>, ArgumentError> {
    let Some(text) = argument::label(argument, value, MAX_PLACE_CHARS)? else { return Ok(None) };
    let parts: Vec<&str> = text.split(['/', '／']).map(str::trim).filter(|part| !part.is_empty()).collect();
    let path = parts.join("/");
    if path.is_empty() || path.eq_ignore_ascii_case(HERE) {
        let problem =
            message!("[{}] is {}; write a path such as Seoul/Gangnam/Office", argument, quoted(value));
        return Err(ArgumentError::Invalid(problem));
    }
    Ok(Some(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_tidied_and_must_name_something() {
        assert_eq!(checked_place("at", "/ Seoul ／ Gangnam//"), Ok(Some("Seoul/Gangnam".to_owned())));
        assert_eq!(checked_place("at", " "), Ok(None));
        assert!(checked_place("at", "//").is_err());
        assert!(checked_place("at", "Here/").is_err());
    }

    #[test]
    fn importance_runs_from_one_to_ten() {
        let accepted = [-1, 0, 1, 10, 11, 257].map(|value| checked_importance("importance", value).ok());
        assert_eq!(accepted, [None, None, Some(1), Some(10), None, None]);
    }
}
