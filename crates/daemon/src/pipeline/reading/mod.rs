//! Has a reader read finished memories: the user's endpoint, or their assistant.
//!
//! `part` prepares what either is given, and stores what passes the checks. `handle` has the ways to start a
//! reading, and `worker` is the thread that lets the endpoint read without being asked.

mod handle;
mod part;
mod worker;

pub(crate) use handle::{Progress, Reading};
pub(crate) use part::Stored;
pub(crate) use worker::ReadingWorker;
