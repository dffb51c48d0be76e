//! Recognises the sentences that any conversation may have, whatever it is about. It knows English and Chinese.

use std::sync::LazyLock;

use regex::Regex;

use super::length::word_count;
use super::patterns::{pattern, plain_form};

/// A longer sentence has something to say besides its greeting.
const MAX_WORDS: usize = 12;

static SMALL_TALK: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        // Greetings and farewells.
        r"\bhow(?:'s| is| are| have| was) (?:you|things|it going|everything|your (?:day|weekend|week))\b",
        r"\b(?:(?:nice|good|great|lovely|glad|pleased) to (?:see|meet|hear from|talk to|chat)|long time no|been a while)\b",
        r"\b(?:see you|talk (?:to you )?(?:soon|later)|take care\W*$|have a (?:good|nice|great|lovely)|thanks? (?:you )?for (?:coming|having|calling|asking))\b",
        r"\b(?:sorry (?:i'm|for being|to be) late|(?:have|take) a seat|come on in|make yourself at home)\b",
        "你好|大家好|早上好|晚上好|好久不见|最近(?:怎么样|还好|好吗)|吃了吗|吃饭了吗|再见|拜拜|回头见|慢走|请坐|来晚了|久等|谢谢大家",
        // Checking the line.
        r"\b(?:(?:hear|see) (?:me|you|my screen)|on mute|loud and clear|breaking up)\b",
        "听得?[见到清]|看得[见到]|信号不",
        // The weather and the way here.
        r"\b(?:(?:lovely|nice|awful|terrible|horrible|beautiful|miserable|this|what) (?:weather|day|morning)|the (?:weather|traffic)(?:'s| is| was| has))\b",
        r"\b(?:it's|it is|bit|so) (?:\w+ ){0,2}(?:cold|hot|warm|chilly|freezing|raining|pouring|windy|sunny)\b",
        "天气(?:真|不错|好|太)|今天[真好](?:冷|热)|路上(?:有点|太|好)?堵",
        // A sentence about something in the room, which only those present can follow.
        r"^(?:\w+,? )?(?:it|that|this|they)(?:'s|'re| is| was| are)\b.*\b(?:isn't|wasn't|aren't) (?:it|they)\W*$",
    ];
    pattern(&kinds.join("|"))
});

pub(crate) fn is_small_talk(sentence: &str) -> bool {
    word_count(sentence) <= MAX_WORDS && SMALL_TALK.is_match(&plain_form(sentence))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_that_fit_any_conversation_are_small_talk() {
        for sentence in
            ["Can you hear me okay?", "It's a bit dry isn’t it.", "Good to see you!", "今天天氣真好。"]
        {
            assert!(is_small_talk(sentence), "{sentence}");
        }
        for sentence in
            ["I'll take care of the tickets.", "The rent is due on Friday, isn't it?", "周五交房租。"]
        {
            assert!(!is_small_talk(sentence), "{sentence}");
        }
    }
}
