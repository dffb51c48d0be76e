//! Which turns may be those of a person who is not to be recorded.
//!
//! This is the opposite of marking: a turn is left out unless its voice speaks against it. Once the person is surely
//! present, that includes each turn that is too short or too mixed to have a voice of its own.

use super::marking::{MIN_LEAD_OVER_SECOND, OTHER_VOICE_LIKENESS, Profile, profiles};
use super::voice::{Enrolment, Thresholds, Voice};
use crate::text::is_among;
use crate::time::{MINUTE, Millis};

/// A person counts as present for this long before and after a turn that is surely theirs.
pub const PRESENCE: Millis = 3 * MINUTE;

/// A turn that is surely theirs, and when it began. It shows how they sound in this room.
pub type Sighting = (Millis, Voice);

pub struct UnwantedVoices<'a> {
    theirs: Vec<Profile<'a>>,
    others: Vec<Profile<'a>>,
    thresholds: Thresholds,
}

impl<'a> UnwantedVoices<'a> {
    /// `names` are the people to look for. The other `enrolments` keep a like voice from being taken for theirs.
    pub fn new(names: &[String], enrolments: &'a [Enrolment], thresholds: Thresholds) -> Self {
        let is_theirs = |profile: &Profile| profile.person.is_some_and(|name| is_among(name, names));
        let (theirs, others) = profiles(enrolments).into_iter().partition(is_theirs);
        Self { theirs, others, thresholds }
    }

    pub fn is_surely_theirs(&self, voice: &Voice) -> bool {
        best_score(&self.theirs, voice) >= self.thresholds.same && !self.is_someone_elses(voice)
    }

    /// Judges a turn that began at `start`. The `sightings` are those of its conversation, in any order.
    pub fn may_be_theirs(&self, start: Millis, voice: Option<&Voice>, sightings: &[Sighting]) -> bool {
        let nearby = sightings.iter().filter(|(time, _)| (time - start).abs() <= PRESENCE);
        let nearby: Vec<&Voice> = nearby.map(|(_, voice)| voice).collect();
        let Some(voice) = voice else { return !nearby.is_empty() };
        // Little speech scores low against anyone, so a short turn gets the benefit of that doubt.
        let fits_profile = best_score(&self.theirs, voice) / voice.clarity() >= self.thresholds.same;
        let fits_sighting =
            !nearby.is_empty() && voice.likeness(&Voice::pooled(nearby)) >= OTHER_VOICE_LIKENESS;
        (fits_profile || fits_sighting) && !self.is_someone_elses(voice)
    }

    fn is_someone_elses(&self, voice: &Voice) -> bool {
        let score = best_score(&self.others, voice);
        score >= self.thresholds.same && score >= best_score(&self.theirs, voice) + 2.0 * MIN_LEAD_OVER_SECOND
    }
}

fn best_score(profiles: &[Profile], voice: &Voice) -> f32 {
    profiles.iter().map(|profile| profile.score(voice)).fold(0.0, f32::max)
}
