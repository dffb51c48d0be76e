//! What it takes to undo one transaction.

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Line;
use earmark_core::model::spelling::LearntSpelling;
use earmark_core::speech::voice::{Embedding, Enrolment, Voice};
use earmark_core::time::Millis;
use earmark_store::{EnrolmentId, Writer};
use serde::{Deserialize, Serialize};

use crate::library::revise::{Change, Snapshot, revise};
use crate::runtime::error::Result;

#[derive(Serialize, Deserialize)]
pub(super) enum Inverse {
    Lines {
        memory: MemoryKey,
        previous: Previous,
        before: Box<Snapshot>,
        after: Box<Snapshot>,
    },
    /// A line had taught these voices, and no others.
    Taught {
        memory: MemoryKey,
        line: u32,
        voices: Vec<TaughtVoice>,
    },
    /// The enrolments that are now called `new` were called `old`, except those that had the name already.
    ProfileName {
        old: String,
        new: String,
        except: Vec<EnrolmentId>,
    },
    /// These other names that the user has added were those of `person`.
    OtherNames {
        person: String,
        rows: Vec<i64>,
    },
    Spellings(Vec<LearntSpelling>),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Previous {
    Words(Vec<Line>),
    Speakers(Vec<Line>),
    /// The lines of the memory with this id were a part of it.
    Whole(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct TaughtVoice {
    pub person: Option<String>,
    pub model: String,
    pub duration: Millis,
    pub embedding: Vec<f32>,
}

impl Inverse {
    pub fn apply(self, store: &Writer, now: Millis) -> Result<()> {
        match self {
            Self::Lines { memory: key, previous, before, after } => {
                let change = match previous {
                    Previous::Words(lines) => Some(Change::Words(lines)),
                    Previous::Speakers(lines) => Some(Change::Speakers(lines)),
                    Previous::Whole(id) => {
                        store.memory_by_id(&id)?.map(|second| Change::Join(Box::new(second)))
                    }
                };
                if let (Some(memory), Some(change)) = (store.memory(key)?, change) {
                    let latest = Snapshot::of(store, key)?;
                    revise(store, &memory, &change)?;
                    before.restore(store, key, &after, &latest)?;
                }
            }
            Self::Taught { memory, line, voices } => {
                let taught = store.enrolments_taught_by(memory)?.into_iter().filter(|each| each.line == line);
                store.remove_enrolments(&Vec::from_iter(taught.map(|each| each.id)))?;
                for TaughtVoice { person, model, duration, embedding } in voices {
                    let voice = Voice { embedding: Embedding::new(embedding), duration };
                    store.add_enrolment(&model, &Enrolment { person, voice }, Some((memory, line)), now)?;
                }
            }
            Self::ProfileName { old, new, except } => {
                let mut ids = store.enrolment_ids(Some(&new))?;
                ids.retain(|id| !except.contains(id));
                store.rename_enrolments(&ids, &old)?;
            }
            Self::OtherNames { person, rows } => store.set_person_of_names(&rows, &person)?,
            Self::Spellings(spellings) => store.set_spellings(&spellings)?,
        }
        Ok(())
    }
}
