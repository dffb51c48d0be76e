//! What every stage runs on: the home, the settings, model slots, threads and the signals between them.
//!
//! It imports no other stage.

pub(crate) mod disk_space;
pub(crate) mod error;
pub(crate) mod home;
pub(crate) mod integrations;
pub(crate) mod last_failure;
pub(crate) mod models;
pub(crate) mod policy;
pub(crate) mod signal;
pub(crate) mod speech_queue;
pub(crate) mod workers;
