//! Folding and splitting text, for languages with and without spaces.

mod names;
mod past;
mod sentences;
pub(crate) mod stopwords;
mod terms;
mod tidy;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub use names::{Name, mentions, names_in};
pub use past::{shows_the_past, without_time_words};
pub use sentences::{focus, sentences};
pub(crate) use terms::stem;
pub use terms::{QueryTerm, content_terms, index_terms, places_of, query_terms, subject_of};
pub use tidy::{ChineseScript, tidy_transcript};

/// Whether `c` belongs to a script whose words are not set apart by spaces or take attached particles.
pub fn is_cjk(c: char) -> bool {
    is_han(c) || is_kana(c) || is_hangul(c)
}

pub(crate) fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | '\u{30fc}')
}

pub(crate) fn is_hangul(c: char) -> bool {
    matches!(c, '\u{ac00}'..='\u{d7af}')
}

/// Whether `c` is a colon, or looks like one.
pub(crate) fn is_colon(c: char) -> bool {
    matches!(c, ':' | '：' | '﹕' | '꞉' | '∶')
}

/// Whether `c` is a Chinese character.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// The writing that most of a text is in. Texts in different ones have few terms in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Script {
    /// Latin, and any other that sets words apart by spaces.
    Spaced,
    Chinese,
    Japanese,
    Korean,
}

impl Script {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let [mut han, mut kana, mut hangul, mut letters] = [0usize; 4];
        for c in texts.into_iter().flat_map(str::chars) {
            match c {
                c if is_han(c) => han += 1,
                c if is_kana(c) => kana += 1,
                c if is_hangul(c) => hangul += 1,
                c => letters += usize::from(c.is_alphabetic()),
            }
        }
        match han + kana + hangul {
            // One character says about as much as four letters.
            cjk if cjk * 4 <= letters => Self::Spaced,
            cjk if hangul * 2 > cjk => Self::Korean,
            cjk if kana * 5 > cjk => Self::Japanese,
            _ => Self::Chinese,
        }
    }
}

/// How much room `text` takes, with a CJK character as two letters.
pub(crate) fn breadth(text: &str) -> usize {
    text.chars().map(|c| if is_cjk(c) { 2 } else { 1 }).sum()
}

/// Cuts `text` to a [`breadth`], between words where it has any.
pub(crate) fn shorten(text: &str, room: usize) -> String {
    let mut used = 0;
    let overflow = text.char_indices().find(|&(_, c)| {
        used += if is_cjk(c) { 2 } else { 1 };
        used > room
    });
    let Some((end, _)) = overflow else { return text.to_owned() };
    let end = text[..end].rfind([' ', '，']).filter(|&space| space > end / 2).unwrap_or(end);
    format!("{}…", text[..end].trim_end_matches([',', ';', ' ']))
}

/// Removes the differences that a search must ignore: case, accents, width and Traditional script.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Only the marks of European scripts: in kana or Devanagari a mark makes another letter.
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let folded: String = text.nfkd().filter(|c| !is_accent(c)).flat_map(char::to_lowercase).nfc().collect();
    if folded.chars().any(is_han) { hanconv::t2s(folded) } else { folded }
}

/// Only the letters and digits of `text`, folded: what is left for a reader to recognise it by.
pub fn skeleton(text: &str) -> String {
    fold(text).chars().filter(|&c| c.is_alphanumeric() && !is_combining_mark(c)).collect()
}

/// Roughly how many words `text` has. Three CJK characters count as two words.
pub fn word_count(text: &str) -> usize {
    let spaced = text.split(|c: char| c.is_whitespace() || is_cjk(c));
    let words = spaced.filter(|word| word.chars().any(char::is_alphanumeric)).count();
    words + text.chars().filter(|&c| is_cjk(c)).count() * 2 / 3
}

/// Whether `text` says more than "yeah, okay".
pub fn has_substance(text: &str) -> bool {
    word_count(text) >= 3 && !content_terms(text).is_empty()
}

/// A user's value for an error message: in quotes, on one line, and short.
pub fn quoted(value: &str) -> String {
    const MAX_CHARS: usize = 60;
    let shown: String = value.chars().take(MAX_CHARS).collect();
    let ellipsis = if shown.len() < value.len() { "…" } else { "" };
    format!("\"{}{ellipsis}\"", crate::render::attribute(&shown))
}

/// `text` on one line, with nothing that could steer a terminal.
pub fn without_controls(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// `1 line`, `2 lines`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
