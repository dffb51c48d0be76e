//! A reader's reply, before any check. One item of the wrong shape does not spoil the others.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::model::json_in;
use super::task::MAX_ITEMS;
use crate::model::commitment::State;
use crate::text::without_controls;

#[derive(Debug, Default)]
pub struct Reply {
    pub(super) title: String,
    pub(super) summary: String,
    pub(super) statements: Vec<Option<ClaimedStatement>>,
    pub(super) commitments: Vec<Option<ClaimedCommitment>>,
    pub(super) not_commitments: Vec<Option<u32>>,
    pub(super) updates: Vec<Option<ClaimedUpdate>>,
    pub(super) names: Vec<Option<ClaimedName>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ClaimedStatement {
    pub lines: Vec<u32>,
    pub matter: String,
    pub text: String,
    pub translations: Vec<String>,
    pub replaces: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ClaimedCommitment {
    pub line: u32,
    pub task: String,
    pub by: String,
    pub to: String,
    pub due: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct ClaimedUpdate {
    pub id: String,
    pub line: u32,
    pub state: State,
    #[serde(default)]
    pub due: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct ClaimedName {
    pub person: String,
    pub name: String,
    pub line: u32,
}

impl Reply {
    /// Returns `None` if `output` holds no JSON object with a title and a summary.
    pub fn parse(output: &str) -> Option<Self> {
        let json = tidied(json_in(output)?);
        Some(Self {
            title: json["title"].as_str()?.to_owned(),
            summary: json["summary"].as_str()?.to_owned(),
            statements: items(&json["statements"]),
            commitments: items(&json["commitments"]),
            not_commitments: items(&json["not_commitments"]),
            updates: items(&json["updates"]),
            names: items(&json["names"]),
        })
    }

    /// The ids of the statements and the commitments that it names.
    pub fn ids(&self) -> Vec<String> {
        let replaced = self.statements.iter().flatten().map(|each| each.replaces.clone());
        replaced.chain(self.updates.iter().flatten().map(|each| each.id.clone())).collect()
    }
}

fn items<T: DeserializeOwned>(list: &Value) -> Vec<Option<T>> {
    list.as_array().into_iter().flatten().take(MAX_ITEMS).map(|item| T::deserialize(item).ok()).collect()
}

/// Makes each text one trimmed line, and takes a null for a field that was left out.
fn tidied(value: Value) -> Value {
    match value {
        Value::String(text) => without_controls(&text).trim().into(),
        Value::Array(items) => items.into_iter().map(tidied).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(name, field)| (name, tidied(field)))
            .collect(),
        other => other,
    }
}
