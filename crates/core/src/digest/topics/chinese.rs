//! Chinese words come from jieba's dictionary, which gives their bounds, their parts of speech and how common they are.

use jieba_rs::Tag;

use super::word::{NOUN_WEIGHT, Role, Word};
use crate::text::chinese_words::DICTIONARY;
use crate::text::fold;
use crate::text::stopwords::{self, is_listed};

/// Words that turn up in speech whatever the topic is.
pub(super) const COMMONPLACE: &str = "东西 事情 时候 问题 方面 感觉 情况 地方 样子 意思 时间 过程 角度 层面 部分 方式 有点 大家 \
    老师 朋友 嘉宾 话题 例子 角色 大量 整体 整个 个人 基本 基本上 实际 实际上 一定 不同 相关 真的 主要 重要 无法 \
    感谢 谢谢 分享 介绍 希望 认为 知道 看到 需要 应该 进行 没有 还有 包括 提到 开始 出来 起来 不会 不能 能够 比如 比如说 \
    做到 来说 来讲 可能 觉得 就是 不是 还是 想要 打算 决定 星期 小时 分钟 下周 上周 晚上 周末 没问题 太好了 对不对 \
    聊聊 说说 谈谈 看看 想想 试试";
/// Verbs of one character that take an object, and so can open a title.
const SHORT_VERBS: &str = "买 卖 订 办 修 租 换 找 学 交 还 借 搬 拔 养 练 接 寄 装 考 退 抢 改 写";
/// This is just enough for 区块链 to beat 区块, if the two are said equally often.
const ENDING_WEIGHT: f32 = 0.01;
/// The natural logarithm of the number of words on which the dictionary's frequencies were counted.
const LOG_DICTIONARY_TOTAL: f32 = 17.9;
/// A word's rarity is the negative logarithm of its frequency. This is that of an ordinary noun.
const ORDINARY_RARITY: f32 = 8.0;
/// A word that is rarer than this gets no more weight, because it may well have been misheard.
const MAX_RARITY: f32 = 12.0;

/// The sentence's words, with `None` for those that can be no part of a title.
pub(super) fn words(sentence: &str) -> Vec<Option<Word>> {
    // The dictionary is in Simplified script, but the title keeps the script of the conversation.
    let simplified = hanconv::t2s(sentence);
    let original: Vec<char> = sentence.chars().collect();
    let has_same_positions = simplified.chars().count() == original.len();
    let topic_word = |tagged: Tag| {
        let key = fold(tagged.word);
        let text = if has_same_positions {
            original[tagged.start..tagged.end].iter().collect()
        } else {
            tagged.word.to_owned()
        };
        let (role, weight) = if key == "的" {
            (Role::Link, 0.0)
        } else if tagged.tag == "v" && is_listed(&key, SHORT_VERBS) {
            (Role::Verb, 0.0)
        } else if tagged.tag == "n" && tagged.end - tagged.start == 1 && key != "人" {
            (Role::Ending, ENDING_WEIGHT)
        } else {
            role_and_weight(&tagged, &key)?
        };
        Some(Word { key, text, role, weight })
    };
    let tagged_words = DICTIONARY.tag(&simplified, false).into_iter();
    tagged_words.filter(|tagged| !tagged.word.trim().is_empty()).map(topic_word).collect()
}

fn role_and_weight(&Tag { word, tag, start, end, .. }: &Tag, key: &str) -> Option<(Role, f32)> {
    let is_common = is_listed(word, COMMONPLACE) || stopwords::is_english(key);
    // A word that starts with "don't", "not" or "too" gives an opinion, and names no topic.
    let is_remark = word.starts_with(['别', '不', '太']) && (!tag.starts_with('n') || tag.starts_with("nr"));
    if end - start < 2 || is_common || is_remark {
        return None;
    }
    let is_capitalised = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let (role, weight_of_tag) = match tag {
        // People's names. A title says apart who was there.
        "nr" | "nrt" => (Role::Name, 0.5),
        "eng" if is_capitalised => (Role::Name, 0.5),
        // Nouns, names of places and organisations, abbreviations and English words.
        "n" | "ns" | "nt" | "nz" | "j" | "eng" => (Role::Noun, NOUN_WEIGHT),
        // Verbs and adjectives that are used as nouns.
        "vn" | "an" => (Role::Noun, 0.8),
        "v" => (Role::Verb, 0.45),
        // Set phrases, and words for places.
        "l" | "s" => (Role::Noun, 0.4),
        // Attributes.
        "b" => (Role::Adjective, 0.4),
        _ => return None,
    };
    let rarity = (LOG_DICTIONARY_TOTAL - (DICTIONARY.suggest_freq(word) as f32).ln()).min(MAX_RARITY);
    Some((role, weight_of_tag * (rarity / ORDINARY_RARITY).powi(2)))
}
