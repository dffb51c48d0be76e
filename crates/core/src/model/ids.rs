//! The numbers that identify things in the databases. Each has its own type, so that none is taken for another.

use serde::{Deserialize, Serialize};

/// Identifies a memory in one home's database. Unlike the memory's id, it means nothing in another home.
///
/// Only the store gives the number a meaning. Other code may compare keys and save them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MemoryKey(pub i64);

impl MemoryKey {
    /// Sorts after the key of every memory.
    pub const MAX: Self = Self(i64::MAX);
}

/// Identifies one run of numbered samples from one device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StreamId(pub i64);

/// Identifies the kept audio of one line, or of one stretch of speech that was not understood.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AudioId(pub i64);

/// Counts the changes to a home's memories. The default is the revision of a home in which nothing was saved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Revision(pub i64);

impl Revision {
    /// Is later than every change.
    pub const MAX: Self = Self(i64::MAX);

    /// The revision of the change that follows this one.
    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
