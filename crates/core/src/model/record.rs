//! A whole memory or note apart from any database: what is exported, shared and imported.

use super::caption::Caption;
use super::device::is_audio_file;
use super::inferred::Inferred;
use super::line::Line;
use super::memory::{Memory, Original, Status};
use super::moved::MovedLines;
use super::note::details::Note;
use super::sources::Sources;
use super::tags::Tags;
use super::unclear::UnclearSpeech;
use crate::limits::MAX_ID_CHARS;
use crate::time::Millis;

/// A record whose fields have been checked.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record {
    pub kind: Kind,
    pub id: Option<String>,
    pub device: Option<String>,
    pub shared_by: Option<String>,
    pub copy_of: Option<Original>,
    pub started: Millis,
    pub title: Option<Caption>,
    pub summary: Option<Caption>,
    /// It is given only where the lines no longer show all of them.
    pub sources: Option<Sources>,
    pub people: Vec<String>,
    pub tags: Tags,
    pub is_media: bool,
    pub note: Option<Note>,
    /// When the home that it comes from saved it.
    pub saved_at: Option<Millis>,
    /// The highest line number. It is needed only where that line has been forgotten.
    pub total: Option<u32>,
    pub lines: Vec<Line>,
    pub unclear: Vec<UnclearSpeech>,
    pub moved: Vec<MovedLines>,
    pub inferred: Inferred,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Finished,
    /// Only an export has this kind. What is imported is always finished.
    Ongoing,
    /// It was made by `earmark share`, for someone else's home.
    Share,
}

/// Whether a memory may have `id`. An id is one word that cannot close a tag or a quotation.
pub fn is_valid_id(id: &str) -> bool {
    (1..=MAX_ID_CHARS).contains(&id.chars().count())
        && !id.contains(|c: char| c.is_whitespace() || c.is_control() || "&<>\"".contains(c))
}

impl Record {
    /// All that is kept of `memory`, except its voices, unclear speech, sources, moved lines and what was inferred.
    pub fn of(memory: Memory, lines: Vec<Line>) -> Self {
        let kind = match memory.status {
            Status::Ongoing | Status::Importing => Kind::Ongoing,
            Status::Finished => Kind::Finished,
        };
        // With the name of its file, a part of an import would pass for all of it in the next home.
        let is_part_of_file = kind == Kind::Ongoing && memory.device.as_deref().is_some_and(is_audio_file);
        let (title, summary) = memory.digest.map(|digest| (digest.title, digest.summary)).unzip();
        let last_number = lines.last().map_or(0, |line| line.number);
        Self {
            kind,
            id: Some(memory.id),
            device: if is_part_of_file { None } else { memory.device },
            shared_by: memory.shared_by,
            copy_of: memory.copy_of,
            started: memory.started,
            title,
            summary,
            sources: None,
            people: memory.people,
            tags: memory.tags,
            is_media: memory.is_media,
            note: memory.note,
            saved_at: Some(memory.saved_at),
            total: if memory.total > last_number { Some(memory.total) } else { None },
            lines,
            unclear: Vec::new(),
            moved: Vec::new(),
            inferred: Inferred::default(),
        }
    }
}
