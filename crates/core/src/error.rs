//! The two kinds of error that every part of Earmark shares, and the message that names arguments.

use std::fmt::{self, Display};
use std::ops::Range;

/// An argument that cannot be used. The message names the argument and says how to correct it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ArgumentError {
    /// The argument is wrong, whatever is stored.
    #[error("{0}")]
    Invalid(Message),
    /// The argument is well formed, but points past the end of what is stored.
    #[error("{0}")]
    OutOfRange(Message),
}

/// Why a device or a model failed, in words for the user. It never holds speech.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

/// Text that knows where it names an argument, a tool or a field of a reply.
///
/// The names are those of the proto. A client can write them in its own way, such as `--time-from` for `time_from`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message {
    pub text: String,
    /// The bytes of `text` that each name takes, in order.
    pub names: Vec<Range<usize>>,
}

/// Makes a [`Message`]. Each `{}` takes the next value, and what stands in square brackets is a name.
///
/// Only the template is searched for brackets, so a user's text in a value is never taken for a name.
///
/// ```text
/// message!("[limit] is {}, but must be from 1 to {}", given, max)
/// message!("[{}] is empty", argument)
/// ```
#[macro_export]
macro_rules! message {
    ($template:literal $(, $value:expr)* $(,)?) => {{
        // This never runs. It makes the compiler check that there is one value for each `{}`.
        let _ = || format!(concat!($template) $(, $value)*);
        $crate::error::Message::from_template($template, &[$(&$value),*])
    }};
}
pub(crate) use message;

impl Message {
    /// Call this through [`message!`], which checks the template.
    pub fn from_template(template: &'static str, values: &[&dyn Display]) -> Self {
        let mut message = Self::default();
        let mut name_start = 0;
        for (index, piece) in template.split("{}").enumerate() {
            for character in piece.chars() {
                match character {
                    '[' => name_start = message.text.len(),
                    ']' => message.names.push(name_start..message.text.len()),
                    _ => message.text.push(character),
                }
            }
            if let Some(value) = values.get(index) {
                message.text += &value.to_string();
            }
        }
        message
    }

    pub fn followed_by(mut self, next: impl Into<Self>) -> Self {
        let (next, offset) = (next.into(), self.text.len());
        self.names.extend(next.names.iter().map(|name| name.start + offset..name.end + offset));
        self.text += &next.text;
        self
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, names: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_template_says_what_is_a_name() {
        let message =
            message!("[{}] is {}; ", "query", "é [limit] {}").followed_by(message!("use [list_memory]"));
        assert_eq!(message.text, "query is é [limit] {}; use list_memory");
        let names: Vec<&str> = message.names.iter().map(|name| &message.text[name.clone()]).collect();
        assert_eq!(names, ["query", "list_memory"]);
    }
}
