//! Ranks passages over all memories, on one scale.
//!
//! A search goes through these files in order:
//!
//! 1. `request` splits what the user typed into a subject and a time.
//! 2. `words` weighs the subject's words, and `shortlist` picks the memories that are worth a closer look.
//! 3. `ranking` scores their passages. A statement is scored as one more passage, on the first line that it cites.
//! 4. `excerpt` turns a passage into lines, and `picking` fills a result with the best of those.

pub mod anchor;
mod candidate;
pub mod excerpt;
pub mod filter;
mod key_lines;
pub mod passages;
pub mod picking;
mod ranking;
mod request;
mod shortlist;
pub mod vector;
mod visibility;
mod words;

pub use candidate::{CARD, Candidate, CollectionTotals, Position};
pub use key_lines::{key_lines, main_decision};
pub use ranking::{Evidence, Match, QueryTraits, ScoredPassage, Threshold, estimate_score, rank};
pub use request::{Promises, Request, parse_around};
pub use shortlist::{TimePreference, shortlist};
pub use visibility::{LineVisibility, VisibleLines};
pub use words::{CountedTerm, Postings, TermMatches, within_budget};
