//! Makes a recogniser's raw text into a line.

use super::is_han;

/// Recognisers put their descriptions of sounds, and song lyrics, between these.
const ASIDES: [(char, char); 6] =
    [('[', ']'), ('(', ')'), ('（', '）'), ('【', '】'), ('*', '*'), ('♪', '♪')];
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
    /// `text`, which may mix the two, in this script.
    pub fn write(self, text: &str) -> String {
        match self {
            Self::Simplified => hanconv::t2s(text),
            Self::Traditional => hanconv::s2tw(text),
        }
    }
}

/// Leaves only what was said; empty if that is nothing. `chinese` is given when the speech was in Chinese.
pub fn tidy_transcript(raw: &str, chinese: Option<ChineseScript>) -> String {
    let spoken = without_asides(raw);
    // A lone dash is how subtitles mark a speaker.
    let words: Vec<&str> = spoken.split_whitespace().filter(|word| !["-", ">>"].contains(word)).collect();
    let text = words.join(" ");
    match chinese {
        _ if !text.contains(char::is_alphanumeric) => String::new(),
        Some(script) => punctuate_chinese(&script.write(&text)),
        None => text,
    }
}

fn without_asides(raw: &str) -> String {
    let mut spoken = String::new();
    let mut rest = raw;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let aside = ASIDES.iter().find(|(open, _)| *open == c);
        match aside.map(|&(_, close)| rest.split_once(close)) {
            // An asterisk inside a word masks a letter, or multiplies.
            _ if c == '*' && !(spoken.is_empty() || spoken.ends_with(' ')) => spoken.push(c),
            Some(Some((_, after))) => rest = after,
            Some(None) if spoken.trim().is_empty() => rest = "",
            _ => spoken.push(c),
        }
    }
    spoken
}

/// Full-width marks beside Chinese characters, a comma where a space parts two, and a closing mark.
fn punctuate_chinese(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let mut out = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let before = out.chars().next_back();
        let after = chars[index + 1..].iter().copied().find(|&c| c != ' ');
        let wide = FULL_WIDTH.iter().find(|(narrow, _)| *narrow == c).map(|&(_, wide)| wide);
        let follows_wide_mark =
            before.is_some_and(|before| FULL_WIDTH.iter().any(|&(_, wide)| wide == before));
        match (c, wide) {
            ('.', _) if before == Some('.') || after == Some('.') => out.push(c),
            (_, Some(wide)) if before.is_some_and(is_han) || after.is_none_or(is_han) => out.push(wide),
            (' ', _) if follows_wide_mark => {}
            (' ', _) if before.is_some_and(is_han) && after.is_some_and(is_han) => out.push('，'),
            _ => out.push(c),
        }
    }
    if out.ends_with(char::is_alphanumeric) {
        out.push('。');
    }
    out
}
