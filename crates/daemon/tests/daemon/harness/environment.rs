//! Stand-ins for what surrounds the daemon: the clock, the power supply, notices and the microphone.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::Receiver;

use earmark_core::ports::{AudioSource, Clock, Delivery, Fault, Notifier, PowerSupply};
use earmark_core::speech::audio::duration_of;
use earmark_core::time::Millis;
use jiff::tz::TimeZone;
use parking_lot::Mutex;

/// A clock that moves only when the test moves it.
pub struct TestClock {
    /// The time that has really passed.
    elapsed: AtomicI64,
    /// What the wall clock shows when `elapsed` is zero. A jump changes this.
    origin: AtomicI64,
    zone: Mutex<TimeZone>,
}

impl TestClock {
    pub fn new(now: Millis, zone: TimeZone) -> Self {
        Self { elapsed: AtomicI64::new(0), origin: now.into(), zone: zone.into() }
    }

    /// Lets time pass.
    pub fn advance(&self, length: Millis) {
        assert!(length >= 0, "time cannot pass backwards; make the clock jump instead");
        self.elapsed.fetch_add(length, SeqCst);
    }

    /// Sets the wall clock forward or back, while no time passes.
    pub fn jump(&self, distance: Millis) {
        self.origin.fetch_add(distance, SeqCst);
    }

    pub fn set_zone(&self, zone: TimeZone) {
        *self.zone.lock() = zone;
    }
}

impl Clock for TestClock {
    fn now(&self) -> Millis {
        self.origin.load(SeqCst) + self.elapsed.load(SeqCst)
    }

    fn uptime(&self) -> Millis {
        self.elapsed.load(SeqCst)
    }

    fn zone(&self) -> TimeZone {
        self.zone.lock().clone()
    }
}

pub struct TestPower {
    pub is_on_battery: bool,
}

impl PowerSupply for TestPower {
    fn is_on_battery(&self) -> bool {
        self.is_on_battery
    }
}

/// Keeps the notices that the desktop would have shown.
#[derive(Default)]
pub struct TestNotifier(Mutex<Vec<String>>);

impl TestNotifier {
    /// Each notice so far, as `title: text`.
    pub fn notices(&self) -> Vec<String> {
        self.0.lock().clone()
    }
}

impl Notifier for TestNotifier {
    fn notify(&self, title: &str, text: &str) {
        self.0.lock().push(format!("{title}: {text}"));
    }
}

/// Delivers the audio that the test sends, and advances the clock by its length.
#[derive(Clone)]
pub struct TestMicrophone {
    pub audio: Arc<Mutex<Receiver<Delivery>>>,
    /// It comes first in the next delivery, and its time has already passed.
    pub buffered: Arc<Mutex<Vec<f32>>>,
    pub clock: Arc<TestClock>,
}

impl AudioSource for TestMicrophone {
    fn name(&self) -> String {
        "scripted microphone".to_owned()
    }

    fn read(&mut self) -> Result<Delivery, Fault> {
        let mut delivery = self.audio.lock().recv().map_err(|_| Fault("it was unplugged".to_owned()))?;
        self.clock.advance(duration_of(delivery.samples.len() as u64));
        delivery.samples.splice(..0, self.buffered.lock().drain(..));
        Ok(delivery)
    }
}
