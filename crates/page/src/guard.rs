//! Keeps other sites, and other users of this computer, out.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::Page;

pub(crate) const NO_TOKEN: (StatusCode, &str) =
    (StatusCode::UNAUTHORIZED, "this page needs the address that `earmark ui` gives");

/// Trusted types make the browser refuse any string as markup, so a slip in the page cannot run speech.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    // What is forgotten must not live on in the browser's cache.
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// A site that points its own name at loopback still sends that name as the Host.
pub(crate) async fn require_own_origin(
    State(page): State<Arc<Page>>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let is_own = ["127.0.0.1", "localhost"].iter().any(|name| {
        let host = format!("{name}:{}", page.port);
        headers.get(header::HOST).is_some_and(|given| *given == host)
            && headers.get(header::ORIGIN).is_none_or(|given| *given == format!("http://{host}"))
    });
    let mut response = match is_own {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "the Host or the Origin is not this page's own").into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(crate) async fn require_token(State(page): State<Arc<Page>>, request: Request, next: Next) -> Response {
    if page.has_token(&request) { next.run(request).await } else { NO_TOKEN.into_response() }
}
