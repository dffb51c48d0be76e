//! The lines that a title and a summary rest on.
//!
//! They are recorded when the text is written or imported. So a line is still known as a source after its words
//! have been corrected, or after a split has moved it. What Earmark made itself rests on all lines, and has no list.

use std::collections::BTreeSet;
use std::ops::Not;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sources {
    pub title: BTreeSet<Source>,
    pub summary: BTreeSet<Source>,
}

/// The first and the last line that had one of a text's words. The word is lost when both of them have gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Source {
    pub first: u32,
    pub last: u32,
    /// It is not known which line of this range had the word, so the loss of any one of them counts.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub any: bool,
}

impl Sources {
    #[must_use]
    pub fn union(self, other: &Self) -> Self {
        Self { title: &self.title | &other.title, summary: &self.summary | &other.summary }
    }
}
