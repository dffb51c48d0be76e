//! Lets a request wait until what it saved can be found by meaning.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use earmark_core::model::ids::Revision;
use earmark_core::ports::{Clock, TextEncoder};
use earmark_core::time::{Millis, SECOND};

use crate::library::Library;
use crate::runtime::error::{Error, Result};
use crate::runtime::last_failure::LastFailure;
use crate::runtime::models::ModelSlot;
use crate::runtime::signal::Shutdown;

/// Reading the text model from the disk takes a few seconds. A load that lasts longer than this is a download.
const LOAD_TIMEOUT: Millis = 15 * SECOND;
const LOAD_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// How the text model gets loaded.
#[derive(Clone, Copy)]
pub(crate) enum ModelLoading {
    /// A daemon's thread began to load it at this uptime.
    InBackgroundSince(Millis),
    /// A command loads it when it first needs it, and shows the user the download.
    OnDemand,
}

#[derive(Clone)]
pub(crate) struct EmbeddingProgress {
    pub library: Library,
    pub clock: Arc<dyn Clock>,
    pub text_model: ModelSlot<dyn TextEncoder>,
    pub loading: ModelLoading,
    pub failure: LastFailure,
    pub shutdown: Shutdown,
}

impl EmbeddingProgress {
    /// Waits until what was saved in `revisions` can be found by meaning. Returns a warning if it cannot be.
    pub fn wait_for(&self, revisions: RangeInclusive<Revision>) -> Result<Option<String>> {
        let waiter = self.shutdown.waiter(&[self.library.changed(), &self.failure.changed]);
        while self.library.read(|store| store.count_to_embed(revisions.clone()))? > 0 {
            if let Err(fault) = self.text_model.load() {
                return Ok(Some(words_only_warning(&fault.0)));
            }
            if let Some(cause) = self.failure.cause() {
                return Ok(Some(words_only_warning(&cause)));
            }
            if self.shutdown.is_requested() {
                return Err(Error::Interrupted);
            }
            waiter.wait(Duration::MAX);
        }
        Ok(None)
    }

    /// Like [`Self::wait_for`], but it does not wait for a daemon to download the model.
    pub fn wait_unless_downloading(&self, revisions: RangeInclusive<Revision>) -> Result<Option<String>> {
        if let ModelLoading::InBackgroundSince(_) = self.loading {
            self.wait_for_load();
            match self.text_model.outcome() {
                None => return Ok(Some(words_only_warning("the text model is still loading"))),
                Some(Err(fault)) => return Ok(Some(words_only_warning(&fault.0))),
                Some(Ok(_)) => {}
            }
        }
        self.wait_for(revisions)
    }

    /// Waits while a daemon that has just started reads the text model from the disk. A command loads it now.
    pub fn wait_for_load(&self) {
        let ModelLoading::InBackgroundSince(began) = self.loading else {
            // Without the model, the search goes by words, and says so.
            self.text_model.load().ok();
            return;
        };
        let waiter = self.shutdown.waiter(&[self.text_model.load_ended()]);
        while self.text_model.outcome().is_none()
            && self.clock.uptime() - began < LOAD_TIMEOUT
            && !self.shutdown.is_requested()
        {
            waiter.wait(LOAD_CHECK_INTERVAL);
        }
    }

    /// Runs a `change` of stored words, and waits for their vectors. Returns its result, and any warnings.
    pub fn after<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<(T, Vec<String>)> {
        let before = self.library.read(|store| store.revision())?;
        let value = change()?;
        let after = self.library.read(|store| store.revision())?;
        let warning =
            if after > before { self.wait_unless_downloading(before.next()..=after)? } else { None };
        Ok((value, Vec::from_iter(warning)))
    }
}

fn words_only_warning(cause: &str) -> String {
    format!("for now it can be found only by its words, since {cause}")
}
