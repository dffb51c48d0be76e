//! Reads a call's arguments, forgiving the slips of type that models make.

use serde_json::{Map, Value};

use crate::tools::Tool;

pub(crate) struct Arguments(Map<String, Value>);

impl Arguments {
    /// Refuses names that the tool lacks: a misspelt filter must not silently widen the answer.
    pub fn check(tool: &Tool, mut given: Map<String, Value>) -> Result<Self, String> {
        given.retain(|_, value| !value.is_null());
        let known: Vec<&str> = tool.parameters.iter().map(|parameter| parameter.name).collect();
        match given.keys().find(|name| !known.contains(&name.as_str())) {
            None => Ok(Self(given)),
            Some(name) => {
                let takes = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                Err(format!("{} has no argument {name:.60}; it takes {takes}", tool.name))
            }
        }
    }

    /// Empty when left out. A number counts as its digits, as epoch milliseconds often arrive.
    pub fn text(&self, name: &str) -> Result<String, String> {
        match self.0.get(name) {
            None => Ok(String::new()),
            Some(Value::String(text)) => Ok(text.clone()),
            Some(Value::Number(number)) => Ok(number.to_string()),
            Some(other) => Err(format!("{name} is {:.60}, but must be a string", other.to_string())),
        }
    }

    /// Also takes `"5"` and `5.0`.
    pub fn integer(&self, name: &str) -> Result<Option<i32>, String> {
        let Some(value) = self.0.get(name).filter(|&value| value != "") else { return Ok(None) };
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        match number.filter(|number| number.fract() == 0.0) {
            // The cast saturates, and the daemon refuses what is then out of range.
            Some(number) => Ok(Some(number as i32)),
            None => Err(format!("{name} is {:.60}, but must be a whole number", value.to_string())),
        }
    }
}
