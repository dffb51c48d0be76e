//! Removes what a recogniser writes for sounds that are not speech.

/// Recognisers put their descriptions of sounds, and song lyrics, between these pairs.
const BRACKETS: [(char, char); 6] =
    [('[', ']'), ('(', ')'), ('（', '）'), ('【', '】'), ('*', '*'), ('♪', '♪')];
/// Words in round brackets inside a sentence are an aside, unless they hold one of these.
const DESCRIPTION_STEMS: [&str; 20] = [
    "laugh",
    "chuckl",
    "giggl",
    "cough",
    "sneez",
    "sniff",
    "sigh",
    "gasp",
    "groan",
    "throat",
    "music",
    "applau",
    "noise",
    "silence",
    "audible",
    "indistinct",
    "mumbl",
    "crosstalk",
    "speaking",
    "beep",
];
/// A sneeze, a laugh, a cleared throat or a hesitation, as recognisers spell them out.
const IMITATIONS: [&str; 14] = [
    "achoo", "atchoo", "ahchoo", "atishoo", "hatschi", "atchoum", "ahem", "hah", "ha", "heh", "uh", "um",
    "阿嚏", "哈",
];

pub(super) fn without_descriptions(raw: &str) -> String {
    let mut spoken = String::new();
    let mut rest = raw;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        // An asterisk inside a word masks a letter, or multiplies.
        let is_asterisk_in_word = c == '*' && !spoken.is_empty() && !spoken.ends_with(' ');
        match BRACKETS.iter().find(|(opening, _)| *opening == c) {
            Some(&(_, closing)) if !is_asterisk_in_word => match rest.split_once(closing) {
                Some((inside, after)) if !is_spoken(&spoken, c, inside, after) => rest = after,
                // The text is only a description, and was cut off before its end.
                None if spoken.trim().is_empty() => break,
                _ => spoken.push(c),
            },
            _ => spoken.push(c),
        }
    }
    spoken
}

/// Whether the text `inside` a pair of brackets was said, as in "401(k)", "(555) 0100" or an aside.
fn is_spoken(before: &str, opening: char, inside: &str, after: &str) -> bool {
    let lower_case = inside.to_lowercase();
    if !matches!(opening, '(' | '[' | '（') || DESCRIPTION_STEMS.iter().any(|stem| lower_case.contains(stem))
    {
        return false;
    }
    let is_label = inside.chars().all(|c| c.is_ascii_digit() || "ivx".contains(c))
        || (inside.len() == 1 && inside.is_ascii());
    let is_part_of_word = before.ends_with(|c: char| c.is_ascii_alphanumeric());
    let is_in_sentence = before.trim_end().ends_with(|c: char| c.is_ascii_alphanumeric() || c == ',')
        && after.trim_start().starts_with(|c: char| c.is_lowercase() || ",.?".contains(c));
    is_label || (opening == '(' && (is_part_of_word || is_in_sentence))
}

/// Whether all of `text` only imitates a sound. One "ha" is a word in several languages, and "uh-uh" means no.
pub(super) fn is_imitation(text: &str) -> bool {
    let letters: String = text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    // For each position, whether the letters before it are a row of imitations.
    let mut is_reached = vec![false; letters.len() + 1];
    is_reached[0] = true;
    for (start, _) in letters.char_indices() {
        for sound in IMITATIONS {
            if is_reached[start] && letters[start..].starts_with(sound) {
                is_reached[start + sound.len()] = true;
            }
        }
    }
    letters != "ha" && letters != "uhuh" && is_reached[letters.len()]
}
