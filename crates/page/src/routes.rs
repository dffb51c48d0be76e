//! The page's addresses, and which guard stands before each.

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};

use crate::access::{Access, Secrets};
use crate::gateway::Gateway;
use crate::guards::Addresses;
use crate::{assets, gateway, guards};

/// This is just under gRPC's limit for one message, and holds about two minutes of audio.
const MAX_BODY_BYTES: usize = 4_000_000;

pub struct Page {
    socket: PathBuf,
    addresses: Addresses,
    access: Arc<Access>,
}

impl Page {
    /// A page for the daemon on `socket`, to be served at `addresses`. `now` gives epoch milliseconds.
    pub fn new(
        socket: PathBuf,
        addresses: Addresses,
        secrets: Secrets,
        now: impl Fn() -> i64 + Send + Sync + 'static,
    ) -> Self {
        Self { socket, addresses, access: Arc::new(Access::new(secrets, now)) }
    }

    /// The token is in the address's fragment, which a browser sends to no server.
    pub fn url(&self) -> String {
        format!("http://{}/#token={}", self.addresses.usual, self.access.token())
    }

    /// An address that works once. `ticket` must be a new random secret.
    pub fn one_time_url(&self, ticket: String) -> String {
        let url = format!("http://{}/#ticket={ticket}", self.addresses.unguessable);
        self.access.add_ticket(ticket);
        url
    }

    /// An HTML file that sends a browser on to the page, and lets it in.
    pub fn bookmark(&self) -> String {
        let url = format!("http://{}/#token={}", self.addresses.unguessable, self.access.token());
        format!(
            "<!doctype html>\n<title>Earmark</title>\n<meta http-equiv=\"refresh\" content=\"0; url={url}\">\n"
        )
    }

    /// Refuses all further calls, also on connections that are open.
    pub fn revoke(&self) {
        self.access.revoke();
    }

    pub fn has_token(&self, request: &Request) -> bool {
        guards::has_token(&self.access, request)
    }

    pub fn router(self: Arc<Self>) -> Router {
        let gateway = Gateway { socket: self.socket.clone(), access: Arc::clone(&self.access) };
        Router::new()
            .route("/api/{method}", post(gateway::call).with_state(gateway))
            .route_layer(from_fn_with_state(Arc::clone(&self.access), guards::require_token))
            .route("/token", post(redeem_ticket).with_state(Arc::clone(&self.access)))
            .fallback(get(assets::serve))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(from_fn_with_state(self.addresses, guards::require_own_origin))
    }
}

async fn redeem_ticket(State(access): State<Arc<Access>>, ticket: String) -> Response {
    match access.redeem_ticket(&ticket) {
        Some(token) => token.to_owned().into_response(),
        None => guards::unauthorized(),
    }
}
