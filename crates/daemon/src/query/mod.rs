//! Answers questions: the tools, commitments, statements, the notes of a day and a week, status, watch and export.
//!
//! It imports `library` and `runtime`, and reads the state of `ingest`, `pipeline` and `import` without changing it.

pub(crate) mod agents;
pub(crate) mod ask;
pub(crate) mod context;
mod cursor;
pub(crate) mod export;
mod limit;
pub(crate) mod live;
pub(crate) mod notes;
pub(crate) mod notes_folder;
pub(crate) mod person;
pub(crate) mod retrieval;
pub(crate) mod save_note;
pub(crate) mod statements;
pub(crate) mod status;
pub(crate) mod tools;
pub(crate) mod watch;
