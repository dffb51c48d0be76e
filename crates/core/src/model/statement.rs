//! Statements, and other names for people. A reader infers both from a memory's lines.

use serde::{Deserialize, Serialize};

/// One sentence that a reader inferred. It is a way to find lines, and never a stand-in for them.
///
/// The statements on one matter are ordered by when they were spoken, and each replaces the one before it. So the
/// order stays right when a memory arrives late or is forgotten.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Statement {
    /// It is empty until the statement is stored.
    pub id: String,
    /// All statements on one matter have the same. It is empty for a new matter, until that is stored.
    pub matter_id: String,
    /// What it is about, in a few words.
    pub matter: String,
    /// It is empty once it has been [erased](Self::erase).
    pub text: String,
    /// The same sentence in the user's other languages.
    pub translations: Vec<String>,
    /// The numbers of the lines that it cites, in order. There is at least one.
    pub lines: Vec<u32>,
    /// The ids of the statements in other memories from which it has taken words.
    pub rests_on: Vec<String>,
    /// The user has said that it is wrong. It is kept so that a second reading does not bring it back.
    pub rejected: bool,
}

impl Statement {
    pub fn first_line(&self) -> u32 {
        self.lines.first().copied().unwrap_or_default()
    }

    /// The text, and then its translations.
    pub fn versions(&self) -> impl Iterator<Item = &String> {
        [&self.text].into_iter().chain(&self.translations).filter(|text| !text.is_empty())
    }

    /// All of its words.
    pub fn all_text(&self) -> String {
        Vec::from_iter(self.versions().chain([&self.matter]).map(String::as_str)).join("\n")
    }

    /// Deletes its words. It keeps its place in its matter, so that what it has replaced does not seem to stand.
    pub fn erase(&mut self) {
        self.matter.clear();
        self.text.clear();
        self.translations.clear();
        self.rests_on.clear();
    }
}

/// Another name by which a person is called, such as "Dad".
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtherName {
    pub person: String,
    pub name: String,
    /// The line in which the person is called so.
    pub line: u32,
}
