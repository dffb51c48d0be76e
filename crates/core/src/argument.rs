//! Checks that the arguments of many calls share. Each error names the argument and says how to correct it.

use std::collections::HashSet;

use crate::error::{ArgumentError, message};
use crate::limits::{MAX_NAME_CHARS, MAX_NAMES_IN_ARGUMENT};
use crate::text::{fold_name, quoted};

type Result<T> = std::result::Result<T, ArgumentError>;

/// A text argument without the spaces around it. `None` when it was left empty.
pub fn given(argument: &str) -> Option<&str> {
    let text = argument.trim();
    if text.is_empty() { None } else { Some(text) }
}

/// The option that `value` names, in any case. The error for an unknown name lists the known names.
pub fn choose<T: Copy>(argument: &str, value: &str, options: &[(&str, T)]) -> Result<T> {
    for &(name, option) in options {
        if name.eq_ignore_ascii_case(value.trim()) {
            return Ok(option);
        }
    }
    let names: Vec<&str> = options.iter().map(|&(name, _)| name).collect();
    let choices = match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => names.concat(),
    };
    Err(ArgumentError::Invalid(message!("[{}] is {}, but must be {}", argument, quoted(value), choices)))
}

/// The name by which [`choose`] finds `option`.
pub fn name_of<T: PartialEq>(option: T, options: &[(&'static str, T)]) -> &'static str {
    options.iter().find(|(_, each)| *each == option).map_or("", |&(name, _)| name)
}

/// A short text on one line, trimmed. `None` when it is empty.
pub fn label(argument: &str, value: &str, max_chars: usize) -> Result<Option<String>> {
    let Some(text) = given(value) else { return Ok(None) };
    if text.chars().count() > max_chars || text.contains(char::is_control) {
        let problem = message!("[{}] must be one line of at most {} characters", argument, max_chars);
        return Err(ArgumentError::Invalid(problem));
    }
    Ok(Some(text.to_owned()))
}

/// Names of people or things, without blanks and repeats.
pub fn names(argument: &str, values: &[String]) -> Result<Vec<String>> {
    names_up_to(argument, values, MAX_NAMES_IN_ARGUMENT)
}

pub(crate) fn names_up_to(argument: &str, values: &[String], max_names: usize) -> Result<Vec<String>> {
    if values.len() > max_names {
        let problem = message!("[{}] has {} names; give at most {}", argument, values.len(), max_names);
        return Err(ArgumentError::Invalid(problem));
    }
    let mut names = Vec::new();
    let mut seen = HashSet::new();
    for value in values {
        if let Some(name) = label(argument, value, MAX_NAME_CHARS)?
            && seen.insert(fold_name(&name))
        {
            names.push(name);
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_chosen_in_any_case_and_an_unknown_one_lists_the_choices() {
        let options = [("mine", 1), ("shared", 2), ("all", 3)];
        assert_eq!(choose("scope", " Shared ", &options), Ok(2));
        assert_eq!(name_of(2, &options), "shared");
        let error = choose("scope", "ours", &options).unwrap_err();
        assert_eq!(error.to_string(), "scope is \"ours\", but must be mine, shared or all");
    }

    #[test]
    fn a_label_is_one_short_line() {
        assert_eq!(label("key", " 你好 ", 2), Ok(Some("你好".to_owned())));
        assert_eq!(label("key", "  ", 2), Ok(None));
        assert!(label("key", "abc", 2).is_err());
        assert!(label("key", "a\nb", 10).is_err());
    }

    #[test]
    fn names_lose_blanks_and_repeats_and_are_limited_in_number() {
        let values = ["Zoë", " ", "zoe", "Kim"].map(str::to_owned);
        assert_eq!(names("with", &values).unwrap(), ["Zoë", "Kim"]);
        let error = names("with", &vec![String::new(); 51]).unwrap_err();
        assert_eq!(error.to_string(), "with has 51 names; give at most 50");
    }
}
