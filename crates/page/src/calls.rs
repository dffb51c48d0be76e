//! `POST /api/METHOD` is that gRPC method, with its messages as JSON. Audio and files go as they are.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use earmark_api::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_stream::StreamExt;
use tonic::{Code, Status};

use crate::Page;

#[derive(serde::Deserialize)]
pub(crate) struct Enrolling {
    name: Option<String>,
    replace: Option<bool>,
}

pub(crate) async fn call(
    State(page): State<Arc<Page>>,
    Path(method): Path<String>,
    Query(enrolling): Query<Enrolling>,
    body: Bytes,
) -> Response {
    forward(&page, &method, enrolling, &body).await.unwrap_or_else(|status| {
        let code = match status.code() {
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::Internal | Code::Unavailable | Code::Unknown => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        (code, explain(&status)).into_response()
    })
}

/// Only what the page uses: its token is not worth a backup, or more tokens.
async fn forward(page: &Page, method: &str, enrolling: Enrolling, body: &[u8]) -> Result<Response, Status> {
    let mut daemon = connect(&page.socket).await.map_err(|error| Status::unavailable(error.to_string()))?;
    match method {
        "GetStatus" => json(daemon.get_status(GetStatusRequest {}).await),
        "ListMemory" => json(daemon.list_memory(read::<ListMemoryRequest>(body)?).await),
        "SearchMemory" => json(daemon.search_memory(read::<SearchMemoryRequest>(body)?).await),
        "FetchTranscript" => json(daemon.fetch_transcript(read::<FetchTranscriptRequest>(body)?).await),
        "QueryMemory" => json(daemon.query_memory(read::<QueryMemoryRequest>(body)?).await),
        "End" => json(daemon.end(EndRequest {}).await),
        "Pause" => json(daemon.pause(read::<PauseRequest>(body)?).await),
        "Resume" => json(daemon.resume(ResumeRequest {}).await),
        "MarkLine" => json(daemon.mark_line(read::<MarkLineRequest>(body)?).await),
        "Retitle" => json(daemon.retitle(read::<RetitleRequest>(body)?).await),
        "Forget" => json(daemon.forget(read::<ForgetRequest>(body)?).await),
        "ListProfiles" => json(daemon.list_profiles(ListProfilesRequest {}).await),
        "RemoveProfile" => json(daemon.remove_profile(read::<RemoveProfileRequest>(body)?).await),
        "CheckVoice" => json(daemon.check_voice(CheckVoiceRequest { audio: body.to_vec() }).await),
        "Enroll" => {
            let (name, replace) = (enrolling.name.unwrap_or_default(), enrolling.replace.unwrap_or(false));
            json(
                daemon
                    .enroll(tokio_stream::once(EnrollRequest {
                        audio: body.to_vec(),
                        last: true,
                        name,
                        replace,
                    }))
                    .await,
            )
        }
        "Share" => {
            let pieces = daemon.share(read::<ShareRequest>(body)?).await?.into_inner();
            let pieces: Vec<_> = pieces.collect::<Result<_, _>>().await?;
            Ok(Vec::from_iter(pieces.into_iter().flat_map(|piece| piece.data)).into_response())
        }
        "Watch" => {
            let lines = daemon.watch(WatchRequest {}).await?.into_inner().map(|reply| line_of(&reply?));
            Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response())
        }
        _ => Err(Status::not_found("the page has no such method")),
    }
}

fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T, Status> {
    serde_json::from_slice(body)
        .map_err(|error| Status::invalid_argument(format!("the request cannot be read: {error}")))
}

fn line_of(reply: &impl Serialize) -> Result<String, Status> {
    serde_json::to_string(reply).map(|line| line + "\n").map_err(|error| Status::internal(error.to_string()))
}

fn json<T: Serialize>(reply: Result<tonic::Response<T>, Status>) -> Result<Response, Status> {
    Ok(([(header::CONTENT_TYPE, "application/json")], line_of(reply?.get_ref())?).into_response())
}
