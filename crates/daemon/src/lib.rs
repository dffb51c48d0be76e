//! Earmark's daemon. The models, the audio sources and the clock are handed in.
//!
//! # Stages
//!
//! Each folder is a stage, and imports only from the rows below its own.
//!
//! | Stage | Job |
//! |---|---|
//! | `wiring` | Builds the stages, hands each what it uses, and starts the threads |
//! | `rpc` | gRPC, TCP, the WebSocket and the page. Only it knows wire types |
//! | `query` | The seven tools, status, watch and export |
//! | `privacy`, `import` | Pausing, ending, forgetting and retention; bringing in files |
//! | `ingest`, `pipeline` | From a device to the spool; from the spool to memories |
//! | `library` | The stored memories, and the user's changes to them |
//! | `runtime` | The home, model slots, threads, signals and errors |
//!
//! Capture, recognition and all other background work run on plain threads. tokio only serves requests.
//!
//! # The order of locks
//!
//! A thread that holds one of these locks may take only those further down the list.
//!
//! 1. The lock of the folder of notes, or the lock against moving lines. A split or an undo holds the second alone,
//!    and the other changes by the user share it. An import of records takes its own lock before that one.
//! 2. One stream's lock: a local input's, or a bridge session's. It is held while that stream's audio is cut
//!    into utterances, so the stream's own voice detector runs under it. No other stream waits for it.
//! 3. A model slot's loader, while the model loads.
//! 4. The scrub's lock, for a whole scrub. Only another scrub waits for it.
//! 5. The store's writer, during a transaction. No model runs in one.
//! 6. The spool's writer.
//! 7. The pause journal's files, then its entries, and then the history of the pauses.
//! 8. Every other mutex. Each guards a small value in memory, and is released before any other lock is taken.
//!
//! Reading the store or the spool takes none of the first seven.

mod daemon;
mod import;
mod ingest;
mod library;
mod pipeline;
mod privacy;
mod query;
mod rpc;
mod runtime;
mod wiring;

pub use daemon::{Daemon, serve};
pub use ingest::capture::OpenSource;
pub use library::backup::{RestoreOptions, Restored, restore};
pub use rpc::TcpServer;
pub use runtime::error::Error;
pub use runtime::home::{Home, HomeHolder, HomeLock};
pub use runtime::integrations::{Calendar, Integrations};
pub use runtime::last_failure::LastFailure;
pub use runtime::models::{ModelSlot, Models};
pub use runtime::policy::Policy;
pub use wiring::Parts;
