//! The index of words, and of those among them that may be names.

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::Collection;
use earmark_core::text::{Name, index_terms};

use crate::database::Sql;
use crate::encoding::{indexed, unindexed};
use crate::error::Result;
use crate::indexing::{ROWS_PER_MEMORY, only_inferred, phrase};
use crate::transaction::Reader;

impl Reader<'_> {
    /// The memory and line number of everything that holds `term`, in that order.
    pub fn occurrences(&self, collection: Collection, term: &str) -> Result<Vec<(MemoryKey, u32)>> {
        self.occurrences_of_all(collection, &[term.to_owned()])
    }

    /// Those of [`Self::occurrences`] at which a statement has `term`, and the line itself does not.
    pub fn inferred_occurrences(&self, collection: Collection, term: &str) -> Result<Vec<(MemoryKey, u32)>> {
        self.occurrences(collection, &only_inferred(term))
    }

    /// The memory and line number of everything that holds all of `terms`. It is empty if there are none.
    pub fn occurrences_of_all(
        &self,
        collection: Collection,
        terms: &[String],
    ) -> Result<Vec<(MemoryKey, u32)>> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let split = |rowid: i64| {
            (MemoryKey(rowid.div_euclid(ROWS_PER_MEMORY)), rowid.rem_euclid(ROWS_PER_MEMORY) as u32)
        };
        Ok(self.rows_with_terms(collection, terms)?.into_iter().map(split).collect())
    }

    /// Up to `limit` terms that begin with `start`, which has only lower-case Latin letters.
    pub fn terms_starting_with(
        &self,
        collection: Collection,
        start: &str,
        limit: u32,
    ) -> Result<Vec<String>> {
        // '{' is the character after 'z'.
        let query = "SELECT term FROM word_counts WHERE term >= ?1 AND term < ?1 || '{' LIMIT ?2";
        let read = |row: &rusqlite::Row| Ok(unindexed(row.get_ref(0)?.as_str()?).to_owned());
        self.0.all(query, rusqlite::params![indexed(collection, start), limit], read)
    }

    /// How many lines hold `term`. It is much quicker than reading them.
    pub fn count_occurrences(&self, collection: Collection, term: &str) -> Result<u64> {
        let count = self.0.first(
            "SELECT doc FROM word_counts WHERE term = ?",
            [indexed(collection, term)],
            |row| row.get(0),
        )?;
        Ok(count.map_or(0, i64::cast_unsigned))
    }

    /// The terms that may be `name` in another spelling.
    pub fn spellings_of(&self, collection: Collection, name: &Name) -> Result<Vec<String>> {
        let sql = "SELECT sound, term FROM names WHERE sound BETWEEN ?1 AND ?1 || 'ZZ'";
        let read = |row: &rusqlite::Row| {
            Ok(Name { sound: unindexed(row.get_ref(0)?.as_str()?).to_owned(), term: row.get(1)? })
        };
        let near = self.0.all(sql, [indexed(collection, name.sound_prefix())], read)?;
        Ok(near.into_iter().filter(|other| name.is_like(other)).map(|other| other.term).collect())
    }
}

/// The query for what has every term of `text`. `None` if that has none.
pub(crate) fn all_terms_of(collection: Collection, text: &str) -> Option<String> {
    let phrases: Vec<String> = index_terms(text).iter().map(|term| phrase(collection, term)).collect();
    (!phrases.is_empty()).then(|| phrases.join(" AND "))
}
