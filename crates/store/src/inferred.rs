//! Reads and writes, as a whole, what has been inferred from one memory.

use std::collections::BTreeSet;

use earmark_core::model::commitment::Commitment;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::inferred::Inferred;
use earmark_core::model::statement::{OtherName, Statement};
use rusqlite::params;
use serde::de::DeserializeOwned;

use crate::database::Sql;
use crate::encoding::{from_json, to_json};
use crate::error::Result;
use crate::random::random_id;
use crate::transaction::{Reader, Writer};

impl Reader<'_> {
    pub fn inferred(&self, memory: MemoryKey) -> Result<Inferred> {
        let query = "SELECT person, name, n FROM other_names WHERE memory = ? ORDER BY n, rowid";
        let other_names = self.sql().all(query, [memory.0], |row| {
            Ok(OtherName { person: row.get(0)?, name: row.get(1)?, line: row.get(2)? })
        })?;
        let read_through =
            self.sql()
                .first("SELECT read_through FROM memories WHERE key = ?", [memory.0], |row| row.get(0))?;
        Ok(Inferred {
            read_through: read_through.unwrap_or_default(),
            statements: self.statements(memory)?,
            commitments: self.bodies("commitments", memory)?,
            updates: self.bodies("commitment_updates", memory)?,
            other_names,
        })
    }

    /// Returns a memory's statements, in the order of their first lines.
    pub fn statements(&self, memory: MemoryKey) -> Result<Vec<Statement>> {
        self.bodies("statements", memory)
    }

    fn bodies<T: DeserializeOwned>(&self, table: &str, memory: MemoryKey) -> Result<Vec<T>> {
        let query = format!("SELECT body FROM {table} WHERE memory = ? ORDER BY n, rowid");
        self.sql().all(&query, [memory.0], |row| from_json(row, 0))
    }
}

impl Writer<'_> {
    /// Stores `new` in the place of what was inferred so far. Each line that it cites must exist.
    ///
    /// An item gets a new id if it has none, or if another memory has an item with its id.
    pub fn set_inferred(&self, memory: MemoryKey, new: &Inferred) -> Result<()> {
        let old = self.inferred(memory)?;
        if new.read_through != old.read_through {
            let update = "UPDATE memories SET read_through = ?, refusals = 0, retry_at = 0 WHERE key = ?";
            self.sql().run(update, params![new.read_through, memory.0])?;
        }
        if new.statements != old.statements {
            self.set_statements(memory, &old.statements, &new.statements)?;
        }
        if new.commitments != old.commitments {
            self.sql().run("DELETE FROM commitments WHERE memory = ?", [memory.0])?;
            for commitment in &new.commitments {
                let id = self.free_id("commitments", &commitment.id, 'c')?;
                let body = to_json(&Commitment { id: id.clone(), ..commitment.clone() })?;
                let insert = "INSERT INTO commitments (id, memory, n, body) VALUES (?, ?, ?, ?)";
                self.sql().run(insert, params![id, memory.0, commitment.line, body])?;
            }
        }
        if new.updates != old.updates {
            self.sql().run("DELETE FROM commitment_updates WHERE memory = ?", [memory.0])?;
            for update in &new.updates {
                let insert = "INSERT INTO commitment_updates (memory, n, body) VALUES (?, ?, ?)";
                self.sql().run(insert, params![memory.0, update.line, to_json(update)?])?;
            }
        }
        if new.other_names != old.other_names {
            self.sql().run("DELETE FROM other_names WHERE memory = ?", [memory.0])?;
            for OtherName { person, name, line } in &new.other_names {
                let insert = "INSERT INTO other_names (memory, n, person, name) VALUES (?, ?, ?, ?)";
                self.sql().run(insert, params![memory.0, line, person, name])?;
            }
        }
        Ok(())
    }

    fn set_statements(&self, memory: MemoryKey, old: &[Statement], new: &[Statement]) -> Result<()> {
        self.sql().run("DELETE FROM statements WHERE memory = ?", [memory.0])?;
        for statement in new {
            let id = self.free_id("statements", &statement.id, 's')?;
            let matter_id =
                if statement.matter_id.is_empty() { random_id('t')? } else { statement.matter_id.clone() };
            let body =
                to_json(&Statement { id: id.clone(), matter_id: matter_id.clone(), ..statement.clone() })?;
            let insert = "INSERT INTO statements (id, memory, n, matter_id, body) VALUES (?, ?, ?, ?, ?)";
            self.sql().run(insert, params![id, memory.0, statement.first_line(), matter_id, body])?;
            for source in &statement.rests_on {
                self.sql().run(
                    "INSERT OR IGNORE INTO statement_sources (statement, source) VALUES (?, ?)",
                    [&id, source],
                )?;
            }
        }

        let only_in = |own: &[Statement], other: &[Statement]| {
            Vec::from_iter(own.iter().filter(|each| !other.contains(each)).map(Statement::first_line))
        };
        let mut lines = Vec::new();
        for number in BTreeSet::from_iter([only_in(old, new), only_in(new, old)].concat()) {
            self.unindex_line(memory, number)?;
            self.delete_statement_passages(memory, number)?;
            lines.extend(self.line(memory, number)?);
        }
        self.index_lines(memory, &lines)?;
        self.update_sketches(memory)?;
        self.raise_revision(memory)
    }

    fn free_id(&self, table: &str, wanted: &str, initial: char) -> Result<String> {
        let is_taken = format!("SELECT EXISTS (SELECT 1 FROM {table} WHERE id = ?)");
        let mut id = wanted.to_owned();
        while id.is_empty() || self.sql().value(&is_taken, [&id])? {
            id = random_id(initial)?;
        }
        Ok(id)
    }
}
