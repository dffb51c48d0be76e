//! The daemon's errors as gRPC and HTTP statuses.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use earmark_core::ArgumentError::{Invalid, OutOfRange};
use tonic::{Code, Status};

use crate::runtime::error::Error;

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Argument(Invalid(_)) => Code::InvalidArgument,
            Error::Argument(OutOfRange(_)) => Code::OutOfRange,
            Error::NotFound(_) => Code::NotFound,
            Error::Conflict(_) => Code::AlreadyExists,
            Error::Fault(_) => Code::FailedPrecondition,
            Error::Exhausted(_) => Code::ResourceExhausted,
            Error::Revoked => Code::Unauthenticated,
            Error::Interrupted => Code::Aborted,
            Error::Store(_) | Error::Io { .. } => Code::Internal,
        };
        let mut status = Self::new(code, error.to_string());
        if let Error::Argument(Invalid(message) | OutOfRange(message)) | Error::NotFound(message) = error {
            earmark_api::mark_names(&mut status, &message.names);
        }
        status
    }
}

/// The response for a client that does not speak gRPC.
pub(super) fn http_response(status: &Status) -> Response {
    let code = match status.code() {
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::InvalidArgument => StatusCode::BAD_REQUEST,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (code, status.message().to_owned()).into_response()
}
