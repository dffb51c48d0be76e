//! The files that have been imported. It outlasts their memories, so that a watched folder never brings one back.
//!
//! It has only checksums and ids, because even a file's name may say what the user has had forgotten.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use earmark_daemon::Home;
use serde::{Deserialize, Serialize};

use crate::system::file_contents::read_text;

const FILE_NAME: &str = "imported-files-v1.jsonl";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The SHA-256 of its contents.
    pub fingerprint: String,
    pub bytes: u64,
    /// For a watched file: a checksum of its path, and when it was changed, in nanoseconds since the epoch.
    pub path: String,
    pub modified: u128,
    /// The memories that it gave, and how many lines they had.
    pub memories: Vec<String>,
    pub lines: u32,
    /// It is one recording, so a longer file that begins with the same bytes is the whole of it.
    pub is_recording: bool,
}

pub struct Ledger(PathBuf);

impl Ledger {
    pub fn of(home: &Home) -> Self {
        Self(home.path().join(FILE_NAME))
    }

    /// A row that a crash has cut short is skipped.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        Ok(read_text(&self.0)?.lines().filter_map(|row| serde_json::from_str(row).ok()).collect())
    }

    pub fn add(&self, entry: &Entry) -> io::Result<()> {
        let mut file = File::options().create(true).append(true).open(&self.0)?;
        file.write_all(format!("\n{}", serde_json::to_string(entry)?).as_bytes())?;
        file.sync_data()
    }
}
