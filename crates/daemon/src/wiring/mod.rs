//! Builds the stages from the bottom up, hands each part what it uses, and starts the threads.

mod builder;
mod ingest;
mod integrations;
mod pipeline;
mod privacy;
mod requests;
mod start;

pub use start::Parts;
pub(crate) use start::start_stages;
