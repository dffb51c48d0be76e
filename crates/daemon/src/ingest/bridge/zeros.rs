//! Which bridges send nothing but zeros, as one does whose microphone is muted or not permitted.

use std::collections::HashMap;

use earmark_core::speech::audio::{SILENCE_DB, duration_of, level_db};
use earmark_core::time::Millis;
use parking_lot::Mutex;

use crate::ingest::capture_state::ZEROS_TIMEOUT;

/// For each bridge, by its name, how long every sample has been zero.
#[derive(Default)]
pub(crate) struct Zeros(Mutex<HashMap<String, Millis>>);

impl Zeros {
    pub(super) fn count(&self, bridge: &str, samples: &[f32]) {
        let is_all_zeros = level_db(samples) == SILENCE_DB;
        let mut lengths = self.0.lock();
        if is_all_zeros {
            *lengths.entry(bridge.to_owned()).or_default() += duration_of(samples.len() as u64);
        } else {
            lengths.remove(bridge);
        }
    }

    pub(super) fn is_silent(&self, bridge: &str) -> bool {
        self.0.lock().get(bridge).is_some_and(|&length| length >= ZEROS_TIMEOUT)
    }
}
