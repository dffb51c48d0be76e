//! The store, together with the signal that says that it has changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use earmark_store::{Reader, Store, Writer};
use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::runtime::error::Result;
use crate::runtime::home::HomeLock;
use crate::runtime::signal::Signal;

/// A handle on the stored memories. Its clones share one database.
#[derive(Clone)]
pub(crate) struct Library {
    store: Arc<Store>,
    changed: Signal,
    change_count: Arc<AtomicU64>,
    /// When each write that is running or waiting was begun, oldest first.
    writes_begun: Arc<Mutex<Vec<Instant>>>,
    /// A split or an undo holds this alone. The user's other changes share it.
    moving_lines: Arc<RwLock<()>>,
    /// The home stays locked for as long as anything can write to the store.
    _home: Arc<HomeLock>,
}

impl Library {
    pub fn open(home: &Arc<HomeLock>) -> Result<Self> {
        // The spool is created only once the store has been, so it shows that there must be a store.
        let has_been_used = home.spool().exists();
        let store = if has_been_used {
            Store::open_existing(&home.database())?
        } else {
            Store::open(&home.database())?
        };
        Ok(Self {
            store: Arc::new(store),
            changed: Signal::default(),
            change_count: Arc::default(),
            writes_begun: Arc::default(),
            moving_lines: Arc::default(),
            _home: Arc::clone(home),
        })
    }

    /// The database itself. A write that is made directly on it wakes no worker.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Notified after every successful [`Self::write`].
    pub fn changed(&self) -> &Signal {
        &self.changed
    }

    /// How many times [`Self::write`] has succeeded.
    pub fn change_count(&self) -> u64 {
        self.change_count.load(Ordering::SeqCst)
    }

    /// Runs `query` on a snapshot. It never waits for a writer.
    pub fn read<T, E: From<earmark_store::Error>>(
        &self,
        query: impl FnOnce(&Reader) -> Result<T, E>,
    ) -> Result<T, E> {
        self.store.read(query)
    }

    /// Runs `change` as one transaction, and then wakes the workers that follow the store.
    pub fn write<T, E: From<earmark_store::Error>>(
        &self,
        change: impl FnOnce(&Writer) -> Result<T, E>,
    ) -> Result<T, E> {
        let _counted = CountedWrite::begin(&self.writes_begun);
        let value = self.store.write(change)?;
        self.change_count.fetch_add(1, Ordering::SeqCst);
        self.changed.notify();
        Ok(value)
    }

    /// While the result exists, no split moves lines to a memory that the caller has not listed.
    pub fn keep_lines_in_place(&self) -> RwLockReadGuard<'_, ()> {
        // Unlike `read`, this does not queue behind a split that is itself waiting for a long import.
        self.moving_lines.read_recursive()
    }

    /// Waits until nothing relies on [`Self::keep_lines_in_place`].
    pub(super) fn lock_for_moving_lines(&self) -> RwLockWriteGuard<'_, ()> {
        self.moving_lines.write()
    }

    /// How long the oldest write that has not ended has lasted. It is zero when there is none.
    pub fn write_duration(&self) -> Duration {
        self.writes_begun.lock().first().map(Instant::elapsed).unwrap_or_default()
    }
}

/// Keeps a write in the list of those under way, until it ends or panics.
struct CountedWrite<'a> {
    writes_begun: &'a Mutex<Vec<Instant>>,
    began: Instant,
}

impl<'a> CountedWrite<'a> {
    fn begin(writes_begun: &'a Mutex<Vec<Instant>>) -> Self {
        let began = Instant::now();
        writes_begun.lock().push(began);
        Self { writes_begun, began }
    }
}

impl Drop for CountedWrite<'_> {
    fn drop(&mut self) {
        let mut writes_begun = self.writes_begun.lock();
        if let Some(index) = writes_begun.iter().position(|&began| began == self.began) {
            writes_begun.remove(index);
        }
    }
}
