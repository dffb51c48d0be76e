//! Tells the user what forgetting has deleted, or would delete.

use earmark_core::model::memory::Memory;
use earmark_core::time::Millis;

use super::target::Deletion;

/// The reply lists this many of the memories that lose something, of the notes that quote them, and of warnings.
pub(super) const MAX_LISTED: usize = 20;

/// What was forgotten, or what would be.
#[derive(Default)]
pub(crate) struct Forgotten {
    pub first_memories: Vec<Memory>,
    pub lines: u32,
    pub whole_memories: u32,
    pub notes: u32,
    /// The length of the speech that was still waiting for recognition.
    pub queued_speech: Millis,
    pub kept_audio: Millis,
    /// How many other notes quote the lines.
    pub quoting_notes: u32,
    /// The id and the text of the first of those.
    pub first_quoting_notes: Vec<(String, String)>,
    pub warnings: Vec<String>,
    /// Passed back, it limits a request to what is reported here.
    pub preview: String,
}

impl Forgotten {
    pub(super) fn add(
        &mut self,
        Deletion { memory, lines, is_whole, audio }: Deletion,
        warnings: Vec<String>,
    ) {
        self.kept_audio += audio;
        if memory.is_note() {
            self.notes += 1;
        } else {
            self.lines += lines.len() as u32;
            self.whole_memories += u32::from(is_whole);
        }
        if self.first_memories.len() < MAX_LISTED {
            self.first_memories.push(memory);
        }
        self.warn(warnings);
    }

    pub(super) fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if self.warnings.len() < MAX_LISTED && !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}
