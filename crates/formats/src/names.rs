//! Tells a speaker's name from speech, where a file has nothing but the words to go by.

use std::collections::HashMap;
use std::sync::LazyLock;

use earmark_core::limits::MAX_NAME_CHARS;
use earmark_core::text::is_cjk;
use regex::Regex;

use crate::speaker::{MAX_WORDS_IN_LABEL, SpeakerLabel, split_label};
use crate::text::pattern;

/// A Chinese name with a department before it may have this many characters.
const MAX_CJK_CHARACTERS: usize = 14;
/// A name alone has at most this many.
const MAX_CJK_CHARACTERS_IN_PLAIN_NAME: usize = 5;
/// If this many turns all have different names, those may as well be the titles of chapters.
const MIN_TURNS_WITH_A_REPEAT: usize = 6;
/// The words of a name that are written without a capital.
const PARTICLES: [&str; 16] =
    ["al", "bin", "da", "de", "del", "den", "der", "di", "dos", "du", "el", "la", "le", "van", "von", "y"];

/// A sentence's punctuation, and a year.
static NOT_IN_A_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[:：;；?？!！。，、…]|[.,]$|(^|[^0-9])20[0-9]{2}([^0-9]|$)"));
static LAST_ABBREVIATION: LazyLock<Regex> = LazyLock::new(|| pattern(r" (\p{Lu}|Jr|Sr|Inc|Ltd)\.$"));
static LAST_BRACKETS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([^(（]*[^(（\s])\s*[(（].*[)）]$"));
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)^((meeting|call|recording|start|end|total)\s)?
          (date|time|when|start|started|end|ended|duration|length|recorded|created|exported|title|subject|topic
          |meeting|recording|attendees|participants|speakers|invited|organi[sz]er|location|agenda|summary
          |keywords|language|source|file|link|url)(\s(time|date|id|name|by|on|at))?$
          |^(会议|开始|结束|录制)?(日期|时间|时长|标题|主题|地点|关键词|参会人员?|摘要)$",
    )
});
/// People say these before a colon, or alone, and they have a capital at the start of a sentence.
static EVERYDAY_WORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)^(note|notes|remember|warning|important|question|answer|example|tip|step|chapter|part|rule|first
          |second|third|next|then|also|look|listen|plus|problem|result|update|ok|okay|yes|yeah|no|right|sure
          |well|so|and|but|at|by|about|maybe|thanks|hello|hi|bye|good|fine)(\s|$)
          |^(注意|比如|例如|首先|其次|第.|好的?|对|嗯)$|[说是问]$",
    )
});

/// Whether nothing in `text` speaks against its being a name.
pub(crate) fn may_be_name(text: &str) -> bool {
    let name = without_brackets(text);
    !name.is_empty()
        && name.chars().count() <= MAX_NAME_CHARS
        && name.split_whitespace().count() <= MAX_WORDS_IN_LABEL
        && cjk_characters(name) <= MAX_CJK_CHARACTERS
        && !NOT_IN_A_NAME.is_match(&LAST_ABBREVIATION.replace(name, ""))
}

/// Whether `text` is written as names are, so that it can be taken for one although it occurs only once.
pub(crate) fn reads_like_name(text: &str) -> bool {
    let name = without_brackets(text);
    if !may_be_name(name) || is_header_field(name) || EVERYDAY_WORD.is_match(name) {
        return false;
    }
    let has_capital = |word: &str| !word.starts_with(char::is_lowercase) || PARTICLES.contains(&word);
    let is_plain_name = name.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && name.split_whitespace().all(has_capital)
        && cjk_characters(name) <= MAX_CJK_CHARACTERS_IN_PLAIN_NAME;
    is_plain_name || matches!(SpeakerLabel::of(name), SpeakerLabel::Anonymous(_))
}

/// Whether `text` begins with what may be another speaker's name, so that the last name must not hold for it.
pub(crate) fn may_begin_with_name(text: &str) -> bool {
    split_label(text).is_some_and(|(label, _)| {
        !text.starts_with(['[', '('])
            && label.split_whitespace().count() <= 2
            && !EVERYDAY_WORD.is_match(label)
    })
}

/// Whether `label` names a fact about a meeting, as `Date` does.
pub(crate) fn is_header_field(label: &str) -> bool {
    FIELD.is_match(label)
}

/// `Kim Lee (Acme)` without the firm.
pub(crate) fn without_brackets(name: &str) -> &str {
    if !name.ends_with([')', '）']) {
        return name;
    }
    LAST_BRACKETS.captures(name).and_then(|found| found.get(1)).map_or(name, |found| found.as_str())
}

/// Whether `text` is what a program shows in place of the picture of `name`.
pub(crate) fn are_initials_of(text: &str, name: &str) -> bool {
    let initials: String = name
        .split([' ', '-', ',', '('])
        .filter_map(|word| word.chars().next())
        .collect::<String>()
        .to_uppercase();
    let is_initial = |c: char| initials.contains(c) || (is_cjk(c) && name.contains(c));
    (1..=3).contains(&text.chars().count()) && text.chars().all(is_initial)
}

fn cjk_characters(text: &str) -> usize {
    text.chars().filter(|&c| is_cjk(c)).count()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Names,
    Speech,
    Unclear,
}

/// The texts that stand at one place in each turn, such as the row above its time. They may be its speakers.
pub(crate) struct Candidates<'a> {
    occurrences: HashMap<&'a str, usize>,
}

impl<'a> Candidates<'a> {
    pub fn new(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut occurrences = HashMap::new();
        for text in texts {
            *occurrences.entry(text).or_default() += 1;
        }
        Self { occurrences }
    }

    pub fn occurs(&self, text: &str) -> bool {
        self.occurrences.contains_key(text)
    }

    pub fn recurs(&self, text: &str) -> bool {
        self.occurrences.get(text).is_some_and(|&count| count > 1)
    }

    /// People take turns, so a name shows by coming back even if it has no capitals.
    pub fn is_name(&self, text: &str) -> bool {
        reads_like_name(text) || (self.recurs(text) && may_be_name(text) && !EVERYDAY_WORD.is_match(text))
    }

    pub fn count(&self, is_counted: impl Fn(&str) -> bool) -> usize {
        self.occurrences.iter().filter(|(text, _)| is_counted(text)).map(|(_, count)| count).sum()
    }

    /// Whether nearly all of them could be names.
    pub fn fills_every_turn(&self) -> bool {
        self.count(may_be_name) * 5 >= self.count(|_| true) * 4
    }

    pub fn verdict(&self) -> Verdict {
        let total = self.count(|_| true);
        let names = self.count(|text| self.is_name(text));
        let has_repeat = self.count(|text| self.recurs(text) && self.is_name(text)) > 0;
        if names * 2 > total {
            let is_clear = has_repeat || (self.fills_every_turn() && names < MIN_TURNS_WITH_A_REPEAT);
            return if is_clear { Verdict::Names } else { Verdict::Unclear };
        }
        // A name may be written only when the speaker changes. It then stands in fewer turns.
        let people = self.occurrences.keys().filter(|text| reads_like_name(text)).count();
        if has_repeat && people > 1 && names * 4 >= total {
            return Verdict::Names;
        }
        let is_brief =
            |text: &str| may_be_name(text) && text.split_whitespace().count() <= 2 && !text.contains(is_cjk);
        if total > 2 && self.count(is_brief) == total { Verdict::Unclear } else { Verdict::Speech }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_told_from_a_short_sentence() {
        for name in ["Kim", "Lee, Kim (Sales)", "Jan van der Berg", "Kim L.", "林晚秋", "说话人 2", "spk_0"]
        {
            assert!(reads_like_name(name), "{name}");
        }
        for text in
            ["Okay", "We sail", "Thanks Kim.", "Duration", "March 5, 2026", "仓库的钥匙在前台", "他说"]
        {
            assert!(!reads_like_name(text), "{text}");
        }
    }
}
