//! A change that is about to be made: the lines before and after it, and the updates that it calls for.

use std::collections::HashMap;

use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Line, Memory, TextOrigin, line_numbered};
use earmark_core::model::record::Record;
use earmark_core::text::fold_name;
use earmark_core::time::Millis;
use earmark_store::{Reader, Writer};

use super::change::Change;
use crate::runtime::error::Result;

pub(super) struct Plan<'a> {
    pub memory: &'a Memory,
    pub change: &'a Change,
    pub before: Vec<Line>,
    /// The lines that the memory will have.
    pub after: Vec<Line>,
    /// The lines that will be in no memory.
    pub deleted: LineSet,
}

impl<'a> Plan<'a> {
    pub fn new(store: &Reader, memory: &'a Memory, change: &'a Change) -> Result<Self> {
        let before = store.all_lines(memory.key)?;
        let (mut after, mut deleted) = (before.clone(), Vec::new());
        match change {
            Change::Words(lines) | Change::HeardAgain { lines, .. } => {
                update(&mut after, lines, |old, new| {
                    (old.text, old.text_origin) = (new.text.clone(), new.text_origin);
                })
            }
            Change::Speakers(lines) => {
                update(&mut after, lines, |old, new| (old.mark, old.person) = (new.mark, new.person.clone()));
            }
            Change::Spelling(spelling) => {
                for line in &mut after {
                    if let Some(text) = spelling.apply(&line.text) {
                        (line.text, line.text_origin) = (text, Some(TextOrigin::User));
                    }
                }
            }
            Change::Name { old, new } => {
                let old = Some(fold_name(old));
                for line in after.iter_mut().filter(|line| line.person.as_deref().map(fold_name) == old) {
                    line.person.clone_from(new);
                }
            }
            Change::Split { first } => after.retain(|line| line.number < *first),
            Change::Join(second) => after.extend(store.all_lines(second.key)?),
            Change::Delete { lines, .. } | Change::DeleteFirstPart(lines) => {
                (deleted, after) = after.into_iter().partition(|line| lines.contains(line.number));
            }
            Change::Replace { record, .. } => {
                let versions = later_versions(memory, &before, record);
                deleted = after.into_iter().filter(|line| !versions.contains_key(&line.number)).collect();
                after = record.lines.clone();
            }
        }
        Ok(Self { memory, change, before, after, deleted: LineSet::of(&deleted) })
    }

    pub fn deletes_memory(&self) -> bool {
        matches!(self.change, Change::Delete { .. }) && self.after.is_empty()
    }

    /// Each line that gets other words or another speaker, as it is and as it will be.
    pub fn changed_lines(&self) -> impl Iterator<Item = (&Line, &Line)> {
        self.before.iter().zip(&self.after).filter(|(old, new)| old.number == new.number && old != new)
    }
}

fn update(lines: &mut [Line], changed: &[Line], take_over: impl Fn(&mut Line, &Line)) {
    for new in changed {
        if let Ok(index) = lines.binary_search_by_key(&new.number, |line| line.number) {
            take_over(&mut lines[index], new);
        }
    }
}

/// For the number of each stored line that `record` still has, the index of that line in the record.
///
/// A line is known by its times. If those were edited, it is known by its number together with its start or its words.
pub(super) fn later_versions(memory: &Memory, stored: &[Line], record: &Record) -> HashMap<u32, usize> {
    let times = |line: &Line, started: Millis| (line.start - started, line.end - started);
    let mut by_times: HashMap<_, Vec<u32>> = HashMap::new();
    for line in stored.iter().rev() {
        by_times.entry(times(line, memory.started)).or_default().push(line.number);
    }
    let mut versions = HashMap::new();
    for (index, new) in record.lines.iter().enumerate() {
        let new_times = times(new, record.started);
        let same_number = line_numbered(stored, new.number);
        let number = match same_number {
            Some(old) if times(old, memory.started) == new_times => Some(old.number),
            _ => by_times.get_mut(&new_times).and_then(Vec::pop).or_else(|| {
                let is_same = |old: &&Line| old.text == new.text || old.start - memory.started == new_times.0;
                same_number.filter(is_same).map(|old| old.number)
            }),
        };
        if let Some(number) = number {
            versions.entry(number).or_insert(index);
        }
    }
    versions
}

type Write = Box<dyn FnOnce(&Writer) -> earmark_store::Result<()>>;

/// One update of derived data. It is planned on a snapshot, so a preview shows just what the change will do.
pub(super) struct Update {
    /// What the user should know about it, if lines are being forgotten.
    pub warnings: Vec<String>,
    pub write: Write,
}

impl Update {
    pub fn new(write: impl FnOnce(&Writer) -> earmark_store::Result<()> + 'static) -> Self {
        Self { warnings: Vec::new(), write: Box::new(write) }
    }

    pub fn warning(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }
}
