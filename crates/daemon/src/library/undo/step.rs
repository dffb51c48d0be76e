//! Makes changes in such a way that they can be undone.

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Memory;
use earmark_core::model::spelling::LearntSpelling;
use earmark_core::speech::voice::Enrolment;
use earmark_core::time::Millis;
use earmark_store::{TaughtEnrolment, UndoStep, Writer};

use super::inverse::{Inverse, Previous, TaughtVoice};
use crate::library::revise::{Change, Snapshot, revise};
use crate::runtime::error::Result;

/// All that one request changes. If that takes several transactions, `Library::keep_lines_in_place` must be held.
pub(crate) struct Step {
    stored: UndoStep,
    now: Millis,
}

impl Step {
    /// `description` completes the sentence "Undid ...".
    pub fn new(description: String, now: Millis) -> Result<Self> {
        Ok(Self { stored: UndoStep::new(description, now)?, now })
    }

    /// `change` must delete nothing.
    pub fn revise(&self, store: &Writer, memory: &Memory, change: &Change) -> Result<()> {
        let before = Box::new(Snapshot::of(store, memory.key)?);
        let lines = revise(store, memory, change)?.previous_lines;
        let previous = match change {
            Change::Speakers(_) | Change::Name { .. } => Previous::Speakers(lines),
            Change::Split { .. } => Previous::Whole(store.moved_lines(memory.key)?.swap_remove(0).to),
            _ => Previous::Words(lines),
        };
        let after = Box::new(Snapshot::of(store, memory.key)?);
        self.add(store, &Inverse::Lines { memory: memory.key, previous, before, after })
    }

    /// Replaces what a line has taught with `new`, which is an enrolment and its model, or with nothing.
    pub fn teach(
        &self,
        store: &Writer,
        memory: MemoryKey,
        line: u32,
        new: Option<(&str, Enrolment)>,
    ) -> Result<()> {
        let mut voices = Vec::new();
        for TaughtEnrolment { id, model, enrolment: Enrolment { person, voice }, .. } in
            store.enrolments_taught_by(memory)?.into_iter().filter(|each| each.line == line)
        {
            store.remove_enrolments(&[id])?;
            store.release_kept_marks(person.as_deref())?;
            let embedding = voice.embedding.values().to_vec();
            voices.push(TaughtVoice { person, model, duration: voice.duration, embedding });
        }
        if let Some((model, enrolment)) = new {
            store.add_enrolment(model, &enrolment, Some((memory, line)), self.now)?;
        }
        self.add(store, &Inverse::Taught { memory, line, voices })
    }

    pub fn rename_profile(&self, store: &Writer, old: &str, new: &str) -> Result<()> {
        let except = store.enrolment_ids(Some(new))?;
        store.rename_enrolments(&store.enrolment_ids(Some(old))?, new)?;
        self.add(store, &Inverse::ProfileName { old: old.to_owned(), new: new.to_owned(), except })
    }

    pub fn move_other_names(&self, store: &Writer, old: &str, new: &str) -> Result<()> {
        let rows = store.move_other_names(old, new)?;
        self.add(store, &Inverse::OtherNames { person: old.to_owned(), rows })
    }

    pub fn set_spellings(&self, store: &Writer, spellings: &[LearntSpelling]) -> Result<()> {
        self.add(store, &Inverse::Spellings(store.learnt_spellings()?))?;
        Ok(store.set_spellings(spellings)?)
    }

    fn add(&self, store: &Writer, inverse: &Inverse) -> Result<()> {
        Ok(store.add_inverse(&self.stored, inverse)?)
    }
}
