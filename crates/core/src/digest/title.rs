//! A title made of the phrase that the conversation is most about, as it was said: "Booking the flights to Lisbon".

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::topics::{self, Candidates, Role, Word};
use crate::model::memory::Line;
use crate::text::{self, display_width, is_cjk, is_small_talk, pattern, shorten};

/// What a phrase looks like, with one letter for each [`Role`]: a verb, an article, an adjective, nouns with their
/// endings, and a
/// link to more nouns.
static SHAPE_OF_PHRASE: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(?:vd?)?a?(?:ne?){1,3}(?:ld?a?(?:ne?){1,3})?$"));
const MAX_PHRASE_WORDS: usize = 7;
/// The most that a title's phrases may take together, as a [`display_width`].
const MAX_TITLE_WIDTH: usize = 56;
/// Fewer nouns than this, without a verb or a link, say little. A second one is then added.
const MIN_WORDS_ALONE: usize = 3;
/// That second phrase needs this fraction of the first one's score.
const MIN_FRACTION_FOR_SECOND: f32 = 0.45;
/// A word whose mention has less weight may not be a noun at all.
const MIN_WEIGHT_OF_SURE_NOUN: f32 = 0.4;
/// A phrase's score grows with this power of how often it was said, since words that recur together belong together.
const REPETITION_POWER: f32 = 0.35;
/// People say early what they have come for. So the first sentence counts this much more than the last.
const EARLINESS_WEIGHT: f32 = 0.5;

struct Phrase<'a> {
    words: Vec<&'a Word>,
    score: f32,
    /// Whether any of its words may not be a noun.
    is_doubtful: bool,
}

pub(super) fn pick(lines: &[Line]) -> String {
    let all_sentences: Vec<&str> = lines.iter().flat_map(|line| text::sentences(&line.text)).collect();
    let sentences: Vec<&str> =
        all_sentences.iter().copied().filter(|sentence| !is_small_talk(sentence)).collect();
    let candidates = topics::find(&sentences);
    let spell = |phrase: &Phrase| {
        let texts = phrase.words.iter().map(|word| word.text.as_str());
        let mut spelled = String::new();
        for word in usual_article(phrase.words[0], &candidates).into_iter().chain(texts) {
            // A Chinese title has no spaces, except beside a word in Latin letters.
            let is_latin = |c: char| c.is_alphanumeric() && !is_cjk(c);
            let needs_space = spelled.ends_with(is_latin) || word.starts_with(is_latin);
            if !spelled.is_empty() {
                spelled += if needs_space { " " } else { candidates.space };
            }
            spelled += word;
        }
        spelled
    };

    let phrases = scored_phrases(&candidates);
    let title = match phrases.first() {
        // Small talk has no topic, and its first longest sentence shows that best.
        None => {
            let longest = all_sentences.iter().rev().max_by_key(|sentence| display_width(sentence));
            longest.copied().unwrap_or("No speech").to_owned()
        }
        Some(best) => {
            let both =
                second_phrase(best, &phrases).map(|second| [spell(best), spell(second)].join(candidates.and));
            both.filter(|both| display_width(both) <= MAX_TITLE_WIDTH).unwrap_or_else(|| spell(best))
        }
    };
    capitalised(shorten(&title, MAX_TITLE_WIDTH).trim_end_matches(['.', '。', ' ']))
}

/// Every phrase of the conversation, best first. Of two equals, the one that was said first leads.
fn scored_phrases(candidates: &Candidates) -> Vec<Phrase<'_>> {
    let weights = word_weights(candidates);
    let mut mentions: Vec<Vec<Vec<&Word>>> = Vec::new();
    let mut position_of_keys: BTreeMap<Vec<&str>, usize> = BTreeMap::new();
    for phrase in candidates.sentences.iter().flat_map(|sentence| phrases_in(sentence)) {
        let keys = phrase.iter().map(|word| word.key.as_str()).collect();
        let position = *position_of_keys.entry(keys).or_insert(mentions.len());
        if position == mentions.len() {
            mentions.push(Vec::new());
        }
        mentions[position].push(phrase);
    }

    let mut phrases = Vec::new();
    for mentions in mentions {
        let count = mentions.len() as f32;
        // The mention in which the words are most surely nouns also has their best spelling.
        let sureness = |words: &Vec<&Word>| words.iter().map(|word| word.weight).sum::<f32>();
        let Some(words) = mentions.into_iter().rev().max_by(|a, b| sureness(a).total_cmp(&sureness(b)))
        else {
            continue;
        };
        let has_doubtful_noun =
            words.iter().any(|word| word.is_noun_or_name() && word.weight < MIN_WEIGHT_OF_SURE_NOUN);
        let is_doubtful = has_doubtful_noun && count < 2.0;
        // A word that is said twice as often is not twice as telling.
        let weight: f32 = words.iter().map(|word| weights[word.key.as_str()].sqrt()).sum();
        phrases.push(Phrase { words, is_doubtful, score: weight * count.powf(REPETITION_POWER) });
    }
    phrases.sort_by(|a, b| a.is_doubtful.cmp(&b.is_doubtful).then(b.score.total_cmp(&a.score)));
    phrases
}

/// The weight of each word over all of its mentions.
fn word_weights(candidates: &Candidates) -> BTreeMap<&str, f32> {
    let mut weights = BTreeMap::new();
    for (position, sentence) in candidates.sentences.iter().enumerate() {
        let earliness = 1.0 - position as f32 / candidates.sentences.len() as f32;
        for word in sentence.iter().flatten() {
            *weights.entry(word.key.as_str()).or_default() +=
                word.weight * (1.0 + EARLINESS_WEIGHT * earliness);
        }
    }
    weights
}

/// Each stretch of a sentence that has the shape of a phrase, and repeats no noun.
fn phrases_in(sentence: &[Option<Word>]) -> Vec<Vec<&Word>> {
    let mut phrases = Vec::new();
    for start in 0..sentence.len() {
        let mut words: Vec<&Word> = Vec::new();
        let mut shape = String::new();
        for word in sentence[start..].iter().take(MAX_PHRASE_WORDS).map_while(Option::as_ref) {
            if word.is_noun_or_name() && words.iter().any(|earlier| earlier.key == word.key) {
                break;
            }
            words.push(word);
            shape.push(match word.role {
                Role::Noun | Role::Name => 'n',
                Role::Ending => 'e',
                Role::Verb => 'v',
                Role::Article => 'd',
                Role::Adjective => 'a',
                Role::Link => 'l',
            });
            let is_possessive = word.text.ends_with("'s") || word.text.ends_with("’s");
            if !is_possessive && SHAPE_OF_PHRASE.is_match(&shape) {
                phrases.push(words.clone());
            }
        }
    }
    phrases
}

/// A short phrase about something else, if the `best` says little alone.
fn second_phrase<'a>(best: &Phrase, phrases: &'a [Phrase<'a>]) -> Option<&'a Phrase<'a>> {
    let topic_words = |phrase: &Phrase| phrase.words.iter().filter(|word| word.weight > 0.0).count();
    let is_a_whole_phrase =
        |phrase: &Phrase| phrase.words.iter().any(|word| matches!(word.role, Role::Verb | Role::Link));
    if is_a_whole_phrase(best) || topic_words(best) >= MIN_WORDS_ALONE {
        return None;
    }
    let is_in_best = |word: &Word| {
        let mut used = best.words.iter().filter(|used| used.weight > 0.0);
        used.any(|used| used.key.contains(&word.key) || word.key.contains(&used.key))
    };
    let is_fit = |phrase: &&Phrase| {
        phrase.words.iter().all(|word| word.weight == 0.0 || !is_in_best(word))
            && phrase.words.iter().any(|word| word.role == Role::Noun)
            && phrase.words[0].role != Role::Verb
            && !phrase.is_doubtful
    };
    phrases.iter().take_while(|phrase| phrase.score >= MIN_FRACTION_FOR_SECOND * best.score).find(is_fit)
}

/// The article that `first` has at least half of the time. "The vet" is a phrase, where "Vet" is only a keyword.
fn usual_article<'a>(first: &Word, candidates: &'a Candidates) -> Option<&'a str> {
    let mut before_mentions = Vec::new();
    for pair in candidates.sentences.iter().flat_map(|sentence| sentence.windows(2)) {
        if pair[1].as_ref().is_some_and(|word| word.text == first.text) {
            before_mentions.push(pair[0].as_ref());
        }
    }
    let articles: Vec<&Word> =
        before_mentions.iter().flatten().copied().filter(|word| word.role == Role::Article).collect();
    if 2 * articles.len() < before_mentions.len() {
        return None;
    }
    articles.last().map(|article| article.text.as_str())
}

/// Starts `title` with a capital, unless its first word has one elsewhere, as "iPhone" does.
fn capitalised(title: &str) -> String {
    let first_word_has_capital =
        title.split(' ').next().is_some_and(|word| word.contains(char::is_uppercase));
    let mut chars = title.chars();
    match chars.next() {
        Some(first) if !first_word_has_capital => first.to_uppercase().chain(chars).collect(),
        _ => title.to_owned(),
    }
}
