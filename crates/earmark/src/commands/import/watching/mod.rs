//! Imports what arrives in the `import_folders`. It runs beside the daemon, as one of its clients.

mod arrival;
mod scanning;

pub use scanning::start_watching;
