//! Orders what is known by how likely some new lines are to change it. Only the first fit in a request.

use std::collections::HashSet;

use crate::model::memory::Line;
use crate::search::vector::TextVector;
use crate::text::{content_terms, index_terms, mentions};
use crate::time::{DAY, Millis};

/// What is added to the similarity in meaning, for having all of its words in the lines.
const WORDS_WEIGHT: f32 = 0.6;
/// What is added for concerning one of the same people. They change their own plans without naming them.
const SAME_PERSON_BONUS: f32 = 0.25;
/// What is added for being from the same day. It halves with each [`HALF_LIFE`].
const RECENCY_WEIGHT: f32 = 0.2;
const HALF_LIFE: Millis = 14 * DAY;

/// The lines that are about to be read.
pub struct Talk<'a> {
    terms: HashSet<String>,
    vectors: Vec<TextVector>,
    people: &'a [String],
    spoken: Millis,
}

impl<'a> Talk<'a> {
    /// `vectors` are those of the passages of `lines`.
    pub fn new(lines: &[Line], vectors: Vec<TextVector>, people: &'a [String]) -> Self {
        let terms = lines.iter().flat_map(|line| index_terms(&line.text)).collect();
        Self { terms, vectors, people, spoken: lines.first().map_or(0, |line| line.start) }
    }

    /// How near something is that has these `versions` of a text, concerns the people that `names` lists, and has
    /// these `vectors`.
    pub fn nearness(&self, versions: &[&str], names: &str, vectors: &[TextVector], spoken: Millis) -> f32 {
        let fraction_said = |text: &&str| {
            let terms = content_terms(text);
            terms.iter().filter(|term| self.terms.contains(*term)).count() as f32 / terms.len().max(1) as f32
        };
        let similarities =
            vectors.iter().flat_map(|theirs| self.vectors.iter().map(|own| own.similarity(theirs)));
        let concerns =
            |name: &String| mentions(names, name) || versions.iter().any(|text| mentions(text, name));
        similarities.fold(0.0, f32::max)
            + WORDS_WEIGHT * versions.iter().map(fraction_said).fold(0.0, f32::max)
            + if self.people.iter().any(concerns) { SAME_PERSON_BONUS } else { 0.0 }
            + RECENCY_WEIGHT * 0.5_f32.powf((self.spoken - spoken).abs() as f32 / HALF_LIFE as f32)
    }
}

pub fn nearest_first<T>(mut scored: Vec<(f32, T)>) -> Vec<T> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, item)| item).collect()
}
