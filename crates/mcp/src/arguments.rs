//! Turns a call's arguments into a gRPC request. It accepts the small mistakes of type that models make.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::tools::{Parameter, Tool, Type};

/// An error repeats at most this much of what the model sent.
const MAX_REPEATED_CHARS: usize = 60;

pub(crate) fn to_request<T: DeserializeOwned>(tool: &Tool, given: Map<String, Value>) -> Result<T, String> {
    let fields = to_fields(tool.name, tool.parameters, given)?;
    serde_json::from_value(fields).map_err(|error| error.to_string())
}

/// `owner` is the tool or the nested argument that has these parameters. An unknown name is an error, because
/// a misspelt filter must not silently widen the answer. A null or an empty string counts as left out.
fn to_fields(owner: &str, parameters: &[Parameter], given: Map<String, Value>) -> Result<Value, String> {
    let mut fields = Map::new();
    for (name, value) in given {
        if value.is_null() {
            continue;
        }
        let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name) else {
            let known: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(format!("{owner} has no argument {name:.MAX_REPEATED_CHARS$}; it takes {known}"));
        };
        if value != "" {
            fields.insert(name, to_field(parameter, &value)?);
        }
    }
    Ok(fields.into())
}

fn to_field(parameter: &Parameter, value: &Value) -> Result<Value, String> {
    let name = parameter.name;
    let mistake = |expected: &str| {
        format!("{name} is {:.MAX_REPEATED_CHARS$}, but must be {expected}", value.to_string())
    };
    // Some clients send every value as a string that holds JSON.
    let decoded =
        value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone());
    let whole_number = || match decoded.as_f64() {
        Some(number) if number.fract() == 0.0 => Ok(number),
        _ => Err(mistake("a whole number")),
    };
    match parameter.value_type {
        Type::Text | Type::OneOf(_) => to_text(value).ok_or_else(|| mistake("a string")),
        Type::Json => Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned).into()),
        Type::Texts => {
            let items = decoded.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            items.iter().map(to_text).collect::<Option<Value>>().ok_or_else(|| mistake("a list of strings"))
        }
        // These casts saturate, and the daemon then refuses the number as out of range.
        Type::AtLeast(_) | Type::OneTo(_) => Ok((whole_number()? as i32).into()),
        Type::Integer64 => Ok((whole_number()? as i64).into()),
        Type::Fraction if decoded.is_number() => Ok(decoded),
        Type::Fraction => Err(mistake("a number")),
        Type::Boolean if decoded.is_boolean() => Ok(decoded),
        Type::Boolean => Err(mistake("true or false")),
        Type::Object(parameters) => match decoded {
            Value::Object(given) => to_fields(name, parameters, given),
            _ => Err(mistake("an object, such as {}")),
        },
    }
}

/// A number counts as its digits, because epoch milliseconds often arrive as one.
fn to_text(value: &Value) -> Option<Value> {
    match value {
        Value::String(_) => Some(value.clone()),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use earmark_api::{QueryMemoryRequest, Sweep};
    use serde_json::json;

    use super::*;
    use crate::tools::Toolset;

    fn query_memory(arguments: Value) -> Result<QueryMemoryRequest, String> {
        let tool = Toolset::All.tools().into_iter().find(|tool| tool.name == "query_memory").unwrap();
        to_request(tool, arguments.as_object().unwrap().clone())
    }

    #[test]
    fn small_mistakes_of_type_are_accepted() {
        let request = query_memory(json!({
            "query": 2026, "limit": "3", "beat": 7.0, "cursor": null, "from_ms": "",
            "with": "Kim", "about": "[\"Lisbon\", 5]", "sweep": "{}",
        }));
        let expected = QueryMemoryRequest {
            query: "2026".to_owned(),
            limit: Some(3),
            beat: Some(7),
            with: vec!["Kim".to_owned()],
            about: vec!["Lisbon".to_owned(), "5".to_owned()],
            sweep: Some(Sweep::default()),
            ..Default::default()
        };
        assert_eq!(request, Ok(expected));
    }

    #[test]
    fn any_other_mistake_names_the_argument() {
        for (arguments, message) in [
            (json!({"limit": 1.5}), "limit is 1.5, but must be a whole number"),
            (json!({"query": ["a"]}), "query is [\"a\"], but must be a string"),
            (json!({"min_relevance": "high"}), "min_relevance is \"high\", but must be a number"),
            (json!({"sweep": true}), "sweep is true, but must be an object, such as {}"),
            (json!({"sweep": {"cursor": "x"}}), "sweep has no argument cursor; it takes ack"),
        ] {
            assert_eq!(query_memory(arguments), Err(message.to_owned()));
        }
    }
}
