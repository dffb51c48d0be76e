//! The body of a request for a chat completion. Servers and models differ in which of its fields they accept.

use earmark_core::reading::Prompt;
use serde_json::{Value, json};

/// This is enough for an answer, and it ends a model that would never stop.
const ANSWER_TOKENS: u32 = 3000;
/// A model's reasoning counts against the same limit, and is often several times as long as its answer.
const REASONING_TOKENS: u32 = 8192;
/// A low temperature keeps a reading close to what was said.
const TEMPERATURE: f64 = 0.2;

/// The form of request that an endpoint takes.
#[derive(Clone, Copy)]
pub(super) struct RequestForm {
    has_schema: bool,
    has_temperature: bool,
    /// OpenAI's reasoning models take only the newer name, which other servers may ignore.
    uses_newer_limit_name: bool,
    forbids_reasoning: bool,
    max_tokens: u32,
}

impl RequestForm {
    /// A server on this computer is asked not to let the model reason, which there takes minutes.
    pub fn usual(is_on_this_computer: bool, context_tokens: usize) -> Self {
        // Some servers refuse a request whose prompt and limit do not fit in the context together.
        let max_tokens = ANSWER_TOKENS.min((context_tokens * 2 / 5) as u32);
        Self {
            has_schema: true,
            has_temperature: true,
            uses_newer_limit_name: false,
            forbids_reasoning: is_on_this_computer,
            max_tokens,
        }
    }

    pub fn max_tokens(self) -> u32 {
        self.max_tokens
    }

    pub fn body(self, model: &str, Prompt { instructions, text, schema }: &Prompt) -> Value {
        let mut body = json!({
            "model": model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": text}],
        });
        if self.forbids_reasoning {
            // Ollama reads the first of these. llama.cpp and vLLM read the second.
            body["reasoning_effort"] = "none".into();
            body["chat_template_kwargs"] = json!({"enable_thinking": false});
        }
        let limit_name = if self.uses_newer_limit_name { "max_completion_tokens" } else { "max_tokens" };
        body[limit_name] = self.max_tokens.into();
        if self.has_temperature {
            body["temperature"] = TEMPERATURE.into();
        }
        if self.has_schema {
            body["response_format"] =
                json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}});
        }
        body
    }

    /// The form to try after a server has refused this one with the text `complaint`, if there is another.
    pub fn after_refusal(self, complaint: &str) -> Option<Self> {
        if !self.uses_newer_limit_name && complaint.contains("max_tokens") {
            Some(Self { uses_newer_limit_name: true, ..self })
        } else if self.has_temperature && complaint.contains("temperature") {
            Some(Self { has_temperature: false, ..self })
        } else if self.forbids_reasoning
            && ["reasoning", "think", "chat_template"].iter().any(|word| complaint.contains(word))
        {
            Some(Self { forbids_reasoning: false, ..self })
        } else if self.has_schema {
            Some(Self { has_schema: false, ..self })
        } else if self.forbids_reasoning {
            Some(Self { forbids_reasoning: false, ..self })
        } else {
            None
        }
    }

    /// The form that leaves a model room to reason, unless this one does already.
    pub fn with_room_to_reason(self) -> Option<Self> {
        if self.max_tokens < REASONING_TOKENS {
            Some(Self { max_tokens: REASONING_TOKENS, ..self })
        } else {
            None
        }
    }
}
