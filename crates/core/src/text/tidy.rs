//! Makes a recogniser's raw text into a line.

use super::script::is_han;
use super::sounds;

/// Whisper learned from subtitles, which show a new speaker by one of these.
const SPEAKER_SIGNS: [&str; 2] = ["-", ">>"];
/// Each ASCII punctuation character, with the form that Chinese text uses.
const FULL_WIDTH: [(char, char); 6] =
    [(',', '，'), ('?', '？'), ('!', '！'), (';', '；'), (':', '：'), ('.', '。')];

/// The characters in which Chinese is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChineseScript {
    #[default]
    Simplified,
    Traditional,
}

impl ChineseScript {
    /// Converts `text`, which may mix the two scripts, to this one.
    pub fn write(self, text: &str) -> String {
        match self {
            Self::Simplified => hanconv::t2s(text),
            Self::Traditional => hanconv::s2tw(text),
        }
    }
}

/// Leaves only what was said, which may be nothing. `chinese` is given when the speech was in Chinese.
pub fn tidy_transcript(raw: &str, chinese: Option<ChineseScript>) -> String {
    let spoken = sounds::without_descriptions(raw);
    let words: Vec<&str> = spoken.split_whitespace().filter(|word| !SPEAKER_SIGNS.contains(word)).collect();
    let text = in_modern_spelling(&words);
    if !text.contains(char::is_alphanumeric) || sounds::is_imitation(&text) {
        return String::new();
    }
    match chinese {
        Some(script) => punctuate_chinese(&script.write(&text)),
        None => text,
    }
}

/// Joins the words. Models that learned from old books write "to morrow", which no search and no due date would find.
fn in_modern_spelling(words: &[&str]) -> String {
    let letters_of = |index: usize| words[index].trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    let mut text = String::new();
    for (index, word) in words.iter().enumerate() {
        let ends_phrase = index + 1 == words.len() || !word.ends_with(char::is_alphabetic);
        // This leaves "to day care" and "from day to day" alone.
        let is_second_half = match letters_of(index).as_str() {
            "morrow" => true,
            "day" | "night" => {
                ends_phrase && (index < 2 || !["day", "night"].contains(&letters_of(index - 2).as_str()))
            }
            _ => false,
        };
        if index > 0 && !(is_second_half && words[index - 1].eq_ignore_ascii_case("to")) {
            text.push(' ');
        }
        if ["to-morrow", "to-day", "to-night"].contains(&letters_of(index).as_str()) {
            text += &word.replacen('-', "", 1);
        } else {
            text += word;
        }
    }
    text
}

/// Uses full-width punctuation beside Chinese characters, writes a space between two of them as a comma,
/// and ends the text with a full stop.
fn punctuate_chinese(text: &str) -> String {
    let mut punctuated = String::new();
    for (index, c) in text.char_indices() {
        let before = punctuated.chars().next_back();
        let after = text[index + c.len_utf8()..].chars().find(|&next| next != ' ');
        let full_width = FULL_WIDTH.iter().find(|&&(narrow, _)| narrow == c).map(|&(_, wide)| wide);
        let follows_full_width = FULL_WIDTH.iter().any(|&(_, wide)| Some(wide) == before);
        let is_in_ellipsis = c == '.' && (before == Some('.') || after == Some('.'));
        match (c, full_width) {
            (_, Some(wide))
                if !is_in_ellipsis && (before.is_some_and(is_han) || after.is_none_or(is_han)) =>
            {
                punctuated.push(wide);
            }
            // Full-width punctuation has its own space built in.
            (' ', _) if follows_full_width => {}
            (' ', _) if before.is_some_and(is_han) && after.is_some_and(is_han) => punctuated.push('，'),
            _ => punctuated.push(c),
        }
    }
    if punctuated.ends_with(char::is_alphanumeric) {
        punctuated.push('。');
    }
    punctuated
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descriptions_of_sounds_are_not_speech() {
        for (raw, line) in [
            (" [MUSIC PLAYING]", ""),
            (" (음악) *Applaus* ♪ la la ♪ ...", ""),
            (" (upbeat mus", ""),
            (" - Where to? (laughing) - Home.", "Where to? Home."),
            (" Oh f*** it, 2*3 is six", "Oh f*** it, 2*3 is six"),
            (" I was (laughs) going (door closes) Then he left.", "I was going Then he left."),
            (" Achoo! Ah-choo!", ""),
            (" Ha ha, hahaha.", ""),
            (" To morrow morning, to-night or to day.", "Tomorrow morning, tonight or today."),
            (" We go to day care from day to day.", "We go to day care from day to day."),
            (" Um, uh", ""),
            (" Uh-huh.", "Uh-huh."),
            (" Uh-uh.", "Uh-uh."),
            (" Ha ha, very funny.", "Ha ha, very funny."),
            (" Yes.", "Yes."),
            ("会議は駅前で", "会議は駅前で"),
        ] {
            assert_eq!(tidy_transcript(raw, None), line);
        }
    }

    #[test]
    fn brackets_that_belong_to_the_words_stay() {
        for line in [
            "We are a 501(c)(3) with a 401(k).",
            "Call (555) 010-0100 about section 2 (b) (iii).",
            "The plan (the old one) is fine.",
            "Bring the form(s) and take item[0].",
        ] {
            assert_eq!(tidy_transcript(line, None), line);
        }
    }

    #[test]
    fn chinese_gets_one_script_and_its_own_punctuation_and_keeps_english_terms() {
        for (raw, line) in [
            ("這個 API 的 deadline, 是周五?", "这个 API 的 deadline，是周五？"),
            ("而在芜湖市 也有3,281.5元", "而在芜湖市，也有3,281.5元。"),
            ("好", "好。"),
            ("我想...算了", "我想...算了。"),
        ] {
            assert_eq!(tidy_transcript(raw, Some(ChineseScript::Simplified)), line);
        }
        assert_eq!(tidy_transcript("头发和發展", Some(ChineseScript::Traditional)), "頭髮和發展。");
    }
}
