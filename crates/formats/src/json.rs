//! What the JSON exports of other products have in common.

use std::fmt;
use std::io::Read;

use earmark_core::time::{Millis, parse_time};
use jiff::tz::TimeZone;
use serde::de::{DeserializeOwned, Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::{Error, Result};

/// Reads every value in `text`: pages of an API are often saved one after another.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().map_err(|error| {
        let place = format!(" at line {} column ", error.line());
        Error::at_line(error.line(), error.to_string().replace(&place, " at column "))
    })
}

/// The keys of the first object in `json`, as far as it can be read.
pub(crate) fn first_keys(json: impl Read) -> Vec<String> {
    let mut keys = Vec::new();
    // A broken file is reported by the reader of its format, which these keys choose.
    serde_json::Deserializer::from_reader(json).deserialize_any(Keys(&mut keys)).ok();
    keys
}

struct Keys<'a>(&'a mut Vec<String>);

impl<'de> Visitor<'de> for Keys<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object, or a list of them")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key()? {
            self.0.push(key);
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let first: Option<std::collections::BTreeMap<String, IgnoredAny>> = list.next_element()?;
        self.0.extend(first.into_iter().flat_map(|object| object.into_keys()));
        Ok(())
    }
}

/// An ISO time. One without an offset is in UTC, which is what these products' servers keep.
#[derive(Clone, Copy)]
pub(crate) struct Instant(pub Millis);

impl<'de> Deserialize<'de> for Instant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        parse_time("a time", &text, &TimeZone::UTC).map(Self).map_err(D::Error::custom)
    }
}
