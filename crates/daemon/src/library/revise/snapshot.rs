//! A copy of the derived data that cannot be made again from a memory's lines. Undoing a change brings it back.

use earmark_core::digest::{Caption, Digest, Origin};
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::inferred::Inferred;
use earmark_core::model::sources::Sources;
use earmark_store::{PeopleTags, Reader, Writer};
use serde::{Deserialize, Serialize};

use crate::runtime::error::Result;

#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot {
    digest: Option<Digest>,
    sources: Sources,
    inferred: Inferred,
    people: PeopleTags,
}

impl Snapshot {
    pub fn of(store: &Reader, key: MemoryKey) -> Result<Self> {
        Ok(Self {
            digest: store.memory(key)?.and_then(|memory| memory.digest),
            sources: store.caption_sources(key)?,
            inferred: store.inferred(key)?,
            people: store.people_tags(key)?,
        })
    }

    /// Brings back what a change has replaced, once its lines are as before. That change left the snapshot `after`,
    /// and the undoing found `latest`. Where those two differ, the user has edited something since, and that stays.
    pub fn restore(self, store: &Writer, key: MemoryKey, after: &Self, latest: &Self) -> Result<()> {
        let current = Self::of(store, key)?;
        if latest.people == after.people && current.people != self.people {
            store.set_people_tags(key, &self.people)?;
        }
        store.set_inferred(key, &self.inferred.with_users_word_from(current.inferred))?;

        let (Some(before), Some(after), Some(latest), Some(now)) =
            (self.digest, &after.digest, &latest.digest, current.digest)
        else {
            return Ok(());
        };
        let choose = |before: Caption, after: &Caption, latest: &Caption, now: &Caption| {
            let is_edited = latest != after && !latest.origin.is_derived();
            if is_edited || before.origin == Origin::Lines { now.clone() } else { before }
        };
        let digest = Digest {
            title: choose(before.title, &after.title, &latest.title, &now.title),
            summary: choose(before.summary, &after.summary, &latest.summary, &now.summary),
        };
        if digest != now {
            store.set_digest(key, &digest)?;
        }
        Ok(store.set_caption_sources(key, &digest.sources(&[], &self.sources.union(&current.sources)))?)
    }
}
