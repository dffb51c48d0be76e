//! The migration runner, on a database that the first release wrote.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::types::Value;
use tempfile::TempDir;

use super::file::{Database, LARGE_PAGES};
use super::migration::{Migration, format_version};
use super::statements::Sql;
use crate::error::Result;

const RELEASED: Migration = Migration::new(include_str!("../../migrations/memories/1.sql"));
const RELEASED_DATABASE: &str = "../../tests/fixtures/release-1/backup.db.gz";

fn released_database() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("earmark.db");
    let unpacked = Command::new("gzip").args(["-dc", RELEASED_DATABASE]).output().unwrap();
    assert!(unpacked.status.success(), "{unpacked:?}");
    std::fs::write(&path, unpacked.stdout).unwrap();
    (folder, path)
}

fn migrate(path: &Path, sql: String, may_change: &'static [&'static str]) -> Result<Database> {
    Database::open(path, &[RELEASED, Migration { may_change, ..Migration::new(sql.leak()) }], LARGE_PAGES)
}

/// The statements that rebuild `memories` with a new constraint, keeping the rows for which `kept` holds.
fn rebuild_of_memories(path: &Path, kept: &str) -> String {
    let connection = Connection::open(path).unwrap();
    let query = "SELECT sql FROM sqlite_schema WHERE tbl_name = 'memories' AND sql IS NOT NULL ORDER BY type <> 'table'";
    let statements: Vec<String> = connection.all(query, [], |row| row.get(0)).unwrap();
    let (table, indexes_and_triggers) = statements.split_first().unwrap();
    let table = table
        .replace("TABLE memories", "TABLE rebuilt")
        .replace(") STRICT", ", CHECK (ended >= started)) STRICT");
    let columns: String =
        connection.value("SELECT group_concat(name) FROM pragma_table_info('memories')", []).unwrap();
    format!(
        "{table};
         INSERT INTO rebuilt ({columns}) SELECT {columns} FROM memories WHERE {kept};
         DROP TABLE memories;
         ALTER TABLE rebuilt RENAME TO memories;
         {};",
        indexes_and_triggers.join(";")
    )
}

/// Every row of every table.
fn contents(path: &Path) -> Vec<Vec<Value>> {
    let connection = Connection::open(path).unwrap();
    assert_eq!(connection.value::<String>("PRAGMA integrity_check", []).unwrap(), "ok");
    let query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 ORDER BY name";
    let mut rows = Vec::new();
    for table in connection.all(query, [], |row| row.get::<_, String>(0)).unwrap() {
        let values =
            |row: &rusqlite::Row| (0..row.as_ref().column_count()).map(|column| row.get(column)).collect();
        rows.extend(connection.all(&format!("SELECT * FROM {table}"), [], values).unwrap());
    }
    rows
}

fn version(path: &Path) -> u32 {
    format_version(&Connection::open(path).unwrap()).unwrap()
}

#[test]
fn rebuilding_memories_keeps_every_row_and_deleting_cascades_again_afterwards() {
    let (_folder, path) = released_database();
    let before = contents(&path);
    let database = migrate(&path, rebuild_of_memories(&path, "TRUE"), &[]).unwrap();
    assert_eq!((version(&path), contents(&path)), (2, before));

    let left = database.write(|sql| {
        assert!(sql.run("UPDATE memories SET ended = started - 1", []).is_err());
        assert!(sql.run("DELETE FROM memories", [])? > 0);
        sql.value::<i64>("SELECT (SELECT count(*) FROM lines) + (SELECT sum(memories) FROM shelves)", [])
    });
    assert_eq!(left.unwrap(), 0);
}

#[test]
fn a_deleted_memorys_key_is_not_used_again_after_a_rebuild() {
    let (_folder, path) = released_database();
    let add =
        "INSERT INTO memories (id, status, started, ended) VALUES ('x', 'finished', 0, 0) RETURNING key";
    let connection = Connection::open(&path).unwrap();
    let deleted_key: i64 = connection.value(add, []).unwrap();
    connection.run("DELETE FROM memories WHERE id = 'x'", []).unwrap();
    drop(connection);

    let database = migrate(&path, rebuild_of_memories(&path, "TRUE"), &[]).unwrap();
    assert_eq!(database.write(|sql| sql.value::<i64>(add, [])).unwrap(), deleted_key + 1);
}

#[test]
fn a_migration_that_loses_something_is_refused_and_changes_nothing() {
    let (_folder, path) = released_database();
    let before = contents(&path);
    let check = |sql: String, may_change, expected: &str| {
        let message = migrate(&path, sql, may_change).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
        assert!(version(&path) == 1 && contents(&path) == before);
    };
    let without_notes = rebuild_of_memories(&path, "key > 0");
    check(without_notes.clone(), &[], "memories had 7 rows, and would have 5");
    check(without_notes, &["memories"], "rows that refer to missing rows");
    check("UPDATE voices SET n = n + 1000".into(), &[], "rows that refer to missing rows");
    check("DROP INDEX memories_by_start".into(), &[], "it drops memories_by_start");
    check("DROP TRIGGER unshelve".into(), &[], "it drops unshelve");
    check("DROP TABLE tokens".into(), &[], "it drops tokens");
    check("DELETE FROM tokens; SELECT no_such_column".into(), &["tokens"], "no such column");
}

#[test]
fn a_migration_may_change_what_it_declares() {
    let (_folder, path) = released_database();
    let sql = "DELETE FROM tokens; DROP INDEX memories_by_start";
    migrate(&path, sql.into(), &["tokens", "memories_by_start"]).unwrap();
    assert_eq!(version(&path), 2);
}

#[test]
fn a_process_that_is_killed_in_a_migration_leaves_the_old_version_whole() {
    // The test runs a second copy of itself, which finds the database in this variable.
    const DATABASE_VARIABLE: &str = "DATABASE_TO_MIGRATE";
    const NEVER_ENDING: &str = "PRAGMA cache_size = 1;
        UPDATE lines SET text = 'half migrated' || hex(zeroblob(100000));
        WITH RECURSIVE endless (n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT count(*) FROM endless;";
    if let Some(path) = std::env::var_os(DATABASE_VARIABLE).map(PathBuf::from) {
        migrate(&path, rebuild_of_memories(&path, "TRUE") + NEVER_ENDING, &[]).unwrap();
        unreachable!("the migration never ends");
    }

    let (folder, path) = released_database();
    let before = contents(&path);
    let mut child = Command::new(std::env::current_exe().unwrap())
        .arg("a_process_that_is_killed_in_a_migration")
        .env(DATABASE_VARIABLE, &path)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let has_written_uncommitted_pages = || {
        let log = std::fs::read(folder.path().join("earmark.db-wal")).unwrap_or_default();
        String::from_utf8_lossy(&log).contains("half migrated")
    };
    let deadline = Instant::now() + Duration::from_secs(60);
    while !has_written_uncommitted_pages() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(has_written_uncommitted_pages());
    assert!(version(&path) == 1 && contents(&path) == before);

    migrate(&path, rebuild_of_memories(&path, "TRUE"), &[]).unwrap();
    assert!(version(&path) == 2 && contents(&path) == before);
}
