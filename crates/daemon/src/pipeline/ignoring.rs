//! Keeps the speech of ignored people from becoming words.

use std::collections::HashMap;
use std::sync::Arc;

use earmark_core::ports::{Fault, VoiceEncoder};
use earmark_core::speech::audio::{duration_of, samples_in};
use earmark_core::speech::ignoring::{PRESENCE, Sighting, UnwantedVoices};
use earmark_core::speech::voice::Voice;
use earmark_core::text::{is_among, quoted};
use earmark_core::time::Millis;
use parking_lot::Mutex;

use crate::library::Library;
use crate::runtime::error::Result;
use crate::runtime::models::ModelSlot;

/// Pending speech has not been split into turns, so it is judged in pieces of about this many samples.
const PIECE: usize = samples_in(1500);

/// Its clones share what has been heard.
#[derive(Clone)]
pub(crate) struct VoiceFilter {
    pub library: Library,
    pub voiceprint: ModelSlot<dyn VoiceEncoder>,
    /// The latest ones for each device. They are never stored.
    pub sightings: Arc<Mutex<HashMap<String, Vec<Sighting>>>>,
}

impl VoiceFilter {
    /// Why no speech may be recognised now: someone is ignored, and could not be told from the others.
    pub fn obstacle(&self) -> Result<Option<String>> {
        let ignored = self.library.read(|store| store.ignored_people())?;
        let (Some(first), Some(outcome)) = (ignored.first(), self.voiceprint.outcome()) else {
            return Ok(None);
        };
        let Ok(encoder) = outcome else {
            return Ok(Some(format!(
                "it waits for the voiceprint model, which is needed to leave out {}",
                quoted(first)
            )));
        };
        let enrolments = self.library.read(|store| store.enrolments(encoder.id()))?;
        let known: Vec<String> = enrolments.into_iter().filter_map(|each| each.person).collect();
        Ok(ignored.iter().find(|name| !is_among(name, &known)).map(|name| {
            format!(
                "this voiceprint model cannot leave out {}; enrol that voice again, or stop ignoring it",
                quoted(name)
            )
        }))
    }

    /// Says for each turn of `device`, given by its start and its voice, whether it must be left out.
    pub fn left_out(&self, device: &str, turns: &[(Millis, Option<&Voice>)]) -> Result<Vec<bool>> {
        let ignored = self.library.read(|store| store.ignored_people())?;
        let Some(&(first_start, _)) = turns.first().filter(|_| !ignored.is_empty()) else {
            return Ok(vec![false; turns.len()]);
        };
        let encoder =
            self.voiceprint.ready().ok_or_else(|| Fault("the voiceprint model is missing".to_owned()))?;
        let enrolments = self.library.read(|store| store.enrolments(encoder.id()))?;
        let unwanted = UnwantedVoices::new(&ignored, &enrolments, encoder.thresholds());

        let mut of_all_devices = self.sightings.lock();
        let sightings = of_all_devices.entry(device.to_owned()).or_default();
        sightings.retain(|(time, _)| (time - first_start).abs() <= 2 * PRESENCE);
        for &(start, voice) in turns {
            if let Some(voice) = voice.filter(|voice| unwanted.is_surely_theirs(voice)) {
                sightings.retain(|(time, _)| *time != start);
                sightings.push((start, voice.clone()));
            }
        }
        Ok(turns.iter().map(|&(start, voice)| unwanted.may_be_theirs(start, voice, sightings)).collect())
    }

    /// Whether `speech` may be shown as pending words. None is while an ignored person is present.
    pub fn allows_draft(&self, device: &str, start: Millis, speech: &[f32]) -> Result<bool> {
        if self.library.read(|store| store.ignored_people())?.is_empty() {
            return Ok(true);
        }
        let Some(encoder) = self.voiceprint.ready() else { return Ok(false) };
        if speech.len() < PIECE || self.obstacle()?.is_some() {
            return Ok(false);
        }
        let mut voices = Vec::new();
        for piece in speech.chunks(speech.len().div_ceil(speech.len() / PIECE)) {
            voices
                .push(Voice { embedding: encoder.embed(piece)?, duration: duration_of(piece.len() as u64) });
        }
        // A turn without a voice is left out exactly while such a person is present.
        let turns: Vec<_> = voices.iter().map(Some).chain([None]).map(|voice| (start, voice)).collect();
        Ok(!self.left_out(device, &turns)?.contains(&true))
    }
}
