//! `ListCommitments`. It is the mode `commitments` of `query_memory`, with the time arguments of the four tools.

use earmark_core::argument::given;
use earmark_core::ports::Clock;
use earmark_core::render::query::QueryResult;
use earmark_core::time::TimeReader;
use earmark_store::Store;

use super::query::{QueryArguments, query_memory};
use crate::query::retrieval::Retrieval;
use crate::runtime::error::Result;

/// The arguments as the caller gave them. An empty text means that the argument was left out.
pub(crate) struct CommitmentArguments {
    pub time_from: String,
    pub time_to: String,
    pub with: Vec<String>,
    pub state: String,
    pub cursor: String,
}

pub(crate) fn list_commitments(
    store: &Store,
    clock: &dyn Clock,
    retrieval: &Retrieval,
    CommitmentArguments { time_from, time_to, with, state, cursor }: CommitmentArguments,
) -> Result<QueryResult> {
    let window = TimeReader::of(clock).window(given(&time_from), given(&time_to))?;
    let arguments = QueryArguments {
        mode: "commitments".to_owned(),
        from_ms: window.from,
        to_ms: window.to,
        has_long_pages: true,
        state,
        with,
        cursor,
        ..QueryArguments::default()
    };
    Ok(query_memory(store, clock, retrieval, arguments, |_| String::new())?.result)
}
