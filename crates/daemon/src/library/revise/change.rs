//! What can happen to the lines of one memory.

use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Line, Memory};
use earmark_core::model::record::Record;
use earmark_core::text::Spelling;
use earmark_core::time::Millis;

pub(crate) enum Change {
    /// The user has given these lines other words.
    Words(Vec<Line>),
    /// Misheard words are corrected wherever they stand.
    Spelling(Spelling),
    /// The second pass has heard other words in these lines. What takes long to make again waits until it is complete.
    HeardAgain { lines: Vec<Line>, is_complete: bool },
    /// These lines have other marks or names.
    Speakers(Vec<Line>),
    /// A person gets another name, or with `None` loses theirs.
    Name { old: String, new: Option<String> },
    /// This line and those after it become a memory of their own.
    Split { first: u32 },
    /// The lines of this memory, which was split off, come back.
    Join(Box<Memory>),
    /// These lines go. If none is left, so does the memory.
    Delete { lines: LineSet, cause: Cause },
    /// These lines are forgotten, and the rest is about to be. Nothing is made again for the rest.
    DeleteFirstPart(LineSet),
    /// A record takes the memory's place.
    Replace { record: Box<Record>, now: Millis },
}

/// Why lines are deleted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The user asked for it.
    Forgotten,
    /// They have grown older than `retention_days`.
    Expired,
    /// An import has replaced them, or has failed.
    Import,
}

impl Change {
    pub fn delete_all(cause: Cause) -> Self {
        Self::Delete { lines: LineSet::all(), cause }
    }

    /// It is `None` for a change that deletes nothing.
    pub(super) fn cause(&self) -> Option<Cause> {
        match self {
            Self::Delete { cause, .. } => Some(*cause),
            Self::DeleteFirstPart(_) => Some(Cause::Forgotten),
            Self::Replace { .. } => Some(Cause::Import),
            _ => None,
        }
    }
}
