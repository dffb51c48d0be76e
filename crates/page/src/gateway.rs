//! `POST /api/METHOD` calls that gRPC method. Messages are JSON, but audio and files are sent as plain bytes.

use std::path::PathBuf;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use earmark_api::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio_stream::StreamExt;
use tonic::{Code, Status, Streaming};

use crate::access::Access;

#[derive(Clone)]
pub(crate) struct Gateway {
    pub socket: PathBuf,
    pub access: Arc<Access>,
}

/// Enroll's body is the audio, so its other arguments come in the query string.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct EnrollOptions {
    name: String,
    replace: bool,
}

pub(crate) async fn call(
    State(Gateway { socket, access }): State<Gateway>,
    Path(method): Path<String>,
    Query(enroll_options): Query<EnrollOptions>,
    body: Bytes,
) -> Response {
    let outcome = match connect(&socket).await {
        Ok(daemon) => forward(daemon, access, &method, enroll_options, &body).await,
        Err(error) => Err(Status::unavailable(error.to_string())),
    };
    outcome.unwrap_or_else(|status| (http_status(status.code()), explain(&status)).into_response())
}

fn http_status(code: Code) -> StatusCode {
    match code {
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Internal | Code::Unavailable | Code::Unknown => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_REQUEST,
    }
}

/// Only the methods that the page uses are here, so that its token cannot make a backup or more tokens.
async fn forward(
    mut daemon: Client,
    access: Arc<Access>,
    method: &str,
    enroll_options: EnrollOptions,
    body: &[u8],
) -> Result<Response, Status> {
    match method {
        "GetStatus" => to_json(daemon.get_status(GetStatusRequest {}).await?),
        "ListMemory" => to_json(daemon.list_memory(from_json::<ListMemoryRequest>(body)?).await?),
        "SearchMemory" => to_json(daemon.search_memory(from_json::<SearchMemoryRequest>(body)?).await?),
        "FetchTranscript" => {
            to_json(daemon.fetch_transcript(from_json::<FetchTranscriptRequest>(body)?).await?)
        }
        "QueryMemory" => to_json(daemon.query_memory(from_json::<QueryMemoryRequest>(body)?).await?),
        "ListCommitments" => {
            to_json(daemon.list_commitments(from_json::<ListCommitmentsRequest>(body)?).await?)
        }
        "ListLaterMemories" => {
            to_json(daemon.list_later_memories(from_json::<ListLaterMemoriesRequest>(body)?).await?)
        }
        "EditCommitment" => to_json(daemon.edit_commitment(from_json::<EditCommitmentRequest>(body)?).await?),
        "Ask" => to_json(daemon.ask(from_json::<AskRequest>(body)?).await?),
        "ListStatements" => to_json(daemon.list_statements(from_json::<ListStatementsRequest>(body)?).await?),
        "RejectStatement" => {
            to_json(daemon.reject_statement(from_json::<RejectStatementRequest>(body)?).await?)
        }
        "GetPerson" => to_json(daemon.get_person(from_json::<GetPersonRequest>(body)?).await?),
        "SetOtherName" => to_json(daemon.set_other_name(from_json::<SetOtherNameRequest>(body)?).await?),
        "GetWeekReview" => to_json(daemon.get_week_review(from_json::<GetWeekRequest>(body)?).await?),
        "CorrectLine" => to_json(daemon.correct_line(from_json::<CorrectLineRequest>(body)?).await?),
        "CorrectWords" => to_json(daemon.correct_words(from_json::<CorrectWordsRequest>(body)?).await?),
        "SplitMemory" => to_json(daemon.split_memory(from_json::<SplitMemoryRequest>(body)?).await?),
        "EditMemory" => to_json(daemon.edit_memory(from_json::<EditMemoryRequest>(body)?).await?),
        "ListPeople" => to_json(daemon.list_people(from_json::<ListPeopleRequest>(body)?).await?),
        "NameVoice" => to_json(daemon.name_voice(from_json::<NameVoiceRequest>(body)?).await?),
        "RenamePerson" => to_json(daemon.rename_person(from_json::<RenamePersonRequest>(body)?).await?),
        "RemovePerson" => to_json(daemon.remove_person(from_json::<RemovePersonRequest>(body)?).await?),
        "IgnorePerson" => to_json(daemon.ignore_person(from_json::<IgnorePersonRequest>(body)?).await?),
        "Undo" => to_json(daemon.undo(from_json::<UndoRequest>(body)?).await?),
        "End" => to_json(daemon.end(EndRequest {}).await?),
        "Pause" => to_json(daemon.pause(from_json::<PauseRequest>(body)?).await?),
        "Resume" => to_json(daemon.resume(ResumeRequest {}).await?),
        "MarkLine" => to_json(daemon.mark_line(from_json::<MarkLineRequest>(body)?).await?),
        "Retitle" => to_json(daemon.retitle(from_json::<RetitleRequest>(body)?).await?),
        "Forget" => to_json(daemon.forget(from_json::<ForgetRequest>(body)?).await?),
        "ListProfiles" => to_json(daemon.list_profiles(ListProfilesRequest {}).await?),
        "RemoveProfile" => to_json(daemon.remove_profile(from_json::<RemoveProfileRequest>(body)?).await?),
        "CheckVoice" => to_json(daemon.check_voice(CheckVoiceRequest { audio: body.to_vec() }).await?),
        "Enroll" => {
            let EnrollOptions { name, replace } = enroll_options;
            let request =
                EnrollRequest { audio: body.to_vec(), last: true, name, replace, only_if_alike: false };
            to_json(daemon.enroll(tokio_stream::once(request)).await?)
        }
        "Share" => {
            let mut replies = daemon.share(from_json::<ShareRequest>(body)?).await?.into_inner();
            let mut file = Vec::new();
            while let Some(reply) = replies.message().await? {
                file.extend(reply.data);
            }
            Ok(file.into_response())
        }
        "PlayAudio" => {
            let mut replies = daemon.play_audio(from_json::<PlayAudioRequest>(body)?).await?.into_inner();
            // An error comes in place of the first reply, and must become the status of the response.
            let first = replies.message().await?.unwrap_or_default();
            let audio =
                tokio_stream::once(Ok(first)).chain(replies).map(|reply| reply.map(|reply| reply.audio));
            Ok(Body::from_stream(audio).into_response())
        }
        "Watch" => Ok(to_json_lines(daemon.watch(WatchRequest {}).await?.into_inner(), access)),
        "Mute" => Ok(to_json_lines(daemon.mute(MuteRequest {}).await?.into_inner(), access)),
        _ => Err(Status::not_found("the page has no such method")),
    }
}

fn from_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Status> {
    serde_json::from_slice(body)
        .map_err(|error| Status::invalid_argument(format!("the request cannot be read: {error}")))
}

fn to_json(reply: tonic::Response<impl Serialize>) -> Result<Response, Status> {
    Ok(([(header::CONTENT_TYPE, "application/json")], json_line(reply.get_ref())?).into_response())
}

/// For a call that has no end of its own. Revoking the page ends it.
fn to_json_lines(replies: Streaming<impl Serialize + 'static>, access: Arc<Access>) -> Response {
    let lines = replies.take_while(move |_| !access.is_revoked()).map(|reply| json_line(&reply?));
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response()
}

fn json_line(reply: &impl Serialize) -> Result<String, Status> {
    let json = serde_json::to_string(reply).map_err(|error| Status::internal(error.to_string()))?;
    Ok(json + "\n")
}
