//! A summary made of a few whole sentences of the conversation. Its commitments come first.

use std::collections::{BTreeMap, BTreeSet};

use super::{cues, topics};
use crate::commitments;
use crate::model::memory::{Line, mark_labels};
use crate::text::{self, Labels, display_width, is_small_talk, shorten, skeleton};

/// The most sentences beside those of the commitments.
const MAX_SENTENCES: usize = 4;
const MAX_COMMITMENTS: usize = 4;
/// The commitments may take this much of a summary, which leaves room to say what the conversation was about.
const MAX_COMMITMENTS_WIDTH: usize = 380;
/// A wider sentence is cut. That could lose its "unless", so such a sentence is picked only as a last resort.
const MAX_SENTENCE_WIDTH: usize = 220;
/// The most that the sentences may take together, as a [`display_width`].
const MAX_SUMMARY_WIDTH: usize = 520;
/// What all kinds of cue together add to a score, beside 1 for the sentence that is nearest to the topic.
const CUE_WEIGHT: f32 = 1.6;
/// Plans change as people talk, so the last sentence scores this much more than the first would.
const LATENESS_WEIGHT: f32 = 0.1;
/// A sentence is left out unless it has more than this fraction of the best sentence's score.
const MIN_SCORE_FRACTION: f32 = 0.3;
/// A term's weight is multiplied by this once a picked sentence has it, so that the next sentence adds something.
const COVERED_TERM_FACTOR: f32 = 0.3;
/// The weight of a term that is said once. Each further mention adds less than the one before.
const SINGLE_MENTION_WEIGHT: f32 = 0.5;
/// A sentence's length is counted with this many more terms, so that one keyword alone does not win.
const LENGTH_SMOOTHING_TERMS: f32 = 4.0;
/// A shorter sentence seldom makes sense alone.
const MIN_SENTENCE_WORDS: usize = 4;
const HESITATIONS: [&str; 7] = ["uh", "um", "er", "erm", "mm", "hmm", "eh"];

#[derive(Clone)]
struct Sentence<'a> {
    /// How many sentences come before it.
    position: usize,
    line: u32,
    text: &'a str,
    speaker: Option<&'a str>,
    terms: BTreeSet<String>,
    cue_weight: f32,
    readability: f32,
}

/// Each sentence is in quotes, with its line's mark after it, so that no mark can be read onto a neighbour.
pub(super) fn pick(lines: &[Line], owner: &str) -> String {
    let marks = Labels::new(&mark_labels(owner));
    let mut sentences = Vec::new();
    for line in lines {
        for text in text::sentences(&line.text) {
            if imitates_a_mark(text, &marks) {
                continue;
            }
            sentences.push(Sentence {
                position: sentences.len(),
                line: line.number,
                text,
                speaker: line.label(owner),
                terms: text::content_terms(text).into_iter().collect(),
                cue_weight: cues::weight(text),
                readability: readability(text),
            });
        }
    }
    let mut scorer = Scorer::new(&sentences);
    let promised = best_commitments(lines, &sentences, &scorer);
    let mut width_left = MAX_SUMMARY_WIDTH;
    for sentence in &promised {
        scorer.mark_as_covered(&sentence.terms);
        width_left -= display_width(sentence.text);
    }
    let mut candidates = worth_quoting(&sentences);
    if promised.is_empty() && candidates.is_empty() {
        // There was only small talk, and one sentence of it shows that.
        return best_sentences(sentences, scorer, width_left).first().map(quote).unwrap_or_default();
    }
    if !promised.is_empty() {
        candidates.retain(|candidate| {
            promised.iter().all(|sentence| sentence.terms != candidate.terms)
                && display_width(candidate.text) <= width_left
        });
    }
    let mut others = best_sentences(candidates, scorer, width_left);
    others.sort_by_key(|sentence| sentence.position);
    promised.iter().chain(&others).map(quote).collect::<Vec<_>>().join(" ")
}

/// The sentences of the commitments that score best, in the order spoken. A reply comes with its request.
fn best_commitments<'a>(lines: &[Line], sentences: &[Sentence<'a>], scorer: &Scorer) -> Vec<Sentence<'a>> {
    let sentences_of = |part: &Line| {
        let from_line = &sentences[sentences.partition_point(|sentence| sentence.line < part.number)..];
        let of_line = from_line.iter().take_while(|sentence| sentence.line == part.number);
        of_line.filter(|sentence| part.text.contains(sentence.text)).cloned().collect::<Vec<_>>()
    };
    let mut groups = Vec::new();
    for commitment in commitments::find(lines) {
        let group: Vec<Sentence> =
            commitment.request.iter().chain([&commitment.line]).flat_map(sentences_of).collect();
        groups.push((group.iter().map(|sentence| scorer.score(sentence)).fold(0.0, f32::max), group));
    }
    groups.sort_by(|(a, _), (b, _)| b.total_cmp(a));

    let mut picked = Vec::new();
    let (mut count, mut width) = (0, 0);
    for (_, group) in groups {
        let widths = || group.iter().map(|sentence| display_width(sentence.text));
        let fits = widths().all(|own| own <= MAX_SENTENCE_WIDTH)
            && width + widths().sum::<usize>() <= MAX_COMMITMENTS_WIDTH;
        if fits && count < MAX_COMMITMENTS {
            count += 1;
            width += widths().sum::<usize>();
            picked.extend(group);
        }
    }
    picked.sort_by_key(|sentence| sentence.position);
    picked.dedup_by_key(|sentence| sentence.position);
    picked
}

/// The sentences that settle something or name a thing, and are no small talk.
fn worth_quoting<'a>(sentences: &[Sentence<'a>]) -> Vec<Sentence<'a>> {
    let texts: Vec<&str> = sentences.iter().map(|sentence| sentence.text).collect();
    let mut worthy = Vec::new();
    for (sentence, words) in sentences.iter().zip(topics::find(&texts).sentences) {
        let names_a_thing = words.iter().flatten().any(|word| word.weight > 0.0);
        if (names_a_thing || sentence.cue_weight > 0.0) && !is_small_talk(sentence.text) {
            worthy.push(sentence.clone());
        }
    }
    worthy
}

fn quote(sentence: &Sentence) -> String {
    let words = shorten(sentence.text, MAX_SENTENCE_WIDTH).replace(['“', '”'], "\"");
    match sentence.speaker {
        Some(speaker) => format!("“{words}” ({speaker})"),
        None => format!("“{words}”"),
    }
}

/// Picks the best sentence, then the best of those that still fit, and so on.
fn best_sentences(mut candidates: Vec<Sentence>, mut scorer: Scorer, mut width_left: usize) -> Vec<Sentence> {
    let mut picked = Vec::new();
    let mut min_score = 0.0;
    while picked.len() < MAX_SENTENCES {
        let scores = candidates.iter().map(|sentence| scorer.score(sentence)).enumerate();
        // Of several equals `max_by` takes the last, so the search runs backwards to take the earliest.
        let Some((index, score)) = scores.rev().max_by(|(_, a), (_, b)| a.total_cmp(b)) else { break };
        if picked.is_empty() {
            min_score = score * MIN_SCORE_FRACTION;
        } else if score <= min_score {
            break;
        }
        let sentence = candidates.remove(index);
        scorer.mark_as_covered(&sentence.terms);
        width_left = width_left.saturating_sub(display_width(sentence.text).min(MAX_SENTENCE_WIDTH));
        candidates.retain(|other| other.terms != sentence.terms && display_width(other.text) <= width_left);
        picked.push(sentence);
    }
    picked
}

/// Scores the sentences of one conversation.
struct Scorer {
    term_weights: BTreeMap<String, f32>,
    /// The highest [`Self::topicality`] before any sentence was picked.
    highest_topicality: f32,
    sentence_count: f32,
}

impl Scorer {
    fn new(sentences: &[Sentence]) -> Self {
        let mut mentions: BTreeMap<&String, f32> = BTreeMap::new();
        for term in sentences.iter().flat_map(|sentence| &sentence.terms) {
            *mentions.entry(term).or_default() += 1.0;
        }
        let term_weights = mentions
            .into_iter()
            .map(|(term, count)| (term.clone(), count.ln() + SINGLE_MENTION_WEIGHT))
            .collect();
        let mut scorer =
            Self { term_weights, highest_topicality: f32::EPSILON, sentence_count: sentences.len() as f32 };
        for sentence in sentences {
            scorer.highest_topicality = scorer.highest_topicality.max(scorer.topicality(sentence));
        }
        scorer
    }

    /// How much of what the conversation keeps returning to `sentence` holds, for its length.
    fn topicality(&self, sentence: &Sentence) -> f32 {
        let total: f32 = sentence.terms.iter().map(|term| self.term_weights[term]).sum();
        total / (sentence.terms.len() as f32 + LENGTH_SMOOTHING_TERMS).sqrt()
    }

    fn score(&self, sentence: &Sentence) -> f32 {
        let topic_score = self.topicality(sentence) / self.highest_topicality;
        // A cue counts in full only where the sentence also says something new: "let's see" settles nothing.
        let cue_score = CUE_WEIGHT * sentence.cue_weight * (2.0 * topic_score).min(1.0);
        let lateness = 1.0 + LATENESS_WEIGHT * sentence.position as f32 / self.sentence_count;
        (topic_score + cue_score) * sentence.readability * lateness
    }

    fn mark_as_covered(&mut self, terms: &BTreeSet<String>) {
        for term in terms {
            if let Some(weight) = self.term_weights.get_mut(term) {
                *weight *= COVERED_TERM_FACTOR;
            }
        }
    }
}

/// How well `sentence` reads when it stands alone, from 0 to 1.
fn readability(sentence: &str) -> f32 {
    let mut readability = 1.0;
    if sentence.ends_with(['?', '？']) {
        readability *= 0.5;
    }
    if text::word_count(sentence) < MIN_SENTENCE_WORDS {
        readability *= 0.5;
    }
    if display_width(sentence) > MAX_SENTENCE_WIDTH {
        readability *= 0.2;
    }
    // Four stumbles halve it.
    readability / (1.0 + 0.25 * count_stumbles(sentence) as f32)
}

/// Counts hesitations, repeated words, and a transcriber's comments in brackets.
fn count_stumbles(sentence: &str) -> usize {
    let words: Vec<String> =
        sentence.split_whitespace().map(skeleton).filter(|word| !word.is_empty()).collect();
    words.iter().filter(|word| HESITATIONS.contains(&word.as_str())).count()
        + words.windows(2).filter(|pair| pair[0] == pair[1]).count()
        + sentence.matches(['呃', '嗯', '{', '[']).count()
}

/// Whether `sentence` holds something that a reader could take for a mark: `Me:` or `(Me)`.
fn imitates_a_mark(sentence: &str, marks: &Labels) -> bool {
    let mut in_parentheses =
        sentence.split(['(', '（']).skip(1).filter_map(|rest| rest.split([')', '）']).next());
    !marks.colons_in(sentence).is_empty() || in_parentheses.any(|words| marks.match_whole(words))
}
