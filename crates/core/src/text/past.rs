//! Tells whether a request asks about the past, and what its subject is. It knows English, Chinese and Korean.

use super::folding::{fold, skeleton};
use super::script::is_hangul;
use super::stopwords::{self, is_listed};
use super::terms::{content_terms, stem};

/// English words and phrases that point to the past, set apart by commas. An apostrophe is written as a space.
const ENGLISH_SIGNS: &str = "ago, again, agreed, already, before, decided, did, didn t, discussed, earlier, ever, forget, \
    forgot, happened, just now, last, lately, latest, mentioned, our, previous, previously, promised, recall, recap, \
    recent, recently, remember, remind, said, so far, talked, the other day, this afternoon, this morning, told, used to, \
    usual, was, were, what is my, what s my, yesterday, have i, have we, i have, i ve, we have, we ve";
/// One of these subjects before a verb in the past tense points to the past.
const SUBJECTS: &str = "i we you he she they";
const IRREGULAR_PASTS: &str = "ate bought brought came chose found gave got had heard left lent lost made meant met paid \
    saw sent spent spoke thought took went wrote";
/// Chinese and Korean words that point to the past.
const CJK_SIGNS: &str = "昨 前天 上次 上回 上周 上星期 上个 上礼拜 去年 前年 之前 以前 先前 早前 天前 周前 月前 年前 前几 前两 刚才 刚刚 \
    刚说 当时 那天 那次 那时 最近 曾 记得 记不 忘了 回忆 回顾 来着 答应 约好 说好 今早 今天早上 今天上午 已经 了什么 了啥 了哪 了多少 了吗 了没 \
    说的 说了 聊的 聊了 提到 定了 决定的 讨论的 讨论了 \
    어제 그제 그저께 지난 저번 아까 방금 예전 이전 전에 작년 최근 기억 그때 약속한 말한 얘기한 던";
/// After one of these verbs, 过 means "have done". In 不过 or 通过 it does not.
const VERBS_BEFORE_GUO: &str = "说提聊谈讲问论去见做看听买吃用试来写诉应";
/// Words that ask for what is recent, and name no subject.
const TIME_WORDS: &str = "anything bring catch happen happened happening last lately latest most new newest news past recap \
    recent recently update updates";
const CJK_TIME_WORDS: &str = "最近 最新 近来 近况 发生 事情 消息 进展 有 做 聊 说 都 些 事 최근에 최근 요즘 무슨 일이 있었어 있었지 있었나요 뭐 했어 했지";

/// Words that fit a question about any conversation.
const GENERAL_WORDS: &str = "action again agree agreement all ask call chat commit commitment conclude conclusion decide \
    decision done else everything give item key list made main make meeting need next open outcome outstanding owe people \
    plan please point promise remember remind settle show someone spoke step still task todo went";
/// Longer ones come first.
const CJK_GENERAL_WORDS: &str = "什么事 总结 回顾 商量 决定 同意 答应 承诺 约定 说好 达成 一致 结论 内容 别人 人家 待办 事项 一下 \
    哪些 定 谈 讲 干 啥 过 要 好 到 在 请 帮 还";

/// The words for "recent" that may be joined to a subject without a space. Longer ones come first.
const CJK_WORDS_FOR_RECENT: [&str; 4] = ["最近", "最新", "최근에", "최근"];

/// Whether `request` has any sign of being about the past.
///
/// In doubt the answer is yes: a needless packet costs less than a forgotten promise.
pub fn shows_the_past(request: &str) -> bool {
    let text = fold(request);
    has_english_sign(&text)
        || CJK_SIGNS.split(' ').any(|sign| text.contains(sign))
        || VERBS_BEFORE_GUO.chars().any(|verb| text.contains(&format!("{verb}过")))
        || text.contains(is_korean_past_syllable)
}

fn has_english_sign(folded: &str) -> bool {
    let words: Vec<&str> =
        folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let spaced = format!(" {} ", words.join(" "));
    let is_past_tense =
        |verb: &str| (verb.ends_with("ed") && verb != "need") || is_listed(verb, IRREGULAR_PASTS);
    ENGLISH_SIGNS.split(", ").any(|sign| spaced.contains(&format!(" {sign} ")))
        || words.windows(2).any(|pair| is_listed(pair[0], SUBJECTS) && is_past_tense(pair[1]))
}

/// The Korean past tense ends a syllable in ㅆ. So do 있 (to be) and 겠 (will), which are not past.
fn is_korean_past_syllable(c: char) -> bool {
    // Unicode orders the syllables so that the 28 final consonants repeat, with ㅆ as number 20.
    const FINAL_CONSONANTS: u32 = 28;
    const DOUBLE_S: u32 = 20;
    is_hangul(c)
        && (u32::from(c) - u32::from('가')) % FINAL_CONSONANTS == DOUBLE_S
        && !matches!(c, '있' | '겠')
}

/// `request` without words such as "latest". `None` if it names no subject.
pub fn without_time_words(request: &str) -> Option<String> {
    let words: Vec<&str> =
        request.split_whitespace().filter(|word| !is_listed(&skeleton(word), TIME_WORDS)).collect();
    let subject = words.join(" ");
    let rest = blank_out(fold(&subject), CJK_TIME_WORDS.split(' '));
    if content_terms(&rest).iter().all(|term| stopwords::is_asking(term)) {
        return None;
    }
    Some(blank_out(subject, CJK_WORDS_FOR_RECENT))
}

/// Whether `request` asks only what was said, done or agreed, and not about what.
pub fn names_no_subject(request: &str) -> bool {
    let rest = blank_out(fold(request), CJK_GENERAL_WORDS.split(' ').chain(CJK_TIME_WORDS.split(' ')));
    let is_general = |term: &String| {
        stopwords::is_asking(term)
            || GENERAL_WORDS.split(' ').chain(TIME_WORDS.split(' ')).any(|word| stem(word) == *term)
    };
    content_terms(&rest).iter().all(is_general)
}

fn blank_out<'a>(mut text: String, words: impl IntoIterator<Item = &'a str>) -> String {
    for word in words {
        text = text.replace(word, " ");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_past_shows_in_each_language() {
        for request in ["What did Kim say?", "the hotel we booked", "我们聊过预算吗", "누가 왔어?"]
        {
            assert!(shows_the_past(request), "{request}");
        }
        for request in ["I need a haiku", "不过请写一首诗", "시간 있어?"] {
            assert!(!shows_the_past(request), "{request}");
        }
    }

    #[test]
    fn a_request_for_news_keeps_only_its_subject() {
        assert_eq!(without_time_words("latest budget news").as_deref(), Some("budget"));
        assert_eq!(without_time_words("What happened recently?"), None);
        assert_eq!(without_time_words("最近发生了什么"), None);
    }
}
