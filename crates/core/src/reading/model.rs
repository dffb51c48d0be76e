//! The user's language model.

use serde_json::Value;

use crate::error::Fault;

pub struct Prompt {
    pub instructions: &'static str,
    /// The data that the instructions are about.
    pub text: String,
    /// The JSON Schema of the reply.
    pub schema: Value,
}

/// Why a model gave no reply that could be read. The message never holds speech.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoAnswer {
    /// Asking about another memory would fail too.
    #[error(transparent)]
    Unavailable(#[from] Fault),
    /// A shorter prompt may get a whole reply.
    #[error(
        "its reply was cut off; give the model a larger context, and set summary_context_tokens to match"
    )]
    CutOff,
    /// The text completes a sentence that starts with "its reply".
    #[error("its reply {0}")]
    Refused(String),
}

/// A chat model that the user has set up to read their memories.
pub trait LanguageModel: Send + Sync {
    fn reply(&self, prompt: &Prompt) -> Result<String, NoAnswer>;
    /// How many tokens a prompt and its reply may take together.
    fn context_tokens(&self) -> usize;
    /// Whether prompts stay on this computer.
    fn is_local(&self) -> bool;
    /// Where prompts go, as words that can follow "transcripts are sent to".
    fn destination(&self) -> String;
}

/// The JSON object in a model's `output`.
pub(super) fn json_in(output: &str) -> Option<Value> {
    // Models put their reasoning before the object, or a code fence around it.
    let answer = output.rsplit("</think>").next().unwrap_or(output);
    // Reasoning that was cut off may hold a draft, which is no answer.
    if answer.contains("<think>") {
        return None;
    }
    serde_json::from_str(answer.get(answer.find('{')?..=answer.rfind('}')?)?).ok()
}

/// The schema of an object that has exactly these properties.
pub(super) fn object_schema(properties: Value) -> Value {
    let names: Vec<&String> = properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    serde_json::json!({"type": "object", "required": names, "properties": properties, "additionalProperties": false})
}
