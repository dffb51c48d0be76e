//! Keeps the stored marks and participants in agreement with the stored voices and enrolments.

use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::model::memory::{Line, Mark, MarkOrigin, Speaker};
use earmark_core::ports::VoiceEncoder;
use earmark_core::speech::marking::{Identity, REACH, identify};
use earmark_store::{LineVoice, Writer};

use super::handle::Library;
use super::revise::{Change, revise};
use super::scrub::Scrubber;
use crate::runtime::error::Result;
use crate::runtime::models::ModelSlot;
use crate::runtime::signal::Shutdown;

/// Marks old lines again after the enrolments have changed.
#[derive(Clone)]
pub(crate) struct Marker {
    pub library: Library,
    pub voiceprint: ModelSlot<dyn VoiceEncoder>,
    pub scrubber: Scrubber,
    pub shutdown: Shutdown,
}

impl Marker {
    /// Completes a change of the enrolments: marks old lines again, and erases from the disk any voiceprint that
    /// was removed, with the name of anyone who has none left. Returns how many lines changed.
    pub fn after_change_of_enrolments(&self) -> Result<usize> {
        let changed = self.remove_names_without_profile().and_then(|()| self.mark_outdated_memories());
        self.scrubber.finish_deletion()?;
        changed
    }

    /// Completes what a stop has cut short. It waits for the voiceprint model.
    pub fn resume_when_loaded(&self) -> Result<usize> {
        self.remove_names_without_profile()?;
        let waiter = self.shutdown.waiter(&[self.voiceprint.load_ended()]);
        if waiter.wait_until(std::time::Duration::MAX, || self.voiceprint.ready().is_some()) {
            self.mark_outdated_memories()
        } else {
            Ok(0)
        }
    }

    /// Unlike marking, this needs no model, so a removed name never waits for one.
    fn remove_names_without_profile(&self) -> Result<()> {
        if self.library.read(|store| store.memories_to_mark_again())?.is_empty() {
            return Ok(());
        }
        let named = self.library.read(|store| store.lines_named_without_profile())?;
        for of_memory in named.chunk_by(|first, second| first.0 == second.0) {
            self.library.write(|store| -> Result<()> {
                let mut lines = Vec::new();
                for &(key, number) in of_memory {
                    lines.extend(store.line(key, number)?.map(|line| Line { person: None, ..line }));
                }
                store.request_scrub()?;
                set_speakers(store, of_memory[0].0, lines)
            })?;
        }
        Ok(())
    }

    /// Marks again every memory whose marks are older than the enrolments. Returns how many lines changed.
    ///
    /// Each memory is one transaction, so recognition goes on meanwhile, and a restart resumes the work.
    fn mark_outdated_memories(&self) -> Result<usize> {
        let outdated = self.library.read(|store| store.memories_to_mark_again())?;
        if outdated.is_empty() {
            return Ok(0);
        }
        // Without the model, the marks are brought up to date when it next loads.
        let Ok(encoder) = self.voiceprint.load() else { return Ok(0) };
        let mut changed = 0;
        for memory in outdated {
            if self.shutdown.is_requested() {
                break;
            }
            changed += self.library.write(|store| {
                store.set_marks_up_to_date(memory)?;
                mark_last_lines(store, memory, &*encoder, u32::MAX)
            })?;
        }
        Ok(changed)
    }
}

/// Marks a memory's newest line, and the earlier lines whose marks it can affect.
pub(crate) fn mark_newest(store: &Writer, memory: MemoryKey, encoder: &dyn VoiceEncoder) -> Result<()> {
    mark_last_lines(store, memory, encoder, REACH as u32 + 1)?;
    Ok(())
}

/// Marks the last `count` lines that have a voice, and returns how many marks changed.
fn mark_last_lines(
    store: &Writer,
    memory: MemoryKey,
    encoder: &dyn VoiceEncoder,
    count: u32,
) -> Result<usize> {
    // The lines before those are read too, because a line is judged together with its neighbours.
    let spoken = store.latest_voices(memory, encoder.id(), count.saturating_add(REACH as u32))?;
    let voices: Vec<_> = spoken.iter().map(|each| each.voice.clone()).collect();
    let identities = identify(&voices, &store.enrolments(encoder.id())?, encoder.thresholds());
    let forgotten = store.forgotten_enrolments()?;

    let (mut changed, mut new_marks) = (Vec::new(), 0);
    for (each, identity) in spoken.iter().zip(identities).rev().take(count as usize) {
        if each.line.mark.is_some_and(|mark| mark.origin != MarkOrigin::Voice) {
            continue;
        }
        let Identity { speaker, person } = with_kept_mark(identity, each, &forgotten);
        let mark = speaker.map(|speaker| Mark { speaker: Some(speaker), origin: MarkOrigin::Voice });
        if (mark, &person) != (each.line.mark, &each.line.person) {
            new_marks += usize::from(mark != each.line.mark);
            changed.push(Line { mark, person, ..each.line.clone() });
        }
    }
    set_speakers(store, memory, changed.clone())?;
    store.set_marked_now(memory, &changed)?;
    Ok(new_marks)
}

/// A mark may have been made with an enrolment that has since been `forgotten` with its line. What is left of the
/// profile cannot refute such a mark, so it gives way only to a voice that is recognised.
fn with_kept_mark(
    identity: Identity,
    spoken: &LineVoice,
    forgotten: &[(Option<String>, Revision)],
) -> Identity {
    let LineVoice { line, marked_at, .. } = spoken;
    let rests_on_forgotten =
        |person: Option<&String>| forgotten.iter().any(|(who, at)| who.as_ref() == person && marked_at <= at);
    if identity.speaker == Some(Speaker::Me) || identity.person.is_some() || line.mark.is_none() {
        identity
    } else if rests_on_forgotten(line.person.as_ref()) {
        Identity { speaker: line.speaker(), person: line.person.clone() }
    } else if rests_on_forgotten(None) {
        Identity { speaker: line.speaker(), person: None }
    } else {
        identity
    }
}

fn set_speakers(store: &Writer, key: MemoryKey, lines: Vec<Line>) -> Result<()> {
    if !lines.is_empty()
        && let Some(memory) = store.memory(key)?
    {
        revise(store, &memory, &Change::Speakers(lines))?;
    }
    Ok(())
}
