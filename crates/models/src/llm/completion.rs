//! Reads the body of a chat completion.

use serde_json::Value;

/// Servers put a model's reasoning in one of these fields of the message, or else between `<think>` tags.
const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning"];

pub(super) enum Completion {
    Answer(String),
    /// The model's reasoning used up the limit on tokens.
    CutOffByReasoning,
    /// The answer itself reached the limit on tokens, or the end of the context.
    CutOff,
    /// There is no answer, for this reason. It never holds the server's own words.
    Unusable(&'static str),
}

/// `max_tokens` is the limit that the request gave.
pub(super) fn read(body: &[u8], max_tokens: u32) -> Completion {
    let completion: Value = serde_json::from_slice(body).unwrap_or_default();
    let choice = &completion["choices"][0];
    let message = &choice["message"];
    if !message.is_object() {
        return Completion::Unusable("its reply is not a chat completion");
    }
    let content = message["content"].as_str().unwrap_or_default().trim();
    let reasoning = REASONING_FIELDS.iter().find_map(|field| message[field].as_str()).unwrap_or_default();
    let hidden_tokens = completion["usage"]["completion_tokens_details"]["reasoning_tokens"].as_u64();
    let has_reasoned =
        content.is_empty() || content.contains("think>") || !reasoning.is_empty() || hidden_tokens > Some(0);
    // A reply that stops short of the limit has filled the context, and a higher limit would not help it.
    let has_filled_context =
        completion["usage"]["completion_tokens"].as_u64().is_some_and(|used| used < max_tokens.into());
    match choice["finish_reason"].as_str() {
        Some("length") if has_reasoned && !has_filled_context => Completion::CutOffByReasoning,
        Some("length") => Completion::CutOff,
        Some("content_filter") => Completion::Unusable("its content filter stopped the reply"),
        _ if message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) => {
            Completion::Unusable("the model refused to answer")
        }
        _ if content.is_empty() => Completion::Unusable("its reply is empty, or has only reasoning"),
        _ => Completion::Answer(content.to_owned()),
    }
}
