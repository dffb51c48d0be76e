//! Learns a voice, and checks a voice against those that were learnt.

use std::collections::BTreeSet;
use std::sync::Arc;

use earmark_core::ports::{Clock, VoiceActivity, VoiceEncoder};
use earmark_core::speech::marking::{Identity, identify};
use earmark_core::speech::voice::{Enrolment, Thresholds};
use earmark_core::time::{Millis, SECOND};

use super::handle::Library;
use super::marking::Marker;
use super::profiles::{addressed_as, checked_name, in_known_spelling};
use super::voice_sample::{ADVISED_SPEECH, voice_in};
use crate::runtime::error::Result;
use crate::runtime::models::ModelSlot;

pub(crate) struct EnrolOptions {
    /// It is empty for the user's own voice.
    pub name: String,
    pub replace: bool,
    /// Whether the voice must sound like that person's earlier enrolments, if there are any.
    pub only_if_alike: bool,
}

pub(crate) struct Enrolled {
    pub speech: Millis,
    /// How many enrolments this person now has.
    pub enrolments: usize,
    pub lines_remarked: usize,
    pub advice: Vec<String>,
}

pub(crate) struct CheckedVoice {
    pub identity: Identity,
    /// Everyone who has an enrolment that is like it. `None` is the user.
    pub resembles: BTreeSet<Option<String>>,
}

pub(crate) struct Enrolments {
    pub library: Library,
    pub clock: Arc<dyn Clock>,
    pub voice_activity: ModelSlot<dyn VoiceActivity>,
    pub voiceprint: ModelSlot<dyn VoiceEncoder>,
    pub marker: Marker,
}

impl Enrolments {
    /// Returns `None`, and stores nothing, if the voice had to be alike and is not.
    pub fn enrol(
        &self,
        options: &EnrolOptions,
        audio: impl Iterator<Item = Result<Vec<f32>>>,
    ) -> Result<Option<Enrolled>> {
        let person = checked_name(&options.name)?;
        let mut detector = self.voice_activity.load()?.detector();
        let encoder = self.voiceprint.load()?;
        let voice = voice_in(audio, &mut *detector, &*encoder, "enrolled")?;

        let stored = self.library.write(|store| -> Result<_> {
            let enrolment = Enrolment { person: in_known_spelling(store, person)?, voice };
            if options.only_if_alike
                && is_unlike(&enrolment, &store.enrolments(encoder.id())?, encoder.thresholds())
            {
                return Ok(None);
            }
            let ignored = store.ignored_people()?;
            if options.replace {
                store.remove_enrolments(&store.enrolment_ids(enrolment.person.as_deref())?)?;
                store.clear_undo()?;
            }
            let earlier = store.enrolments(encoder.id())?;
            store.add_enrolment(encoder.id(), &enrolment, None, self.clock.now())?;
            if let Some(person) = enrolment.person.as_ref().filter(|person| ignored.contains(person)) {
                store.set_ignored(person, true)?;
            }
            let count =
                store.stored_enrolments()?.iter().filter(|each| each.person == enrolment.person).count();
            Ok(Some((enrolment, earlier, count)))
        })?;
        let Some((enrolment, earlier, count)) = stored else { return Ok(None) };
        Ok(Some(Enrolled {
            speech: enrolment.voice.duration,
            enrolments: count,
            lines_remarked: self.marker.after_change_of_enrolments()?,
            advice: advice_on(&enrolment, &earlier, encoder.thresholds()),
        }))
    }

    /// Says how a line with the voice in `audio` would be marked. It stores nothing.
    pub fn check(&self, audio: Vec<f32>) -> Result<CheckedVoice> {
        let mut detector = self.voice_activity.load()?.detector();
        let encoder = self.voiceprint.load()?;
        let voice = voice_in(std::iter::once(Ok(audio)), &mut *detector, &*encoder, "checked")?;
        let enrolments = self.library.read(|store| store.enrolments(encoder.id()))?;
        let thresholds = encoder.thresholds();
        let alike = enrolments
            .iter()
            .filter(|each| each.voice.embedding.similarity(&voice.embedding) >= thresholds.same);
        let resembles = alike.map(|each| each.person.clone()).collect();
        Ok(CheckedVoice {
            identity: identify(&[voice], &enrolments, thresholds).pop().unwrap_or_default(),
            resembles,
        })
    }
}

/// Whether its person has `earlier` enrolments, and `new` sounds like none of them.
fn is_unlike(new: &Enrolment, earlier: &[Enrolment], thresholds: Thresholds) -> bool {
    let own = earlier.iter().filter(|each| each.person == new.person);
    let similarities = own.map(|each| each.voice.embedding.similarity(&new.voice.embedding));
    similarities.reduce(f32::max).is_some_and(|best| best < thresholds.same)
}

/// What the user should know about a new enrolment, given the `earlier` ones of all people.
fn advice_on(new: &Enrolment, earlier: &[Enrolment], thresholds: Thresholds) -> Vec<String> {
    let similarity = |other: &Enrolment| other.voice.embedding.similarity(&new.voice.embedding);
    let mut others = earlier.iter().filter(|each| each.person != new.person);

    let mut advice = Vec::new();
    if new.voice.duration < ADVISED_SPEECH {
        let seconds = ADVISED_SPEECH / SECOND;
        advice.push(format!("{seconds} s of speech gives surer marks; enrol again to add more"));
    }
    if is_unlike(new, earlier, thresholds) {
        advice.push(
            "this does not sound like the earlier enrolments, and both voices now count; \
             enrol with --replace to keep only one"
                .to_owned(),
        );
    }
    if let Some(similar) = others.find(|each| similarity(each) >= thresholds.same) {
        let who = addressed_as(similar.person.as_deref());
        advice.push(format!(
            "this sounds like the voice enrolled for {who}; lines that fit both stay unmarked"
        ));
    }
    advice
}
