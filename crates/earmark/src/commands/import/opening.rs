//! Opens a file, and tells a transcript from audio by its first bytes.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::system::file_contents::CHUNK_BYTES;

pub enum Opened {
    Transcript(BufReader<File>),
    Audio(BufReader<File>),
}

pub fn open(path: &Path) -> Result<Opened> {
    let mut file =
        BufReader::with_capacity(CHUNK_BYTES, File::open(path).with_context(|| cannot_read(path))?);
    let first_bytes = file.fill_buf().with_context(|| cannot_read(path))?;
    if first_bytes.is_empty() {
        bail!("{} is empty", path.display());
    }
    Ok(if earmark_formats::is_transcript(first_bytes) {
        Opened::Transcript(file)
    } else {
        Opened::Audio(file)
    })
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
