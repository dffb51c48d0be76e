//! Who another product says that a speaker is.

use std::sync::LazyLock;

use earmark_core::limits::MAX_NAME_CHARS;
use earmark_core::model::memory::is_reserved_name;
use earmark_core::text::{fold_name, without_controls};
use regex::Regex;

use crate::text::pattern;

/// A name before a colon has at most this many words. More of them are the start of a sentence.
pub(crate) const MAX_WORDS_IN_LABEL: usize = 7;

static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^((unknown|unidentified)( (speaker|participant|user))?|speaker ?\??|未知|\W*)$")
});
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(you|\d+|(unknown )?(speaker|spk|guest|participant|说话人|发言人|讲话人)([ _-]?\d+|[ _-][a-z]))$",
    )
});

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum SpeakerLabel {
    #[default]
    Unknown,
    /// The product confirmed that it was the user.
    User,
    /// It tells one voice from the others, as "Speaker 2" does, but names nobody.
    Anonymous(String),
    Name(String),
}

impl SpeakerLabel {
    pub fn of(label: &str) -> Self {
        let label = without_controls(label).split_whitespace().collect::<Vec<_>>().join(" ");
        if UNKNOWN.is_match(&label) || label.chars().count() > MAX_NAME_CHARS {
            Self::Unknown
        } else if NUMBERED.is_match(&label) || is_reserved_name(&label) {
            Self::Anonymous(label)
        } else {
            Self::Name(label)
        }
    }

    pub fn is_called(&self, name: &str) -> bool {
        match self {
            // A file may have only the number or the letter of what its product shows as "Speaker B".
            Self::Anonymous(label) if fold_name(&format!("Speaker {label}")) == fold_name(name) => true,
            Self::Anonymous(label) | Self::Name(label) => fold_name(label) == fold_name(name),
            Self::Unknown | Self::User => false,
        }
    }
}

/// Parts a row such as `Kim Lee: Hello.` into what may be a name, and the words after it.
pub(crate) fn split_label(row: &str) -> Option<(&str, &str)> {
    let (label, words) = if let Some(rest) = row.strip_prefix(['[', '(']) {
        let (label, words) = rest.split_once([']', ')'])?;
        (label, words.strip_prefix(':').unwrap_or(words))
    } else {
        let (label, words) = row.split_once([':', '：'])?;
        // A colon without a space after it is part of a time or an address.
        if row[label.len()..].starts_with(':') && !words.starts_with(char::is_whitespace) {
            return None;
        }
        (label, words)
    };
    let is_short = label.len() <= MAX_NAME_CHARS && label.split_whitespace().count() <= MAX_WORDS_IN_LABEL;
    if !is_short || label.trim().is_empty() || label.contains(['?', '!', '。', '，', '？', '！']) {
        return None;
    }
    Some((label.trim(), words.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_name_names_a_person() {
        for label in ["Speaker 2", "SPEAKER_00", "Speaker B", "3", "说话人1", "You", "Me", "\u{41c}e"] {
            assert_eq!(SpeakerLabel::of(label), SpeakerLabel::Anonymous(label.to_owned()));
        }
        for label in ["", "Unknown Speaker", "unknown", "?", &"x".repeat(101)] {
            assert_eq!(SpeakerLabel::of(label), SpeakerLabel::Unknown);
        }
        assert_eq!(SpeakerLabel::of(" Kim\u{a0} Lee "), SpeakerLabel::Name("Kim Lee".to_owned()));
    }

    #[test]
    fn a_label_is_told_from_a_colon_in_speech() {
        assert_eq!(split_label("Lee, Kim (Sales): At 10:30."), Some(("Lee, Kim (Sales)", "At 10:30.")));
        assert_eq!(split_label("[SPEAKER_00]: Yes"), Some(("SPEAKER_00", "Yes")));
        assert_eq!(split_label("王芳：好的"), Some(("王芳", "好的")));
        for row in ["At 10:30 then", "Why? Because: no", "There is one thing that I want to say: no"] {
            assert_eq!(split_label(row), None);
        }
    }
}
