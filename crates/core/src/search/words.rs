//! Scores a memory by the words that it shares with a query. Each score is a fraction of the best possible one.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::candidate::{CARD, Candidate, CollectionTotals};
use crate::model::ids::MemoryKey;
use crate::text::QueryTerm;

/// BM25's `k1`. Speech repeats its topic more than writing does, so repeats keep counting for longer than usual.
const SATURATION: f32 = 3.0;
/// BM25's `b`: how strongly a long memory's counts are discounted.
const LENGTH_WEIGHT: f32 = 0.9;
/// The weight of a minor term, such as a single Chinese character, beside 1 for a word.
const MINOR_TERM_WEIGHT: f32 = 0.6;
/// What a name counts for in another spelling, beside 1 for the query's own spelling.
const OTHER_SPELLING_STRENGTH: f32 = 0.6;
/// Another spelling counts for more when the query's own occurs nowhere, since it is then likely the same name.
const ONLY_SPELLING_STRENGTH: f32 = 0.9;
/// Terms up to this many lines apart count as said together. They count less with each line between them.
const PROXIMITY_LINES: u32 = 3;
/// Among fewer memories than this, a word cannot be told to be rare.
const MIN_MEMORIES_FOR_RARITY: usize = 15;
/// A query may always read this many occurrences from the index.
const MIN_OCCURRENCE_BUDGET: u64 = 40_000;
/// In a large collection it may read more: this fraction of the number of lines.
const OCCURRENCE_BUDGET_FRACTION: f32 = 0.04;
/// From this many lines on, minor terms cost more to look up than they add to the ranking.
const LARGE_COLLECTION_LINES: u64 = 200_000;
/// A term is rare if it is in at most this many lines, or in at most one of every this many.
const RARE_TERM_LINES: u64 = 200;

impl CollectionTotals {
    pub fn is_worth_looking_up(&self, term: &QueryTerm) -> bool {
        !term.is_minor || self.lines < LARGE_COLLECTION_LINES
    }

    /// Whether a term in this many lines is rare enough to be a name, rather than a word that opened a sentence.
    pub fn is_rare(&self, lines: u64) -> bool {
        lines <= (self.lines / RARE_TERM_LINES).max(RARE_TERM_LINES)
    }
}

/// A term of a query, with the number of lines that hold it.
pub struct CountedTerm<'a> {
    pub term: &'a QueryTerm,
    pub lines: u64,
}

/// Keeps the terms whose occurrences there is time to read. The most common are dropped, since they say least.
pub fn within_budget(mut terms: Vec<CountedTerm>, totals: CollectionTotals) -> Vec<CountedTerm> {
    terms.sort_by_key(|counted| (counted.term.is_minor, counted.lines));
    let budget = MIN_OCCURRENCE_BUDGET.max((totals.lines as f32 * OCCURRENCE_BUDGET_FRACTION) as u64);
    let mut kept = Vec::new();
    let mut spent = 0;
    for counted in terms {
        // The first term that occurs at all is kept whatever it costs, or the query could match nothing.
        if spent == 0 || spent + counted.lines <= budget {
            spent += counted.lines;
            kept.push(counted);
        }
    }
    kept
}

/// Where one term occurs. Each place is a memory and a line number.
pub struct Postings {
    pub is_minor: bool,
    /// The places of the term as the query spells it, sorted.
    pub exact: Vec<(MemoryKey, u32)>,
    /// Those of `exact` at which only a statement has the term, sorted.
    pub inferred: Vec<(MemoryKey, u32)>,
    /// The places of its other spellings, in any order.
    pub other_spellings: Vec<(MemoryKey, u32)>,
}

struct Term {
    /// The term's fraction of the query's whole weight. Rarer terms have more.
    weight: f32,
    is_minor: bool,
    /// In how many memories, and in how many lines, of the whole collection it was spoken.
    frequency: Frequency,
}

#[derive(Clone, Copy, Default)]
struct Frequency {
    memories: usize,
    lines: usize,
}

#[derive(Clone, Copy)]
struct Occurrence {
    line: u32,
    term_index: usize,
    strength: f32,
    is_inferred: bool,
}

/// Which words count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Speech,
    SpeechAndStatements,
}

impl Source {
    fn has(self, occurrence: &Occurrence) -> bool {
        self == Self::SpeechAndStatements || !occurrence.is_inferred
    }
}

/// A query's terms, and where they occur in one collection.
pub struct TermMatches {
    terms: Vec<Term>,
    /// Each memory's occurrences, in the order of its lines. Every candidate is looked up, so the hash is a fast one.
    occurrences: HashMap<MemoryKey, Vec<Occurrence>, RandomState>,
    totals: CollectionTotals,
    mean_memory_bytes: f32,
}

/// How well one memory's words match the query. Each score is from 0 to 1.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct WordScores {
    /// BM25 over the whole memory.
    pub bm25: f32,
    /// The largest fraction of the query's weight that is said within a few lines.
    pub proximity: f32,
    /// The fraction of the query's words that the memory has anywhere, whether they are rare or not.
    pub coverage: f32,
}

impl TermMatches {
    pub fn new(postings: Vec<Postings>, totals: CollectionTotals) -> Self {
        let mut terms = Vec::new();
        let mut occurrences: HashMap<_, Vec<_>, _> = HashMap::default();
        for (term_index, Postings { is_minor, exact, inferred, mut other_spellings }) in
            postings.into_iter().enumerate()
        {
            other_spellings.sort_unstable();
            let (usual_spelling, other_strength) = if exact.is_empty() {
                (&other_spellings, ONLY_SPELLING_STRENGTH)
            } else {
                (&exact, OTHER_SPELLING_STRENGTH)
            };
            let is_inferred = |place: &(MemoryKey, u32)| inferred.binary_search(place).is_ok();
            let spoken = Vec::from_iter(usual_spelling.iter().filter(|place| !is_inferred(place)));
            let memories = spoken.chunk_by(|a, b| a.0 == b.0).count();
            terms.push(Term {
                weight: 0.0,
                is_minor,
                frequency: Frequency { memories, lines: spoken.len() },
            });

            for (places, strength) in [(&exact, 1.0), (&other_spellings, other_strength)] {
                for in_one_memory in places.chunk_by(|a, b| a.0 == b.0) {
                    let (memory, _) = in_one_memory[0];
                    let found = in_one_memory.iter().map(|place| Occurrence {
                        line: place.1,
                        term_index,
                        strength,
                        is_inferred: is_inferred(place),
                    });
                    occurrences.entry(memory).or_default().extend(found);
                }
            }
        }
        for in_one_memory in occurrences.values_mut() {
            in_one_memory.sort_by_key(|occurrence| occurrence.line);
        }
        let mean_memory_bytes = (totals.bytes as f32 / totals.memories.max(1) as f32).max(1.0);
        let mut matches = Self { terms, occurrences, totals, mean_memory_bytes };
        matches.weigh_among(&[]);
        matches
    }

    /// Weighs each term by how rare it is among the `candidates`, since only that tells them apart. In the talks
    /// with one friend, that friend's name says nothing.
    ///
    /// If they are too few to show what is rare, or are nearly all memories, the whole collection is used.
    pub fn weigh_among(&mut self, candidates: &[Candidate]) {
        let mut totals = self.totals;
        let mut frequencies: Vec<Frequency> = self.terms.iter().map(|term| term.frequency).collect();
        let fraction = candidates.len() as f32 / totals.memories.max(1) as f32;
        if candidates.len() >= MIN_MEMORIES_FOR_RARITY && fraction < 0.5 {
            totals.memories = candidates.len() as u64;
            totals.lines = (totals.lines as f32 * fraction) as u64;
            frequencies = self.frequencies_among(candidates);
        }
        for (term, frequency) in self.terms.iter_mut().zip(frequencies) {
            term.weight = rarity(frequency, totals) * if term.is_minor { MINOR_TERM_WEIGHT } else { 1.0 };
        }
        let total_weight: f32 = self.terms.iter().map(|term| term.weight).sum();
        for term in &mut self.terms {
            term.weight /= total_weight;
        }
    }

    fn frequencies_among(&self, candidates: &[Candidate]) -> Vec<Frequency> {
        let mut frequencies = vec![Frequency::default(); self.terms.len()];
        let mut last_seen_in = vec![None; self.terms.len()];
        for Candidate { key, .. } in candidates {
            for &Occurrence { term_index, .. } in self.in_memory(*key).iter().filter(|each| !each.is_inferred)
            {
                frequencies[term_index].lines += 1;
                if last_seen_in[term_index].replace(key) != Some(key) {
                    frequencies[term_index].memories += 1;
                }
            }
        }
        frequencies
    }

    fn in_memory(&self, memory: MemoryKey) -> &[Occurrence] {
        self.occurrences.get(&memory).map_or(&[], Vec::as_slice)
    }

    /// Drops the occurrences in those lines of `memory` for which `keep` is false.
    pub(super) fn retain_lines(&mut self, memory: MemoryKey, keep: impl Fn(u32) -> bool) {
        if let Some(occurrences) = self.occurrences.get_mut(&memory) {
            occurrences.retain(|occurrence| keep(occurrence.line));
        }
    }

    pub(super) fn score_memory(&self, memory: &Candidate, source: Source) -> WordScores {
        let occurrences = self.in_memory(memory.key);
        if occurrences.is_empty() {
            return WordScores::default();
        }
        let mut counts = vec![0.0; self.terms.len()];
        for occurrence in occurrences.iter().filter(|each| source.has(each)) {
            counts[occurrence.term_index] += occurrence.strength;
        }
        let length_factor =
            1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * memory.bytes as f32 / self.mean_memory_bytes;
        let (mut bm25, mut words, mut words_found) = (0.0, 0_u32, 0_u32);
        for (term, count) in self.terms.iter().zip(counts) {
            bm25 += term.weight * count / (count + SATURATION * length_factor);
            if !term.is_minor {
                words += 1;
                words_found += u32::from(count > 0.0);
            }
        }
        let mut proximity: f32 = 0.0;
        let mut buffer = Vec::new();
        for in_one_line in occurrences.chunk_by(|a, b| a.line == b.line) {
            let line = in_one_line[0].line;
            proximity = proximity.max(self.weight_near(occurrences, line, line, source, &mut buffer));
        }
        WordScores { bm25, proximity, coverage: words_found as f32 / words.max(1) as f32 }
    }

    /// The fraction of the query's weight that is said in the lines from `first` to `last`, or near them.
    pub(super) fn score_lines(&self, memory: MemoryKey, first: u32, last: u32, source: Source) -> f32 {
        self.weight_near(self.in_memory(memory), first, last, source, &mut Vec::new())
    }

    pub(super) fn has_words_in(&self, memory: MemoryKey, first: u32, last: u32, source: Source) -> bool {
        between(self.in_memory(memory), first, last)
            .any(|occurrence| source.has(occurrence) && !self.terms[occurrence.term_index].is_minor)
    }

    pub(super) fn has_inferred_words_in(&self, memory: MemoryKey, line: u32) -> bool {
        between(self.in_memory(memory), line, line).any(|occurrence| occurrence.is_inferred)
    }

    /// Whether one line and its statements have all of the query's words.
    pub(super) fn has_every_word_in(&self, memory: MemoryKey, line: u32) -> bool {
        let has = |index| between(self.in_memory(memory), line, line).any(|each| each.term_index == index);
        !self.terms.is_empty()
            && self.terms.iter().enumerate().all(|(index, term)| term.is_minor || has(index))
    }

    /// `strongest` is only working space. The caller passes it in, so that it is not allocated for each line.
    fn weight_near(
        &self,
        occurrences: &[Occurrence],
        first: u32,
        last: u32,
        source: Source,
        strongest: &mut Vec<f32>,
    ) -> f32 {
        strongest.clear();
        strongest.resize(self.terms.len(), 0.0);
        // The card has the number 0, but it is not a neighbour of the first lines.
        let (from, to) = if first == CARD {
            (CARD, CARD)
        } else {
            (first.saturating_sub(PROXIMITY_LINES).max(1), last + PROXIMITY_LINES)
        };
        for occurrence in between(occurrences, from, to).filter(|each| source.has(each)) {
            let distance = occurrence.line.abs_diff(occurrence.line.clamp(first, last));
            let closeness = 1.0 - distance as f32 / (PROXIMITY_LINES + 1) as f32;
            let so_far = &mut strongest[occurrence.term_index];
            *so_far = so_far.max(occurrence.strength * closeness);
        }
        self.terms.iter().zip(strongest).map(|(term, strength)| term.weight * *strength).sum()
    }

    /// The numbers of the card and the lines that hold one of the query's words, sorted. Each comes once for each word.
    pub fn lines_with_words(&self, memory: MemoryKey) -> impl Iterator<Item = u32> {
        self.in_memory(memory)
            .iter()
            .filter(|occurrence| !self.terms[occurrence.term_index].is_minor)
            .map(|occurrence| occurrence.line)
    }

    /// One word for each list, which occurs in those lines of the memory with the key 1.
    #[cfg(test)]
    pub(super) fn example(lines_of_each_word: &[&[u32]]) -> Self {
        let postings = |lines: &&[u32]| Postings {
            is_minor: false,
            exact: lines.iter().map(|&line| (MemoryKey(1), line)).collect(),
            inferred: Vec::new(),
            other_spellings: Vec::new(),
        };
        Self::new(lines_of_each_word.iter().map(postings).collect(), tests::TOTALS)
    }
}

fn between(occurrences: &[Occurrence], first: u32, last: u32) -> impl Iterator<Item = &Occurrence> {
    let from_first = &occurrences[occurrences.partition_point(|occurrence| occurrence.line < first)..];
    from_first.iter().take_while(move |occurrence| occurrence.line <= last)
}

/// The inverse document frequency of a term.
///
/// It is the geometric mean of the frequency by memory and by line. Among a few long memories nearly every word is
/// in all of them, and only the count of lines tells a rare word from a common one.
fn rarity(frequency: Frequency, totals: CollectionTotals) -> f32 {
    let inverse_frequency =
        |all: u64, with_term: usize| ((all as f32 + 1.0) / (with_term as f32 + 0.5)).ln().max(0.01);
    let by_memory = inverse_frequency(totals.memories, frequency.memories);
    // Each memory's card is indexed as one more line.
    let by_line = inverse_frequency(totals.lines + totals.memories, frequency.lines);
    (by_memory * by_line).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    pub(super) const TOTALS: CollectionTotals = CollectionTotals { memories: 10, lines: 1000, bytes: 10_000 };

    fn scores(lines_of_each_word: &[&[u32]]) -> WordScores {
        TermMatches::example(lines_of_each_word).score_memory(&Candidate::example(1), Source::Speech)
    }

    #[test]
    fn words_count_less_the_further_apart_they_are_said() {
        let proximity = |second_line| scores(&[&[10], &[second_line]]).proximity;
        assert_eq!([10, 11, 13, 14, 99].map(proximity), [1.0, 0.875, 0.625, 0.5, 0.5]);
    }

    #[test]
    fn the_card_is_not_a_neighbour_of_the_first_line() {
        assert_eq!(scores(&[&[CARD], &[1]]).proximity, 0.5);
    }

    #[test]
    fn coverage_counts_the_words_that_occur() {
        assert_eq!(scores(&[&[1], &[], &[7, 8], &[]]).coverage, 0.5);
    }

    #[test]
    fn a_longer_memory_scores_less_for_the_same_words() {
        let matches = TermMatches::example(&[&[1]]);
        let bm25 =
            |bytes| matches.score_memory(&Candidate { bytes, ..Candidate::example(1) }, Source::Speech).bm25;
        assert!(bm25(500) > bm25(5000));
    }

    #[test]
    fn the_budget_drops_the_most_common_terms_but_never_all() {
        let term = QueryTerm { text: "word".to_owned(), is_minor: false };
        let kept = |counts: &[u64]| -> Vec<u64> {
            let terms = counts.iter().map(|&lines| CountedTerm { term: &term, lines }).collect();
            within_budget(terms, TOTALS).iter().map(|counted| counted.lines).collect()
        };
        assert_eq!(kept(&[39_000, 5, 2000]), [5, 2000]);
        assert_eq!(kept(&[90_000, 0, 80_000]), [0, 80_000]);
    }
}
