//! Starting a daemon from the settings, and talking to one.

pub mod connection;
pub mod models;
mod speech_models;
pub mod start;
pub mod upload;
