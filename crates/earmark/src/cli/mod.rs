//! The command line: every command, its flags and its help. Nothing here does any work.
//!
//! A field that fills an argument of a gRPC request has that argument's name. `Names` relies on this to
//! write the daemon's errors in the words that the user typed.

pub mod agents;
pub mod capture;
mod command;
pub mod corrections;
pub mod files;
mod help;
pub mod installation;
pub mod memories;
mod names;
pub mod owed;
pub mod values;
pub mod voices;

pub use command::{Cli, Command};
pub use names::Names;
