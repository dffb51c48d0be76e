//! All of Earmark's SQL.
//!
//! The [`Store`] has what was said, and the [`Spool`] has the audio that waits for recognition. They are
//! separate files, so that a long write to the store never delays capture. A bridge has an [`Outbox`] instead.
//!
//! A few tables keep the names that they were released with: `whereabouts` has the history of places,
//! `receipt` the clips that were recognised last, `shelves` each collection's totals, and the spool's
//! `bookmarks` the positions of the bridges' streams.

mod backup;
mod clock_readings;
mod cuts;
mod database;
mod digests;
mod encoding;
mod enrolments;
mod error;
mod expiry_settings;
mod forgetting;
mod history;
mod imports;
mod indexing;
mod inferred;
mod kept_audio;
mod line_ties;
mod lines;
mod memories;
mod note_folders;
mod note_rows;
mod notes;
mod other_names;
mod outbox;
mod passages;
mod people;
mod periods;
mod places;
mod random;
mod recognised_clips;
mod reserve;
mod scrub;
mod selection;
mod spellings;
mod splitting;
mod spool;
mod statements;
mod store;
mod tags;
mod text_model;
mod tokens;
mod transaction;
mod unclear;
mod undo;
mod unread;
mod upgrade_4;
mod upgrade_5;
mod voices;
mod watermarks;
mod words;

pub use enrolments::{EnrolmentId, StoredEnrolment, TaughtEnrolment};
pub use error::{Error, Result};
pub use expiry_settings::ExpirySettings;
pub use history::{ForgottenPeriod, History, MissedForgetting};
pub use kept_audio::{AudioOwner, AudioTotals, KeptAudio, NewAudio};
pub use note_folders::ConversationStamp;
pub use outbox::{Outbox, WaitingStream};
pub use people::{PeopleTags, PersonInMemory};
pub use periods::PeriodKind;
pub use random::random_secret;
pub use reserve::ReserveInUse;
pub use selection::{Direction, KindTotal, Selection};
pub use spool::{Addition, Clip, ClipId, Spool, Stream, StreamProgress, StreamState};
pub use statements::PlacedStatement;
pub use store::Store;
pub use tags::Relation;
pub use tokens::Token;
pub use transaction::{Reader, Writer};
pub use unclear::UnclearId;
pub use undo::UndoStep;
pub use unread::UnreadTotals;
pub use voices::LineVoice;
pub use watermarks::Watermark;
