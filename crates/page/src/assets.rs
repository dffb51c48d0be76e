//! The page's files, which are compiled in. They hold nothing of the user's, so they need no token.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../web/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "style/base.css",
    "style/views.css",
    "actions.js",
    "api.js",
    "cards.js",
    "dialog.js",
    "dom.js",
    "live.js",
    "main.js",
    "microphone.js",
    "tap.js",
    "time.js",
    "transcript.js",
    "views/days.js",
    "views/memory.js",
    "views/now.js",
    "views/search.js",
    "views/voice.js",
    "views/welcome.js",
];

pub(crate) async fn serve(uri: Uri) -> Response {
    let wanted = uri.path().strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
    let Some(&(name, text)) = FILES.iter().find(|(name, _)| *name == wanted) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], text).into_response()
}
