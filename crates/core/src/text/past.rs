//! Whether a request looks back, and whether it names anything but a time. In English, Chinese and Korean.

use super::{content_terms, fold, is_hangul, stopwords};

const ENGLISH_SIGNS: &str = "ago, again, agreed, already, before, decided, did, didn t, discussed, earlier, ever, forget, \
    forgot, happened, just now, last, lately, latest, mentioned, our, previous, previously, promised, recall, recap, \
    recent, recently, remember, remind, said, so far, talked, the other day, this afternoon, this morning, told, used to, \
    usual, was, were, what is my, what s my, yesterday, have i, have we, i have, i ve, we have, we ve";
/// One of these before a verb in the past is a sign too.
const SUBJECTS: &str = "i we you he she they";
const IRREGULAR_PASTS: &str = "ate bought brought came chose found gave got had heard left lent lost made meant met paid \
    saw sent spent spoke thought took went wrote";
const CJK_SIGNS: &str = "昨 前天 上次 上回 上周 上星期 上个 上礼拜 去年 前年 之前 以前 先前 早前 天前 周前 月前 年前 前几 前两 刚才 刚刚 \
    刚说 当时 那天 那次 那时 最近 曾 记得 记不 忘了 回忆 回顾 来着 答应 约好 说好 今早 今天早上 今天上午 已经 了什么 了啥 了哪 了多少 了吗 了没 \
    说的 说了 聊的 聊了 提到 定了 决定的 讨论的 讨论了 \
    어제 그제 그저께 지난 저번 아까 방금 예전 이전 전에 작년 최근 기억 그때 약속한 말한 얘기한 던";
/// These make 过 mean "have done", which in 不过 or 通过 it does not.
const VERBS_BEFORE_GUO: &str = "说提聊谈讲问论去见做看听买吃用试来写诉应";
/// They say when, not what.
const TIME_WORDS: &str = "anything bring catch happen happened happening last lately latest most new newest news past recap \
    recent recently update updates";
const CJK_TIME_WORDS: &str = "最近 最新 近来 近况 发生 事情 消息 进展 有 做 聊 说 都 些 事 최근에 최근 요즘 무슨 일이 있었어 있었지 있었나요 뭐 했어 했지";

/// It errs on the side of yes: a needless packet costs less than a forgotten promise.
pub fn shows_the_past(request: &str) -> bool {
    let text = fold(request);
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let spaced = format!(" {} ", words.join(" "));
    let is_in = |list: &str, word: &str| list.split(' ').any(|each| each == word);
    let is_past = |verb: &str| (verb.ends_with("ed") && verb != "need") || is_in(IRREGULAR_PASTS, verb);
    ENGLISH_SIGNS.split(", ").any(|sign| spaced.contains(&format!(" {sign} ")))
        || words.windows(2).any(|pair| is_in(SUBJECTS, pair[0]) && is_past(pair[1]))
        || CJK_SIGNS.split(' ').any(|sign| text.contains(sign))
        || VERBS_BEFORE_GUO.chars().any(|verb| text.contains(&format!("{verb}过")))
        || text.chars().any(is_korean_past)
}

/// The past tense ends a syllable in ㅆ. So do 있 (to be) and 겠 (will).
fn is_korean_past(c: char) -> bool {
    const FINALS: u32 = 28;
    const DOUBLE_S: u32 = 20;
    is_hangul(c) && (u32::from(c) - u32::from('가')) % FINALS == DOUBLE_S && !matches!(c, '있' | '겠')
}

/// `request` without words such as "latest". `None` if it names no subject.
pub fn without_time_words(request: &str) -> Option<String> {
    let is_time = |word: &&str| TIME_WORDS.split(' ').any(|each| each == super::skeleton(word));
    let subject = request.split_whitespace().filter(|word| !is_time(word)).collect::<Vec<_>>().join(" ");
    let bare = CJK_TIME_WORDS.split(' ').fold(fold(&subject), |text, word| text.replace(word, " "));
    let names_something = content_terms(&bare).iter().any(|term| !stopwords::is_asking(term));
    names_something.then(|| {
        ["最近", "最新", "최근에", "최근"].iter().fold(subject, |text, word| text.replace(word, " "))
    })
}
