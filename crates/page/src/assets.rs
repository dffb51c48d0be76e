//! The page's files, which are compiled in. They hold none of the user's data, so they need no token.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

struct Asset {
    name: &'static str,
    text: &'static str,
}

macro_rules! assets {
    ($($name:literal),* $(,)?) => {
        &[$(Asset { name: $name, text: include_str!(concat!("../web/", $name)) }),*]
    };
}

const ASSETS: &[Asset] = assets![
    "access.js",
    "actions/commitment.js",
    "actions/enrol.js",
    "actions/forget.js",
    "actions/line.js",
    "actions/person.js",
    "actions/share.js",
    "actions/undo.js",
    "actions/words.js",
    "api.js",
    "cards.js",
    "commitments.js",
    "dialog.js",
    "dom.js",
    "fields.js",
    "focus.js",
    "icon.svg",
    "index.html",
    "live.js",
    "main.js",
    "messages.js",
    "microphone.js",
    "muting.js",
    "player.js",
    "recorder.js",
    "redraw.js",
    "replacement.js",
    "rows.js",
    "sections.js",
    "statements.js",
    "style/base.css",
    "style/lists.css",
    "style/transcript.css",
    "style/views.css",
    "tap.js",
    "text.js",
    "time.js",
    "timeline.js",
    "transcript.js",
    "views/answer.js",
    "views/controls.js",
    "views/day.js",
    "views/days.js",
    "views/matter.js",
    "views/memory.js",
    "views/now.js",
    "views/people.js",
    "views/person.js",
    "views/promises.js",
    "views/search.js",
    "views/voice.js",
    "views/week.js",
    "views/welcome.js",
    "watching.js",
];

pub(crate) async fn serve(uri: Uri) -> Response {
    let wanted = match uri.path().strip_prefix('/') {
        None | Some("") => "index.html",
        Some(name) => name,
    };
    let Some(asset) = ASSETS.iter().find(|asset| asset.name == wanted) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let content_type = match asset.name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, content_type)], asset.text).into_response()
}
