//! Names and their sounds, by which a search finds a name that the recogniser spelled another way.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use pinyin::ToPinyin;
use rphonetic::{DoubleMetaphone, Encoder};

use super::folding::{fold, fold_name};
use super::script::is_cjk;
use super::stopwords;
use super::terms::stem;

/// How many letters a Latin name has. A shorter word sounds like too many others.
const NAME_LETTERS: RangeInclusive<usize> = 3..=24;
/// Shorter words that sound the same, such as "flour" and "floor", are mostly different words.
const MIN_LETTERS_OF_MISHEARD_WORD: usize = 7;
/// The commonest Chinese surnames, and the 小, 老 and 阿 that friends put before one.
const CHINESE_NAME_STARTS: &str = "小老阿王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏\
    吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵钱严覃武戴莫孔汤章殷岳柳鲁俞萧";

/// A word that may be a name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    /// Its Double Metaphone code in capitals, or its pinyin in lower case.
    pub sound: String,
    /// The term under which it is indexed.
    pub term: String,
}

impl Name {
    /// `term` taken as a name, if it is a Latin word or two Chinese characters.
    pub fn of(term: &str) -> Option<Self> {
        let is_latin = term.bytes().all(|byte| byte.is_ascii_lowercase());
        let sound = if is_latin { latin_sound(term)? } else { chinese_sound(term)? };
        if sound.is_empty() {
            return None;
        }
        Some(Self { sound, term: term.to_owned() })
    }

    /// The start that this name's sound shares with the sound of every name that [`Self::is_like`] it.
    pub fn sound_prefix(&self) -> &str {
        if self.term.is_ascii() { self.sound.get(..1).unwrap_or_default() } else { &self.sound }
    }

    /// Whether `other` may be this name in another spelling.
    pub fn is_like(&self, other: &Self) -> bool {
        let sounds_the_same = self.sound == other.sound;
        if !self.term.is_ascii() {
            return sounds_the_same && self.term != other.term;
        }
        let shorter_length = self.term.len().min(other.term.len());
        // A short code fits many words, so the shorter the name is, the closer its spelling must be.
        let edits_allowed = match (sounds_the_same, shorter_length) {
            (true, 6..) if self.sound.len() >= 4 => 4,
            (true, 6..) => 3,
            (true, 5) | (false, 9..) => 2,
            (true, _) | (false, 6..) => 1,
            (false, _) => return false,
        };
        (1..=edits_allowed).contains(&strsim::osa_distance(&self.term, &other.term))
    }

    /// Whether `guess` may be this name, given that a recogniser was unsure of it. That allows more than
    /// [`Self::is_like`] does: a long name may have gained or lost a sound, and half of its letters may differ.
    pub fn may_be_misheard_as(&self, guess: &Self) -> bool {
        let is_close = self.term.len().min(guess.term.len()) >= 6
            && self.sound.get(..2) == guess.sound.get(..2)
            && strsim::osa_distance(&self.sound, &guess.sound) <= 1
            && strsim::normalized_levenshtein(&self.term, &guess.term) >= 0.5;
        is_close || self.is_like(guess)
    }
}

/// Whether two Latin terms may be one long word, of which one was misheard.
pub fn sounds_the_same(term: &str, other: &str) -> bool {
    let is_long = term.len().min(other.len()) >= MIN_LETTERS_OF_MISHEARD_WORD && other.is_ascii();
    is_long && (1..=2).contains(&strsim::osa_distance(term, other)) && latin_sound(term) == latin_sound(other)
}

/// The pairs of Chinese characters that sound like the pair `term`, and differ from it in one character.
pub fn homophones(term: &str) -> Vec<String> {
    static BY_SOUND: LazyLock<HashMap<&str, Vec<char>>> = LazyLock::new(|| {
        let mut by_sound: HashMap<_, Vec<char>> = HashMap::new();
        for c in '\u{4e00}'..='\u{9fa5}' {
            by_sound.entry(c.to_pinyin().map_or("", |sound| sound.with_tone())).or_default().push(c);
        }
        by_sound
    });
    let [first, second] = term.chars().collect::<Vec<_>>()[..] else { return Vec::new() };
    let others = |own: char| {
        let alike = own.to_pinyin().and_then(|sound| BY_SOUND.get(sound.with_tone()));
        alike.into_iter().flatten().copied().filter(move |&other| other != own)
    };
    let with_other_first = others(first).map(|other| format!("{other}{second}"));
    with_other_first.chain(others(second).map(|other| format!("{first}{other}"))).collect()
}

fn latin_sound(term: &str) -> Option<String> {
    if !NAME_LETTERS.contains(&term.len()) {
        return None;
    }
    Some(DoubleMetaphone::new(None).encode(term))
}

fn chinese_sound(term: &str) -> Option<String> {
    match term.to_pinyin().collect::<Vec<_>>()[..] {
        [Some(first), Some(second)] => Some(format!("{} {}", first.plain(), second.plain())),
        _ => None,
    }
}

/// The capitalised words of `text`, and the pairs of characters at and after a Chinese surname.
pub fn names_in(text: &str) -> Vec<Name> {
    let mut terms = Vec::new();
    let words = text.split(|c: char| !is_spaced_letter(c));
    for word in words.filter(|word| word.starts_with(char::is_uppercase)).map(fold) {
        if !stopwords::is_english(&word) {
            terms.push(stem(&word));
        }
    }
    if !text.is_ascii() {
        let chars: Vec<char> = fold(text).chars().collect();
        for (index, &c) in chars.iter().enumerate() {
            if !c.is_ascii() && CHINESE_NAME_STARTS.contains(c) {
                terms.extend(chars[index..].windows(2).take(2).map(String::from_iter));
            }
        }
    }
    terms.iter().filter_map(|term| Name::of(term)).collect()
}

pub(super) fn starts_with_surname(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii() && CHINESE_NAME_STARTS.contains(c))
}

/// Whether `text` has `name` in it, and not merely as part of a longer word.
pub fn mentions(text: &str, name: &str) -> bool {
    let (text, name) = (fold_name(text), fold_name(name));
    text.match_indices(&name).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + name.len()..]);
        let word_starts_earlier = name.starts_with(is_spaced_letter) && before.ends_with(is_spaced_letter);
        let word_ends_later = name.ends_with(is_spaced_letter) && after.starts_with(is_spaced_letter);
        !word_starts_earlier && !word_ends_later
    })
}

/// Whether `c` is a letter or a digit of a script that sets words apart by spaces.
pub(super) fn is_spaced_letter(c: char) -> bool {
    c.is_alphanumeric() && !is_cjk(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_capitalised_words_and_what_follows_a_chinese_surname() {
        let terms: Vec<String> =
            names_in("The Siobhan call, 和王晓明").into_iter().map(|name| name.term).collect();
        assert_eq!(terms, ["siobhan", "王晓", "晓明"]);
    }

    #[test]
    fn a_guess_may_be_a_long_name_with_another_sound_but_no_other_name() {
        let may_be = |name, guess| Name::of(name).unwrap().may_be_misheard_as(&Name::of(guess).unwrap());
        assert!(may_be("shivaun", "shavorin") && may_be("stephen", "steven"));
        assert!(!may_be("marta", "mary") && !may_be("shivaun", "sheldon"));
    }

    #[test]
    fn a_name_is_like_its_other_spellings_only() {
        for (first, second, is_like) in [
            ("stephen", "steven", true),
            ("kim", "kym", true),
            ("kim", "kim", false),
            ("kim", "tim", false),
            ("晓明", "小明", true),
            ("晓明", "小王", false),
        ] {
            assert_eq!(Name::of(first).unwrap().is_like(&Name::of(second).unwrap()), is_like, "{second}");
        }
    }

    #[test]
    fn a_mention_is_a_whole_word_except_in_scripts_without_spaces() {
        assert!(mentions("Ask KIM's sister.", "Kim"));
        assert!(!mentions("More kimchi.", "Kim"));
        assert!(mentions("我和小王说了", "小王"));
    }
}
