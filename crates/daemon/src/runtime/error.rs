//! What can go wrong in the daemon.

use earmark_core::ports::Fault;
use earmark_core::{ArgumentError, Message};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Argument(#[from] ArgumentError),
    /// The request asks for something that is not stored.
    #[error("{0}")]
    NotFound(Message),
    /// The request conflicts with something that exists or is running.
    #[error("{0}")]
    Conflict(String),
    /// A model or a device is not usable.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// A stated limit is reached.
    #[error("{0}")]
    Exhausted(String),
    #[error("the token was revoked")]
    Revoked,
    #[error("the upload ended early, or the daemon is stopping; run the command again")]
    Interrupted,
    #[error(transparent)]
    Store(#[from] earmark_store::Error),
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: std::io::Error },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn invalid(message: impl Into<Message>) -> Self {
        ArgumentError::Invalid(message.into()).into()
    }

    pub(crate) fn out_of_range(message: impl Into<Message>) -> Self {
        ArgumentError::OutOfRange(message.into()).into()
    }

    pub(crate) fn not_found(message: impl Into<Message>) -> Self {
        Self::NotFound(message.into())
    }

    pub(crate) fn io(action: impl Into<String>) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::Io { action: action.into(), cause }
    }
}
