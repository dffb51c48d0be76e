//! Turns a call's arguments into a gRPC request, forgiving the slips of type that models make.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::tools::{Parameter, Shape, Tool};

pub(crate) fn request<T: DeserializeOwned>(tool: &Tool, given: Map<String, Value>) -> Result<T, String> {
    serde_json::from_value(fields(tool.name, tool.parameters, given)?).map_err(|error| error.to_string())
}

/// Refuses names that `owner` lacks: a misspelt filter must not silently widen the answer.
fn fields(owner: &str, parameters: &[Parameter], given: Map<String, Value>) -> Result<Value, String> {
    let mut fields = Map::new();
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name) else {
            let known: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
            let takes = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(format!("{owner} has no argument {name:.60}; it takes {takes}"));
        };
        if value != "" {
            fields.insert(name, field(parameter, &value)?);
        }
    }
    Ok(fields.into())
}

fn field(Parameter { name, shape, .. }: &Parameter, value: &Value) -> Result<Value, String> {
    // Some clients send every value as a string of JSON.
    let unquoted =
        value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone());
    let whole = unquoted.as_f64().filter(|number| number.fract() == 0.0);
    let (field, expected) = match shape {
        Shape::Text | Shape::RequiredText | Shape::OneOf(_) | Shape::RequiredOneOf(_) => {
            (text(value), "a string")
        }
        Shape::Texts => {
            let items = unquoted.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            (items.iter().map(text).collect(), "a list of strings")
        }
        // The casts saturate, and the daemon refuses what is then out of range.
        Shape::AtLeast(_) | Shape::OneTo(_) => (whole.map(|number| (number as i32).into()), "a whole number"),
        Shape::Large => (whole.map(|number| (number as i64).into()), "a whole number"),
        Shape::Share => (unquoted.is_number().then_some(unquoted), "a number"),
        Shape::Switch => (unquoted.is_boolean().then_some(unquoted), "true or false"),
        Shape::Nested(parameters) => match unquoted {
            Value::Object(given) => return fields(name, parameters, given),
            _ => (None, "an object, such as {}"),
        },
    };
    field.ok_or_else(|| format!("{name} is {:.60}, but must be {expected}", value.to_string()))
}

/// A number counts as its digits, as epoch milliseconds often arrive.
fn text(value: &Value) -> Option<Value> {
    match value {
        Value::String(_) => Some(value.clone()),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}
