//! Lets only callers with a token through to an MCP server that runs in another process than the daemon.
//!
//! The daemon stays the only judge of tokens. It is asked here for each request, and again with each call of a tool.

use std::path::PathBuf;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use earmark_api::{GetStatusRequest, TOKEN_HEADER, on_behalf_of};
use tonic::{Code, Status};

use super::auth::{NO_TOKEN, bearer_secret};
use super::connections::mark_authenticated;
use super::errors::http_response;

/// The state is the daemon's socket.
pub(super) async fn check(State(socket): State<PathBuf>, mut request: Request, next: Next) -> Response {
    let Some(secret) = bearer_secret(&request).and_then(|secret| HeaderValue::try_from(secret).ok()) else {
        return refusal(&Status::unauthenticated(NO_TOKEN));
    };
    let Ok(mut daemon) = earmark_api::connect(&socket).await else {
        return (StatusCode::SERVICE_UNAVAILABLE, "Earmark's daemon is not running").into_response();
    };
    if let Err(status) = daemon.get_status(on_behalf_of(Some(&secret), GetStatusRequest {})).await {
        return refusal(&status);
    }
    mark_authenticated(&request);
    request.headers_mut().insert(TOKEN_HEADER, secret);
    next.run(request).await
}

fn refusal(status: &Status) -> Response {
    let mut response = http_response(status);
    if status.code() == Code::Unauthenticated {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}
