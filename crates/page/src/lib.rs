//! The page: the files in `web/`, and a gateway that passes their calls on to the daemon's gRPC service.

mod assets;
mod calls;
mod guard;

use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, header};
use axum::routing::{get, post};
use axum::{Router, middleware};
use parking_lot::Mutex;
use subtle::ConstantTimeEq;

/// Long enough for a browser to start.
const TICKET_LIFE_MS: i64 = 5 * 60_000;
/// Under gRPC's limit for one message: about two minutes of audio.
const MAX_BODY_BYTES: usize = 4_000_000;

pub struct Page {
    socket: PathBuf,
    port: u16,
    token: String,
    /// Each is worth the token, once, until its time.
    tickets: Mutex<Vec<(String, i64)>>,
    /// In epoch milliseconds.
    now: Box<dyn Fn() -> i64 + Send + Sync>,
}

impl Page {
    /// For the daemon on `socket`, to be served on loopback at `port`.
    pub fn new(
        socket: PathBuf,
        port: u16,
        token: String,
        now: impl Fn() -> i64 + Send + Sync + 'static,
    ) -> Self {
        Self { socket, port, token, tickets: Mutex::default(), now: Box::new(now) }
    }

    /// The secret is in the fragment, which a browser sends to no server.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/#token={}", self.port, self.token)
    }

    pub fn one_time_url(&self, ticket: String) -> String {
        let (url, now) = (format!("http://127.0.0.1:{}/#ticket={ticket}", self.port), (self.now)());
        let mut tickets = self.tickets.lock();
        tickets.retain(|&(_, until)| now < until);
        tickets.push((ticket, now + TICKET_LIFE_MS));
        url
    }

    pub fn has_token(&self, request: &Request) -> bool {
        let given = request
            .headers()
            .get(header::AUTHORIZATION)
            .and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
        given.is_some_and(|given| given.ct_eq(self.token.as_bytes()).into())
    }

    pub fn router(self: Arc<Self>) -> Router {
        Router::new()
            .route("/api/{method}", post(calls::call))
            .route_layer(middleware::from_fn_with_state(Arc::clone(&self), guard::require_token))
            .route("/token", post(redeem))
            .fallback(get(assets::serve))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(middleware::from_fn_with_state(Arc::clone(&self), guard::require_own_origin))
            .with_state(self)
    }
}

async fn redeem(State(page): State<Arc<Page>>, given: String) -> Result<String, (StatusCode, &'static str)> {
    let is_given = |(ticket, _): &mut (String, i64)| ticket.as_bytes().ct_eq(given.as_bytes()).into();
    match page.tickets.lock().extract_if(.., is_given).next() {
        Some((_, until)) if (page.now)() < until => Ok(page.token.clone()),
        _ => Err(guard::NO_TOKEN),
    }
}
