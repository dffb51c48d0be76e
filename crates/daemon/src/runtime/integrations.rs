//! The folders and the calendars that the user has connected.

use std::path::PathBuf;
use std::sync::Arc;

use earmark_core::ports::Fault;

use super::last_failure::LastFailure;

#[derive(Clone)]
pub struct Integrations {
    /// The program around the daemon watches these, and records in `import_failure` what went wrong.
    pub import_folders: Vec<PathBuf>,
    pub import_failure: LastFailure,
    pub notes_folder: Option<PathBuf>,
    pub calendars: Vec<Calendar>,
    /// Listening pauses during each event that has one of these in its title.
    pub pause_words: Vec<String>,
}

impl Default for Integrations {
    fn default() -> Self {
        Self {
            import_folders: Vec::new(),
            import_failure: LastFailure::new("a watched folder has a problem"),
            notes_folder: None,
            calendars: Vec::new(),
            pause_words: Vec::new(),
        }
    }
}

pub type Download = Arc<dyn Fn() -> Result<Vec<u8>, Fault> + Send + Sync>;

#[derive(Clone)]
pub struct Calendar {
    /// How it is shown. An address is a secret, so this is only its host.
    pub name: String,
    /// The iCalendar file. For an address, it is the latest copy that was fetched.
    pub file: PathBuf,
    pub download: Option<Download>,
}
