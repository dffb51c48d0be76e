//! Combines the scores from words and from vectors, and decides whether a memory answers the query at all.

use std::cmp::Ordering;

use super::candidate::{CARD, Candidate, CollectionTotals};
use super::lines::{ScoredLine, score_lines};
use super::passages::PassageSimilarity;
use super::vector::SketchSimilarity;
use super::words::{TermMatches, WordScores};
use crate::time::Window;

/// The weight of words that are said together, beside 1 for BM25.
const PROXIMITY_WEIGHT: f32 = 0.5;
/// The weight of the vectors' similarity, beside 1 for BM25.
const SIMILARITY_WEIGHT: f32 = 0.7;
/// A memory's similarity is a soft maximum over its passages. One that is this much less similar than the best
/// counts about a third as much.
const SOFTMAX_TEMPERATURE: f32 = 0.05;
/// The best of many passages is higher by chance alone. This fraction of what their number adds is taken off.
const CHANCE_FRACTION: f32 = 0.5;
/// Text in another script cannot have the query's words, so a similarity above this takes their place.
const CROSS_SCRIPT_MIN_SIMILARITY: f32 = 0.33;
const CROSS_SCRIPT_WEIGHT: f32 = 1.1;

/// A memory answers the query when its similarity, with a credit for its words, reaches this.
const MIN_SIMILARITY: f32 = 0.37;
/// That credit, for a memory that has all of the query's words in one line.
const PROXIMITY_CREDIT: f32 = 0.35;
/// More text holds more passages that are similar by chance. So the similarity that is needed rises by this much
/// each time that the collection grows by a factor of e beyond [`SMALL_COLLECTION_BYTES`].
const MIN_SIMILARITY_RISE: f32 = 0.03;
const SMALL_COLLECTION_BYTES: f32 = 10_000.0;
/// Beyond this, even a plain paraphrase would be weak.
const MAX_SIMILARITY_RISE: f32 = 0.18;
/// If none of the query's words was ever said, the subject is likely absent, so this much more is needed.
const PENALTY_FOR_ABSENT_WORDS: f32 = 0.15;
/// In another script the words are absent in any case, and prove nothing. About half of that is then needed.
const PENALTY_FOR_TRANSLATION: f32 = 0.08;
/// Something resembles nearly any single word, so that needs this much more again.
const PENALTY_FOR_ONE_WORD: f32 = 0.08;
/// With this fraction of the query said together, a memory answers whatever its similarity is.
const SUFFICIENT_PROXIMITY: f32 = 0.6;
/// A memory whose lines have no vectors yet answers with this fraction of the query's words.
const SUFFICIENT_COVERAGE_WITHOUT_VECTORS: f32 = 0.3;

/// A match with a smaller fraction of the best match's score is weak.
const MIN_FRACTION_OF_BEST: f32 = 0.4;

/// The estimate for a podcast is multiplied by this, so that many of them cannot keep real talk off the shortlist.
const MEDIA_ESTIMATE_FACTOR: f32 = 0.5;

/// Decides which matches are sure.
#[derive(Debug, Clone, Copy)]
pub enum Threshold {
    /// Keeps those that answer the query and are not far behind the best.
    Adaptive,
    /// Keeps all that answer the query.
    AnyAnswer,
    /// Keeps those with at least this [`Match::relevance`].
    MinRelevance(f32),
}

impl Threshold {
    /// Returns the sure matches and the weak ones, each best first.
    ///
    /// A match in the period `preferred` is not compared with the best, which may be from any time.
    pub fn split(self, mut matches: Vec<Match>, preferred: Option<Window>) -> (Vec<Match>, Vec<Match>) {
        matches.sort_by(Match::best_first);
        // Real talk comes first in that order, so it is never weak for being far behind a podcast.
        let best_score = matches.iter().find(|each| each.is_answer).map_or(0.0, |best| best.score);
        let (sure, mut weak): (Vec<Match>, Vec<Match>) = matches.into_iter().partition(|each| match self {
            Self::Adaptive => {
                let is_close_to_best = each.score >= best_score * MIN_FRACTION_OF_BEST;
                each.is_answer && (is_close_to_best || each.has_every_word || each.is_in(preferred))
            }
            Self::AnyAnswer => each.is_answer,
            Self::MinRelevance(minimum) => each.relevance() >= minimum,
        });
        // A caller who gives a floor wants nothing below it.
        weak.retain(|each| each.was_compared && matches!(self, Self::Adaptive));
        (sure, weak)
    }
}

/// What scoring needs to know about a query as a whole.
#[derive(Debug, Clone, Copy, Default)]
pub struct QueryTraits {
    /// Whether most of it is Chinese, Japanese or Korean.
    pub is_cjk: bool,
    /// It has only names. The text model finds one name like any other, so only the words count.
    pub has_only_names: bool,
    pub is_one_word: bool,
    /// It has a name that nobody said. Whatever else matches, it is not about that person or place.
    pub has_unsaid_name: bool,
}

/// A memory with its score for one query.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    pub memory: Candidate,
    pub score: f32,
    is_answer: bool,
    has_every_word: bool,
    /// Whether it has vectors or one of the query's words. Without either, it is no closer than any other memory.
    was_compared: bool,
    passages: Vec<PassageSimilarity>,
}

impl Match {
    /// Scores a memory in full. `passages` is empty if the memory or the query has no vectors.
    pub fn new(
        memory: Candidate,
        terms: &TermMatches,
        passages: Vec<PassageSimilarity>,
        totals: CollectionTotals,
        query: QueryTraits,
    ) -> Self {
        let words = terms.score_memory(&memory);
        let similarity = soft_maximum(&passages);

        let has_every_word = words.coverage == 1.0;
        let has_words_together = words.proximity >= SUFFICIENT_PROXIMITY && words.coverage > 0.0;
        let is_translation = other_script_fraction(&memory, query.is_cjk) > 0.5;
        let mut needed = min_similarity(totals);
        if is_translation {
            needed += PENALTY_FOR_TRANSLATION;
        } else {
            needed += PENALTY_FOR_ABSENT_WORDS * terms.absent_fraction();
        }
        if query.is_one_word {
            needed += PENALTY_FOR_ONE_WORD;
        }
        let is_similar = !query.has_only_names
            && similarity.is_some_and(|similarity| similarity + PROXIMITY_CREDIT * words.proximity >= needed);
        let has_line_vectors = passages.iter().any(|passage| passage.span.first != CARD);
        let has_evidence = has_every_word
            || has_words_together
            || is_similar
            || (!has_line_vectors && words.coverage >= SUFFICIENT_COVERAGE_WITHOUT_VECTORS);
        let is_answer = has_evidence && !query.has_unsaid_name;

        let was_compared = similarity.is_some() || words.coverage > 0.0;
        // Until it is embedded, a memory that has the words must not rank below those that only resemble them.
        let similarity = similarity.unwrap_or(MIN_SIMILARITY * words.proximity);
        let score = combined_score(&memory, words, similarity, query.is_cjk);
        let passages = if query.has_only_names { Vec::new() } else { passages };
        Self { memory, score, is_answer, has_every_word, was_compared, passages }
    }

    /// Puts real talk before media. Then it orders by score, and the newer first where scores are equal.
    pub fn best_first(&self, other: &Self) -> Ordering {
        let by_score = other.score.total_cmp(&self.score);
        let by_age = other.memory.position().cmp(&self.memory.position());
        self.memory.is_media.cmp(&other.memory.is_media).then(by_score).then(by_age)
    }

    pub fn is_in(&self, period: Option<Window>) -> bool {
        period.is_some_and(|period| period.overlaps(self.memory.started, self.memory.ended))
    }

    /// The score on a scale from 0 to 1. It is rounded as it is shown, so a caller can pass it back as a minimum.
    pub fn relevance(&self) -> f32 {
        (self.score.max(0.0).tanh() * 100.0).round() / 100.0
    }

    /// The lines that may hold the answer, best first.
    pub fn scored_lines(&self, terms: &TermMatches) -> Vec<ScoredLine> {
        score_lines(self.memory.key, terms, &self.passages)
    }
}

/// Estimates the score that [`Match::new`] would give, without the cost of reading whole vectors.
pub fn estimate_score(
    memory: &Candidate,
    terms: &TermMatches,
    sketches: Option<SketchSimilarity>,
    is_query_cjk: bool,
) -> f32 {
    let similarity = sketches.map_or(0.0, |sketches| sketches.highest - chance_gain(sketches.count));
    let score = combined_score(memory, terms.score_memory(memory), similarity, is_query_cjk);
    if memory.is_media { MEDIA_ESTIMATE_FACTOR * score } else { score }
}

/// The similarity of a whole memory, or `None` if it has no passages.
fn soft_maximum(passages: &[PassageSimilarity]) -> Option<f32> {
    if passages.is_empty() {
        return None;
    }
    let sum: f32 = passages.iter().map(|passage| (passage.similarity / SOFTMAX_TEMPERATURE).exp()).sum();
    Some(SOFTMAX_TEMPERATURE * sum.ln() - chance_gain(passages.len()))
}

fn chance_gain(passage_count: usize) -> f32 {
    SOFTMAX_TEMPERATURE * CHANCE_FRACTION * (passage_count.max(1) as f32).ln()
}

fn min_similarity(totals: CollectionTotals) -> f32 {
    let rise = MIN_SIMILARITY_RISE * (totals.bytes as f32 / SMALL_COLLECTION_BYTES).ln();
    MIN_SIMILARITY + rise.clamp(0.0, MAX_SIMILARITY_RISE)
}

/// How much of a memory is in a script that cannot have the query's words.
fn other_script_fraction(memory: &Candidate, is_query_cjk: bool) -> f32 {
    let cjk_fraction = memory.cjk_bytes as f32 / memory.bytes.max(1) as f32;
    if is_query_cjk { 1.0 - cjk_fraction } else { cjk_fraction }
}

fn combined_score(memory: &Candidate, words: WordScores, similarity: f32, is_query_cjk: bool) -> f32 {
    let across_scripts = CROSS_SCRIPT_WEIGHT
        * other_script_fraction(memory, is_query_cjk)
        * (similarity - CROSS_SCRIPT_MIN_SIMILARITY);
    let from_words = words.bm25 + PROXIMITY_WEIGHT * words.proximity;
    from_words.max(across_scripts) + SIMILARITY_WEIGHT * similarity
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::passages::Span;

    const SMALL: CollectionTotals = CollectionTotals { memories: 10, lines: 100, bytes: 5000 };

    /// Scores a memory that has none of the query's words, and one passage for each of `similarities`.
    fn by_vectors(memory: Candidate, similarities: &[f32], totals: CollectionTotals) -> Match {
        let passage = |(line, &similarity)| PassageSimilarity {
            span: Span { first: line, last: line, part: 0 },
            similarity,
        };
        let passages = (1..).zip(similarities).map(passage).collect();
        Match::new(memory, &TermMatches::example(&[&[]]), passages, totals, QueryTraits::default())
    }

    #[test]
    fn a_larger_collection_needs_a_higher_similarity() {
        let large = CollectionTotals { bytes: 50_000_000, ..SMALL };
        assert!(by_vectors(Candidate::example(1), &[0.55], SMALL).is_answer);
        assert!(!by_vectors(Candidate::example(1), &[0.55], large).is_answer);
    }

    #[test]
    fn a_memory_with_every_word_answers_without_vectors() {
        let terms = TermMatches::example(&[&[1], &[50]]);
        assert!(
            Match::new(Candidate::example(1), &terms, Vec::new(), SMALL, QueryTraits::default()).is_answer
        );
        assert!(
            !Match::new(Candidate::example(2), &terms, Vec::new(), SMALL, QueryTraits::default()).is_answer
        );
    }

    #[test]
    fn similarity_takes_the_place_of_words_in_another_script() {
        let english = Candidate::example(1);
        let chinese = Candidate { cjk_bytes: english.bytes, ..english };
        assert!(by_vectors(chinese, &[0.6], SMALL).score > by_vectors(english, &[0.6], SMALL).score);
    }

    #[test]
    fn each_threshold_keeps_its_own_matches_best_first() {
        let kept = |threshold: Threshold| -> Vec<i64> {
            let matches = [(1, 0.53), (2, 1.4), (3, 0.2)]
                .map(|(key, similarity)| by_vectors(Candidate::example(key), &[similarity], SMALL));
            threshold.split(matches.into(), None).0.iter().map(|each| each.memory.key.0).collect()
        };
        assert_eq!(kept(Threshold::Adaptive), [2]);
        assert_eq!(kept(Threshold::AnyAnswer), [2, 1]);
        assert_eq!(kept(Threshold::MinRelevance(0.1)), [2, 1, 3]);
    }
}
