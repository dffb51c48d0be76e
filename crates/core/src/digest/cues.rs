//! Signs that a sentence settles something: a decision, a commitment, a date or an amount.

use crate::text::{fold, is_cjk};

// Each list holds phrases in folded form, set apart by `|`. An apostrophe is written as a space.
const DECISIONS: &str = "agree|agreed|decide|decided|decision|settled|deal|let s|go with|going with|go for|\
    stick with|the plan is|conclusion|conclude|cancel|cancelled|postpone|postponed|approved|confirmed|\
    决定|同意|就这么|那就|定在|定了|说好|确定|达成|结论|推迟|取消|改到|결정|합의|기로|決め|決定";
const COMMITMENTS: &str = "i ll|i will|we ll|we will|i m going to|we re going to|i can|promise|promised|you ll|\
    he ll|she ll|they ll|have to|need to|must|take care of|deadline|due|\
    我来|我会|我去|我先|我就|我可以|帮你|帮我|负责|答应|保证|截止|打算|送给|게요|겠습니다|약속|約束";
const DATES: &str = "monday|tuesday|wednesday|thursday|friday|saturday|sunday|january|february|march|april|in may|\
    of may|june|july|august|september|october|november|december|tomorrow|tonight|noon|o clock|weekend|next week|\
    next month|next year|this afternoon|this evening|\
    明天|后天|今晚|下周|下个月|月底|年底|明年|周一|周二|周三|周四|周五|周六|周日|周末|星期|点半|上午|下午|早上|내일|요일|다음 주|明日|曜日|来週";
const AMOUNTS: &str = "dollar|dollars|euro|euros|pound|pounds|yuan|percent|per cent|hundred|thousand|million|billion|\
    百分之|块钱|万元";
const CHINESE_NUMERALS: &str = "二两三四五六七八九十百千万";
const CHINESE_UNITS: &str = "十百千万亿块元号月";

// The four weights add up to 1.
const DECISION_WEIGHT: f32 = 0.3;
const COMMITMENT_WEIGHT: f32 = 0.25;
const DATE_WEIGHT: f32 = 0.225;
const AMOUNT_WEIGHT: f32 = 0.225;

/// How much `sentence` settles: 0 when it has no sign, and 1 when it has every kind.
pub(crate) fn weight(sentence: &str) -> f32 {
    let spaced = spaced_words(sentence);
    let has_any = |phrases: &str| has_any_phrase(&spaced, phrases);

    let mut weight = 0.0;
    if has_any(DECISIONS) {
        weight += DECISION_WEIGHT;
    }
    if has_any(COMMITMENTS) {
        weight += COMMITMENT_WEIGHT;
    }
    if has_any(DATES) {
        weight += DATE_WEIGHT;
    }
    if has_number(&spaced) || has_any(AMOUNTS) {
        weight += AMOUNT_WEIGHT;
    }
    weight
}

pub(crate) fn sounds_like_decision(sentence: &str) -> bool {
    has_any_phrase(&spaced_words(sentence), DECISIONS)
}

fn spaced_words(sentence: &str) -> String {
    let folded = fold(sentence);
    let words = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", Vec::from_iter(words).join(" "))
}

fn has_any_phrase(spaced: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| has_phrase(spaced, phrase))
}

/// Whether `spaced`, which has a space on each side of every word, has `phrase` as whole words.
///
/// A phrase in a script without spaces may be anywhere.
fn has_phrase(spaced: &str, phrase: &str) -> bool {
    spaced.match_indices(phrase).any(|(start, _)| {
        let is_whole_words =
            spaced[..start].ends_with(' ') && spaced[start + phrase.len()..].starts_with(' ');
        is_whole_words || phrase.starts_with(is_cjk)
    })
}

fn has_number(folded: &str) -> bool {
    let mut pairs = folded.chars().zip(folded.chars().skip(1));
    folded.contains(|c: char| c.is_ascii_digit())
        || pairs.any(|(numeral, unit)| CHINESE_NUMERALS.contains(numeral) && CHINESE_UNITS.contains(unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_sign_counts_once_and_only_as_whole_words() {
        assert_eq!(weight("An ideal duet, with mustard."), 0.0);
        assert_eq!(weight("Agreed, it's a deal."), DECISION_WEIGHT);
        assert_eq!(weight("押金是三千"), AMOUNT_WEIGHT);
        assert!((weight("Agreed: I'll pay 40 on Friday.") - 1.0).abs() < 1e-6);
    }
}
