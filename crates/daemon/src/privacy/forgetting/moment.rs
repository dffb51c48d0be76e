//! How far speech and saving had come when a request to forget was made. A preview hands this to its caller, so that
//! the request which confirms it has the same end.

use std::collections::BTreeMap;

use earmark_core::message;
use earmark_core::model::ids::Revision;
use earmark_core::model::memory::Memory;
use earmark_core::time::Millis;
use serde::{Deserialize, Serialize};

use crate::runtime::error::{Error, Result};

#[derive(Serialize, Deserialize)]
pub(super) struct Moment {
    pub time: Millis,
    pub revision: Revision,
    /// For each bridge whose clock is ahead, the capture time that its audio had reached.
    pub bridges_ahead: BTreeMap<String, Millis>,
}

impl Moment {
    pub fn parse(text: &str) -> Result<Self> {
        let is_possible = |time: Millis| jiff::Timestamp::from_millisecond(time).is_ok();
        serde_json::from_str(text)
            .ok()
            .filter(|moment: &Self| {
                is_possible(moment.time) && moment.bridges_ahead.values().copied().all(is_possible)
            })
            .ok_or_else(|| {
                Error::invalid(message!(
                    "[preview] is not from a dry run; copy it unchanged, or leave it out"
                ))
            })
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("numbers and names are always valid JSON")
    }

    /// This moment by the clock of the memory's device.
    pub fn end_for(&self, memory: &Memory) -> Millis {
        memory.device.as_ref().and_then(|device| self.bridges_ahead.get(device)).copied().unwrap_or(self.time)
    }
}
