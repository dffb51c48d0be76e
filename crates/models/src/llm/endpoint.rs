//! A client for an OpenAI-compatible chat endpoint, such as Ollama or a llama.cpp server.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use earmark_core::model::access::is_loopback;
use earmark_core::ports::{Fault, LanguageModel};
use earmark_core::reading::{NoAnswer, Prompt};
use parking_lot::Mutex;
use serde_json::Value;
use ureq::http::{StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::completion::{self, Completion};
use super::request::RequestForm;

/// Ollama passes the requests for a model with one of these endings on to its maker's servers.
const CLOUD_MODEL_ENDINGS: [&str; 2] = ["-cloud", ":cloud"];
/// Ollama has this context unless it is told otherwise, and silently drops the start of a longer prompt.
const LOCAL_CONTEXT_TOKENS: usize = 4096;
const REMOTE_CONTEXT_TOKENS: usize = 16_384;
/// llama.cpp, OpenAI and vLLM each refuse a prompt that is too long with one of these.
const FULL_CONTEXT_SIGNS: [&str; 3] =
    ["exceed_context_size", "context_length_exceeded", "maximum context length"];
const ROUTE: &str = "/chat/completions";
/// The longest reply that is asked for is far smaller, so only a server that misbehaves reaches this.
const MAX_REPLY_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Endpoint {
    agent: Agent,
    url: String,
    /// Errors name only the host, because the URL may hold a password.
    host: String,
    model: String,
    key: Option<String>,
    context_tokens: Option<usize>,
    /// The form of the last request that was answered. The next one starts with it.
    form: Arc<Mutex<Option<RequestForm>>>,
}

struct Response {
    status: StatusCode,
    body: Vec<u8>,
}

struct Address {
    url: String,
    host: String,
}

impl Address {
    fn parse(base: &str) -> Result<Self, Fault> {
        let base = base.trim().trim_end_matches('/').trim_end_matches(ROUTE);
        let not_an_address = || Fault("use an address such as http://localhost:11434/v1".to_owned());
        let uri: Uri = base.parse().map_err(|_| not_an_address())?;
        let (Some("http" | "https"), Some(host)) = (uri.scheme_str(), uri.host()) else {
            return Err(not_an_address());
        };
        let version = if uri.path() == "/" { "/v1" } else { "" };
        Ok(Self { url: format!("{base}{version}{ROUTE}"), host: host.to_owned() })
    }
}

impl Endpoint {
    /// Checks that [`Self::new`] would accept `base`. Nothing is sent.
    pub fn check_address(base: &str) -> Result<(), Fault> {
        Address::parse(base).map(drop)
    }

    /// `base` is the address up to and including `/v1`. If it has no path, `/v1` is added.
    pub fn new(base: &str, model: String, key: Option<String>, timeout: Duration) -> Result<Self, Fault> {
        let Address { url, host } = Address::parse(base)?;
        // A proxy cannot reach this computer's loopback, whichever model is asked for there.
        let proxy = if is_loopback(&host) { None } else { Proxy::try_from_env() };
        let agent = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            // Transcripts must go to the address that the user gave, and to no other.
            .max_redirects(0)
            .proxy(proxy)
            .http_status_as_error(false)
            .timeout_global(Some(timeout))
            .build()
            .new_agent();
        Ok(Self { agent, url, host, model, key, context_tokens: None, form: Arc::default() })
    }

    /// The same with another size of context than the usual one.
    #[must_use]
    pub fn with_context_tokens(self, context_tokens: Option<usize>) -> Self {
        Self { context_tokens, ..self }
    }

    fn has_cloud_model(&self) -> bool {
        let model = self.model.trim().to_lowercase();
        CLOUD_MODEL_ENDINGS.iter().any(|ending| model.ends_with(ending))
    }

    fn post(&self, request: &Value) -> Result<Response, ureq::Error> {
        let mut call = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            call = call.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = call.send(request.to_string())?;
        let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
        Ok(Response { status: response.status(), body })
    }

    /// `cause` must not hold the server's own words, because they may quote the transcript.
    fn fault(&self, cause: impl Display) -> Fault {
        Fault(format!("{}: {cause}", self.host))
    }
}

impl LanguageModel for Endpoint {
    fn is_local(&self) -> bool {
        is_loopback(&self.host) && !self.has_cloud_model()
    }

    fn destination(&self) -> String {
        let host = &self.host;
        if self.is_local() {
            format!("{host}, on this computer")
        } else if is_loopback(host) {
            format!(
                "{host}, which passes them on: {} is a cloud model, so they leave this computer",
                self.model
            )
        } else {
            format!("{host}, so they leave this computer")
        }
    }

    fn context_tokens(&self) -> usize {
        self.context_tokens.unwrap_or(if self.is_local() {
            LOCAL_CONTEXT_TOKENS
        } else {
            REMOTE_CONTEXT_TOKENS
        })
    }

    fn reply(&self, prompt: &Prompt) -> Result<String, NoAnswer> {
        let usual = || RequestForm::usual(is_loopback(&self.host), self.context_tokens());
        let mut form = self.form.lock().unwrap_or_else(usual);
        // Each round changes one field for good, so the rounds come to an end.
        loop {
            let request = form.body(&self.model, prompt);
            let Response { status, body } = self.post(&request).map_err(|error| self.fault(error))?;
            let refused = || self.fault(describe_failure(status));
            form = match status {
                StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY => {
                    let complaint = String::from_utf8_lossy(&body);
                    if FULL_CONTEXT_SIGNS.iter().any(|sign| complaint.contains(sign)) {
                        return Err(NoAnswer::CutOff);
                    }
                    form.after_refusal(&complaint).ok_or_else(refused)?
                }
                StatusCode::OK => match completion::read(&body, form.max_tokens()) {
                    Completion::Answer(answer) => {
                        *self.form.lock() = Some(form);
                        return Ok(answer);
                    }
                    Completion::CutOffByReasoning => form.with_room_to_reason().ok_or_else(|| {
                        self.fault(
                            "the model reasoned until the limit on tokens; choose one that reasons less",
                        )
                    })?,
                    Completion::CutOff => return Err(NoAnswer::CutOff),
                    Completion::Unusable(cause) => return Err(self.fault(cause).into()),
                },
                _ => return Err(refused().into()),
            };
        }
    }
}

fn describe_failure(status: StatusCode) -> String {
    let advice = match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => "; check summary_key",
        StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND => "; check summary_url and summary_model",
        _ => "",
    };
    format!("HTTP status {}{advice}", status.as_u16())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url_for(base: &str) -> Result<String, Fault> {
        Ok(Endpoint::new(base, "small".to_owned(), None, Duration::from_secs(1))?.url)
    }

    #[test]
    fn each_usual_way_to_write_the_address_leads_to_the_same_route() {
        for base in [
            "http://localhost:11434",
            "http://localhost:11434/",
            " http://localhost:11434/v1/ ",
            "http://localhost:11434/v1/chat/completions",
        ] {
            assert_eq!(url_for(base).unwrap(), "http://localhost:11434/v1/chat/completions");
        }
        assert_eq!(url_for("https://localhost/api").unwrap(), "https://localhost/api/chat/completions");
    }

    #[test]
    fn a_cloud_model_is_not_local_even_on_loopback() {
        for (base, model, is_local) in [
            ("http://localhost:11434", "qwen2.5:3b", true),
            ("http://[::1]:8080", "cloud-atlas:7b", true),
            ("http://localhost:11434", "gpt-oss:120b-cloud", false),
            ("http://127.0.0.1:11434", "GLM-4.6:Cloud ", false),
            ("https://example.test/v1", "qwen2.5:3b", false),
        ] {
            let endpoint = Endpoint::new(base, model.to_owned(), None, Duration::from_secs(1)).unwrap();
            assert_eq!(endpoint.is_local(), is_local, "{model} at {base}");
            assert_eq!(endpoint.destination().ends_with("they leave this computer"), !is_local);
        }
    }

    #[test]
    fn an_address_that_is_not_http_is_refused() {
        for base in ["", "localhost:11434", "ftp://localhost/v1", "http://"] {
            assert!(url_for(base).is_err(), "{base}");
        }
    }
}
