//! Which writing system a character or a text belongs to.

/// One Chinese, Japanese or Korean character says about as much as this many Latin letters.
const LETTERS_PER_CJK_CHARACTER: usize = 4;

/// Whether `c` belongs to a script whose words are not set apart by spaces, or take attached particles.
pub fn is_cjk(c: char) -> bool {
    is_han(c) || is_kana(c) || is_hangul(c)
}

/// Whether `c` is a Chinese character.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | '\u{30fc}')
}

pub(super) fn is_hangul(c: char) -> bool {
    matches!(c, '\u{ac00}'..='\u{d7af}')
}

/// The script that most of a text is in. Texts in different scripts have few terms in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Script {
    /// Latin, and any other script that sets words apart by spaces.
    Spaced,
    Chinese,
    Japanese,
    Korean,
}

impl Script {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let [mut han, mut kana, mut hangul, mut letters] = [0usize; 4];
        for c in texts.into_iter().flat_map(str::chars) {
            if is_han(c) {
                han += 1;
            } else if is_kana(c) {
                kana += 1;
            } else if is_hangul(c) {
                hangul += 1;
            } else if c.is_alphabetic() {
                letters += 1;
            }
        }
        let cjk = han + kana + hangul;
        if cjk * LETTERS_PER_CJK_CHARACTER <= letters {
            Self::Spaced
        } else if hangul * 2 > cjk {
            Self::Korean
        } else if kana * 5 > cjk {
            // Japanese is often mostly Chinese characters, so a fifth of kana is enough.
            Self::Japanese
        } else {
            Self::Chinese
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_in_the_script_that_says_most_of_it() {
        for (text, script) in [
            ("We met 小王 at the station today.", Script::Spaced),
            ("这个 API 的 deadline 是周五", Script::Chinese),
            ("会議は駅前で", Script::Japanese),
            ("계약서는 내일 보내요", Script::Korean),
            ("", Script::Spaced),
        ] {
            assert_eq!(Script::of([text]), script, "{text}");
        }
    }
}
