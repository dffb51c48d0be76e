//! What the simulation writes down about its operations.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use earmark_core::time::Millis;

use crate::words::Word;

/// A point in a run. `order` counts up, and so says what came first whatever the clock does.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub order: u64,
    /// What the daemon's wall clock shows.
    pub wall: Millis,
    /// What it would show without the error of a wrong clock. Bridges go by this.
    pub steady_wall: Millis,
    /// The latest that `steady_wall` has ever been.
    pub latest_wall: Millis,
    /// By how much the clock has been set back so far, in all.
    pub total_set_back: Millis,
    /// How often the clock has jumped so far.
    pub jumps: u32,
}

/// A stretch of a run. It has no end while it lasts.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub start: Moment,
    pub end: Option<Moment>,
}

impl Span {
    pub fn starting(start: Moment) -> Self {
        Self { start, end: None }
    }

    pub fn end_order(&self) -> u64 {
        self.end.map_or(u64::MAX, |end| end.order)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.start.order < other.end_order() && other.start.order < self.end_order()
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.start.order < other.start.order && other.end.is_some() && other.end_order() < self.end_order()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Microphone,
    Bridge(String),
    /// An audio file, a record or a note, by the name under which an export shows it.
    Item(String),
}

#[derive(Debug, Clone)]
pub struct Said {
    pub source: Source,
    /// When it was spoken, imported or saved.
    pub span: Span,
    /// The times that its line may be dated.
    pub dated: RangeInclusive<Millis>,
    pub receipt: Receipt,
}

/// What the daemon has said about a word.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Receipt {
    /// Nothing yet, or the call failed.
    Unknown,
    Acknowledged,
    /// It is in an import of records that its client gave up.
    Abandoned,
    /// A later import of the same file has taken its place.
    Replaced,
}

#[derive(Debug, Clone)]
pub struct Pause {
    /// From before the request until the daemon has confirmed its end.
    pub possible: Span,
    /// From the daemon's answer until the pause may have ended.
    pub certain: Option<Span>,
    /// Whether the daemon has promised that it outlasts a crash.
    pub is_saved: bool,
    pub has_length: bool,
}

/// One call of Forget.
#[derive(Debug, Clone)]
pub struct Forgetting {
    pub span: Span,
    /// Words that must be gone. There are none unless the call succeeded.
    pub certain: Vec<Word>,
    /// Words that it named, and so may be gone.
    pub named: Vec<Word>,
    /// Words that were seen to be stored outside of what it named.
    pub spared: Vec<Word>,
    /// Other words may be gone if they have this source and are dated in these times. No source means any.
    pub source: Option<Source>,
    pub dated: RangeInclusive<Millis>,
}

/// An import that was to replace a file's words, and failed. The file must have all of the old or of the new.
#[derive(Debug, Clone)]
pub struct Replacement {
    pub old: Vec<Word>,
    pub new: Vec<Word>,
}

#[derive(Default)]
pub struct Model {
    /// By the number of the word.
    pub said: Vec<Said>,
    pub pauses: Vec<Pause>,
    pub forgettings: Vec<Forgetting>,
    pub unfinished_replacements: Vec<Replacement>,
    /// The words whose lines the user has corrected.
    pub corrected: Vec<Word>,
    /// The words whose speakers were recognised by voice, each with `me` or a name.
    pub recognised: BTreeMap<Word, String>,
    /// The words at which a memory may have been split.
    pub split_off: Vec<Word>,
    pub crashes: Vec<Span>,
    pub full_disks: Vec<Span>,
    /// Whatever is dated before this is old enough for retention.
    pub expired_before: Millis,
}

impl Model {
    pub fn add(&mut self, said: Said) -> Word {
        self.said.push(said);
        Word(self.said.len() - 1)
    }

    pub fn words(&self) -> impl Iterator<Item = Word> + use<> {
        (0..self.said.len()).map(Word)
    }

    pub fn set_receipt(&mut self, words: &[Word], receipt: Receipt) {
        for word in words {
            self.said[word.0].receipt = receipt;
        }
    }

    /// Whether the daemon was down, or could not write, at any time in `span`.
    pub fn had_fault_during(&self, span: &Span) -> bool {
        self.crashes.iter().chain(&self.full_disks).any(|fault| fault.overlaps(span))
    }
}
