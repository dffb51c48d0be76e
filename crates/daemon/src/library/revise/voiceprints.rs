//! The voices that were learnt from lines. One goes with its line, and the marks that were made with it stay.

use earmark_core::model::memory::Memory;
use earmark_store::{Reader, TaughtEnrolment, Writer};

use super::change::Cause;
use super::plan::{Plan, Update};
use crate::runtime::error::Result;

/// Two embeddings of nearly the same audio are at least this similar. Two lines of one speaker seldom are.
const SAME_AUDIO_SIMILARITY: f32 = 0.9;

pub(super) fn plan(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    let Some(cause) = plan.change.cause() else { return Ok(Vec::new()) };
    let mut updates = Vec::new();
    for TaughtEnrolment { id, line, enrolment, .. } in store.enrolments_taught_by(plan.memory.key)? {
        if !plan.deleted.contains(line) {
            continue;
        }
        if cause == Cause::Expired {
            // Nobody who sets an age for memories expects that Earmark stops knowing their voice at that age.
            updates.push(Update::new(move |store| store.tie_enrolment(id, None)));
            continue;
        }
        let whose = enrolment.person.map_or_else(|| "your".to_owned(), |name| format!("{name}'s"));
        updates.push(Update::new(move |store| store.forget_enrolment(id)).warning(format!(
            "the sample of {whose} voice that was learnt from those lines goes too, and the marks in other lines stay"
        )));
    }
    Ok(updates)
}

/// Ties the voices that were learnt from `old` to the lines of `new` memories that have the same audio.
pub(crate) fn move_voiceprints(store: &Writer, old: &Memory, new: &[Memory]) -> Result<()> {
    for TaughtEnrolment { id, model, enrolment, .. } in store.enrolments_taught_by(old.key)? {
        let mut best = (SAME_AUDIO_SIMILARITY, None);
        for memory in new {
            for spoken in store.latest_voices(memory.key, &model, u32::MAX)? {
                let similarity = spoken.voice.embedding.similarity(&enrolment.voice.embedding);
                if similarity > best.0 {
                    best = (similarity, Some((memory.key, spoken.line.number)));
                }
            }
        }
        if let (_, line @ Some(_)) = best {
            store.tie_enrolment(id, line)?;
        }
    }
    Ok(())
}
