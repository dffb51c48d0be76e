//! The arguments of `query_memory`, and the checks on how they go together.

use earmark_core::argument::{choose, given};
use earmark_core::message;
use earmark_core::model::commitment::State;
use earmark_core::model::memory::ME;
use earmark_core::model::note::Kind;
use earmark_core::search::Threshold;
use earmark_core::time::DAY;
use prost::Message;

use crate::query::limit::checked_limit;
use crate::runtime::error::{Error, Result};

const DEFAULT_LIMIT: usize = 10;
const MAX_LIMIT: usize = 50;
/// This many commitments with texts of the greatest length fit in the 4 MB that a client accepts.
const LONG_PAGE: usize = 400;
const MAX_QUERIES: usize = 5;
/// A page's cursor holds the arguments, and must leave most of a result for the entries.
const MAX_ARGUMENT_BYTES: usize = 7000;

/// The kinds of note that the mode `context` returns.
pub(super) const CONTEXT_KINDS: [Kind; 3] = [Kind::Goal, Kind::Plan, Kind::Reflection];

/// The arguments as the caller gave them. An empty text means that the argument was left out.
///
/// The tags are those under which a page's cursor stores the arguments.
#[derive(Clone, Message)]
pub(crate) struct QueryArguments {
    #[prost(string, tag = 1)]
    pub query: String,
    #[prost(string, repeated, tag = 2)]
    pub queries: Vec<String>,
    #[prost(string, tag = 3)]
    pub whose: String,
    #[prost(string, tag = 4)]
    pub timeframe: String,
    #[prost(int64, optional, tag = 5)]
    pub from_ms: Option<i64>,
    #[prost(int64, optional, tag = 6)]
    pub to_ms: Option<i64>,
    #[prost(string, repeated, tag = 7)]
    pub with: Vec<String>,
    #[prost(string, repeated, tag = 8)]
    pub with_all: Vec<String>,
    #[prost(string, tag = 9)]
    pub actor: String,
    #[prost(string, repeated, tag = 10)]
    pub about: Vec<String>,
    #[prost(string, tag = 11)]
    pub at: String,
    #[prost(string, tag = 12)]
    pub within: String,
    #[prost(string, tag = 13)]
    pub kind: String,
    #[prost(string, tag = 14)]
    pub author: String,
    #[prost(int32, optional, tag = 15)]
    pub min_importance: Option<i32>,
    #[prost(string, tag = 16)]
    pub mode: String,
    #[prost(string, tag = 17)]
    pub format: String,
    #[prost(int32, optional, tag = 18)]
    pub limit: Option<i32>,
    #[prost(string, tag = 19)]
    pub cursor: String,
    #[prost(float, optional, tag = 20)]
    pub min_relevance: Option<f32>,
    /// `None` if the call is not a sweep. It is an empty text for a sweep that acknowledges nothing.
    #[prost(string, optional, tag = 21)]
    pub sweep_ack: Option<String>,
    #[prost(string, tag = 22)]
    pub consumer: String,
    #[prost(int64, optional, tag = 23)]
    pub beat: Option<i64>,
    #[prost(string, tag = 24)]
    pub state: String,
    /// No caller of the tool sets this. It is for a caller that takes no text, and so can take far more at once.
    #[prost(bool, tag = 25)]
    pub has_long_pages: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Memories,
    Counts,
    Context,
    Commitments,
}

/// The form of a result's text.
#[derive(Clone, Copy)]
pub(super) enum Format {
    Formatted,
    /// The structured fields as JSON.
    Raw,
}

/// Whether `name` stands for the user. An empty name does, since the user is the default.
pub(super) fn is_user(name: &str) -> bool {
    ["", ME, "user"].iter().any(|word| word.eq_ignore_ascii_case(name.trim()))
}

impl QueryArguments {
    pub(super) fn is_sweep(&self) -> bool {
        self.sweep_ack.is_some()
    }

    pub(super) fn checked_kind(&self) -> Result<Option<Kind>> {
        Ok(given(&self.kind).map(|kind| choose("kind", kind, &Kind::NAMES)).transpose()?)
    }

    pub(super) fn checked_mode(&self) -> Result<Mode> {
        let modes = [
            ("memories", Mode::Memories),
            ("counts", Mode::Counts),
            ("context", Mode::Context),
            ("commitments", Mode::Commitments),
        ];
        let mode = choose("mode", given(&self.mode).unwrap_or("memories"), &modes)?;
        let kind = self.checked_kind()?;
        if mode == Mode::Commitments && self.is_sweep() {
            return Err(Error::invalid(message!(
                "[mode] is \"commitments\", which does not go with [sweep]; give a timeframe instead"
            )));
        }
        if mode != Mode::Commitments && given(&self.state).is_some() {
            return Err(Error::invalid(message!("[state] goes only with [mode] commitments")));
        }
        if mode != Mode::Context {
            return Ok(mode);
        }
        let problem = if !is_user(&self.whose) {
            message!("is the user's own; leave [whose] out, or use [mode] memories or counts")
        } else if self.is_sweep() {
            message!("does not go with [sweep]; use [mode] memories or counts")
        } else if kind.is_some_and(|kind| !CONTEXT_KINDS.contains(&kind)) {
            message!("has only the kinds goal, plan and reflection")
        } else {
            return Ok(mode);
        };
        Err(Error::invalid(message!("[mode] is \"context\", which ").followed_by(problem)))
    }

    pub(super) fn checked_format(&self) -> Result<Format> {
        let formats = [("formatted", Format::Formatted), ("raw", Format::Raw)];
        Ok(choose("format", given(&self.format).unwrap_or("formatted"), &formats)?)
    }

    pub(super) fn checked_limit(&self) -> Result<usize> {
        if self.has_long_pages && self.limit.is_none() {
            Ok(LONG_PAGE)
        } else {
            checked_limit(self.limit, DEFAULT_LIMIT, MAX_LIMIT)
        }
    }

    /// The states of the commitments to list. One that was dismissed never was one, so "all" leaves it out.
    pub(super) fn checked_states(&self) -> Result<&'static [State]> {
        let choices: [(&str, &[State]); 5] = [
            ("open", &[State::Open]),
            ("done", &[State::Done]),
            ("cancelled", &[State::Cancelled]),
            ("dismissed", &[State::Dismissed]),
            ("all", &[State::Open, State::Done, State::Cancelled]),
        ];
        Ok(choose("state", given(&self.state).unwrap_or("open"), &choices)?)
    }

    /// The arguments that decide which memories a sweep shows. Each set of them has a position of its own.
    ///
    /// They must have been pinned. A period such as the last 7 days moves all the time, so it counts by its days.
    pub(super) fn sweep_filters(&self, is_moving_period: bool) -> Vec<u8> {
        let mut filters = self.clone();
        for text in [&mut filters.mode, &mut filters.format, &mut filters.consumer] {
            text.clear();
        }
        (filters.limit, filters.sweep_ack, filters.beat) = (None, None, None);
        if is_user(&filters.whose) {
            filters.whose.clear();
        }
        for time in
            [&mut filters.from_ms, &mut filters.to_ms].into_iter().flatten().filter(|_| is_moving_period)
        {
            *time /= DAY;
        }
        filters.encode_to_vec()
    }

    /// The questions from `query` or `queries`. There are none in a listing.
    pub(super) fn checked_queries(&self) -> Result<Vec<&str>> {
        let queries: Vec<&str> = self.queries.iter().filter_map(|query| given(query)).collect();
        match given(&self.query) {
            Some(query) if queries.is_empty() => Ok(vec![query]),
            Some(_) => Err(Error::invalid(message!("[query] and [queries] are both given; use one of them"))),
            None if queries.len() <= MAX_QUERIES => Ok(queries),
            None => Err(Error::invalid(message!(
                "[queries] has {} questions; give at most {}",
                queries.len(),
                MAX_QUERIES
            ))),
        }
    }

    pub(super) fn checked_threshold(&self) -> Result<Threshold> {
        let Some(minimum) = self.min_relevance else {
            // A sweep sees only a few memories at a time, so the best of those is no measure for the others.
            return Ok(if self.is_sweep() { Threshold::AnyAnswer } else { Threshold::Adaptive });
        };
        if !(0.0..=1.0).contains(&minimum) {
            return Err(Error::invalid(message!("[min_relevance] is {}, but must be from 0 to 1", minimum)));
        }
        if self.checked_queries()?.is_empty() {
            return Err(Error::invalid(message!(
                "[min_relevance] needs [query] or [queries]; give one, or leave it out"
            )));
        }
        Ok(Threshold::MinRelevance(minimum))
    }

    pub(super) fn check_size(&self) -> Result<()> {
        if self.encoded_len() > MAX_ARGUMENT_BYTES {
            return Err(Error::invalid(format!(
                "the arguments take over {MAX_ARGUMENT_BYTES} bytes; shorten the queries"
            )));
        }
        Ok(())
    }
}
