//! The last failure of a background job, for `status` and the log.

use std::fmt::Display;
use std::sync::Arc;

use parking_lot::Mutex;

use super::signal::Signal;

/// Why one job failed the last time that it ran. It is cleared when the job next succeeds.
#[derive(Clone)]
pub struct LastFailure {
    /// The words before the cause, such as "embedding failed".
    headline: &'static str,
    cause: Arc<Mutex<Option<String>>>,
    pub(crate) changed: Signal,
}

impl LastFailure {
    pub fn new(headline: &'static str) -> Self {
        Self { headline, cause: Arc::default(), changed: Signal::default() }
    }

    /// Records how the job ended. A failure that repeats is logged only once.
    pub fn record<T, E: Display>(&self, outcome: &Result<T, E>) {
        let cause = outcome.as_ref().err().map(E::to_string);
        let previous = std::mem::replace(&mut *self.cause.lock(), cause.clone());
        if cause == previous {
            return;
        }
        if let Some(cause) = cause {
            tracing::error!("{}: {cause}", self.headline);
        }
        self.changed.notify();
    }

    pub fn cause(&self) -> Option<String> {
        self.cause.lock().clone()
    }

    /// The failure as one of the problems that `status` lists.
    pub fn problem(&self) -> Option<String> {
        self.cause().map(|cause| format!("{}: {cause}", self.headline))
    }
}
