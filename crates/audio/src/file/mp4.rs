//! The creation time in an MP4's movie header, which symphonia does not pass on.

use std::fs::File;
use std::os::unix::fs::FileExt;

use earmark_core::time::{Millis, SECOND};

/// Its clock counts seconds from 1904.
const SECONDS_TO_1970: u64 = 2_082_844_800;
/// Enough for any real file, and an end to a damaged one.
const MAX_BOXES: usize = 32;

pub(super) fn created(file: &File) -> Option<Millis> {
    let mut position: u64 = 0;
    for _ in 0..MAX_BOXES {
        let mut head = [0; 20];
        file.read_exact_at(&mut head, position).ok()?;
        let number = |bytes: &[u8]| bytes.iter().fold(0, |number: u64, &byte| number << 8 | u64::from(byte));
        position = position.checked_add(match (&head[4..8], number(&head[..4])) {
            (name, _) if position == 0 && name != b"ftyp" => return None,
            (b"mvhd", _) => {
                let seconds = number(if head[8] == 0 { &head[12..16] } else { &head[12..] });
                return Millis::try_from(seconds.checked_sub(SECONDS_TO_1970)?).ok()?.checked_mul(SECOND);
            }
            (b"moov", _) => 8,
            (_, 1) => number(&head[8..16]),
            (_, size) => size,
        })?;
    }
    None
}
