//! Brings a database up to the newest format version, and refuses any migration that would lose something.
//!
//! It follows the procedure in "Making Other Kinds Of Table Schema Changes", in SQLite's ALTER TABLE page.
//! To rebuild a table, a migration creates the new one under another name, copies the rows, drops the old
//! one, renames the new one, and creates the table's indexes and triggers again. The runner does the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rusqlite::{Connection, TransactionBehavior, params};

use super::statements::Sql;
use crate::error::{Error, Result};

/// The step from one format version to the next.
#[derive(Clone, Copy)]
pub(crate) struct Migration {
    pub sql: &'static str,
    /// The tables in which it adds or deletes rows on purpose, and the tables, indexes and triggers that it
    /// drops on purpose. Everything else must still be there afterwards, with as many rows.
    pub may_change: &'static [&'static str],
    /// Runs after `sql`, for rows that SQL cannot work out. It must not change the schema.
    pub complete: fn(&Connection) -> Result<()>,
}

impl Migration {
    /// A migration that keeps every existing table, index, trigger and row.
    pub(crate) const fn new(sql: &'static str) -> Self {
        Self { sql, may_change: &[], complete: |_| Ok(()) }
    }
}

/// Returns how many migrations a database has been through.
pub(crate) fn format_version(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Runs the migrations that the database at `path` has not been through, each in a transaction of its own.
pub(super) fn upgrade(connection: &mut Connection, path: &Path, migrations: &[Migration]) -> Result<()> {
    // With foreign keys on, dropping a table first deletes its rows, and all rows that refer to them.
    // SQLite ignores this setting inside a transaction.
    connection.pragma_update(None, "foreign_keys", false)?;
    let completed = format_version(connection)? as usize;
    for (version, migration) in (1..).zip(migrations).skip(completed) {
        if let Some(loss) = apply(connection, version, migration)? {
            return Err(Error::Migration {
                path: path.to_owned(),
                version,
                cause: format!("the migration is faulty: {loss}"),
            });
        }
    }
    Ok(connection.pragma_update(None, "foreign_keys", true)?)
}

/// Commits one migration. If it loses something, rolls it back instead, and returns a description of the loss.
fn apply(connection: &mut Connection, version: u32, migration: &Migration) -> Result<Option<String>> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let before = Inventory::of(&transaction)?;
    transaction.execute_batch(migration.sql)?;
    (migration.complete)(&transaction)?;
    let after = Inventory::of(&transaction)?;
    if let Some(loss) = before.first_loss(&after, migration.may_change) {
        return Ok(Some(loss));
    }
    for (table, highest_key) in &before.highest_keys {
        if after.row_counts.contains_key(table) && after.highest_keys.get(table) < Some(highest_key) {
            // A rebuilt table knows only the keys that were copied, and would use a deleted row's key again.
            transaction.run("DELETE FROM sqlite_sequence WHERE name = ?", [table])?;
            transaction
                .run("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", params![table, highest_key])?;
        }
    }
    transaction.pragma_update(None, "user_version", version)?;
    transaction.commit()?;
    Ok(None)
}

/// Returns the names of a database's tables, indexes, triggers and views, without those that SQLite makes itself.
pub(super) fn schema_names(connection: &Connection) -> Result<BTreeSet<String>> {
    let query = "SELECT name FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'";
    Ok(connection.all(query, [], |row| row.get(0))?.into_iter().collect())
}

/// Counts the rows that refer to a row that does not exist.
pub(super) fn count_broken_references(connection: &Connection) -> Result<i64> {
    connection.value("SELECT count(*) FROM pragma_foreign_key_check", [])
}

/// What a database holds, in enough detail to notice a loss.
struct Inventory {
    schema_names: BTreeSet<String>,
    row_counts: BTreeMap<String, i64>,
    /// The highest key that each AUTOINCREMENT table has ever used.
    highest_keys: BTreeMap<String, i64>,
    /// Another program may have left some, and those must not keep the database from being upgraded.
    broken_references: i64,
}

impl Inventory {
    fn of(connection: &Connection) -> Result<Self> {
        // A virtual table has no pages. Its rows are in ordinary tables, which are counted.
        let query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0";
        let mut row_counts = BTreeMap::new();
        let mut highest_keys = BTreeMap::new();
        for table in connection.all(query, [], |row| row.get::<_, String>(0))? {
            if table == "sqlite_sequence" {
                let query = "SELECT name, seq FROM sqlite_sequence";
                highest_keys.extend(connection.all(query, [], |row| <(String, i64)>::try_from(row))?);
            } else {
                let query = format!("SELECT count(*) FROM \"{}\"", table.replace('"', "\"\""));
                row_counts.insert(table, connection.query_row(&query, [], |row| row.get(0))?);
            }
        }
        Ok(Self {
            schema_names: schema_names(connection)?,
            row_counts,
            highest_keys,
            broken_references: count_broken_references(connection)?,
        })
    }

    fn first_loss(&self, after: &Self, may_change: &[&str]) -> Option<String> {
        for name in self.schema_names.iter().filter(|name| !may_change.contains(&name.as_str())) {
            if !after.schema_names.contains(name) {
                return Some(format!("it drops {name}"));
            }
            if let (Some(old), Some(new)) = (self.row_counts.get(name), after.row_counts.get(name))
                && old != new
            {
                return Some(format!("{name} had {old} rows, and would have {new}"));
            }
        }
        if after.broken_references > self.broken_references {
            return Some("it leaves rows that refer to missing rows".to_owned());
        }
        None
    }
}
