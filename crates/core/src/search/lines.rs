//! Chooses the lines to show for a memory that matched.

use std::collections::BTreeMap;

use super::candidate::CARD;
use super::passages::PassageSimilarity;
use super::words::TermMatches;
use crate::model::ids::MemoryKey;
use crate::model::memory::Line;
use crate::text::{has_substance, is_small_talk};

/// The weight of the query's words in the line itself, beside 1 for the similarity of the line's passage.
const OWN_WORDS_WEIGHT: f32 = 0.3;
/// The weight of the query's words in the line and its neighbours, on the same scale.
const NEARBY_WORDS_WEIGHT: f32 = 0.3;
/// A line without any of the query's words is considered only if it is in one of this many best passages.
const BEST_PASSAGES: usize = 5;
/// That passage must also be this similar. Even the best passage of a memory may have nothing to do with the query.
const MIN_PASSAGE_SIMILARITY: f32 = 0.2;
/// A line with a smaller fraction of the best line's score is not an answer.
const MIN_FRACTION_OF_BEST: f32 = 0.75;
/// A passage has only a few lines, but its range of numbers is long if many lines inside it were forgotten.
const MAX_PASSAGE_LINES: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScoredLine {
    pub number: u32,
    pub score: f32,
    /// Whether the line has one of the query's words.
    pub has_words: bool,
}

impl ScoredLine {
    /// A sentence such as "Yeah, okay" scores well only because it is in the same passage as the answer.
    pub(super) fn may_answer(&self, line: &Line) -> bool {
        self.has_words || (has_substance(&line.text) && !is_small_talk(&line.text))
    }
}

#[derive(Default)]
struct Evidence {
    has_words: bool,
    /// The highest similarity among the passages that hold the line.
    similarity: f32,
}

/// Scores the lines that have the query's words or are in the best passages, and returns them best first.
pub(super) fn score_lines(
    memory: MemoryKey,
    terms: &TermMatches,
    passages: &[PassageSimilarity],
) -> Vec<ScoredLine> {
    let mut evidence: BTreeMap<u32, Evidence> = terms
        .lines_with_words(memory)
        .map(|number| (number, Evidence { has_words: true, similarity: 0.0 }))
        .collect();
    let mut passages: Vec<_> = passages.iter().filter(|passage| passage.span.first != CARD).collect();
    passages.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    for (rank, passage) in passages.into_iter().enumerate() {
        let numbers = passage.span.first..=passage.span.last;
        if rank < BEST_PASSAGES && passage.similarity >= MIN_PASSAGE_SIMILARITY {
            for number in numbers.clone().take(MAX_PASSAGE_LINES) {
                evidence.entry(number).or_default();
            }
        }
        for (_, line) in evidence.range_mut(numbers) {
            line.similarity = line.similarity.max(passage.similarity);
        }
    }

    let mut lines = Vec::with_capacity(evidence.len());
    for (number, Evidence { has_words, similarity }) in evidence {
        let words = terms.score_line(memory, number);
        let score = similarity + OWN_WORDS_WEIGHT * words.alone + NEARBY_WORDS_WEIGHT * words.with_neighbours;
        lines.push(ScoredLine { number, score, has_words });
    }
    lines.sort_by(|a, b| b.score.total_cmp(&a.score));
    lines
}

/// Picks up to `limit` of the `scored` lines, best first. A question is followed by its reply.
///
/// `read` returns the line with a number, or `None` if there is none that may be shown.
pub fn pick_lines<E>(
    scored: &[ScoredLine],
    limit: usize,
    read: impl Fn(u32) -> Result<Option<Line>, E>,
) -> Result<Vec<Line>, E> {
    let mut picked: Vec<Line> = Vec::new();
    let mut min_score = f32::MIN;
    for candidate in scored {
        if picked.len() == limit || candidate.score < min_score {
            break;
        }
        let Some(line) = read(candidate.number)? else { continue };
        if !candidate.may_answer(&line) {
            continue;
        }
        min_score = min_score.max(candidate.score * MIN_FRACTION_OF_BEST);
        let reply = if line.is_question() { read(line.number + 1)? } else { None };
        for line in std::iter::once(line).chain(reply) {
            if picked.len() < limit && picked.iter().all(|other| other.number != line.number) {
                picked.push(line);
            }
        }
    }
    Ok(picked)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{lines, reader};
    use crate::search::passages::Span;

    fn picked(texts: &[&str], scores: &[(u32, f32)], limit: usize) -> Vec<u32> {
        let scored: Vec<_> =
            scores.iter().map(|&(number, score)| ScoredLine { number, score, has_words: false }).collect();
        let Ok(picked) = pick_lines(&scored, limit, reader(&lines(texts)));
        picked.iter().map(|line| line.number).collect()
    }

    #[test]
    fn a_question_brings_its_reply_once() {
        let texts = ["When does the train leave?", "The train leaves at nine."];
        assert_eq!(picked(&texts, &[(1, 1.0), (2, 0.9)], 5), [1, 2]);
        assert_eq!(picked(&texts, &[(1, 1.0), (2, 0.9)], 1), [1]);
    }

    #[test]
    fn sentences_and_far_weaker_lines_are_left_out() {
        let texts = ["Yeah, okay.", "The rent goes up in May.", "The garden needs more water."];
        assert_eq!(picked(&texts, &[(1, 1.0), (2, 0.6), (3, 0.3)], 5), [2]);
    }

    #[test]
    fn within_a_passage_the_line_with_the_words_comes_first() {
        let passage = PassageSimilarity { span: Span { first: 4, last: 6, part: 0 }, similarity: 0.5 };
        let scored = score_lines(MemoryKey(1), &TermMatches::example(&[&[6]]), &[passage]);
        let order: Vec<_> = scored.iter().map(|line| (line.number, line.has_words)).collect();
        assert_eq!(order, [(6, true), (5, false), (4, false)]);
    }
}
