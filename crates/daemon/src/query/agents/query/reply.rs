//! Fits what `query_memory` has found into one result, and makes the cursor for what did not fit.

use earmark_core::render::fields::shortened_names;
use earmark_core::render::fits_in_result;
use earmark_core::render::query::{Entry, QueryResult};
use earmark_core::search::Position;
use earmark_core::search::picking::Card;
use earmark_core::text::focus;
use earmark_store::Watermark;

use super::cursors::{PageCursor, Sweeper};

/// The most characters of a title or a summary in an entry. The format `raw` shows them whole.
const MAX_CAPTION_CHARS: usize = 1000;

pub(crate) struct QueryReply {
    pub text: String,
    pub result: QueryResult,
}

/// How a caller can go on after a result.
pub(super) enum Continuation {
    /// There is no next page, even if more was found.
    None,
    /// This page of a listing was read at this cursor.
    Listing(Box<PageCursor>),
    /// This page of a ranking was read at this cursor.
    Ranking(Box<PageCursor>),
    /// This page of commitments was read at this cursor.
    Commitments(Box<PageCursor>),
    /// The sweep started at the watermark `from`. If all of its entries are shown, it has reached `until`.
    Sweep { sweeper: Sweeper, from: Watermark, until: Watermark },
}

/// All that a call has found, which may be more than fits in a result.
pub(super) struct Findings {
    /// It has no cursor yet, since that depends on how many entries are shown.
    pub result: QueryResult,
    pub continuation: Continuation,
}

impl Findings {
    pub fn without_next_page(result: QueryResult) -> Self {
        Self { result, continuation: Continuation::None }
    }

    /// Keeps as many entries as fit in the text that `render` makes. At least one is kept, so that paging ends.
    pub fn into_reply(mut self, render: impl Fn(&QueryResult) -> String) -> QueryReply {
        for entry in self.result.entries.iter_mut().chain(&mut self.result.weak_entries) {
            shorten_card(entry);
        }
        let reply_with = |findings: &Self, count: usize| {
            let result = findings.with_first_entries(count);
            QueryReply { text: render(&result), result }
        };
        let fits = |reply: &QueryReply| fits_in_result(&reply.text);

        // Only one mode has commitments, and it has no entries.
        let found =
            self.result.entries.len() + self.result.weak_entries.len() + self.result.commitments.len();
        let whole = reply_with(&self, found);
        if fits(&whole) || found == 0 {
            return whole;
        }
        let smaller_counts: Vec<usize> = (1..found).collect();
        let fitting = smaller_counts.partition_point(|&count| fits(&reply_with(&self, count)));
        if fitting == 0
            && let Some(first) = self.result.entries.first_mut().or(self.result.weak_entries.first_mut())
        {
            remove_long_fields(first);
        }
        reply_with(&self, fitting.max(1))
    }

    fn with_first_entries(&self, count: usize) -> QueryResult {
        let mut result = self.result.clone();
        let is_cut = count < result.entries.len() + result.commitments.len();
        result.weak_entries.truncate(count.saturating_sub(result.entries.len()));
        result.entries.truncate(count);
        result.commitments.truncate(count);
        result.caveats.has_only_weak = result.entries.is_empty() && !result.weak_entries.is_empty();
        result.has_more |= is_cut;
        let last = result.entries.last().map(|entry| &entry.card.memory);
        result.next_cursor = match (&self.continuation, last) {
            (Continuation::Listing(cursor), Some(last)) if result.has_more => {
                let mut next = cursor.clone();
                next.set_last_listed(Position::of(last));
                Some(next.to_text())
            }
            (Continuation::Ranking(cursor), _) if result.has_more => {
                let mut next = cursor.clone();
                next.add_ranked_keys(result.entries.iter().map(|entry| entry.card.memory.key));
                Some(next.to_text())
            }
            (Continuation::Commitments(cursor), _) if result.has_more => {
                result.commitments.last().map(|last| {
                    let mut next = cursor.clone();
                    next.set_last_commitment(&last.tracked.position());
                    next.to_text()
                })
            }
            (Continuation::Sweep { sweeper, from, .. }, Some(last)) if is_cut => {
                Some(sweeper.ack(Watermark { revision: last.revision, ..*from }))
            }
            (Continuation::Sweep { sweeper, until, .. }, _) => Some(sweeper.ack(*until)),
            _ => None,
        };
        result
    }
}

fn shorten_card(Entry { card: Card { memory, .. }, .. }: &mut Entry) {
    if let Some(digest) = &mut memory.digest {
        digest.title.text = focus(&digest.title.text, &[], MAX_CAPTION_CHARS);
        digest.summary.text = focus(&digest.summary.text, &[], MAX_CAPTION_CHARS);
    }
    memory.people = shortened_names(&memory.people);
}

/// Makes an entry fit that is too long even for a result of its own.
fn remove_long_fields(Entry { card: Card { memory, lines, .. }, .. }: &mut Entry) {
    lines.clear();
    memory.people.clear();
    memory.tags.things.clear();
    memory.tags.invited.clear();
    if let Some(note) = &mut memory.note {
        note.about.clear();
    }
    if let Some(digest) = &mut memory.digest {
        digest.summary.text.clear();
    }
}
