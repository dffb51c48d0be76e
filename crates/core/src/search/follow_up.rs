//! Decides whether a later conversation takes up the matter of an earlier one.
//!
//! A plan is often changed in a talk that does not name it: "The 12th won't work." Four kinds of evidence are added
//! up: rare words, days of the month, people and meaning. Only a very close meaning is enough alone.

use std::collections::BTreeMap;

use crate::digest::topics;
use crate::model::memory::{Line, Memory};
use crate::text::{content_terms, fold_name, is_small_talk, sentences};
use crate::time::spoken::days_of_month;
use crate::time::{DAY, Millis};

/// A result names at most this many later memories for one hit.
pub const MAX_LATER_MEMORIES: usize = 3;
/// The matter is what is said within this many lines of a line that matched.
pub const NEARBY_LINES: u32 = 4;
/// Each word is looked up in the index, so only the most telling are kept.
const MAX_WORDS: usize = 14;
const CAPITALISED_WEIGHT: f32 = 0.4;
/// A word or a day that is in up to this many later memories counts in full, since a matter may come up that often.
const RARE_MEMORIES: f32 = 3.0;
/// One that is in this many counts for nothing.
const COMMON_MEMORIES: f32 = 15.0;
/// "The 12th" means the same day only for about this long.
pub const LIFE_OF_A_DATE: Millis = 45 * DAY;

/// The evidence that makes a follow-up. A shared noun counts 1.
const MIN_EVIDENCE: f32 = 2.0;
/// The more talks lie between two, the more of them are alike by chance. So the evidence that is needed rises by
/// this much each time that the gap grows by a factor of e beyond [`SHORT_GAP`].
const EVIDENCE_RISE: f32 = 0.5;
const SHORT_GAP: Millis = 7 * DAY;
const DAY_EVIDENCE: f32 = 1.3;
/// Two talks on one subject share many words, which says no more than a few do.
const MAX_WORD_EVIDENCE: f32 = 2.6;
/// It counts for a follow-up if a named person is in both talks, and against it if each has only other people.
const PEOPLE_EVIDENCE: f32 = 0.5;
/// Any two everyday sentences are about this similar. Each [`SIMILARITY_STEP`] above or below it counts 1.
const USUAL_SIMILARITY: f32 = 0.35;
const SIMILARITY_STEP: f32 = 0.16;

/// A later memory that takes up the matter of a hit.
#[derive(Debug, Clone, PartialEq)]
pub struct FollowUp {
    pub memory: Memory,
    /// The line at which it does so.
    pub line: u32,
    pub evidence: f32,
}

/// A word or a day by which a matter may be recognised later.
#[derive(Debug, Clone, PartialEq)]
pub struct Clue {
    /// A line has the clue if it has any of these terms.
    pub terms: Vec<String>,
    /// For a day of the month, a line must also be seen to name that day. "12" may be anything.
    pub day: Option<i8>,
    pub weight: f32,
}

impl Clue {
    pub fn is_in(&self, line: &Line) -> bool {
        self.day.is_none_or(|day| days_of_month(&line.text).iter().any(|(named, _)| *named == day))
    }

    /// What it counts for, if `memories` of the later ones have it.
    pub fn evidence(&self, memories: usize) -> f32 {
        let rarity = (COMMON_MEMORIES - memories as f32) / (COMMON_MEMORIES - RARE_MEMORIES);
        self.weight * rarity.clamp(0.0, 1.0)
    }
}

/// The clues in the lines around a match. The `people` who were there are evidence of their own, and no clue.
pub fn clues_in(lines: &[Line], people: &[String]) -> Vec<Clue> {
    let spoken: Vec<&str> =
        lines.iter().flat_map(|line| sentences(&line.text)).filter(|text| !is_small_talk(text)).collect();
    let mut weights: BTreeMap<String, f32> = BTreeMap::new();
    for word in topics::find(&spoken).sentences.iter().flatten().flatten() {
        if let Some(term) = content_terms(&word.text).into_iter().next() {
            *weights.entry(term).or_default() += word.weight;
        }
    }
    // A title leaves out "Mrs Novak" and "Wednesday", but a later talk may well share only those.
    for word in spoken.iter().flat_map(|sentence| sentence.split(' ').skip(1)) {
        if word.starts_with(char::is_uppercase) {
            for term in content_terms(word) {
                weights.entry(term).or_insert(CAPITALISED_WEIGHT);
            }
        }
    }
    for term in people.iter().flat_map(|name| content_terms(name)) {
        weights.remove(&term);
    }
    let mut words: Vec<(String, f32)> = weights.into_iter().filter(|(_, weight)| *weight > 0.0).collect();
    words.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    words.truncate(MAX_WORDS);

    let days: BTreeMap<i8, Vec<String>> =
        spoken.iter().flat_map(|sentence| days_of_month(sentence)).collect();
    let word_clues = words.into_iter().map(|(term, weight)| Clue {
        terms: vec![term],
        day: None,
        weight: weight.sqrt().min(1.0),
    });
    let day_clues = days.into_iter().map(|(day, terms)| Clue { terms, day: Some(day), weight: DAY_EVIDENCE });
    day_clues.chain(word_clues).collect()
}

/// Where one clue is in a later memory.
#[derive(Debug, Clone, Copy)]
pub struct ClueMatch {
    pub line: u32,
    pub clue_index: usize,
    pub evidence: f32,
}

/// The line that has the most evidence near it, and that evidence. Clues that lie far apart are not added up.
pub fn best_place(matches: &[ClueMatch]) -> Option<(u32, f32)> {
    let evidence_within = |distance: u32, line: u32| {
        let near = matches.iter().filter(|each| each.line.abs_diff(line) <= distance);
        near.map(|each| (each.clue_index, each.evidence)).collect::<BTreeMap<_, _>>().values().sum::<f32>()
    };
    let places = matches
        .iter()
        .map(|each| (each.line, evidence_within(NEARBY_LINES, each.line), evidence_within(0, each.line)));
    let (line, near, _) = places.rev().max_by(|a, b| (a.1 + a.2).total_cmp(&(b.1 + b.2)))?;
    Some((line, near.min(MAX_WORD_EVIDENCE)))
}

/// All the evidence that `later` takes up the matter of `earlier`, or `None` if it is not enough.
///
/// `similarity` is `None` where either has no vectors yet.
pub fn evidence_for(
    earlier: &Memory,
    later: &Memory,
    from_clues: f32,
    similarity: Option<f32>,
) -> Option<f32> {
    let shares_a_person = earlier
        .people
        .iter()
        .any(|name| later.people.iter().any(|other| fold_name(other) == fold_name(name)));
    let from_people = if shares_a_person {
        PEOPLE_EVIDENCE
    } else if earlier.people.is_empty() || later.people.is_empty() {
        0.0
    } else {
        -PEOPLE_EVIDENCE
    };
    let from_meaning = similarity.map_or(0.0, |similarity| (similarity - USUAL_SIMILARITY) / SIMILARITY_STEP);
    let evidence = from_clues + from_people + from_meaning.max(-1.0);
    let gap = (later.started - earlier.started).max(SHORT_GAP);
    let needed = MIN_EVIDENCE + EVIDENCE_RISE * (gap as f32 / SHORT_GAP as f32).ln();
    if evidence >= needed { Some(evidence) } else { None }
}

/// Whether a similarity that was estimated from sketches is worth checking in a memory that has no clues.
pub fn may_be_enough_alone(estimate: f32) -> bool {
    // An estimate may be off by about one step.
    (estimate - USUAL_SIMILARITY) / SIMILARITY_STEP + 1.0 + PEOPLE_EVIDENCE >= MIN_EVIDENCE
}

/// Keeps the latest of `found`, which has the last word, and the surest of the others. They come oldest first.
pub fn most_useful(mut found: Vec<FollowUp>) -> Vec<FollowUp> {
    found.sort_by_key(|each| each.memory.started);
    let latest = found.pop();
    found.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    found.truncate(MAX_LATER_MEMORIES - 1);
    found.sort_by_key(|each| each.memory.started);
    found.extend(latest);
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::recording;

    #[test]
    fn a_talk_months_later_needs_more_in_common_than_one_in_the_same_week() {
        let earlier = recording("The launch");
        let follows = |days: Millis, from_clues: f32, similarity: f32| {
            let later = Memory { started: earlier.started + days * DAY, ..earlier.clone() };
            evidence_for(&earlier, &later, from_clues, Some(similarity)).is_some()
        };
        assert!(follows(3, 2.0, 0.4));
        assert!(!follows(90, 2.0, 0.4));
        assert!(follows(90, 2.6, 0.6));
    }
}
