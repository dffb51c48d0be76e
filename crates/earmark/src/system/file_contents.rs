//! Reading a file as text, in chunks, or for its fingerprint.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use earmark_formats::as_utf8;
use sha2::{Digest, Sha256};

/// Large enough to keep a disk busy, and far below gRPC's limit for one message.
pub const CHUNK_BYTES: usize = 64 * 1024;

/// Reads UTF-8, or UTF-16 with a byte order mark. A missing file counts as empty.
pub fn read_text(path: &Path) -> io::Result<String> {
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(String::new()),
        Err(error) => return Err(error),
    };
    io::read_to_string(as_utf8(file))
}

pub fn chunks(mut file: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        match file.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk) {
            Ok(0) => None,
            Ok(_) => Some(Ok(chunk)),
            Err(error) => Some(Err(error)),
        }
    })
}

/// The file's SHA-256 in hex, by which the daemon knows a file that it has had before.
pub fn fingerprint(file: impl Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    for chunk in chunks(file) {
        hasher.update(chunk?);
    }
    Ok(earmark_core::text::hex(&hasher.finalize()))
}
