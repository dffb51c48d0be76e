//! `save_note`.

use std::sync::Arc;

use earmark_core::argument::{given, label};
use earmark_core::message;
use earmark_core::model::commitment::{Commitment, Origin};
use earmark_core::model::inferred::Inferred;
use earmark_core::model::memory::{Line, MAX_NAME_CHARS, ME, Memory};
use earmark_core::model::note::Fields;
use earmark_core::model::record::Record;
use earmark_core::ports::Clock;
use earmark_core::render::commitment::WORDS_LIMIT;
use earmark_core::render::{attribute, note};
use earmark_core::time::{Millis, TimeReader};
use earmark_store::Writer;
use jiff::civil::Date;

use crate::library::{Library, places};
use crate::pipeline::embedding::EmbeddingProgress;
use crate::runtime::disk_space::DiskSpace;
use crate::runtime::error::{Error, Result};

pub(crate) struct NoteSaver {
    pub library: Library,
    pub clock: Arc<dyn Clock>,
    pub disk: DiskSpace,
    pub embedding: EmbeddingProgress,
}

pub(crate) struct SavedNote {
    pub note: Memory,
    /// Whether a note with the same key was there before.
    pub already_saved: bool,
    pub warnings: Vec<String>,
}

impl SavedNote {
    /// The tool's result, as a model reads it.
    pub fn text(&self) -> String {
        let id = attribute(&self.note.id);
        let mut text = format!("<saved id=\"{id}\" already_saved=\"{}\"/>\n", self.already_saved);
        for warning in &self.warnings {
            text += &note(warning);
        }
        text.trim_end().to_owned()
    }
}

impl NoteSaver {
    /// Returns when the note is searchable. An empty `happened_at` means now, and the place may be `here`.
    pub fn save(&self, fields: Fields) -> Result<SavedNote> {
        self.save_with(fields, Inferred::default())
    }

    /// Adds a commitment of the user's. Its words are saved as a note, which gives it a line to cite.
    pub fn add_commitment(&self, text: &str, to: &str, due: Option<Date>) -> Result<SavedNote> {
        let words = label("text", text, WORDS_LIMIT)?
            .ok_or_else(|| Error::invalid(message!("[text] is empty; say what is to be done")))?;
        let to = label("to", to, MAX_NAME_CHARS)?;
        let fields = Fields {
            text: words.clone(),
            kind: "plan".to_owned(),
            actor: Some(ME.to_owned()),
            about: Some(Vec::from_iter(to.clone())),
            ..Fields::default()
        };
        let commitment =
            Commitment { line: 1, words, origin: Origin::User, to, due, ..Commitment::default() };
        self.save_with(fields, Inferred { commitments: vec![commitment], ..Inferred::default() })
    }

    fn save_with(&self, mut fields: Fields, inferred: Inferred) -> Result<SavedNote> {
        let (now, zone) = (self.clock.now(), self.clock.zone());
        let happened_at = match given(&fields.happened_at) {
            Some(text) => TimeReader::of(&*self.clock).start("happened_at", text)?,
            None => now,
        };
        fields.happened_at = happened_at.to_string();
        let place = fields.place.unwrap_or_default();
        fields.place = self.library.read(|store| places::resolve(store, "place", &place))?;
        let record = Record { inferred, ..fields.check(&zone)? };
        self.disk.check()?;

        let mut saved = self.library.write(|store| store_once(store, &record, now))?;
        saved
            .warnings
            .extend(self.embedding.wait_unless_downloading(saved.note.revision..=saved.note.revision)?);
        Ok(saved)
    }
}

/// Stores the note, unless one with the same key is there already.
fn store_once(store: &Writer, record: &Record, now: Millis) -> Result<SavedNote> {
    let details = record.note.as_ref().ok_or(Error::Interrupted)?;
    let Some(existing) = store.note_with_key_of(details)? else {
        let key = store.insert_note(record, details, now)?;
        let note = store.memory(key)?.ok_or(Error::Interrupted)?;
        return Ok(SavedNote { note, already_saved: false, warnings: Vec::new() });
    };
    let mut warnings = Vec::new();
    if whole_text(&store.all_lines(existing.key)?) != whole_text(&record.lines) {
        warnings.push(
            "the note with this key has another text, which stays; use a new key to save this one".to_owned(),
        );
    }
    Ok(SavedNote { note: existing, already_saved: true, warnings })
}

fn whole_text(parts: &[Line]) -> String {
    parts.iter().map(|part| part.text.as_str()).collect()
}
