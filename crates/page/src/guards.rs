//! Middleware that keeps other sites, and other users of this computer, out of the page.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::access::Access;

/// With trusted types, the browser refuses any string as markup. So even a bug in the page cannot run speech.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
const RESPONSE_HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    // What the user has made Earmark forget must not live on in the browser's cache.
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

const PROOF_HEADER: &str = "earmark-proof";

/// Where the page is served.
#[derive(Clone, Copy)]
pub struct Addresses {
    /// On 127.0.0.1, which tunnels and other programs expect.
    pub usual: SocketAddr,
    /// Browsers are sent here. A hostile page could leave a service worker at each port of 127.0.0.1, but not at
    /// each port of every loopback address.
    pub unguessable: SocketAddr,
}

/// Checking the Host defeats DNS rebinding: a site that points its own name at loopback still sends that name.
pub(crate) async fn require_own_origin(
    State(Addresses { usual, unguessable }): State<Addresses>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let own_hosts = [usual.to_string(), unguessable.to_string(), format!("localhost:{}", usual.port())];
    let is_own_origin = own_hosts.into_iter().any(|host| {
        headers.get(header::HOST).is_some_and(|given| *given == host)
            && headers.get(header::ORIGIN).is_none_or(|given| *given == format!("http://{host}"))
    });
    let mut response = if is_own_origin {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "the Host or the Origin is not this page's own").into_response()
    };
    for (name, value) in RESPONSE_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(crate) async fn require_token(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    if !has_token(&access, &request) {
        return unauthorized();
    }
    ([(PROOF_HEADER, access.secrets.proof.clone())], next.run(request).await).into_response()
}

pub(crate) fn has_token(access: &Access, request: &Request) -> bool {
    request.headers().get(header::AUTHORIZATION).is_some_and(|value| access.accepts(value.as_bytes()))
}

pub(crate) fn unauthorized() -> Response {
    (StatusCode::UNAUTHORIZED, "this page needs the address that `earmark ui` gives").into_response()
}
