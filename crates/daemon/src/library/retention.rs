//! How far back memories are kept.

use std::sync::Arc;

use earmark_core::ports::Clock;
use earmark_core::time::trusted::ClockHistory;
use earmark_core::time::{Millis, Window};
use parking_lot::Mutex;

use super::handle::Library;
use crate::runtime::error::Result;

/// Its clones share one history of the clock.
#[derive(Clone)]
pub(crate) struct Retention {
    /// The age at which a memory is forgotten. `None` keeps memories for good.
    max_age: Option<Millis>,
    clock: Arc<dyn Clock>,
    history: Arc<Mutex<ClockHistory>>,
}

impl Retention {
    pub fn load(library: &Library, clock: Arc<dyn Clock>, max_age: Option<Millis>) -> Result<Self> {
        let mut history = ClockHistory { readings: library.read(|store| store.clock_readings())? };
        history.add(clock.now(), clock.uptime());
        Ok(Self { max_age, clock, history: Arc::new(Mutex::new(history)) })
    }

    /// The time by which ages are counted. It is behind the clock until a jump ahead has been confirmed.
    pub fn trusted_time(&self) -> Millis {
        let history = self.history.lock();
        history.trusted_time(self.clock.now(), self.clock.uptime())
    }

    /// The oldest time that is kept. It moves once a day, so that old memories are removed in one pass.
    pub fn oldest_kept(&self) -> Option<Millis> {
        let max_age = self.max_age?;
        Window::day(self.trusted_time() - max_age, &self.clock.zone()).from
    }

    /// The same for audio that is kept for `max_age`. With 0, all audio is too old.
    pub fn oldest_audio_kept(&self, max_age: Millis) -> Millis {
        if max_age == 0 { Millis::MAX } else { self.trusted_time() - max_age }
    }

    /// Stores what the clock shows now. This is done with retention off too, since it may be turned on later.
    pub fn save_clock_reading(&self, library: &Library) -> Result<()> {
        let readings = {
            let mut history = self.history.lock();
            history.add(self.clock.now(), self.clock.uptime());
            history.readings.clone()
        };
        Ok(library.write(|store| store.set_clock_readings(&readings))?)
    }
}
