//! Tells the user from a second speaker with a like voice.
//!
//! Over one telephone line, any two voices are so alike that single lines seem to be in one voice. Many lines
//! together still show the difference: they fall into two groups, and one group scores higher for the user.

use super::voice::Voice;
use crate::time::{Millis, SECOND};

/// Two groups of one person's lines have a higher [`Voice::likeness`] than this, or their scores differ by less.
const MAX_LIKENESS_OF_TWO: f32 = 0.95;
const MIN_SHORTFALL_OF_SECOND: f32 = 0.12;
/// The user scores this high only when recorded as in the enrolment. Otherwise their own lines vary more than that.
const MIN_SCORE_AS_ENROLLED: f32 = 0.8;
/// A group with less speech than this may differ only by the words that were said.
const MIN_GROUP_SPEECH: Millis = 3 * SECOND;
/// The groups hardly change after this many rounds.
const ROUNDS: usize = 3;

/// How much lower `other` would score for the user than `best` does, if both were heard for long.
pub(super) fn shortfall(other: &Voice, best: &Voice, user_score: impl Fn(&Voice) -> f32) -> f32 {
    user_score(best) / best.clarity() - user_score(other) / other.clarity()
}

/// Whether `best` is the user, and `other` someone who only resembles them. Both are pooled voices.
pub(super) fn are_two_speakers(other: &Voice, best: &Voice, user_score: impl Fn(&Voice) -> f32) -> bool {
    user_score(best) >= MIN_SCORE_AS_ENROLLED
        && other.duration.min(best.duration) >= MIN_GROUP_SPEECH
        && shortfall(other, best, user_score) >= MIN_SHORTFALL_OF_SECOND
        && other.likeness(best) < MAX_LIKENESS_OF_TWO
}

/// If the lines that seem to be in the same voice as `line` are by two people, leaves only those of its own speaker.
pub(super) fn without_second_speaker<'a>(
    line: &Voice,
    same_voice: Vec<&'a Voice>,
    user_score: impl Fn(&Voice) -> f32,
) -> Vec<&'a Voice> {
    let mut all: Vec<&Voice> = same_voice.iter().copied().chain([line]).collect();
    all.sort_by(|first, second| user_score(first).total_cmp(&user_score(second)));
    let (lower, higher) = all.split_at(all.len() / 2);
    let [mut lower, mut higher] = [lower, higher].map(|half| Voice::pooled(half.iter().copied()));
    for _ in 0..ROUNDS {
        let (of_higher, of_lower): (Vec<&Voice>, Vec<&Voice>) =
            all.iter().partition(|voice| is_closer_to(voice, &higher, &lower));
        (lower, higher) = (Voice::pooled(of_lower), Voice::pooled(of_higher));
    }
    if !are_two_speakers(&lower, &higher, user_score) {
        return same_voice;
    }
    let is_higher = is_closer_to(line, &higher, &lower);
    same_voice.into_iter().filter(|voice| is_closer_to(voice, &higher, &lower) == is_higher).collect()
}

fn is_closer_to(voice: &Voice, first: &Voice, second: &Voice) -> bool {
    voice.embedding.similarity(&first.embedding) >= voice.embedding.similarity(&second.embedding)
}
