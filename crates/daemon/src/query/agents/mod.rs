//! The tools for agents. They read notes as well as recordings, with the same filter and ranking as the other tools.

mod commitments;
mod query;
mod recall;
mod unknown_name;

pub(crate) use commitments::{CommitmentArguments, list_commitments};
pub(crate) use query::{QueryArguments, QueryReply, query_memory};
pub(crate) use recall::{RecallArguments, recall_context};
