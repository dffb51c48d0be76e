//! Reads the conversations in another product's JSON one at a time, so that years of them fit in memory.
//!
//! They come as an export, or as the saved replies of an API. So a file holds one or more JSON values, each of
//! which is an item, a page that holds items, or a list of either.

use std::fmt;
use std::io::{self, BufReader, Read};
use std::marker::PhantomData;

use earmark_core::limits::MAX_RECORD_BYTES;
use serde::Deserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::values::describe_error;
use crate::budget::ReadBudget;
use crate::conversation::Conversation;
use crate::entry::{Entry, Sink};
use crate::error::{Error, Result};
use crate::limits::too_large;
use crate::options::ReadOptions;
use crate::text;

/// One conversation, as a product writes it.
pub(crate) trait Item: DeserializeOwned {
    /// What the product calls it.
    const NOUN: &str;
    const MAX_BYTES: u64;
    /// The key under which a page has its list of items.
    const LIST_KEY: &str;
    /// The key under which a page has a single item instead.
    const SINGLE_KEY: Option<&str> = None;
    /// The key under which the product's API wraps a page in another object.
    const WRAPPER_KEY: Option<&str> = None;

    /// `None` when it holds nothing to keep.
    fn into_conversation(self) -> Result<Option<Conversation>>;
}

/// What each of a file's JSON values is.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub is_list: bool,
    pub has_pages: bool,
}

pub(crate) fn read_items<T: Item>(
    file: impl Read,
    layout: Layout,
    options: &ReadOptions,
    sink: Sink,
) -> Result<()> {
    let budget = ReadBudget::new(MAX_RECORD_BYTES);
    let mut deserializer =
        serde_json::Deserializer::from_reader(BufReader::new(budget.apply_to(text::as_utf8(file))));
    let mut progress = Progress {
        sink,
        user_name: options.user_name,
        budget: &budget,
        items_begun: 0,
        is_inside_item: false,
        failure: None,
    };
    loop {
        let outcome = match deserializer.end() {
            Ok(()) => return Ok(()),
            Err(error) if error.is_io() => Err(error),
            // Another value follows.
            Err(_) => Value::<T>::new(layout, &mut progress).deserialize(&mut deserializer),
        };
        if let Err(error) = outcome {
            return Err(progress.explain::<T>(error));
        }
    }
}

/// How far the reading has come.
struct Progress<'a> {
    sink: Sink<'a>,
    user_name: Option<&'a str>,
    budget: &'a ReadBudget,
    items_begun: usize,
    is_inside_item: bool,
    /// The sink's error, which waits here while the parser stops.
    failure: Option<Error>,
}

impl Progress<'_> {
    fn location<T: Item>(&self) -> String {
        format!("{} {}", T::NOUN, self.items_begun)
    }

    fn read_item<'de, T: Item, D: Deserializer<'de>>(&mut self, deserializer: D) -> Result<(), D::Error> {
        self.items_begun += 1;
        self.is_inside_item = true;
        self.budget.reset(T::MAX_BYTES);
        let item = T::deserialize(deserializer)?;
        self.is_inside_item = false;
        self.budget.reset(MAX_RECORD_BYTES);

        let location = self.location::<T>();
        let record = match item.into_conversation() {
            Ok(Some(conversation)) => conversation.into_record(self.user_name),
            Ok(None) => Ok(None),
            Err(error) => Err(error),
        };
        // As an error of the parser's, a problem gets the number of the line at which the item ends.
        let record = record.map_err(|error| de::Error::custom(Error::at(&location, error)))?;
        if let Some(record) = record
            && let Err(error) = (self.sink)(Entry { location, record })
        {
            self.failure = Some(error);
            return Err(de::Error::custom("the reading was stopped"));
        }
        Ok(())
    }

    fn explain<T: Item>(mut self, error: serde_json::Error) -> Error {
        if let Some(failure) = self.failure.take() {
            failure
        } else if self.budget.is_exceeded() && self.is_inside_item {
            let what = format!("one {}", T::NOUN);
            Error::at(self.location::<T>(), too_large(&what, T::MAX_BYTES, "remove it from the file"))
        } else if self.budget.is_exceeded() {
            let what = format!("a field outside the {}", T::LIST_KEY);
            too_large(&what, MAX_RECORD_BYTES, "remove that field from the file")
        } else if error.is_io() {
            io::Error::from(error).into()
        } else if error.line() == 0 {
            Error::new(error)
        } else {
            Error::at_line(error.line(), describe_error(&error))
        }
    }
}

/// Reads one JSON value that has the given layout, and hands on the items of type `T` in it.
struct Value<'a, 'b, T> {
    layout: Layout,
    progress: &'a mut Progress<'b>,
    item_type: PhantomData<T>,
}

impl<'a, 'b, T> Value<'a, 'b, T> {
    fn new(layout: Layout, progress: &'a mut Progress<'b>) -> Self {
        Self { layout, progress, item_type: PhantomData }
    }
}

impl<'de, T: Item> DeserializeSeed<'de> for Value<'_, '_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.layout.is_list || self.layout.has_pages {
            deserializer.deserialize_any(self)
        } else {
            self.progress.read_item::<T, D>(deserializer)
        }
    }
}

impl<'de, T: Item> Visitor<'de> for Value<'_, '_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.layout.is_list {
            formatter.write_str("a list")
        } else {
            write!(formatter, "an object with {}", T::LIST_KEY)
        }
    }

    /// `null` stands for an empty list.
    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        if self.layout.is_list { Ok(()) } else { Err(E::invalid_type(de::Unexpected::Unit, &self)) }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if !self.layout.is_list {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        let element = Layout { is_list: false, ..self.layout };
        while list.next_element_seed(Value::<T>::new(element, self.progress))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut page: A) -> Result<(), A::Error> {
        if self.layout.is_list {
            return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
        }
        let mut has_items = false;
        while let Some(key) = page.next_key::<String>()? {
            self.progress.budget.reset(MAX_RECORD_BYTES);
            let layout = match Some(key.as_str()) {
                key if key == Some(T::LIST_KEY) => Layout { is_list: true, has_pages: false },
                key if key == T::SINGLE_KEY => Layout { is_list: false, has_pages: false },
                key if key == T::WRAPPER_KEY => Layout { is_list: false, has_pages: true },
                _ => {
                    page.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            page.next_value_seed(Value::<T>::new(layout, self.progress))?;
            has_items = true;
        }
        if !has_items {
            return Err(de::Error::custom(format!("it has data, but no {}", T::LIST_KEY)));
        }
        Ok(())
    }
}
