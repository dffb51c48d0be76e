//! Memories.

use super::caption::{Caption, Digest, Origin, with_company};
use super::ids::{MemoryKey, Revision};
pub(crate) use super::labels::mark_labels;
pub use super::labels::{ME, OTHERS, is_reserved_name, owner_label};
pub use super::line::{
    Line, MAX_LINE_NUMBER, Mark, MarkOrigin, Pending, Speaker, TextOrigin, line_numbered, people_in,
};
use super::note::details::{Kind, Note};
use super::tags::Tags;
pub use crate::limits::MAX_NAME_CHARS;
use crate::time::Millis;
use crate::{argument, text};

/// Recordings and notes are indexed and counted apart, so that no note changes what the four tools answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    Recordings,
    Notes,
}

/// What the agent tools call the author of what is in each collection.
pub const AUTHORS: [(&str, Collection); 2] =
    [("system", Collection::Recordings), ("agent", Collection::Notes)];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It is still recording, and has no title.
    Ongoing,
    /// It comes from an audio file or a late upload that has not all been recognised yet. No tool shows it.
    Importing,
    /// It takes no more lines. A note is finished from the start.
    Finished,
}

/// One stretch of conversation from one device, or a note, without its lines.
#[derive(Debug, Clone, PartialEq)]
pub struct Memory {
    pub key: MemoryKey,
    pub id: String,
    pub status: Status,
    /// The device that it comes from, when that is known.
    pub device: Option<String>,
    pub started: Millis,
    /// The end of its latest speech.
    pub ended: Millis,
    /// `None` until it is finished.
    pub digest: Option<Digest>,
    /// Who gave it to the user. In such a memory [`Speaker::Me`] is the sharer.
    pub shared_by: Option<String>,
    /// The share that it came from, if it did.
    pub copy_of: Option<Original>,
    /// The highest line number.
    pub total: u32,
    /// How many lines it has. That is less than `total` once lines have been forgotten or split off.
    pub line_count: u32,
    /// Whether the user has said that it was a podcast or television.
    pub is_media: bool,
    pub owner: OwnerPresence,
    /// The named people who took part.
    pub people: Vec<String>,
    /// Its place in the order of saving. Every change to it or its lines takes a higher one.
    pub revision: Revision,
    /// When its first line was saved.
    pub saved_at: Millis,
    pub tags: Tags,
    /// Whether the user has changed its people or tags.
    pub is_edited: bool,
    /// What only a note has. `None` for a recording.
    pub note: Option<Note>,
}

/// What tells one shared memory from another of the same sharer's, and a newer copy from an older.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Original {
    /// Its id in the sharer's home.
    pub id: String,
    pub shared_at: Millis,
}

/// How much a memory's owner said in it, as far as the marks show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OwnerPresence {
    NoLine,
    /// The owner gave only short replies, such as "okay".
    Spoke,
    /// The owner said something of substance, and so is a participant.
    TookPart,
}

impl OwnerPresence {
    /// The presence that `line` alone shows.
    pub fn shown_by(line: &Line) -> Self {
        match line.speaker() {
            Some(Speaker::Me) if text::has_substance(&line.text) => Self::TookPart,
            Some(Speaker::Me) => Self::Spoke,
            _ => Self::NoLine,
        }
    }
}

impl Memory {
    pub fn is_note(&self) -> bool {
        self.note.is_some()
    }

    pub fn collection(&self) -> Collection {
        if self.is_note() { Collection::Notes } else { Collection::Recordings }
    }

    pub fn is_finished(&self) -> bool {
        self.status == Status::Finished
    }

    /// The status as tools show it: `finished`, `ongoing` or `note`.
    pub fn shown_status(&self) -> &'static str {
        if self.is_note() {
            return "note";
        }
        match self.status {
            Status::Finished => "finished",
            Status::Ongoing | Status::Importing => "ongoing",
        }
    }

    pub fn kind(&self) -> Kind {
        self.note.as_ref().map_or(Kind::Observation, |note| note.kind)
    }

    pub fn author(&self) -> &'static str {
        argument::name_of(self.collection(), &AUTHORS)
    }

    /// Whether this is only an id, reserved for words that are still pending.
    pub fn is_reserved(&self) -> bool {
        self.status == Status::Ongoing && self.total == 0
    }

    /// Whether a line is marked as the user's. In a shared memory none ever is.
    pub fn has_user_line(&self) -> bool {
        self.shared_by.is_none() && self.owner > OwnerPresence::NoLine
    }

    /// The label of the owner's lines: `Me`, or the sharer's name.
    pub fn owner_label(&self) -> String {
        owner_label(self.shared_by.as_deref())
    }

    /// The sharer's name as it is shown. `None` for the user's own memory.
    pub fn sharer(&self) -> Option<String> {
        self.shared_by.as_deref().map(|name| owner_label(Some(name)))
    }

    /// What stands before the title of a shared memory.
    pub fn title_prefix(&self) -> Option<String> {
        self.sharer().map(|sharer| format!("[Memory shared by {sharer}] "))
    }

    /// The title as it is shown. That of a shared memory says whose it is, and Earmark's own says who it was with.
    pub fn shown_title(&self) -> Option<String> {
        let Caption { text: title, origin } = &self.digest.as_ref()?.title;
        Some(match self.title_prefix() {
            Some(prefix) => prefix + title,
            // The names are not stored in the title, so it follows when a person is named, renamed or removed.
            None if *origin == Origin::Lines => with_company(title, &self.participants()),
            None => title.clone(),
        })
    }

    pub fn summary(&self) -> Option<&str> {
        self.digest.as_ref().map(|digest| digest.summary.text.as_str())
    }

    /// Its length for a message, such as "42 lines" or "5 lines, numbered up to 7".
    pub fn describe_lines(&self) -> String {
        let lines = text::counted(self.line_count as usize, "line", "lines");
        if self.line_count == self.total { lines } else { format!("{lines}, numbered up to {}", self.total) }
    }

    /// The participants as they are shown, with the owner first. Nobody takes part in a podcast by hearing it.
    pub fn participants(&self) -> Vec<String> {
        let mut participants = Vec::new();
        if self.is_media {
            return participants;
        }
        if let Some(sharer) = self.sharer() {
            participants.push(format!("{sharer} (memory owner)"));
        } else if self.owner == OwnerPresence::TookPart || self.people.iter().any(|name| name == ME) {
            participants.push(ME.to_owned());
        }
        for name in &self.people {
            if !is_reserved_name(name) && Some(name) != self.shared_by.as_ref() {
                participants.push(name.clone());
            }
        }
        participants
    }
}
