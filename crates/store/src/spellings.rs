//! The spellings that the user has taught.

use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::model::memory::Collection;
use earmark_core::model::spelling::LearntSpelling;
use earmark_core::text::Spelling;
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::indexing::ROWS_PER_MEMORY;
use crate::transaction::{Reader, Writer};
use crate::words::all_terms_of;

impl Reader<'_> {
    /// Returns them oldest first.
    pub fn spellings(&self) -> Result<Vec<Spelling>> {
        Ok(self.learnt_spellings()?.into_iter().map(|learnt| learnt.spelling).collect())
    }

    /// The same, with what each rests on.
    pub fn learnt_spellings(&self) -> Result<Vec<LearntSpelling>> {
        let query = "SELECT misheard, right_spelling, learnt, memory, n FROM spellings ORDER BY position";
        self.sql().all(query, [], |row| {
            let (misheard, right, learnt, memory, number) = row.try_into()?;
            let line = Option::zip(Option::map(memory, MemoryKey), number);
            Ok(LearntSpelling { spelling: Spelling { misheard, right }, learnt_at: Revision(learnt), line })
        })
    }

    /// Returns the lines that have got their words from a spelling, the newest first.
    pub fn lines_spelled_by(&self, learnt: &LearntSpelling) -> Result<Vec<(MemoryKey, u32)>> {
        let right = &learnt.spelling.right;
        let Some(terms) = all_terms_of(Collection::Recordings, right) else { return Ok(Vec::new()) };
        let query = "SELECT memory, n FROM words CROSS JOIN lines ON memory = words.rowid / ?1 AND n = words.rowid % ?1
                     WHERE words MATCH ?2 AND max(saved, changed) > ?3 AND instr(text, ?4) ORDER BY words.rowid DESC";
        let values = params![ROWS_PER_MEMORY, terms, learnt.learnt_at.0, right];
        self.sql().all(query, values, |row| Ok((MemoryKey(row.get(0)?), row.get(1)?)))
    }
}

impl Writer<'_> {
    pub fn set_spellings(&self, spellings: &[LearntSpelling]) -> Result<()> {
        self.sql().run("DELETE FROM spellings", [])?;
        for LearntSpelling { spelling: Spelling { misheard, right }, learnt_at, line } in spellings {
            let (memory, number) = line.unzip();
            let insert =
                "INSERT INTO spellings (misheard, right_spelling, learnt, memory, n) VALUES (?, ?, ?, ?, ?)";
            self.sql().run(insert, params![misheard, right, learnt_at.0, memory.map(|key| key.0), number])?;
        }
        Ok(())
    }
}
