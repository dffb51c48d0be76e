//! Mutes every live input while the user plays kept audio or reads a passage to enrol a voice.
//!
//! Unlike a pause, this ends no conversation, is never saved, and lasts only as long as its client.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use earmark_core::ports::Clock;
use earmark_core::time::periods::{NEVER, overlap};
use earmark_core::time::{Millis, SECOND};
use parking_lot::Mutex;

/// Sound is still on its way for this long after a program has played it, as to a Bluetooth loudspeaker.
const TAIL: Millis = SECOND;
/// A bridge may send its audio late, so this many past periods are remembered.
const PERIODS_KEPT: usize = 1000;

/// Its clones share one state.
#[derive(Clone)]
pub(crate) struct Muting {
    clock: Arc<dyn Clock>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    holders: usize,
    /// The last one is open while there is a holder.
    periods: VecDeque<Range<Millis>>,
}

/// The inputs are muted until every one of these has been dropped.
pub(crate) struct MuteGuard(Muting);

impl Muting {
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        Self { clock, state: Arc::default() }
    }

    pub fn hold(&self) -> MuteGuard {
        let mut state = self.state.lock();
        if state.holders == 0 {
            if state.periods.len() == PERIODS_KEPT {
                state.periods.pop_front();
            }
            state.periods.push_back(self.clock.now()..NEVER);
        }
        state.holders += 1;
        MuteGuard(self.clone())
    }

    pub fn is_held(&self) -> bool {
        self.state.lock().holders > 0
    }

    /// The muted times that overlap `period`.
    pub fn muted_during(&self, period: &Range<Millis>) -> Vec<Range<Millis>> {
        self.state.lock().periods.iter().filter(|muted| overlap(muted, period)).cloned().collect()
    }
}

impl Drop for MuteGuard {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.holders -= 1;
        if state.holders == 0
            && let Some(period) = state.periods.back_mut()
        {
            period.end = self.0.clock.now() + TAIL;
        }
    }
}
