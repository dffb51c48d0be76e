//! Types for the fields that several JSON formats have.

use std::fmt;

use earmark_core::time::{Millis, parse_time};
use jiff::tz::TimeZone;
use serde::de::{Error as _, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::Result;
use crate::limits::check_count;
use crate::text::NOT_UTF8;

/// The JSON library's message, with the column but without the line. The caller knows the line in the file.
pub(crate) fn describe_error(error: &serde_json::Error) -> String {
    let description = error.to_string().replace(&format!(" at line {} column ", error.line()), " at column ");
    // serde_json tells this error from the others only by its words.
    description.replace("invalid unicode code point", NOT_UTF8)
}

/// A time in ISO 8601. One without an offset is in UTC, which is what other products' servers keep.
#[derive(Clone, Copy)]
pub(crate) struct IsoTime(pub Millis);

impl<'de> Deserialize<'de> for IsoTime {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        parse_time("a time", &text, &TimeZone::UTC).map(Self).map_err(D::Error::custom)
    }
}

/// An id that a product may write as a string or as a number.
#[derive(Deserialize)]
#[serde(from = "TextOrNumber")]
pub(crate) struct Id(pub String);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a whole number")]
enum TextOrNumber {
    Text(String),
    Number(i64),
}

impl From<TextOrNumber> for Id {
    fn from(value: TextOrNumber) -> Self {
        match value {
            TextOrNumber::Text(text) => Self(text),
            TextOrNumber::Number(number) => Self(number.to_string()),
        }
    }
}

/// A list of which at most `MAX` items are held while it is read. Any others are only counted.
///
/// A few bytes of JSON make an item that takes many times more memory, so a limit on bytes is not enough.
pub(crate) struct BoundedList<T, const MAX: usize> {
    items: Vec<T>,
    skipped: usize,
}

impl<T, const MAX: usize> BoundedList<T, MAX> {
    /// The items, or an error that names `field` and gives `advice` if there were too many.
    pub fn checked(self, field: &str, advice: &str) -> Result<Vec<T>> {
        check_count(field, self.items.len() + self.skipped, MAX, advice)?;
        Ok(self.items)
    }
}

impl<T, const MAX: usize> From<Vec<T>> for BoundedList<T, MAX> {
    fn from(items: Vec<T>) -> Self {
        Self { items, skipped: 0 }
    }
}

impl<T, const MAX: usize> Default for BoundedList<T, MAX> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Serialize, const MAX: usize> Serialize for BoundedList<T, MAX> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for BoundedList<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Visitor<'de> for BoundedList<T, MAX> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while self.items.len() < MAX {
            let Some(item) = list.next_element()? else { return Ok(self) };
            self.items.push(item);
        }
        while list.next_element::<IgnoredAny>()?.is_some() {
            self.skipped += 1;
        }
        Ok(self)
    }
}
