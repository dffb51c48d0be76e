//! Scores passages, and decides which of them answer the query for sure.
//!
//! A passage scores for the query's words in its memory, for those words in and near the passage itself, for being
//! spoken by a person whom the query names, and for being similar in meaning. A memory has the score of its best
//! passage. Time then counts as evidence: the best match keeps its place, and what may have changed it moves up.
//!
//! Statements do not count in that ranking. They are clearer than speech and score higher, so if all of them competed,
//! old talk that has been read would push out new talk that has not. A few of them join the ranking at the end, and
//! the results then follow each matter to its latest word.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::candidate::{CARD, Candidate, CollectionTotals};
use super::passages::Span;
use super::shortlist::TimePreference;
use super::vector::{SketchSimilarity, TextVector};
use super::words::{Source, TermMatches};
use crate::text::is_among;

// These weights stand beside 1 for BM25 over the whole memory.
const NEARBY_WORDS_WEIGHT: f32 = 0.5;
const SPEAKER_WEIGHT: f32 = 0.2;
const SIMILARITY_WEIGHT: f32 = 0.8;
/// Text in another script cannot have the query's words, so its similarity above this takes their place.
const CROSS_SCRIPT_MIN_SIMILARITY: f32 = 0.3;
/// What is gained by lying in the time that was asked about, or by being the turn of an assistant that was asked
/// about. It passes a somewhat better match, but not a far better one.
const PREFERENCE_BONUS: f32 = 0.5;
/// The newest of the ranked memories gains this much more than the oldest.
const RECENCY_WEIGHT: f32 = 0.15;
/// A plan is often changed without being named. So what was said after the best match gains for resembling that
/// match, and for being said with one of the same people.
const LATER_SIMILARITY_WEIGHT: f32 = 0.3;
const LATER_SAME_PERSON_BONUS: f32 = 0.1;

/// A passage is sure if it has this fraction of the query's words in or near it.
const SUFFICIENT_WORDS: f32 = 0.6;
/// It is also sure if its similarity reaches this. Its words make up for what is missing, at [`WORDS_CREDIT`].
const SUFFICIENT_SIMILARITY: f32 = 0.55;
const WORDS_CREDIT: f32 = 0.6;
/// More text holds more passages that are similar by chance. So the similarity that is needed rises by this much
/// each time that the collection grows by a factor of e beyond [`SMALL_COLLECTION_BYTES`], up to [`MAX_RISE`].
const RISE: f32 = 0.03;
const MAX_RISE: f32 = 0.18;
const SMALL_COLLECTION_BYTES: f32 = 10_000.0;
/// A memory with a smaller fraction of the best one's score is weak.
const MIN_FRACTION_OF_BEST: f32 = 0.4;
/// A passage that is less similar, and has none of the words, has nothing to do with the query.
const MIN_RELATED_SIMILARITY: f32 = 0.1;

/// No result shows more of one memory.
const MAX_PASSAGES_PER_MEMORY: usize = 24;
/// The estimate for a podcast is multiplied by this, so that many of them cannot keep real talk off the shortlist.
const MEDIA_ESTIMATE_FACTOR: f32 = 0.5;

/// What scoring needs to know about a query as a whole.
#[derive(Debug, Clone, Default)]
pub struct QueryTraits {
    /// It is `None` without the text model, and for a query of only names, which that model finds all alike.
    pub vector: Option<TextVector>,
    /// Whether most of it is Chinese, Japanese or Korean.
    pub is_cjk: bool,
    /// It has a name that nobody said. Whatever else matches, it is not about that person or place.
    pub has_unsaid_name: bool,
    /// It asks what an assistant has said.
    pub prefers_assistant: bool,
}

/// What has been read of one memory in order to score it.
pub struct Evidence {
    pub memory: Candidate,
    pub people: Vec<String>,
    /// It is empty while the memory has not been embedded.
    pub passages: Vec<(Span, TextVector)>,
    /// The numbers of the lines that were spoken by a person whom the query names, in order.
    pub lines_of_named: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ScoredPassage {
    pub span: Span,
    pub score: f32,
    pub is_sure: bool,
    /// Whether it has each of the query's words itself.
    has_every_word: bool,
    vector: Option<TextVector>,
}

impl ScoredPassage {
    pub fn has_vector(&self) -> bool {
        self.vector.is_some()
    }
}

/// A memory with its score for one query.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    pub memory: Candidate,
    pub score: f32,
    pub is_sure: bool,
    /// Those that have anything to do with the query, best first. It is empty if only the card has.
    pub passages: Vec<ScoredPassage>,
    has_every_word: bool,
    /// The passages of statements, until [`rank`] has chosen among them.
    statements: Vec<ScoredPassage>,
    people: Vec<String>,
}

/// Decides which matches are sure.
#[derive(Debug, Clone, Copy)]
pub enum Threshold {
    /// Keeps those that answer the query and are not far behind the best. The others are weak.
    Adaptive,
    /// Keeps all that answer the query, and no others.
    AnyAnswer,
    /// Keeps those with at least this [`Match::relevance`], and no others.
    MinRelevance(f32),
}

impl Match {
    /// Returns `None` if the memory has neither vectors nor one of the words, and so is no closer than any other.
    pub fn new(
        evidence: Evidence,
        terms: &TermMatches,
        totals: CollectionTotals,
        query: &QueryTraits,
    ) -> Option<Self> {
        let Evidence { memory, people, passages, lines_of_named } = evidence;
        let spoken_words = terms.score_memory(&memory, Source::Speech);
        let all_words = terms.score_memory(&memory, Source::SpeechAndStatements);
        let has_every_word = spoken_words.coverage == 1.0;
        let rise = (RISE * (totals.bytes as f32 / SMALL_COLLECTION_BYTES).ln()).clamp(0.0, MAX_RISE);
        let bonus = if query.prefers_assistant && memory.is_assistants { PREFERENCE_BONUS } else { 0.0 };

        let (mut scored, mut best_score, mut is_sure) = (Vec::new(), None::<f32>, has_every_word);
        let mut statements = Vec::new();
        for (span, vector) in with_lines_that_lack_vectors(passages, terms, &memory) {
            // Until it is embedded, a line stands for its statements too.
            let (source, words) = if span.statement().is_some() || vector.is_none() {
                (Source::SpeechAndStatements, all_words)
            } else {
                (Source::Speech, spoken_words)
            };
            let nearby = terms.score_lines(memory.key, span.first, span.last, source);
            // Until it is embedded, a line that has the words must not rank below those that only resemble them.
            let similarity = match (&query.vector, &vector) {
                (Some(query), Some(passage)) => query.similarity(passage),
                _ => nearby / 2.0,
            };
            let next_named = lines_of_named.partition_point(|&number| number < span.first);
            let is_by_named = lines_of_named.get(next_named).is_some_and(|&number| number <= span.last);
            let from_speaker = if is_by_named { SPEAKER_WEIGHT * (1.0 - nearby) / 2.0 } else { 0.0 };
            let from_words = words.bm25 + NEARBY_WORDS_WEIGHT * nearby + from_speaker;
            let score = combined(&memory, from_words, similarity, query) + bonus;
            let has_words = terms.has_words_in(memory.key, span.first, span.last, source);
            let answers = (words.coverage > 0.0 && nearby >= SUFFICIENT_WORDS)
                || similarity + WORDS_CREDIT * nearby >= SUFFICIENT_SIMILARITY + rise
                || (words.coverage == 1.0 && has_words);
            let has_every_word = terms.has_every_word_in(memory.key, span.first);
            let passage = ScoredPassage { span, score, is_sure: answers, has_every_word, vector };
            if span.statement().is_some() {
                if has_words || similarity >= MIN_RELATED_SIMILARITY {
                    statements.push(ScoredPassage { is_sure: answers && !query.has_unsaid_name, ..passage });
                }
                continue;
            }
            is_sure |= answers;
            best_score = Some(best_score.map_or(score, |best| best.max(score)));
            if span.first != CARD && (has_words || is_by_named || similarity >= MIN_RELATED_SIMILARITY) {
                scored.push(passage);
            }
        }
        sort_best_first(&mut scored);
        scored.truncate(MAX_PASSAGES_PER_MEMORY);
        let is_sure = is_sure && !query.has_unsaid_name;
        Some(Self {
            memory,
            score: best_score.or(statements.first().map(|_| 0.0))?,
            is_sure,
            passages: scored,
            has_every_word,
            statements,
            people,
        })
    }

    /// Puts sure matches before weak ones, and real talk before media. Then it orders by score, and then by age.
    pub fn best_first(&self, other: &Self) -> Ordering {
        let by_kind = (!self.is_sure, self.memory.is_media).cmp(&(!other.is_sure, other.memory.is_media));
        by_kind
            .then(other.score.total_cmp(&self.score))
            .then(other.memory.position().cmp(&self.memory.position()))
    }

    /// The score on a scale from 0 to 1. It is rounded as it is shown, so a caller can pass it back as a minimum.
    pub fn relevance(&self) -> f32 {
        (self.score.max(0.0).tanh() * 100.0).round() / 100.0
    }

    /// Takes in the same memory's match for another query.
    pub fn merge(&mut self, other: Self) {
        self.passages.extend(other.passages);
        sort_best_first(&mut self.passages);
    }

    /// Raises the memory's score by `gain`, and that of each passage by `gain` and its own `extra`.
    fn raise(&mut self, gain: f32, extra: impl Fn(&ScoredPassage) -> f32) {
        self.score += gain;
        for passage in &mut self.passages {
            passage.score += gain + extra(passage);
            self.score = self.score.max(passage.score);
        }
        sort_best_first(&mut self.passages);
    }
}

/// Weighs the time of each of a query's `matches`, and decides which are sure. Returns them best first.
pub fn rank(mut matches: Vec<Match>, threshold: Threshold, preference: &TimePreference) -> Vec<Match> {
    let is_preferred = |each: &Match| preference.covers(each.memory.started, each.memory.ended);
    matches.sort_by(Match::best_first);
    if let Threshold::Adaptive = threshold {
        let floor = matches.first().map_or(0.0, |best| best.score * MIN_FRACTION_OF_BEST);
        for each in &mut matches {
            each.is_sure &= each.score >= floor || each.has_every_word || is_preferred(each);
        }
    }
    for each in matches.iter_mut().filter(|each| is_preferred(each)) {
        each.raise(PREFERENCE_BONUS, |_| 0.0);
        each.statements.iter_mut().for_each(|statement| statement.score += PREFERENCE_BONUS);
    }
    matches.sort_by(Match::best_first);
    let best_before_time = matches.first().map_or(0.0, |best| best.score);
    weigh_time(&mut matches);
    admit_statements(&mut matches, best_before_time);
    match threshold {
        Threshold::Adaptive => {}
        Threshold::AnyAnswer => matches.retain(|each| each.is_sure),
        Threshold::MinRelevance(minimum) => {
            matches.retain(|each| each.relevance() >= minimum);
            matches.iter_mut().for_each(|each| each.is_sure = true);
        }
    }
    matches.sort_by(Match::best_first);
    matches
}

/// The first of `matches` is the best, and stays so.
fn weigh_time(matches: &mut [Match]) {
    let mut starts: Vec<_> = matches.iter().map(|each| each.memory.started).collect();
    starts.sort_unstable();
    let recency = |each: &Match| {
        RECENCY_WEIGHT * starts.partition_point(|&start| start < each.memory.started) as f32
            / starts.len() as f32
    };
    let Some((best, others)) = matches.split_first_mut() else { return };
    let best_vector = best.passages.first().and_then(|passage| passage.vector.clone());
    for other in others.iter_mut() {
        let is_later = other.memory.started > best.memory.started;
        let has_same_person = is_later && other.people.iter().any(|name| is_among(name, &best.people));
        let gain = recency(other) + if has_same_person { LATER_SAME_PERSON_BONUS } else { 0.0 };
        other.raise(gain, |passage| match (&best_vector, &passage.vector) {
            (Some(best), Some(own)) if is_later => LATER_SIMILARITY_WEIGHT * best.similarity(own).max(0.0),
            _ => 0.0,
        });
    }
    best.raise(recency(best), |_| 0.0);
    let highest = others.iter().map(|other| other.score).fold(f32::MIN, f32::max);
    best.score = best.score.max(highest.next_up());
    if let Some(passage) = best.passages.first_mut() {
        passage.score = best.score;
    }
}

/// Adds to the passages the best statement, and those that have every word of the query. Each keeps its distance to
/// the first of `matches`, which had `best_before_time` until time was weighed.
fn admit_statements(matches: &mut [Match], best_before_time: f32) {
    let gain = matches.first().map_or(0.0, |best| best.score - best_before_time);
    let mut statements = Vec::new();
    for (index, each) in matches.iter_mut().enumerate() {
        statements.extend(each.statements.drain(..).map(|statement| (index, statement)));
    }
    let is_media = |index: &usize| matches[*index].memory.is_media;
    statements.sort_by(|(a, first), (b, second)| {
        (!first.is_sure, is_media(a))
            .cmp(&(!second.is_sure, is_media(b)))
            .then(second.score.total_cmp(&first.score))
    });
    // A statement has a passage for each language.
    let mut seen = HashSet::new();
    statements.retain(|(index, each)| seen.insert((*index, each.span.first, each.span.statement())));
    for (place, (index, mut statement)) in statements.into_iter().enumerate() {
        if place == 0 || statement.has_every_word {
            let matched = &mut matches[index];
            statement.score += gain;
            matched.score = matched.score.max(statement.score);
            matched.is_sure |= statement.is_sure;
            matched.passages.push(statement);
            sort_best_first(&mut matched.passages);
        }
    }
}

/// Estimates the score that [`Match::new`] would give, without the cost of reading whole vectors.
pub fn estimate_score(
    memory: &Candidate,
    terms: &TermMatches,
    sketches: Option<SketchSimilarity>,
    query: &QueryTraits,
) -> f32 {
    let words = terms.score_memory(memory, Source::SpeechAndStatements);
    let similarity = sketches.map_or(0.0, |sketches| sketches.highest);
    let score = combined(memory, words.bm25 + NEARBY_WORDS_WEIGHT * words.proximity, similarity, query);
    if memory.is_media { MEDIA_ESTIMATE_FACTOR * score } else { score }
}

fn combined(memory: &Candidate, from_words: f32, similarity: f32, query: &QueryTraits) -> f32 {
    let cjk_fraction = memory.cjk_bytes as f32 / memory.bytes.max(1) as f32;
    let other_script_fraction = if query.is_cjk { 1.0 - cjk_fraction } else { cjk_fraction };
    let in_place_of_words = other_script_fraction * (similarity - CROSS_SCRIPT_MIN_SIMILARITY);
    from_words.max(in_place_of_words) + SIMILARITY_WEIGHT * similarity
}

/// `passages`, and a passage without a vector for each line or card that has the query's words and is in none of them.
/// That is also so for a line whose statement has the words, and is not embedded yet.
fn with_lines_that_lack_vectors(
    passages: Vec<(Span, TextVector)>,
    terms: &TermMatches,
    memory: &Candidate,
) -> Vec<(Span, Option<TextVector>)> {
    let spoken: Vec<Span> =
        passages.iter().map(|(span, _)| *span).filter(|span| span.statement().is_none()).collect();
    let mut numbers: Vec<u32> = terms.lines_with_words(memory.key).collect();
    numbers.dedup();
    let with_statements: HashSet<u32> =
        passages.iter().filter(|(span, _)| span.statement().is_some()).map(|(span, _)| span.first).collect();
    numbers.retain(|&number| {
        let next = spoken.get(spoken.partition_point(|span| span.last < number));
        let lacks_statement =
            terms.has_inferred_words_in(memory.key, number) && !with_statements.contains(&number);
        next.is_none_or(|span| span.first > number) || lacks_statement
    });
    let single_lines = numbers.into_iter().map(|number| (Span::of_line(number), None));
    passages.into_iter().map(|(span, vector)| (span, Some(vector))).chain(single_lines).collect()
}

fn sort_best_first(passages: &mut [ScoredPassage]) {
    passages.sort_by(|a, b| b.score.total_cmp(&a.score));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::vector::DIMENSIONS;

    const SMALL: CollectionTotals = CollectionTotals { memories: 10, lines: 100, bytes: 5000 };

    /// A vector with this similarity to the query's.
    fn vector(similarity: f32) -> TextVector {
        let mut values = [0.0; DIMENSIONS];
        (values[0], values[1]) = (similarity, (1.0 - similarity * similarity).sqrt());
        TextVector::new(&values)
    }

    /// Scores a memory that has one passage, and none of the query's words.
    fn by_meaning(memory: Candidate, similarity: f32, totals: CollectionTotals) -> Match {
        let passages = vec![(Span::of_line(1), vector(similarity))];
        let evidence = Evidence { memory, people: Vec::new(), passages, lines_of_named: Vec::new() };
        let query = QueryTraits { vector: Some(vector(1.0)), ..QueryTraits::default() };
        Match::new(evidence, &TermMatches::example(&[&[]]), totals, &query).unwrap()
    }

    #[test]
    fn a_larger_collection_needs_a_higher_similarity() {
        let large = CollectionTotals { bytes: 50_000_000, ..SMALL };
        assert!(by_meaning(Candidate::example(1), 0.6, SMALL).is_sure);
        assert!(!by_meaning(Candidate::example(1), 0.6, large).is_sure);
    }

    #[test]
    fn similarity_takes_the_place_of_words_in_another_script() {
        let english = Candidate::example(1);
        let chinese = Candidate { cjk_bytes: english.bytes, ..english };
        assert!(by_meaning(chinese, 0.6, SMALL).score > by_meaning(english, 0.6, SMALL).score);
    }

    #[test]
    fn the_best_stays_first_and_what_came_after_it_passes_what_came_before() {
        let matches = [(1, 0.8), (2, 0.85), (3, 0.7)]
            .map(|(key, similarity)| by_meaning(Candidate::example(key), similarity, SMALL));
        let ranked = rank(matches.into(), Threshold::Adaptive, &TimePreference::default());
        assert_eq!(Vec::from_iter(ranked.iter().map(|each| each.memory.key.0)), [2, 3, 1]);
    }
}
