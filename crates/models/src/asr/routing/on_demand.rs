//! A model that is in memory only while it has work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use earmark_core::ports::Fault;
use parking_lot::Mutex;

/// Loads a model from the disk. It never downloads, because speech waits for it.
pub type Load<T> = Box<dyn Fn() -> Result<T, Fault> + Send + Sync>;

pub struct OnDemand<T> {
    /// It is locked during a load, so that the model is loaded only once.
    load: Mutex<Load<T>>,
    outcome: Mutex<Option<Result<Arc<T>, Fault>>>,
    was_used: AtomicBool,
}

impl<T> OnDemand<T> {
    pub fn new(load: Load<T>) -> Self {
        Self { load: Mutex::new(load), outcome: Mutex::new(None), was_used: AtomicBool::new(false) }
    }

    /// Returns the model, and loads it first if needed.
    pub fn get(&self) -> Result<Arc<T>, Fault> {
        self.was_used.store(true, Ordering::Relaxed);
        let load = self.load.lock();
        if let Some(Ok(model)) = self.outcome() {
            return Ok(model);
        }
        let outcome = load().map(Arc::new);
        *self.outcome.lock() = Some(outcome.clone());
        outcome
    }

    /// How the last load ended, or `None` while the model is unloaded. It never waits.
    pub fn outcome(&self) -> Option<Result<Arc<T>, Fault>> {
        self.outcome.lock().clone()
    }

    /// Drops the model if it has not been used since the last call.
    pub fn unload_if_idle(&self) {
        if !self.was_used.swap(false, Ordering::Relaxed) {
            self.outcome.lock().take_if(|outcome| outcome.is_ok());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU32;

    use super::*;

    /// The model is the number of its load, and the first load fails.
    fn counting() -> OnDemand<u32> {
        let loads = AtomicU32::new(0);
        OnDemand::new(Box::new(move || match loads.fetch_add(1, Ordering::Relaxed) {
            0 => Err(Fault("it is missing".to_owned())),
            count => Ok(count),
        }))
    }

    #[test]
    fn a_model_leaves_memory_only_after_a_whole_period_without_work_and_comes_back() {
        let model = counting();
        assert!(model.get().is_err());
        for _ in 0..3 {
            model.unload_if_idle();
            assert_eq!(*model.get().unwrap(), 1);
        }
        model.unload_if_idle();
        assert!(model.outcome().is_some());
        model.unload_if_idle();
        assert!(model.outcome().is_none());
        assert_eq!(*model.get().unwrap(), 2);
    }
}
