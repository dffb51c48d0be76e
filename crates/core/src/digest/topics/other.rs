//! Other languages, by lists of their commonest words and by the look of a noun.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::{Word, tokens};
use crate::text::{fold, is_han, stopwords};

type Stopwords = HashSet<&'static str>;

/// Enough words to tell a language by.
const SAMPLE_WORDS: usize = 500;
/// Longer particles come first.
const KOREAN_PARTICLES: [&str; 20] = [
    "에서는",
    "에서",
    "에게",
    "으로",
    "까지",
    "부터",
    "하고",
    "이랑",
    "에는",
    "은",
    "는",
    "이",
    "가",
    "을",
    "를",
    "에",
    "의",
    "와",
    "과",
    "도",
];
const KOREAN_VERB_ENDINGS: [char; 12] =
    ['요', '다', '까', '죠', '고', '서', '면', '게', '지', '네', '데', '야'];

/// The stopwords of the language that `sentences` are in, unless that is English.
pub(super) fn foreign_stopwords(sentences: &[&str]) -> Option<Stopwords> {
    let words = sentences.iter().flat_map(|sentence| tokens(sentence)).filter(|word| !word.is_empty());
    let sample: Vec<String> = words.take(SAMPLE_WORDS).map(str::to_lowercase).collect();
    let is_english = |word: &&String| word.split(['\'', '’']).all(stopwords::is_english);
    let english = sample.iter().filter(is_english).count();
    if english * 3 >= sample.len() {
        return None;
    }
    let lists = stop_words::available_languages().iter().filter(|&&code| code != "en");
    let lists = lists.map(|code| stop_words::get(code).iter().copied().collect::<Stopwords>());
    let counted = lists.map(|list| (sample.iter().filter(|word| list.contains(word.as_str())).count(), list));
    counted.max_by_key(|(count, _)| *count).filter(|(count, _)| *count > english).map(|(_, list)| list)
}

pub(super) fn spaced_words(sentence: &str, stopwords: &Stopwords) -> Vec<Option<Word>> {
    let judge = |(index, token): (usize, &str)| {
        // French and Italian join an article to its noun.
        let text = token.rsplit(['\'', '’']).next()?;
        let is_content = text.chars().count() > 3
            && text.starts_with(char::is_alphabetic)
            && !stopwords.contains(text.to_lowercase().as_str());
        let weight = if index > 0 && text.starts_with(char::is_uppercase) { 1.0 } else { 0.6 };
        is_content.then(|| Word { key: fold(text), text: text.to_owned(), weight })
    };
    tokens(sentence).enumerate().map(judge).collect()
}

/// A noun is what takes a particle.
pub(super) fn korean_words(sentence: &str) -> Vec<Option<Word>> {
    static STOPWORDS: LazyLock<Stopwords> = LazyLock::new(|| stop_words::get("ko").iter().copied().collect());
    let judge = |token: &str| {
        let bare = KOREAN_PARTICLES.iter().find_map(|particle| token.strip_suffix(particle));
        let (text, weight) = match bare.filter(|bare| bare.chars().count() > 1) {
            Some(noun) => (noun, 1.0),
            None if token.ends_with(KOREAN_VERB_ENDINGS) => return None,
            None => (token, 0.5),
        };
        let is_content =
            text.chars().count() > 1 && text.starts_with(char::is_alphabetic) && !STOPWORDS.contains(text);
        is_content.then(|| Word { key: fold(text), text: text.to_owned(), weight })
    };
    tokens(sentence).map(judge).collect()
}

/// A noun is a run of kanji, of katakana or of Latin letters: grammar is written in hiragana.
pub(super) fn japanese_words(sentence: &str) -> Vec<Option<Word>> {
    let kind = |c: char| [is_han(c), matches!(c, 'ァ'..='ヺ' | 'ー'), c.is_ascii_alphabetic()];
    let chars: Vec<char> = sentence.chars().collect();
    let judge = |run: &[char]| {
        let text: String = run.iter().collect();
        (run.len() > 1 && kind(run[0]).contains(&true)).then(|| Word { key: fold(&text), text, weight: 1.0 })
    };
    chars.chunk_by(|&a, &b| kind(a) == kind(b)).map(judge).collect()
}
