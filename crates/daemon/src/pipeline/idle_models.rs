//! Takes the speech models out of memory while they have no work.

use std::sync::Arc;

use earmark_core::ports::{Clock, Transcriber};
use earmark_core::time::{MINUTE, Millis};

use crate::runtime::models::ModelSlot;

/// A model is unloaded once it has had no work for a whole period of this length. That is longer than the pause
/// that ends a conversation, so only the first line of a new one waits the few seconds for a load.
const IDLE_PERIOD: Millis = 5 * MINUTE;

pub(crate) struct IdleModels {
    pub clock: Arc<dyn Clock>,
    pub transcribers: Vec<ModelSlot<dyn Transcriber>>,
    pub return_freed_memory: fn(),
    /// It is an uptime.
    pub period_began: Millis,
}

impl IdleModels {
    pub fn unload_if_due(&mut self) {
        let now = self.clock.uptime();
        if now - self.period_began < IDLE_PERIOD {
            return;
        }
        self.period_began = now;
        for transcriber in self.transcribers.iter().filter_map(ModelSlot::ready) {
            transcriber.unload_if_idle();
        }
        (self.return_freed_memory)();
    }
}
