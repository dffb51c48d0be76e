//! A memory's title and summary, and where each came from.

use serde::{Deserialize, Serialize};

use super::labels::ME;
use crate::text::{Script, is_han, mentions};

/// A title names at most this many people. The card lists them all.
const MAX_NAMES_IN_TITLE: usize = 2;

/// The title and the summary of a finished memory.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    pub title: Caption,
    pub summary: Caption,
}

impl Digest {
    /// Whether the user or an imported file gave the title or the summary.
    pub fn has_given_part(&self) -> bool {
        !self.title.origin.is_derived() || !self.summary.origin.is_derived()
    }
}

/// A title or a summary, and who made it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caption {
    pub text: String,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// Earmark picked it from the lines.
    Lines,
    /// The user's language model wrote it.
    Endpoint,
    /// The user wrote it.
    User,
    /// It came with an imported file.
    Import,
    /// It is the title of an event in the user's calendar.
    Calendar,
}

impl Origin {
    /// Whether Earmark made it, and so may make it again.
    pub fn is_derived(self) -> bool {
        matches!(self, Self::Lines | Self::Endpoint)
    }
}

/// `title` with the names of the other `participants`, in the title's language.
pub(super) fn with_company(title: &str, participants: &[String]) -> String {
    let names: Vec<&str> = participants
        .iter()
        .map(String::as_str)
        .filter(|name| *name != ME && !mentions(title, name))
        .collect();
    let has_more = names.len() > MAX_NAMES_IN_TITLE;
    let shown = &names[..names.len().min(MAX_NAMES_IN_TITLE)];
    let is_chinese = match Script::of([title]) {
        Script::Chinese => true,
        // A Chinese title may be mostly English terms.
        Script::Spaced => title.contains(is_han),
        Script::Japanese | Script::Korean => false,
    };
    match (shown, is_chinese, has_more) {
        ([], _, _) => title.to_owned(),
        (_, true, false) => format!("跟{}聊{title}", shown.join("、")),
        (_, true, true) => format!("跟{}等人聊{title}", shown.join("、")),
        _ if Script::of([title]) != Script::Spaced => format!("{title} ({})", shown.join(", ")),
        (_, false, false) => format!("{title}, with {}", shown.join(" and ")),
        (_, false, true) => format!("{title}, with {} and others", shown.join(", ")),
    }
}
