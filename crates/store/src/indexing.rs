//! Keeps the index of words, and the list of those that may be names, in step with lines and cards.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Collection, Line, MAX_LINE_NUMBER};
use earmark_core::model::statement::Statement;
use earmark_core::search::CARD;
use earmark_core::text::{Name, index_terms, names_in, number_terms};
use rusqlite::params;

use crate::database::Sql;
use crate::encoding::{collection_of, indexed, unindexed};
use crate::error::Result;
use crate::transaction::{Reader, Writer};

/// The index has one row for a memory's card, and one for each of its lines.
pub(crate) const ROWS_PER_MEMORY: i64 = MAX_LINE_NUMBER as i64 + 1;
/// Deleting a term rewrites a page of the index. This many take about a tenth of a second in a large store,
/// and add at most 16 KiB each to the log.
const TERMS_PER_SLICE: usize = 500;
/// How many pages of the index one slice of merging writes.
const MERGED_PAGES_PER_SLICE: u32 = 100;
/// No word has this character, and FTS5's tokenizer keeps it, as it does all that are not ASCII.
const INFERRED_TERM_PREFIX: char = '†';

fn rowid(memory: MemoryKey, number: u32) -> i64 {
    memory.0 * ROWS_PER_MEMORY + i64::from(number)
}

/// A statement is a way to find a line, so its words are indexed with the first line that it cites.
fn with_statements(line: &Line, statements: &[Statement]) -> String {
    let from_own = &statements[statements.partition_point(|each| each.first_line() < line.number)..];
    let own = from_own.iter().take_while(|each| each.first_line() == line.number);
    own.fold(line.text.clone(), |text, statement| format!("{text}\n{}", statement.all_text()))
}

/// The further term that marks a row in which only a statement has `term`, and the line itself does not.
pub(crate) fn only_inferred(term: &str) -> String {
    format!("{INFERRED_TERM_PREFIX}{term}")
}

fn terms_of(text: &str) -> Vec<String> {
    [index_terms(text), number_terms(text)].concat()
}

/// Returns the query for one term. The quotes keep a term such as `NOT` from being read as syntax.
pub(crate) fn phrase(collection: Collection, term: &str) -> String {
    format!("\"{}\"", indexed(collection, term).replace('"', ""))
}

impl Reader<'_> {
    /// Returns the rowid of each card and line that has all of `terms`, in order.
    pub(crate) fn rows_with_terms(&self, collection: Collection, terms: &[String]) -> Result<Vec<i64>> {
        let phrases: Vec<String> = terms.iter().map(|term| phrase(collection, term)).collect();
        let query = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid";
        let mut rowids: Vec<i64> = self.sql().all(query, [phrases.join(" AND ")], |row| row.get(0))?;

        let query = "SELECT first_rowid, last_rowid FROM forgotten_words";
        for forgotten in self.sql().all(query, [], |row| Ok(row.get::<_, i64>(0)?..=row.get(1)?))? {
            let first = rowids.partition_point(|rowid| rowid < forgotten.start());
            let end = rowids.partition_point(|rowid| rowid <= forgotten.end());
            rowids.drain(first..end);
        }
        Ok(rowids)
    }

    /// Returns the text that is indexed under a line's number, or under that of the card.
    pub fn indexed_text(&self, memory: MemoryKey, number: u32) -> Result<String> {
        if number == CARD {
            return self.card_text(memory);
        }
        let statements = self.statements(memory)?;
        Ok(self.line(memory, number)?.map(|line| with_statements(&line, &statements)).unwrap_or_default())
    }

    /// Returns the searchable text of a memory's card: its title, its summary and the names on it.
    fn card_text(&self, key: MemoryKey) -> Result<String> {
        let Some(memory) = self.memory(key)? else { return Ok(String::new()) };
        let mut parts = Vec::new();
        if let Some(digest) = memory.digest {
            parts.extend([digest.title.text, digest.summary.text]);
        }
        parts.extend(memory.shared_by);
        parts.extend(memory.people);
        if let Some(note) = memory.note {
            parts.extend(note.about);
            parts.extend(note.actor);
        }
        Ok(parts.join("\n"))
    }
}

impl Writer<'_> {
    pub(crate) fn index_lines(&self, memory: MemoryKey, lines: &[Line]) -> Result<()> {
        let mut names = BTreeSet::new();
        let statements = self.statements(memory)?;
        for line in lines {
            let text = with_statements(line, &statements);
            let mut terms = terms_of(&text);
            if text != line.text {
                let (all, spoken) =
                    (BTreeSet::from_iter(terms.clone()), BTreeSet::from_iter(terms_of(&line.text)));
                terms.extend(all.difference(&spoken).map(|term| only_inferred(term)));
            }
            names.extend(self.insert_row(memory, line.number, &text, terms)?);
        }
        self.insert_names(memory, names)
    }

    pub(crate) fn unindex_line(&self, memory: MemoryKey, number: u32) -> Result<()> {
        self.delete_rows(rowid(memory, number)..=rowid(memory, number), usize::MAX)?;
        Ok(())
    }

    /// Runs a `change` of a memory's title, summary or people, and keeps the index in step.
    pub(crate) fn change_card(&self, key: MemoryKey, change: impl FnOnce() -> Result<()>) -> Result<()> {
        self.delete_rows(rowid(key, CARD)..=rowid(key, CARD), usize::MAX)?;
        change()?;
        let text = self.card_text(key)?;
        let names = self.insert_row(key, CARD, &text, terms_of(&text))?;
        self.insert_names(key, names)?;
        self.raise_revision(key)
    }

    /// Deletes rows now, hidden or not, so that their numbers or the memory's key can be used again.
    pub(crate) fn unindex_now(&self, memory: MemoryKey, numbers: RangeInclusive<u32>) -> Result<()> {
        let (first, last) = (rowid(memory, *numbers.start()), rowid(memory, *numbers.end()));
        self.sql().run("DELETE FROM forgotten_words WHERE first_rowid BETWEEN ? AND ?", [first, last])?;
        self.delete_rows(first..=last, usize::MAX)?;
        Ok(())
    }

    /// Hides the rows with these line numbers from searches, and leaves deleting them to the next scrub.
    /// No new line may get one of these numbers.
    pub(crate) fn unindex_later(&self, memory: MemoryKey, numbers: RangeInclusive<u32>) -> Result<()> {
        let insert = "INSERT INTO forgotten_words (first_rowid, last_rowid) VALUES (?, ?)";
        self.sql().run(insert, [rowid(memory, *numbers.start()), rowid(memory, *numbers.end())])?;
        Ok(())
    }

    /// Deletes a slice of the rows that [`Self::unindex_later`] has hidden. Returns whether there were any.
    pub(crate) fn unindex_slice(&self) -> Result<bool> {
        let query = "SELECT rowid, first_rowid, last_rowid FROM forgotten_words LIMIT 1";
        let Some((id, first, last)) = self.sql().first(query, [], |row| <(i64, i64, i64)>::try_from(row))?
        else {
            return Ok(false);
        };
        if self.delete_rows(first..=last, TERMS_PER_SLICE)? {
            self.sql().run("DELETE FROM forgotten_words WHERE rowid = ?", [id])?;
        }
        Ok(true)
    }

    /// Does a slice of the merging that the index has begun or is due for. Returns whether there was any.
    ///
    /// While FTS5 is in the middle of merging parts of its index, it keeps pages and keys of the old parts
    /// that it no longer looks at. Deleting a term does not reach those. They go when the merge is complete.
    pub(crate) fn merge_index_slice(&self) -> Result<bool> {
        let changes_before = self.sql().total_changes();
        self.sql().run("INSERT INTO words (words, rank) VALUES ('merge', ?)", [MERGED_PAGES_PER_SLICE])?;
        // By FTS5's documentation, a merge that found no work makes fewer than two changes.
        Ok(self.sql().total_changes() - changes_before >= 2)
    }

    /// Returns the terms of the row that may be names.
    fn insert_row(
        &self,
        memory: MemoryKey,
        number: u32,
        text: &str,
        mut terms: Vec<String>,
    ) -> Result<BTreeSet<Name>> {
        let stored: Vec<String> = terms.iter().map(|term| indexed(collection_of(memory), term)).collect();
        let insert = "INSERT INTO words (rowid, terms) VALUES (?, ?)";
        self.sql().run(insert, params![rowid(memory, number), stored.join(" ")])?;
        // Names are deleted by way of a row's terms, so one that is not among those would stay for ever.
        terms.sort_unstable();
        Ok(names_in(text).into_iter().filter(|name| terms.binary_search(&name.term).is_ok()).collect())
    }

    fn insert_names(&self, memory: MemoryKey, names: BTreeSet<Name>) -> Result<()> {
        for Name { sound, term } in names {
            let insert = "INSERT OR IGNORE INTO names (sound, term) VALUES (?, ?)";
            self.sql().run(insert, [indexed(collection_of(memory), &sound), term])?;
        }
        Ok(())
    }

    /// Deletes rows of one memory until they have had `max_terms` terms. Returns whether none is left.
    fn delete_rows(&self, rowids: RangeInclusive<i64>, max_terms: usize) -> Result<bool> {
        let next_row = "SELECT rowid, terms FROM words WHERE rowid BETWEEN ? AND ? ORDER BY rowid LIMIT 1";
        let mut deleted_terms = BTreeSet::new();
        let mut term_count = 0;
        let mut is_complete = false;
        while !is_complete && term_count < max_terms {
            let bounds = [rowids.start(), rowids.end()];
            match self.sql().first(next_row, bounds, |row| <(i64, String)>::try_from(row))? {
                Some((rowid, terms)) => {
                    self.sql().run("DELETE FROM words WHERE rowid = ?", [rowid])?;
                    term_count += terms.split(' ').count();
                    deleted_terms.extend(terms.split(' ').map(|term| unindexed(term).to_owned()));
                }
                None => is_complete = true,
            }
        }
        let memory = MemoryKey(rowids.start().div_euclid(ROWS_PER_MEMORY));
        self.delete_unused_names(collection_of(memory), &deleted_terms)?;
        Ok(is_complete)
    }

    /// Every term is looked up, because one may have been listed as a name from a line in which it had a capital.
    fn delete_unused_names(&self, collection: Collection, terms: &BTreeSet<String>) -> Result<()> {
        let is_listed = "SELECT EXISTS (SELECT 1 FROM names WHERE sound = ? AND term = ?)";
        let is_used = "SELECT EXISTS (SELECT 1 FROM words WHERE words MATCH ?)";
        for Name { sound, term } in terms.iter().filter_map(|term| Name::of(term)) {
            let sound = indexed(collection, &sound);
            if self.sql().value(is_listed, [&sound, &term])?
                && !self.sql().value::<bool>(is_used, [phrase(collection, &term)])?
            {
                self.sql().run("DELETE FROM names WHERE sound = ? AND term = ?", [sound, term])?;
            }
        }
        Ok(())
    }
}
