//! Finds the stored memories that a record without an id may be a copy of.
//!
//! Such a record is known by its start and its content. Thousands may have one start, so comparing each with
//! all the others would take quadratic time. The index only proposes candidates, and the caller compares them.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use earmark_core::digest::{Caption, Origin};
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::line_set::LineSet;
use earmark_core::model::record::Record;
use earmark_core::model::tags::Tags;
use earmark_core::time::Millis;
use earmark_store::Reader;

use crate::library::lookup::lines_with_moved;
use crate::runtime::error::Result;

/// The memories at each start that one import has asked about so far.
#[derive(Default)]
pub(super) struct ContentIndex {
    hasher: RandomState,
    loaded_starts: HashSet<Millis>,
    /// Each memory is here once for each choice of the fields that a record may leave out.
    by_content: HashMap<u64, MemoryKey>,
    by_lines: HashMap<u64, SameLines>,
    /// The same without the marks.
    by_words: HashMap<u64, MemoryKey>,
    /// The memories that a record of this import has added or has matched.
    claimed: HashSet<MemoryKey>,
}

/// Memories that have the same start and the same lines.
#[derive(Default)]
struct SameLines {
    all: Vec<MemoryKey>,
    /// Those whose people, tags, title or summary may have changed since they were imported.
    changed_here: Vec<MemoryKey>,
}

pub(super) struct Candidates {
    /// The memories that may be the record as it is.
    pub unchanged: Vec<MemoryKey>,
    /// The one memory that the record may be a retitled copy of.
    pub retitled: Option<MemoryKey>,
}

/// The fields that are compared only if a record has them.
#[derive(Hash)]
struct OptionalFields<'a> {
    title: Option<&'a str>,
    summary: Option<&'a str>,
    tags: Option<&'a Tags>,
}

impl<'a> OptionalFields<'a> {
    fn of(record: &'a Record) -> Self {
        let text = |caption: &'a Option<Caption>| caption.as_ref().map(|caption| caption.text.as_str());
        let tags = if record.tags == Tags::default() { None } else { Some(&record.tags) };
        Self { title: text(&record.title), summary: text(&record.summary), tags }
    }
}

impl ContentIndex {
    pub fn candidates(&mut self, store: &Reader, record: &Record) -> Result<Candidates> {
        self.load(store, record.started)?;
        let lines_hash = self.hash_lines(record);
        let content_hash = self.hash_content(lines_hash, record, &OptionalFields::of(record));
        let mut unchanged: Vec<MemoryKey> = self.by_content.get(&content_hash).copied().into_iter().collect();
        let mut retitled = None;
        if let Some(same_lines) = self.by_lines.get(&lines_hash) {
            unchanged.extend(&same_lines.changed_here);
            // Without lines, or with several memories that have them, nothing says which one the record means.
            if let [only] = same_lines.all[..]
                && !record.lines.is_empty()
                && !self.claimed.contains(&only)
            {
                retitled = Some(only);
            }
        }
        Ok(Candidates { unchanged, retitled })
    }

    /// A memory that may have the record's lines, whoever it says spoke them.
    pub fn with_same_words(&mut self, store: &Reader, record: &Record) -> Result<Option<MemoryKey>> {
        self.load(store, record.started)?;
        Ok(self.by_words.get(&self.hash_words(record)).copied())
    }

    /// Takes `record` as the content of the memory `key`, which no later record of this import may then retitle.
    pub fn claim(&mut self, key: MemoryKey, record: &Record) {
        self.claimed.insert(key);
        if self.loaded_starts.contains(&record.started) {
            self.index_content(key, self.hash_lines(record), record);
        }
    }

    fn load(&mut self, store: &Reader, started: Millis) -> Result<()> {
        if !self.loaded_starts.insert(started) {
            return Ok(());
        }
        for memory in store.memories_started_at(started)? {
            let lines = lines_with_moved(store, &memory, &LineSet::all())?;
            let (key, is_edited) = (memory.key, memory.is_edited || lines.len() > memory.line_count as usize);
            let stored = Record::of(memory, lines);
            let lines_hash = self.hash_lines(&stored);
            self.index_content(key, lines_hash, &stored);
            self.by_words.insert(self.hash_words(&stored), key);

            let same_lines = self.by_lines.entry(lines_hash).or_default();
            same_lines.all.push(key);
            let mut captions = stored.title.iter().chain(&stored.summary);
            if is_edited || captions.any(|caption| matches!(caption.origin, Origin::User | Origin::Endpoint))
            {
                same_lines.changed_here.push(key);
            }
        }
        Ok(())
    }

    fn index_content(&mut self, key: MemoryKey, lines_hash: u64, record: &Record) {
        let fields = OptionalFields::of(record);
        for title in [None, fields.title] {
            for summary in [None, fields.summary] {
                for tags in [None, fields.tags] {
                    let hash =
                        self.hash_content(lines_hash, record, &OptionalFields { title, summary, tags });
                    self.by_content.insert(hash, key);
                }
            }
        }
    }

    fn hash_words(&self, record: &Record) -> u64 {
        let lines: Vec<_> =
            record.lines.iter().map(|line| (line.number, line.start, line.end, &line.text)).collect();
        self.hasher.hash_one((record.started, lines, &record.shared_by, &record.note))
    }

    fn hash_lines(&self, record: &Record) -> u64 {
        // A record may leave out who spoke its lines by name, so that is not a part of the hash.
        let marks: Vec<_> = record.lines.iter().map(|line| line.mark).collect();
        self.hasher.hash_one((self.hash_words(record), marks))
    }

    fn hash_content(&self, lines_hash: u64, record: &Record, fields: &OptionalFields) -> u64 {
        self.hasher.hash_one((lines_hash, &record.people, fields))
    }
}
