//! Starts the work on the calendars and on the folder of notes.

use std::time::Duration;

use super::builder::Builder;
use crate::library::calendars::{Calendars, SharedAgenda, download_all, remove_other_copies};
use crate::query::notes_folder::NotesFolder;
use crate::runtime::error::Result;
use crate::runtime::home::HomeHolder;

const DOWNLOAD_INTERVAL: Duration = Duration::from_mins(15);
const DOWNLOAD_RETRY_DELAY: Duration = Duration::from_mins(1);

impl Builder<'_> {
    /// The files are read before this returns, so that a pause by an event holds from the start.
    pub(super) fn start_calendars(&mut self) -> Result<SharedAgenda> {
        let (list, words) = (self.integrations.calendars.clone(), self.integrations.pause_words.clone());
        let is_daemon = self.home.holder() == HomeHolder::Daemon;
        if is_daemon {
            remove_other_copies(&self.home.calendar_folder(), &list);
        }
        if list.is_empty() {
            return Ok(SharedAgenda::default());
        }
        let mut calendars = Calendars::new(self.library.clone(), self.clock.clone(), &list, words);
        let (agenda, failure) = (calendars.agenda.clone(), self.new_failure("a calendar is not used"));
        failure.record(&calendars.catch_up());
        self.workers.spawn_periodic("calendars", move || failure.record(&calendars.catch_up()))?;

        if is_daemon && list.iter().any(|calendar| calendar.download.is_some()) {
            let failure = self.new_failure("a calendar could not be fetched, so any earlier copy is used");
            let (clock, shutdown) = (self.clock.clone(), self.shutdown.clone());
            self.workers.spawn_detached("calendar downloads", move || {
                while !shutdown.is_requested() {
                    let outcome = download_all(&list, &*clock);
                    failure.record(&outcome);
                    shutdown.sleep(if outcome.is_ok() { DOWNLOAD_INTERVAL } else { DOWNLOAD_RETRY_DELAY });
                }
            })?;
        }
        Ok(agenda)
    }

    pub(super) fn start_notes_folder(&mut self) -> Result<NotesFolder> {
        let folder = self.integrations.notes_folder.clone();
        let notes = NotesFolder::new(self.library.clone(), self.clock.clone(), folder);
        let (own, failure, shutdown) =
            (notes.clone(), self.new_failure("the notes are not up to date"), self.shutdown.clone());
        if self.home.holder() == HomeHolder::Daemon {
            self.workers.spawn("notes", move || own.run(&failure, &shutdown))?;
        } else {
            let at_end = own.around_command();
            self.workers.spawn("notes", move || {
                shutdown.sleep(Duration::MAX);
                failure.record(&at_end());
            })?;
        }
        Ok(notes)
    }
}
