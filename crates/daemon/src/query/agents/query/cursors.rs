//! The two cursors of `query_memory`: one for the next page, and one with which a sweep is acknowledged.

use std::ops::Bound;

use earmark_core::message;
use earmark_core::model::ids::{MemoryKey, Revision};
use earmark_core::search::Position;
use earmark_store::Watermark;
use prost::Message;

use super::arguments::QueryArguments;
use crate::query::cursor::{self, ANYONE, Cursor};
use crate::runtime::error::{Error, Result};

/// All that the next page needs.
#[derive(Clone, Message)]
pub(super) struct PageCursor {
    /// The first page's arguments. Their times, places and beat are pinned, so that all pages see the same memories.
    #[prost(message, required, tag = 1)]
    pub arguments: QueryArguments,
    /// In a listing, the start and the key of the last memory that was shown. It is empty on the first page.
    #[prost(sint64, repeated, tag = 2)]
    last_listed: Vec<i64>,
    /// In a ranking, the keys of all memories that were shown, since scores shift as more is saved.
    ///
    /// They are sorted, and each is stored as its difference from the one before, which keeps the cursor short.
    #[prost(sint64, repeated, tag = 3)]
    ranked_key_differences: Vec<i64>,
    /// In a list of commitments, the line of the last one that was shown. Its memory is the last listed.
    #[prost(uint32, tag = 4)]
    pub last_commitment_line: u32,
}

impl Cursor for PageCursor {
    const LETTER: char = 'p';
}

impl PageCursor {
    pub fn first_page(arguments: QueryArguments) -> Self {
        Self { arguments, ..Self::default() }
    }

    pub fn from_text(text: &str) -> Result<Self> {
        cursor::decode(text, ANYONE).ok_or_else(|| {
            Error::invalid(message!(
                "[cursor] is not one that [query_memory] gave for a next page; copy [next_cursor] unchanged, \
                 or leave [cursor] out to start again. If it came from a sweep, pass it as [sweep.ack]"
            ))
        })
    }

    pub fn to_text(&self) -> String {
        cursor::encode(self, ANYONE)
    }

    /// Where the next page of a listing starts.
    pub fn listing_start(&self) -> Bound<Position> {
        match self.last_listed[..] {
            [started, key] => Bound::Excluded(Position { started, key: MemoryKey(key) }),
            _ => Bound::Unbounded,
        }
    }

    pub fn set_last_listed(&mut self, position: Position) {
        self.last_listed = vec![position.started, position.key.0];
    }

    /// The memories that earlier pages of a ranking have shown.
    pub fn ranked_keys(&self) -> Vec<MemoryKey> {
        let mut keys = Vec::new();
        let mut number = 0_i64;
        for &difference in &self.ranked_key_differences {
            number = number.wrapping_add(difference);
            keys.push(MemoryKey(number));
        }
        keys
    }

    pub fn add_ranked_keys(&mut self, keys: impl Iterator<Item = MemoryKey>) {
        let mut keys: Vec<MemoryKey> = keys.chain(self.ranked_keys()).collect();
        keys.sort_unstable();
        self.ranked_key_differences.clear();
        let mut previous = 0;
        for MemoryKey(number) in keys {
            self.ranked_key_differences.push(number.wrapping_sub(previous));
            previous = number;
        }
    }
}

/// A [`Watermark`]. Consumers save this cursor, so every later release must still read it.
#[derive(Message)]
struct SweepCursor {
    #[prost(int64, tag = 1)]
    revision: i64,
    #[prost(int64, tag = 2)]
    caught_up: i64,
}

impl Cursor for SweepCursor {
    const LETTER: char = 's';
}

/// The cursor with which `consumer` can move its watermark to `watermark`.
pub(super) fn encode_ack(consumer: &str, watermark: Watermark) -> String {
    cursor::encode(
        &SweepCursor { revision: watermark.revision.0, caught_up: watermark.caught_up.0 },
        consumer,
    )
}

/// Returns `None` if `text` is not a cursor that a sweep gave to this consumer.
pub(super) fn decode_ack(consumer: &str, text: &str) -> Option<Watermark> {
    let SweepCursor { revision, caught_up } = cursor::decode(text, consumer)?;
    Some(Watermark { revision: Revision(revision), caught_up: Revision(caught_up) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ack_that_the_first_release_gave_is_still_accepted() {
        let watermark = Watermark { revision: Revision(6), caught_up: Revision(6) };
        assert_eq!(decode_ack("digest", "sCAYQBg.83e6302f"), Some(watermark));
        assert_eq!(decode_ack("another", "sCAYQBg.83e6302f"), None);
    }

    #[test]
    fn a_page_cursor_holds_the_keys_of_all_earlier_pages() {
        let mut cursor = PageCursor::default();
        cursor.add_ranked_keys([7, i64::MIN].map(MemoryKey).into_iter());
        cursor.add_ranked_keys([3].map(MemoryKey).into_iter());
        let read_back = PageCursor::from_text(&cursor.to_text()).unwrap();
        assert_eq!(read_back.ranked_keys(), [i64::MIN, 3, 7].map(MemoryKey));
    }
}
