//! The parts of a JSON file that may belong to a transcript. The rest, such as tokens and scores, takes no memory.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::keys;
use crate::error::{Error, Result};
use crate::json::describe_error;
use crate::text::pattern;

/// A start and an end are the only list of plain values that is needed.
const MAX_PLAIN_VALUES_IN_LIST: usize = 2;

/// Python writes these for a segment's scores, although JSON has no such numbers.
static NOT_A_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([a-z]":\s*)(NaN|-?Infinity)"#));

pub(super) enum Node {
    Nothing,
    Integer(i64),
    Decimal(f64),
    Text(Box<str>),
    List(Box<[Node]>),
    Object(Box<[(&'static str, Node)]>),
}

impl Node {
    pub fn parse(text: &str) -> Result<Self> {
        serde_json::from_str(&NOT_A_NUMBER.replace_all(text, "${1}null"))
            .map_err(|error| Error::at_line(error.line(), describe_error(&error)))
    }

    /// The value under `key`, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(fields) = self else { return None };
        fields.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn first_of(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().find_map(|key| self.get(key))
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let Self::List(nodes) = self { Some(nodes) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The words of one entry of a list.
    pub fn words(&self) -> Option<&str> {
        let reading = self.get(keys::ALTERNATIVES).and_then(|list| list.as_list()?.first()).unwrap_or(self);
        keys::TEXT.iter().find_map(|key| reading.get(key)?.as_text())
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Nothing)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Node, E> {
        Ok(Node::Nothing)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Integer(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node, E> {
        Ok(Node::Integer(number.try_into().unwrap_or(i64::MAX)))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Decimal(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut nodes = Vec::new();
        while let Some(node) = list.next_element()? {
            let has_fields = matches!(&node, Node::Object(fields) if !fields.is_empty());
            if has_fields || nodes.len() < MAX_PLAIN_VALUES_IN_LIST {
                nodes.push(node);
            }
        }
        Ok(Node::List(nodes.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Node, A::Error> {
        let mut fields: Vec<(&'static str, Node)> = Vec::new();
        while let Some(key) = object.next_key::<String>()? {
            let Some(key) = keys::known(&key).filter(|key| fields.iter().all(|(seen, _)| seen != key)) else {
                object.next_value::<IgnoredAny>()?;
                continue;
            };
            match object.next_value()? {
                Node::Nothing => {}
                value => fields.push((key, value)),
            }
        }
        Ok(Node::Object(fields.into()))
    }
}
