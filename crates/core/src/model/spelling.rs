//! A spelling that the user has taught, with what it rests on.

use serde::{Deserialize, Serialize};

use super::ids::{MemoryKey, Revision};
use crate::text::Spelling;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LearntSpelling {
    pub spelling: Spelling,
    /// A line that was saved or changed after this revision, and that has the right words, has them from the spelling.
    pub learnt_at: Revision,
    /// One such line. It is `None` if the user taught the spelling before any line needed it.
    pub line: Option<(MemoryKey, u32)>,
}
