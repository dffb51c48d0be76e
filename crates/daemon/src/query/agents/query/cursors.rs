//! The two cursors of `query_memory`: one for the next page, and one with which a sweep is acknowledged.

use std::ops::Bound;

use earmark_core::commitments::ListPosition;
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
    /// In a list of commitments, the position of the last one that was shown, as JSON.
    #[prost(string, tag = 5)]
    last_commitment_json: String,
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

    pub fn last_commitment(&self) -> Option<ListPosition> {
        serde_json::from_str(&self.last_commitment_json).ok()
    }

    pub fn set_last_commitment(&mut self, position: &ListPosition) {
        self.last_commitment_json = serde_json::to_string(position).unwrap_or_default();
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
    /// The checksum of the sweep's filters. It is empty if there were none.
    #[prost(string, tag = 3)]
    filters: String,
}

impl Cursor for SweepCursor {
    const LETTER: char = 's';
}

/// One of a consumer's positions. It has one for each set of filters, so that no acknowledgement skips what they hid.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Sweeper {
    pub consumer: String,
    filters: String,
}

impl Sweeper {
    pub fn new(consumer: String, filters: &[u8]) -> Self {
        Self { consumer, filters: if filters.is_empty() { String::new() } else { cursor::checksum(filters) } }
    }

    /// The name under which the position is stored. A consumer's own name has no line break.
    pub fn stored_name(&self) -> String {
        if self.filters.is_empty() {
            self.consumer.clone()
        } else {
            format!("{}\n{}", self.consumer, self.filters)
        }
    }

    /// The cursor with which the consumer can move this position to `watermark`.
    pub fn ack(&self, watermark: Watermark) -> String {
        let (revision, caught_up) = (watermark.revision.0, watermark.caught_up.0);
        cursor::encode(&SweepCursor { revision, caught_up, filters: self.filters.clone() }, &self.consumer)
    }

    /// Returns `None` if `text` is not a cursor that a sweep gave to this consumer.
    pub fn from_ack(consumer: &str, text: &str) -> Option<(Self, Watermark)> {
        let SweepCursor { revision, caught_up, filters } = cursor::decode(text, consumer)?;
        Some((
            Self { consumer: consumer.to_owned(), filters },
            Watermark { revision: Revision(revision), caught_up: Revision(caught_up) },
        ))
    }
}
