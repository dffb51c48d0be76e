//! How a tool is defined, and how that becomes its JSON Schema.
//!
//! Schemas are built by hand rather than derived, because several clients fail on `$ref`, nullable unions
//! and custom formats.

use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};

/// The gRPC method behind a tool.
#[derive(Clone, Copy)]
pub(crate) enum Method {
    GetContext,
    ListMemory,
    SearchMemory,
    FetchTranscript,
    SaveNote,
    QueryMemory,
    RecallContext,
    GetUnread,
    SaveReading,
    EditCommitment,
    GetPerson,
}

pub(crate) struct Tool {
    pub method: Method,
    pub name: &'static str,
    pub title: &'static str,
    /// Some clients refuse a description of more than 1,024 characters.
    pub description: &'static str,
    pub parameters: &'static [Parameter],
}

pub(crate) struct Parameter {
    /// This is also the name of the field in the gRPC request.
    pub name: &'static str,
    pub value_type: Type,
    is_required: bool,
    description: &'static str,
}

pub(crate) enum Type {
    Text,
    /// A string that holds JSON. A model may send the JSON itself in its place.
    Json,
    Texts,
    OneOf(&'static [&'static str]),
    /// A whole number, from this one up.
    AtLeast(u32),
    /// A whole number, from 1 to this one.
    OneTo(u32),
    Integer64,
    /// A number from 0 to 1.
    Fraction,
    Boolean,
    Object(&'static [Parameter]),
}

pub(super) const fn optional(name: &'static str, value_type: Type, description: &'static str) -> Parameter {
    Parameter { name, value_type, is_required: false, description }
}

pub(super) const fn required(name: &'static str, value_type: Type, description: &'static str) -> Parameter {
    Parameter { name, value_type, is_required: true, description }
}

impl Tool {
    pub fn describe(&self) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new().open_world(false);
        let hints = match self.method {
            Method::SaveNote | Method::EditCommitment => {
                hints.read_only(false).destructive(false).idempotent(false)
            }
            // Acknowledging a sweep stores how far its consumer has read.
            Method::QueryMemory | Method::SaveReading => {
                hints.read_only(false).destructive(false).idempotent(true)
            }
            _ => hints.read_only(true),
        };
        rmcp::model::Tool::new(self.name, self.description, object_schema(self.parameters))
            .with_title(self.title)
            .with_annotations(hints)
    }
}

fn object_schema(parameters: &[Parameter]) -> Map<String, Value> {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for parameter in parameters {
        properties.insert(parameter.name.to_owned(), parameter_schema(parameter));
        if parameter.is_required {
            required.push(parameter.name);
        }
    }
    let mut schema = Map::new();
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), properties.into());
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema
}

fn parameter_schema(parameter: &Parameter) -> Value {
    let mut schema = match parameter.value_type {
        Type::Text | Type::Json => json!({"type": "string"}),
        Type::Texts => json!({"type": "array", "items": {"type": "string"}}),
        Type::OneOf(choices) => json!({"type": "string", "enum": choices}),
        Type::AtLeast(lowest) => json!({"type": "integer", "minimum": lowest}),
        Type::OneTo(highest) => json!({"type": "integer", "minimum": 1, "maximum": highest}),
        Type::Integer64 => json!({"type": "integer"}),
        Type::Fraction => json!({"type": "number", "minimum": 0, "maximum": 1}),
        Type::Boolean => json!({"type": "boolean"}),
        Type::Object(parameters) => object_schema(parameters).into(),
    };
    schema["description"] = parameter.description.into();
    schema
}
