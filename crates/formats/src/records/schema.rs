//! The fields of a record as JSON has them. They are written in the order in which they stand here.

use earmark_core::limits::{MAX_LINES_IN_MEMORY, MAX_NAMES_IN_MEMORY};
use earmark_core::model::caption::Origin;
use earmark_core::model::inferred::Inferred;
use earmark_core::model::memory::{MarkOrigin, Speaker, TextOrigin};
use earmark_core::model::sources::Sources;
use serde::{Deserialize, Serialize};

use crate::json::BoundedList;

/// The newest version of the format that this build reads, and the one that it writes.
pub(super) const VERSION: u32 = 1;

pub(super) type Names = BoundedList<String, MAX_NAMES_IN_MEMORY>;

/// The fields that every type of record has. The first two say how to read the rest.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "a JSON object")]
pub(super) struct Header {
    pub version: Option<u32>,
    pub r#type: Option<String>,
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_at: Option<String>,
}

/// The rest of a record of type `memory` or `share`.
#[derive(Serialize, Deserialize)]
pub(super) struct JsonMemory {
    pub status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_at: Option<String>,
    pub started_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title_origin: Option<Origin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary_origin: Option<Origin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
    pub participants: Option<Names>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub media: Option<bool>,
    /// Who would be the participants if it were not media.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub people_in_media: Option<Names>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub things: Option<Names>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invited: Option<Names>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importance: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u32>,
    pub lines: BoundedList<JsonLine, MAX_LINES_IN_MEMORY>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unclear: Option<BoundedList<JsonUnclear, MAX_LINES_IN_MEMORY>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved: Option<BoundedList<JsonMoved, MAX_LINES_IN_MEMORY>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred: Option<Inferred>,
}

/// Lines that a split has moved to the memory with the id `to`.
#[derive(Serialize, Deserialize)]
pub(super) struct JsonMoved {
    pub first: u32,
    pub last: u32,
    pub to: String,
}

/// Speech that was not understood. `start` and `end` are seconds from the record's `started_at`.
#[derive(Serialize, Deserialize)]
pub(super) struct JsonUnclear {
    pub after_line: u32,
    pub start: f64,
    pub end: f64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub left_out: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct JsonLine {
    pub n: Option<u32>,
    /// `start` and `end` are seconds from the record's `started_at`.
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub speaker: Option<Speaker>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark_origin: Option<MarkOrigin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_origin: Option<TextOrigin>,
}

/// The rest of a record of type `note`.
#[derive(Serialize, Deserialize)]
pub(super) struct JsonNote {
    pub text: String,
    pub kind: String,
    pub importance: Option<i32>,
    pub happened_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<Names>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<Names>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub things: Option<Names>,
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// It has the commitment that the user added with this note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred: Option<Inferred>,
}
