//! Small memories and lines for unit tests.

use crate::digest::{Caption, Digest, Origin};
use crate::model::ids::{MemoryKey, Revision};
use crate::model::memory::{Line, Memory, OwnerPresence, Status};
use crate::model::tags::Tags;
use crate::time::{MINUTE, Millis, SECOND};

/// A finished recording with the id `m1`, which covers the first minute of 1970.
pub(crate) fn recording(title: &str) -> Memory {
    let caption = |text: &str| Caption { text: text.to_owned(), origin: Origin::Lines };
    Memory {
        key: MemoryKey(1),
        id: "m1".to_owned(),
        status: Status::Finished,
        device: None,
        started: 0,
        ended: MINUTE,
        digest: Some(Digest { title: caption(title), summary: caption("Summary") }),
        shared_by: None,
        copy_of: None,
        total: 9,
        line_count: 9,
        is_media: false,
        owner: OwnerPresence::NoLine,
        people: Vec::new(),
        revision: Revision(1),
        saved_at: 0,
        tags: Tags::default(),
        is_edited: false,
        note: None,
    }
}

/// Lines without marks. Line `n` starts `n` seconds into 1970.
pub(crate) fn lines(texts: &[&str]) -> Vec<Line> {
    let line = |(number, text): (u32, &&str)| {
        let start = Millis::from(number) * SECOND;
        Line { number, start, end: start + SECOND, text: (*text).to_owned(), ..Line::default() }
    };
    (1..).zip(texts).map(line).collect()
}
