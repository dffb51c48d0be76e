//! Chinese words, by jieba's dictionary: it gives their bounds, their parts of speech and how common they are.

use std::sync::LazyLock;

use jieba_rs::{Jieba, Tag};

use super::Word;
use crate::text::{fold, stopwords};

/// Loaded at the first Chinese title, so that other users never pay its memory.
static DICTIONARY: LazyLock<Jieba> = LazyLock::new(Jieba::new);

/// Nouns that turn up in speech whatever the topic is.
const COMMONPLACE: &str = "东西 事情 时候 问题 方面 感觉 情况 地方 样子 意思 时间 过程 角度 层面 部分 方式 有点 大家 \
    老师 朋友 嘉宾 话题 例子 角色 大量 整体 整个 个人 基本 基本上 实际 实际上 一定 不同 相关 真的 主要 重要 无法 \
    感谢 谢谢 分享 介绍 希望 认为 知道 看到 需要 应该 进行 没有 还有 包括 提到 开始 出来 起来 不会 不能 能够 比如 比如说 \
    做到 来说 来讲 可能 觉得 就是 不是 还是 想要 打算 决定 星期 小时 分钟 下周 上周 晚上 周末 没问题 太好了 对不对 \
    聊聊 说说 谈谈 看看 想想 试试";
/// The logarithm of how many words the dictionary was counted on, and the rarity of a plain noun in it.
const LOG_TOTAL: f32 = 17.9;
const PLAIN_RARITY: f32 = 8.0;
/// Past this, a word is more likely misheard than telling.
const MAX_RARITY: f32 = 12.0;

/// The sentence's words, with `None` for those that can name no topic.
pub(super) fn words(sentence: &str) -> Vec<Option<Word>> {
    // The dictionary is in Simplified script, but the title keeps the conversation's.
    let simplified = hanconv::t2s(sentence);
    let original: Vec<char> = sentence.chars().collect();
    let is_aligned = simplified.chars().count() == original.len();
    let judge = |Tag { word, tag, start, end, .. }: Tag| {
        let key = fold(word);
        let is_common = COMMONPLACE.split(' ').any(|common| common == word) || stopwords::is_english(&key);
        // "Don't", "not" and "too" make a remark, not a topic.
        let is_remark = !tag.starts_with('n') && word.starts_with(['别', '不', '太']);
        let nominal = match tag {
            _ if end - start < 2 || is_common || is_remark => return None,
            "n" | "nr" | "nrt" | "ns" | "nt" | "nz" | "j" | "eng" => 1.0,
            "vn" | "an" => 0.8,
            "l" | "t" | "s" | "b" => 0.4,
            "v" => 0.45,
            _ => return None,
        };
        let rarity = (LOG_TOTAL - (DICTIONARY.suggest_freq(word) as f32).ln()).min(MAX_RARITY);
        let text = if is_aligned { original[start..end].iter().collect() } else { word.to_owned() };
        Some(Word { key, text, weight: nominal * (rarity / PLAIN_RARITY).powi(2) })
    };
    let tags = DICTIONARY.tag(&simplified, false).into_iter();
    tags.filter(|tag| !tag.word.trim().is_empty()).map(judge).collect()
}
