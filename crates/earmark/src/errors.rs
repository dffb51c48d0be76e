//! How a failure is worded, and which exit code it gives.

use std::io::{self, ErrorKind};

use tonic::{Code, Status};

use crate::cli::Names;

/// The command was called wrongly, in a way that shows only after parsing.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongUsage(String);

impl WrongUsage {
    pub fn new(message: impl ToString) -> Self {
        Self(message.to_string())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExitCode {
    Success = 0,
    Failure = 1,
    WrongUsage = 2,
}

impl ExitCode {
    pub fn of(error: &anyhow::Error, invalid_argument_is_wrong_usage: bool) -> Self {
        let is_invalid_argument =
            error.downcast_ref::<Status>().is_some_and(|status| status.code() == Code::InvalidArgument);
        if error.is::<WrongUsage>() || (is_invalid_argument && invalid_argument_is_wrong_usage) {
            Self::WrongUsage
        } else {
            Self::Failure
        }
    }
}

/// Whether the program that reads the output, such as `head`, has stopped reading.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// The error and its causes, on one line.
pub fn describe(error: &anyhow::Error, names: &Names) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        let Some(status) = cause.downcast_ref::<Status>() else {
            parts.push(cause.to_string());
            continue;
        };
        parts.push(earmark_api::explain_with_names(status, |name| names.spell(name)));
        // What lies under a status is the transport's detail, which has now been put into words.
        break;
    }
    parts.join(": ")
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    #[test]
    fn an_invalid_argument_is_wrong_usage_only_where_the_command_says_so() {
        let invalid = anyhow!(Status::invalid_argument("no"));
        assert_eq!(ExitCode::of(&invalid, true), ExitCode::WrongUsage);
        assert_eq!(ExitCode::of(&invalid, false), ExitCode::Failure);
        assert_eq!(ExitCode::of(&anyhow!(Status::not_found("no")), true), ExitCode::Failure);
        assert_eq!(ExitCode::of(&anyhow!(WrongUsage::new("no")), false), ExitCode::WrongUsage);
    }

    #[test]
    fn a_status_is_described_by_its_message_after_its_context() {
        let error = anyhow!(Status::not_found("it is gone")).context("talk.wav");
        assert_eq!(describe(&error, &Names::default()), "talk.wav: it is gone");
    }
}
