//! The mark rule: whose voice a line is in. It sees voices only, never words.
//!
//! One short line is weak evidence, so each is judged together with the nearby lines that have its
//! voice. Its own score must also agree: a line never takes a mark from its neighbours.
//!
//! No one threshold tells the user on another microphone from a stranger with a like voice on the same one. So a
//! middling score counts only when the other voices present score far lower. Among like voices they do not. And a
//! high score does not count beside a second voice that scores higher still.

use std::collections::BTreeMap;

use super::like_voices::{are_two_speakers, shortfall, without_second_speaker};
use super::voice::{Embedding, Enrolment, Thresholds, Voice};
use crate::model::memory::Speaker;
use crate::time::{Millis, SECOND};

/// How many lines on each side can affect a line's mark.
pub const REACH: usize = 30;

/// A low score on less speech than this says little, because the user's own "hm" scores low too.
const MIN_SPEECH_FOR_OTHERS: Millis = 1500;
/// With this much speech, a stranger no longer scores high by chance.
const AMPLE_SPEECH: Millis = 20 * SECOND;
/// The threshold for a match falls as there is more speech. At [`AMPLE_SPEECH`] it has fallen by this much.
const MAX_THRESHOLD_REDUCTION: f32 = 0.04;
/// This far over the threshold, a score needs no other evidence. People of one sex, age and accent who are
/// recorded in the same way stay under it.
pub(super) const SURE_MARGIN: f32 = 0.15;
/// To confirm a middling score, the other voices must be this far under the threshold for "someone else".
const RIVAL_MARGIN: f32 = 0.05;
/// Less speech of other voices than this shows nothing about them.
const MIN_RIVAL_SPEECH: Millis = 3 * SECOND;
/// This fraction of their speech may score higher, because a few lines hold two voices.
const RIVAL_OUTLIER_FRACTION: f32 = 0.1;
/// A voice that fits two people must score this much higher for one of them.
pub(super) const MIN_LEAD_OVER_SECOND: f32 = 0.1;
/// A line must reach this fraction of the score that the lines in its voice lead one to expect.
const MIN_OWN_FRACTION: f32 = 0.75;
/// While the user is surely present, a voice with under this fraction of the user's score is someone else's.
const OTHERS_FRACTION: f32 = 0.6;
/// In one conversation, the user's own lines score at most this much lower than their best.
const MAX_SHORTFALL_FROM_BEST: f32 = 0.3;
/// A voice that is heard apart from the user's, and scores this much lower, is a second person.
const SECOND_SPEAKER_SHORTFALL: f32 = 0.2;
/// One line varies more than a whole voice, so it may exceed that by this much.
const LINE_SCATTER: f32 = 0.1;
/// Lines with at least the first [`Voice::likeness`] are in one voice, and lines under the second are in two.
const SAME_VOICE_LIKENESS: f32 = 0.8;
pub(super) const OTHER_VOICE_LIKENESS: f32 = 0.6;
/// A short reply by the user has at least this likeness to the user's long lines.
const SHORT_REPLY_LIKENESS: f32 = 0.4;
/// Two voices at once are half like each. So a line is left unmarked when its likeness to nearby lines is at least
/// the first of these two values, but under the second.
const RELATED_LIKENESS: f32 = 0.5;
const SINGLE_VOICE_LIKENESS: f32 = 0.7;
/// Two voices at once do not score this far over the threshold, so a line that does is taken for one voice.
const UNMISTAKABLE_MARGIN: f32 = 0.2;

/// What the voiceprint confirmed about one line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Identity {
    pub speaker: Option<Speaker>,
    /// The named person whose voice it is.
    pub person: Option<String>,
}

/// What one person sounds like.
pub(super) struct Profile<'a> {
    /// `None` for the user.
    pub person: Option<&'a str>,
    /// One for each enrolment, and their mean, which fits conditions between those of the enrolments.
    embeddings: Vec<Embedding>,
}

impl Profile<'_> {
    /// The similarity of `voice` to the closest of the embeddings.
    pub fn score(&self, voice: &Voice) -> f32 {
        let similarities = self.embeddings.iter().map(|embedding| embedding.similarity(&voice.embedding));
        similarities.fold(f32::MIN, f32::max)
    }
}

pub(super) fn profiles(enrolments: &[Enrolment]) -> Vec<Profile<'_>> {
    let mut voices_by_person: BTreeMap<Option<&str>, Vec<&Voice>> = BTreeMap::new();
    for enrolment in enrolments {
        voices_by_person.entry(enrolment.person.as_deref()).or_default().push(&enrolment.voice);
    }
    let mut profiles = Vec::new();
    for (person, voices) in voices_by_person {
        let mut embeddings: Vec<Embedding> = voices.iter().map(|voice| voice.embedding.clone()).collect();
        embeddings.push(Voice::pooled(voices).embedding);
        profiles.push(Profile { person, embeddings });
    }
    profiles
}

/// Identifies each of a memory's voices, which are given in the order spoken.
pub fn identify(voices: &[Voice], enrolments: &[Enrolment], thresholds: Thresholds) -> Vec<Identity> {
    let rule = Rule { profiles: profiles(enrolments), thresholds };
    let nearby = |index: usize| {
        (index.saturating_sub(REACH)..voices.len().min(index + REACH + 1))
            .filter(move |&other| other != index)
    };
    let mut lines = Vec::with_capacity(voices.len());
    for (index, voice) in voices.iter().enumerate() {
        let nearby: Vec<&Voice> = nearby(index).map(|other| &voices[other]).collect();
        let mut same_voice: Vec<&Voice> =
            nearby.iter().copied().filter(|other| is_one_voice(voice, other, thresholds)).collect();
        if let Some(user) = rule.user() {
            same_voice = without_second_speaker(voice, same_voice, |voice| user.score(voice));
        }
        let pooled = Voice::pooled(same_voice.iter().copied().chain([voice]));
        let user_score = rule.user().map_or(0.0, |user| user.score(&pooled));
        lines.push(LineEvidence { voice, nearby, same_voice, pooled, user_score });
    }
    let most_like_user = |index: usize| {
        nearby(index).map(|other| &lines[other]).max_by(|a, b| a.user_score.total_cmp(&b.user_score))
    };
    lines
        .iter()
        .enumerate()
        .map(|(index, line)| rule.identify(line, most_like_user(index).unwrap_or(line)))
        .collect()
}

/// Whether two samples from one conversation are in one voice.
pub(super) fn is_one_voice(first: &Voice, second: &Voice, thresholds: Thresholds) -> bool {
    // Likeness is unreliable between very short lines, so their plain similarity must not be low either.
    first.likeness(second) >= SAME_VOICE_LIKENESS
        && first.embedding.similarity(&second.embedding) >= thresholds.midpoint()
}

/// One line, and the lines that it is judged with.
struct LineEvidence<'a> {
    voice: &'a Voice,
    nearby: Vec<&'a Voice>,
    /// The nearby lines that are in its voice.
    same_voice: Vec<&'a Voice>,
    /// It and those lines as one.
    pooled: Voice,
    /// The score of `pooled` for the user.
    user_score: f32,
}

impl LineEvidence<'_> {
    /// Whether another voice in the conversation is so much more like the user that this one may only resemble them.
    fn is_behind(&self, best: &Self, user: &Profile) -> bool {
        self.user_score / self.pooled.clarity() < best.user_score - MAX_SHORTFALL_FROM_BEST
            || are_two_speakers(&self.pooled, &best.pooled, |voice| user.score(voice))
    }

    /// Whether it is plainly a second person, beside `best`, which is the user's voice.
    fn is_second_speaker(&self, best: &Self, user: &Profile) -> bool {
        let similarity_to = |other: &Voice| self.voice.embedding.similarity(&other.embedding);
        let own_other_lines = Voice::pooled(self.same_voice.iter().copied());
        are_two_speakers(&own_other_lines, &best.pooled, |voice| user.score(voice))
            && shortfall(&self.pooled, &best.pooled, |voice| user.score(voice)) >= SECOND_SPEAKER_SHORTFALL
            && similarity_to(&own_other_lines) >= similarity_to(&best.pooled) + MIN_LEAD_OVER_SECOND
    }

    /// Short replies such as "okay" are alike whoever says them, and they all score low. So a short line may be the
    /// user's if it is closer to `best`, which is the user's voice here, than to the long lines of the other voices.
    fn may_be_short_reply_of(&self, best: &Self) -> bool {
        let is_long = |voice: &Voice| voice.duration >= MIN_SPEECH_FOR_OTHERS;
        let is_long_of_others =
            |other: &&Voice| is_long(other) && other.likeness(&best.pooled) < SAME_VOICE_LIKENESS;
        let others = Voice::pooled(self.nearby.iter().copied().filter(is_long_of_others));
        !is_long(self.voice)
            && is_long(&others)
            && self.voice.likeness(&best.pooled) >= SHORT_REPLY_LIKENESS.max(self.voice.likeness(&others))
    }
}

struct Rule<'a> {
    profiles: Vec<Profile<'a>>,
    thresholds: Thresholds,
}

impl Rule<'_> {
    fn user(&self) -> Option<&Profile<'_>> {
        self.profiles.iter().find(|profile| profile.person.is_none())
    }

    /// `best` is the nearby line whose voice is most like the user's.
    fn identify(&self, line: &LineEvidence, best: &LineEvidence) -> Identity {
        let others = |person: Option<&str>| Identity {
            speaker: Some(Speaker::Others),
            person: person.map(str::to_owned),
        };
        if self.may_be_two_voices(line) {
            return if self.is_plainly_not_the_user(line) { others(None) } else { Identity::default() };
        }
        let is_user_present = best.user_score >= self.thresholds.same + SURE_MARGIN;
        match self.confirmed_profile(line) {
            Some(user @ Profile { person: None, .. }) if !line.is_behind(best, user) => {
                Identity { speaker: Some(Speaker::Me), person: None }
            }
            Some(Profile { person: person @ Some(_), .. }) => others(*person),
            _ if is_user_present && line.may_be_short_reply_of(best) => Identity::default(),
            _ if is_user_present
                && (self.is_outscored(line, best)
                    || self.user().is_some_and(|user| line.is_second_speaker(best, user))) =>
            {
                others(None)
            }
            None if self.scores_too_low(line) => others(None),
            _ => Identity::default(),
        }
    }

    fn may_be_two_voices(&self, LineEvidence { voice, nearby, same_voice, .. }: &LineEvidence) -> bool {
        let unmistakable_score = self.thresholds.same + UNMISTAKABLE_MARGIN;
        if self.profiles.iter().any(|profile| profile.score(voice) >= unmistakable_score) {
            return false;
        }
        let related: Vec<&Voice> = if same_voice.is_empty() {
            nearby.iter().copied().filter(|other| other.likeness(voice) >= RELATED_LIKENESS).collect()
        } else {
            same_voice.clone()
        };
        !related.is_empty() && voice.likeness(&Voice::pooled(related)) < SINGLE_VOICE_LIKENESS
    }

    /// The profile that the line's pooled voice clearly matches, unless the line's own voice denies it.
    fn confirmed_profile(&self, line: &LineEvidence) -> Option<&Profile<'_>> {
        let LineEvidence { voice, pooled, .. } = line;
        let mut ranked: Vec<(f32, &Profile)> =
            self.profiles.iter().map(|profile| (profile.score(pooled), profile)).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let &(score, best) = ranked.first()?;
        let leads_clearly = ranked.get(1).is_none_or(|(second, _)| score - second >= MIN_LEAD_OVER_SECOND);

        let expected_of_line = score * voice.clarity() / pooled.clarity();
        let line_agrees =
            best.score(voice) > self.thresholds.different.max(MIN_OWN_FRACTION * expected_of_line);
        let fraction_of_ample = (pooled.duration as f32 / AMPLE_SPEECH as f32).min(1.0);
        let threshold = self.thresholds.same - MAX_THRESHOLD_REDUCTION * fraction_of_ample;
        let is_match = score >= self.thresholds.same + SURE_MARGIN
            || (score >= threshold && self.stands_out_from_rivals(line, best));
        if is_match && leads_clearly && line_agrees { Some(best) } else { None }
    }

    /// Whether there are other voices, and they are unlike both the profile and the line's voice.
    fn stands_out_from_rivals(&self, line: &LineEvidence, profile: &Profile) -> bool {
        let mut rivals = line.nearby.clone();
        rivals.retain(|other| other.likeness(&line.pooled) < OTHER_VOICE_LIKENESS);
        let limit = self.thresholds.different - RIVAL_MARGIN;
        let high_scoring = rivals.iter().filter(|rival| profile.score(rival) > limit);
        let high_scoring_speech: Millis = high_scoring.map(|rival| rival.duration).sum();
        let all_rivals = Voice::pooled(rivals);
        all_rivals.duration >= MIN_RIVAL_SPEECH
            && (high_scoring_speech as f32) < RIVAL_OUTLIER_FRACTION * all_rivals.duration as f32
            && all_rivals.embedding.similarity(&line.pooled.embedding) <= limit
    }

    fn scores_too_low(&self, LineEvidence { voice, pooled, .. }: &LineEvidence) -> bool {
        let Some(user) = self.user() else { return false };
        // Little speech scores low against anyone, so the less there is, the lower it must score.
        pooled.duration >= MIN_SPEECH_FOR_OTHERS
            && user.score(pooled) <= self.thresholds.different * pooled.clarity()
            && user.score(voice) <= self.thresholds.different
    }

    /// Whether it scores so low that the user cannot be even one of two voices in it.
    fn is_plainly_not_the_user(&self, line: &LineEvidence) -> bool {
        self.scores_too_low(line)
            && self.user().is_some_and(|user| user.score(line.voice) <= self.thresholds.different / 2.0)
    }

    /// Only one voice can be the user's. Once that is found, it shows how high the user scores in this place.
    fn is_outscored(&self, LineEvidence { voice, pooled, .. }: &LineEvidence, best: &LineEvidence) -> bool {
        let Some(user) = self.user() else { return false };
        let limit = OTHERS_FRACTION * best.user_score;
        pooled.duration >= MIN_SPEECH_FOR_OTHERS
            && user.score(pooled) / pooled.clarity() <= limit
            && user.score(voice) / voice.clarity() <= limit + LINE_SCATTER
    }
}
