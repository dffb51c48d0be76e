//! The cursor of `list_memory`.

use std::ops::Bound;

use earmark_core::message;
use earmark_core::model::ids::MemoryKey;
use earmark_core::search::Position;
use earmark_core::time::Window;

use crate::query::cursor::{self, ANYONE, Cursor};
use crate::runtime::error::{Error, Result};

/// All that the next page needs. It holds a position rather than a count, so that new memories do not shift it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct ListCursor {
    pub window: Window,
    pub limit: usize,
    /// The finished memories of the next page go back in time from here.
    pub start: Bound<Position>,
    /// The memories that were ongoing at the first page. They come first, and are not listed again once finished.
    pub ongoing: Vec<MemoryKey>,
    /// How many of those the earlier pages have shown.
    pub ongoing_shown: usize,
}

#[derive(prost::Message)]
struct Fields {
    #[prost(int64, optional, tag = 1)]
    from: Option<i64>,
    #[prost(int64, optional, tag = 2)]
    to: Option<i64>,
    #[prost(uint32, tag = 3)]
    limit: u32,
    #[prost(int64, optional, tag = 4)]
    start_time: Option<i64>,
    #[prost(int64, optional, tag = 5)]
    start_key: Option<i64>,
    #[prost(bool, tag = 6)]
    is_start_included: bool,
    #[prost(int64, repeated, tag = 7)]
    ongoing: Vec<i64>,
    #[prost(uint32, tag = 8)]
    ongoing_shown: u32,
}

impl Cursor for Fields {
    const LETTER: char = 'l';
}

impl ListCursor {
    pub fn encode(&self) -> String {
        let start = match self.start {
            Bound::Included(position) | Bound::Excluded(position) => Some(position),
            Bound::Unbounded => None,
        };
        let fields = Fields {
            from: self.window.from,
            to: self.window.to,
            limit: self.limit as u32,
            start_time: start.map(|position| position.started),
            start_key: start.map(|position| position.key.0),
            is_start_included: matches!(self.start, Bound::Included(_)),
            ongoing: self.ongoing.iter().map(|key| key.0).collect(),
            ongoing_shown: self.ongoing_shown as u32,
        };
        cursor::encode(&fields, ANYONE)
    }

    pub fn decode(text: &str) -> Result<Self> {
        let fields: Fields = cursor::decode(text, ANYONE).ok_or_else(|| {
            Error::invalid(message!(
                "[cursor] is not one that [list_memory] gave; copy [next_cursor] unchanged, \
                 or leave [cursor] out to start again from the newest memory"
            ))
        })?;
        let start = match (fields.start_time, fields.start_key.map(MemoryKey)) {
            (Some(started), Some(key)) if fields.is_start_included => {
                Bound::Included(Position { started, key })
            }
            (Some(started), Some(key)) => Bound::Excluded(Position { started, key }),
            _ => Bound::Unbounded,
        };
        Ok(Self {
            window: Window { from: fields.from, to: fields.to },
            limit: fields.limit as usize,
            start,
            ongoing: fields.ongoing.into_iter().map(MemoryKey).collect(),
            ongoing_shown: fields.ongoing_shown as usize,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_is_read_back_whole() {
        let position = Position { started: 1_772_499_600_000, key: MemoryKey(7) };
        for start in [Bound::Unbounded, Bound::Included(position), Bound::Excluded(position)] {
            let window = Window { from: Some(0), to: None };
            let cursor =
                ListCursor { window, limit: 3, start, ongoing: vec![MemoryKey(9)], ongoing_shown: 1 };
            assert_eq!(ListCursor::decode(&cursor.encode()).unwrap(), cursor);
        }
    }

    #[test]
    fn a_cursor_of_the_first_release_is_refused_with_the_way_to_start_again() {
        let error = ListCursor::decode("c1zzz1z19cb4db5900z3z0y1e0c044b").unwrap_err();
        assert!(error.to_string().contains("leave cursor out to start again"), "{error}");
    }
}
