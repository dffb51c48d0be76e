//! Helpers that unpack the released fixtures, and that look inside a database.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use rusqlite::Connection;
use rusqlite::types::Value;
use tempfile::TempDir;

pub const RELEASES: [&str; 2] = ["../../tests/fixtures/release-1", "../../tests/fixtures/release-2"];

/// Returns a folder with all the files of a release, uncompressed.
pub fn unpack(release: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    run(Command::new("cp").arg("-R").arg(format!("{release}/.")).arg(folder.path()));
    run(Command::new("gzip").arg("-dr").arg(folder.path()));
    folder
}

/// Returns what a command prints, and checks that it succeeds.
pub fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The rows of each table, by its name. A row has its values by the names of their columns.
pub type Tables = BTreeMap<String, Vec<BTreeMap<String, Value>>>;

pub fn read_tables(database: &Path) -> Tables {
    let connection = Connection::open(database).unwrap();
    let mut names =
        connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0").unwrap();
    let mut tables = Tables::new();
    for name in names.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
        let mut select = connection.prepare(&format!("SELECT * FROM {name}")).unwrap();
        let columns: Vec<String> = select.column_names().map(String::from).collect();
        let rows = select.query_map([], |row| {
            columns.iter().map(|column| Ok((column.clone(), row.get(column.as_str())?))).collect()
        });
        tables.insert(name, rows.unwrap().map(Result::unwrap).collect());
    }
    tables
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let listing = String::from_utf8(run(Command::new("find").arg(folder).args(["-type", "f"]))).unwrap();
    listing.lines().map(PathBuf::from).collect()
}
