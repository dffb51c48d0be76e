//! Who may call what over TCP, and how often.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::Response;
use earmark_api::TOKEN_HEADER;
use earmark_core::model::access::TokenRole;
use earmark_core::ports::Clock;
use earmark_core::time::{Millis, SECOND};
use parking_lot::Mutex;
use tonic::Status;

use super::connections::mark_authenticated;
use super::errors::http_response;
use crate::library::Library;
use crate::runtime::error::{Error, Result};

pub(super) const WEBSOCKET_PATH: &str = "/v1/listen";
pub(super) const NO_TOKEN: &str = "send \"authorization: Bearer TOKEN\"; `earmark tokens create` makes one";

const CALLS_PER_SECOND: i64 = 20;
/// How many calls a token that has been idle may make at once.
const BURST_CALLS: i64 = 100;
/// The methods that a `read` token may call. Every method that is not listed needs the role `full`.
const READ_METHODS: [&str; 16] = [
    "GetContext",
    "ListMemory",
    "SearchMemory",
    "FetchTranscript",
    "QueryMemory",
    "RecallContext",
    "ListCommitments",
    "ListLaterMemories",
    "ListStatements",
    "GetPerson",
    "GetDay",
    "GetWeek",
    "GetWeekReview",
    "GetStatus",
    "Watch",
    "Export",
];
const LOCAL_METHODS: [&str; 5] = ["OpenPage", "ClosePage", "CreateToken", "ListTokens", "RevokeToken"];

/// Who made a request.
#[derive(Clone)]
pub(super) enum Caller {
    /// A client of the Unix socket, which only the user can open.
    Local,
    Token {
        name: String,
        secret: String,
    },
}

impl Caller {
    pub fn of<T>(request: &tonic::Request<T>) -> Self {
        request.extensions().get().cloned().unwrap_or(Self::Local)
    }

    pub fn token_name(&self) -> Option<&str> {
        match self {
            Self::Local => None,
            Self::Token { name, .. } => Some(name),
        }
    }

    /// A call that lasts checks this now and then, so that revoking its token ends it.
    pub fn check_not_revoked(&self, library: &Library) -> Result<()> {
        if let Self::Token { secret, .. } = self
            && library.read(|store| store.token(secret))?.is_none()
        {
            return Err(Error::Revoked);
        }
        Ok(())
    }
}

/// What a port lets its callers do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    ByRole,
    /// The port is not encrypted, so it is only for tokens that cannot read what is stored.
    WebSocketOnly,
    /// On the Unix socket, only a request that is made for the holder of a token is limited.
    Local,
}

pub(super) struct Authenticator {
    access: Access,
    library: Library,
    clock: Arc<dyn Clock>,
    /// By the name of the token.
    rate_limits: Mutex<HashMap<String, RateLimit>>,
}

impl Authenticator {
    pub fn new(library: Library, clock: Arc<dyn Clock>, access: Access) -> Self {
        Self { access, library, clock, rate_limits: Mutex::default() }
    }

    fn admit(&self, request: &Request) -> Result<Caller, Status> {
        let secret = match (self.access, request.headers().get(TOKEN_HEADER)) {
            (Access::Local, None) => return Ok(Caller::Local),
            (Access::Local, Some(token)) => String::from_utf8_lossy(token.as_bytes()).into_owned(),
            _ => secret_of(request).ok_or_else(|| Status::unauthenticated(NO_TOKEN))?,
        };
        let token = self.library.read(|store| store.token(&secret)).map_err(Error::from)?;
        let token = token.ok_or_else(|| Status::unauthenticated("the token is unknown, or was revoked"))?;
        mark_authenticated(request);
        if !self.rate_limits.lock().entry(token.name.clone()).or_default().allows_call(self.clock.now()) {
            return Err(Status::resource_exhausted(format!(
                "a token may make {CALLS_PER_SECOND} calls a second; slow down"
            )));
        }
        let path = request.uri().path();
        if self.access == Access::WebSocketOnly && (token.role != TokenRole::Send || path != WEBSOCKET_PATH) {
            return Err(Status::permission_denied(format!(
                "this port is not encrypted, so it has only {WEBSOCKET_PATH}, for tokens with the role send"
            )));
        }
        check_role(token.role, path)?;
        Ok(Caller::Token { name: token.name, secret })
    }
}

/// A leaky bucket: each call adds the same length of time to it, and it drains as time passes.
#[derive(Default)]
struct RateLimit {
    empty_at: Millis,
}

impl RateLimit {
    fn allows_call(&mut self, now: Millis) -> bool {
        const CALL_COST: Millis = SECOND / CALLS_PER_SECOND;
        let full = now + BURST_CALLS * CALL_COST;
        // The upper bound keeps a clock that was set back from locking the token out.
        self.empty_at = self.empty_at.clamp(now, full);
        if self.empty_at + CALL_COST > full {
            return false;
        }
        self.empty_at += CALL_COST;
        true
    }
}

/// The middleware that refuses a request, or passes it on with its [`Caller`].
pub(super) async fn check(
    State(authenticator): State<Arc<Authenticator>>,
    mut request: Request,
    next: Next,
) -> Response {
    let content_type = request.headers().get(header::CONTENT_TYPE);
    let is_grpc = content_type.is_some_and(|value| value.as_bytes().starts_with(b"application/grpc"));
    match authenticator.admit(&request) {
        Ok(caller) => {
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(status) if is_grpc => status.into_http(),
        Err(status) => http_response(&status),
    }
}

/// The token may be in the address too, because some WebSocket clients cannot set headers.
fn secret_of(request: &Request) -> Option<String> {
    let in_query = || Query::<HashMap<String, String>>::try_from_uri(request.uri()).ok()?.0.remove("token");
    bearer_secret(request).or_else(in_query)
}

pub(super) fn bearer_secret(request: &Request) -> Option<String> {
    let (scheme, secret) = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim().to_owned())
}

fn check_role(role: TokenRole, path: &str) -> Result<(), Status> {
    let (service, method) = path.rsplit_once('/').unwrap_or_default();
    let needed = match service {
        "/earmark.v1.Earmark" if LOCAL_METHODS.contains(&method) => {
            return Err(Status::permission_denied(
                "tokens and the page are managed only on the daemon's own computer",
            ));
        }
        "/earmark.v1.Earmark" if READ_METHODS.contains(&method) => TokenRole::Read,
        "/earmark.v1.Ingest" => TokenRole::Send,
        _ if path == WEBSOCKET_PATH => TokenRole::Send,
        _ if service.starts_with("/grpc.health.") || service.starts_with("/grpc.reflection.") => {
            return Ok(());
        }
        _ => TokenRole::Full,
    };
    if role == needed || role == TokenRole::Full {
        return Ok(());
    }
    Err(Status::permission_denied(format!(
        "this needs a token with the role {}, not {}",
        needed.name(),
        role.name()
    )))
}

#[cfg(test)]
mod tests {
    use earmark_core::time::DAY;

    use super::*;

    #[test]
    fn a_token_gets_one_burst_and_then_its_rate_even_after_the_clock_is_set_back() {
        let mut limit = RateLimit::default();
        let mut allowed_at = |now| (0..1000).filter(|_| limit.allows_call(now)).count();
        assert_eq!([DAY, DAY + SECOND, 0, SECOND].map(&mut allowed_at), [100, 20, 0, 20]);
    }
}
