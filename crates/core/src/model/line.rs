//! Lines, and the marks that say who spoke them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::labels::{OTHERS, mark_labels};
use crate::text::{fold_name, has_substance, label_colons};
use crate::time::Millis;

/// The highest line number. The search index packs a number into 24 bits beside its memory's key.
pub const MAX_LINE_NUMBER: u32 = (1 << 24) - 1;

/// One speaker's utterance.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line {
    /// It counts from 1, and never changes.
    pub number: u32,
    pub start: Millis,
    pub end: Millis,
    /// `None` while the speaker is unknown.
    pub mark: Option<Mark>,
    /// The name of the speaker, if it is known. It has the same origin as the mark.
    pub person: Option<String>,
    pub text: String,
    /// `None` while the words are those that were first heard or imported.
    pub text_origin: Option<TextOrigin>,
}

/// The named people who said something of substance in `lines`, in the order in which they first did.
pub fn people_in(lines: &[Line]) -> Vec<String> {
    let (mut people, mut seen) = (Vec::new(), HashSet::new());
    for line in lines {
        if let Some(name) = line.other_person()
            && !seen.contains(&fold_name(name))
            && has_substance(&line.text)
        {
            seen.insert(fold_name(name));
            people.push(name.to_owned());
        }
    }
    people
}

/// Who changed a line's words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextOrigin {
    /// The second pass heard the line again.
    Refined,
    /// The user corrected it. The second pass never changes such a line.
    User,
}

/// The line with this `number` among `lines`, which must be in order.
pub fn line_numbered(lines: &[Line], number: u32) -> Option<&Line> {
    lines.binary_search_by_key(&number, |line| line.number).ok().map(|index| &lines[index])
}

impl TextOrigin {
    pub const NAMES: [(&str, Self); 2] = [("refined", Self::Refined), ("user", Self::User)];
}

impl Line {
    pub fn speaker(&self) -> Option<Speaker> {
        self.mark.and_then(|mark| mark.speaker)
    }

    pub fn is_question(&self) -> bool {
        self.text.trim_end().ends_with(['?', '？'])
    }

    /// Its mark as it reads in a memory whose owner has the label `owner`.
    pub fn label<'a>(&self, owner: &'a str) -> Option<&'a str> {
        match self.speaker()? {
            Speaker::Me => Some(owner),
            Speaker::Others => Some(OTHERS),
        }
    }

    /// The name of its speaker, unless that is the memory's owner, who has a label instead.
    pub fn other_person(&self) -> Option<&str> {
        if self.speaker() == Some(Speaker::Me) { None } else { self.person.as_deref() }
    }

    /// Its [`label`](Self::label) for output that cannot escape a colon.
    ///
    /// An unmarked line whose words begin like a mark gets the label `Unknown`.
    pub fn plain_label<'a>(&self, owner: &'a str) -> Option<&'a str> {
        match self.label(owner) {
            None if !label_colons(&self.text, &mark_labels(owner)).is_empty() => Some("Unknown"),
            label => label,
        }
    }
}

/// Who spoke a line, and how that is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mark {
    /// `None` when the user has said that the speaker is unknown.
    pub speaker: Option<Speaker>,
    pub origin: MarkOrigin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Me,
    Others,
}

/// Where a mark came from. Marking again changes only the marks from [`MarkOrigin::Voice`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MarkOrigin {
    Voice,
    User,
    Import,
}

/// Words that were heard but are not yet a line.
#[derive(Debug, Clone, PartialEq)]
pub struct Pending {
    pub start: Millis,
    pub end: Millis,
    pub text: String,
}
