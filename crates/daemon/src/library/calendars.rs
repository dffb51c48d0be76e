//! Keeps the agenda current, and gives each conversation the title of the event that covers it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use earmark_core::digest::{Caption, Digest, Origin};
use earmark_core::model::calendar::{Agenda, Event};
use earmark_core::model::ids::Revision;
use earmark_core::model::memory::Memory;
use earmark_core::ports::{Clock, Fault};
use earmark_core::time::{DAY, Millis};
use earmark_formats::calendar::{MAX_CALENDAR_BYTES, events};
use earmark_store::Writer;
use parking_lot::Mutex;

use super::Library;
use super::revise::set_digest;
use crate::runtime::error::{Error, Result};
use crate::runtime::home::replace_file;
use crate::runtime::integrations::Calendar;

/// Pauses must be known ahead, also for a bridge whose clock is fast.
const LOOK_AHEAD: Millis = 7 * DAY;
/// A calendar may drop its old events. So only a conversation this recent loses its title when its event goes.
const RECENT: Millis = 7 * DAY;

/// The latest agenda. Its clones share it.
#[derive(Clone, Default)]
pub(crate) struct SharedAgenda(Arc<Mutex<Arc<Agenda>>>);

impl SharedAgenda {
    pub fn get(&self) -> Arc<Agenda> {
        Arc::clone(&self.0.lock())
    }
}

/// What has been read of one calendar. Its events stay while its file cannot be read.
#[derive(Default)]
struct Loaded {
    events: Vec<Event>,
    /// When its file was changed, and the day on which it was read.
    version: Option<(SystemTime, Millis)>,
    /// What is wrong with that version.
    defect: Option<&'static str>,
}

pub(crate) struct Calendars {
    library: Library,
    clock: Arc<dyn Clock>,
    calendars: Vec<(Calendar, Loaded)>,
    pause_words: Vec<String>,
    pub agenda: SharedAgenda,
    /// The conversations have their titles up to this revision.
    named_through: Revision,
}

impl Calendars {
    pub fn new(
        library: Library,
        clock: Arc<dyn Clock>,
        calendars: &[Calendar],
        pause_words: Vec<String>,
    ) -> Self {
        let calendars = calendars.iter().map(|each| (each.clone(), Loaded::default())).collect();
        Self {
            library,
            clock,
            calendars,
            pause_words,
            agenda: SharedAgenda::default(),
            named_through: Revision::default(),
        }
    }

    /// Reads the files that have changed, and names what is new. A calendar that fails does not stop the others.
    pub fn catch_up(&mut self) -> Result<()> {
        let (mut has_changed, mut outcome) = (false, Ok(()));
        for (calendar, loaded) in &mut self.calendars {
            match reload(calendar, loaded, &*self.clock) {
                Ok(is_new) => has_changed |= is_new,
                // The download reports why it has not brought a first copy.
                Err(_) if calendar.download.is_some() && !calendar.file.exists() => {}
                Err(cause) => outcome = Err(Error::io(format!("read {}", calendar.name))(cause)),
            }
        }
        if has_changed {
            let events = self.calendars.iter().flat_map(|(_, loaded)| loaded.events.clone()).collect();
            *self.agenda.0.lock() = Arc::new(Agenda::new(events, &self.pause_words));
            self.named_through = Revision::default();
        }
        self.name_conversations().and(outcome)
    }

    fn name_conversations(&mut self) -> Result<()> {
        let agenda = self.agenda.get();
        let is_complete =
            self.calendars.iter().all(|(_, loaded)| loaded.version.is_some() && loaded.defect.is_none());
        let is_outdated = |memory: &Memory| {
            let Some(Digest { title, .. }) = memory.digest.as_ref().filter(|_| !memory.is_media) else {
                return false;
            };
            match (agenda.event_of(&(memory.started..memory.ended)), title.origin) {
                (_, Origin::User | Origin::Import) => false,
                (Some(event), origin) => {
                    origin != Origin::Calendar
                        || title.text != event.title
                        || memory.tags.invited != event.invited
                }
                (None, origin) => {
                    origin == Origin::Calendar && is_complete && memory.ended > self.clock.now() - RECENT
                }
            }
        };
        let (revision, changed) = self.library.read(|store| -> Result<_> {
            Ok((store.revision()?, store.own_finished_since(self.named_through)?))
        })?;
        for memory in changed.iter().filter(|memory| is_outdated(memory)) {
            // The user may have given it a title meanwhile.
            self.library.write(|store| match store.memory(memory.key)?.filter(is_outdated) {
                Some(memory) => name(store, &memory, agenda.event_of(&(memory.started..memory.ended))),
                None => Ok(()),
            })?;
        }
        self.named_through = revision;
        Ok(())
    }
}

/// Returns whether there was anything new to read.
fn reload(calendar: &Calendar, loaded: &mut Loaded, clock: &dyn Clock) -> io::Result<bool> {
    let version = Some((calendar.file.metadata()?.modified()?, clock.now() / DAY));
    let is_new = version != loaded.version;
    if is_new {
        let mut file = Vec::new();
        File::open(&calendar.file)?.take(MAX_CALENDAR_BYTES).read_to_end(&mut file)?;
        let read = events(&file, &clock.zone(), clock.now() + LOOK_AHEAD);
        loaded.defect = read.map(|events| loaded.events = events).err();
        loaded.version = version;
    }
    loaded.defect.map_or(Ok(is_new), |defect| Err(io::Error::other(defect)))
}

fn name(store: &Writer, memory: &Memory, event: Option<&Event>) -> Result<()> {
    let Some(digest) = memory.digest.clone() else { return Ok(()) };
    let title = match event {
        Some(event) => Caption { text: event.title.clone(), origin: Origin::Calendar },
        None => Digest::of(&store.all_lines(memory.key)?, &memory.owner_label()).title,
    };
    store.set_invited(memory.key, event.map_or(&[], |event| &event.invited))?;
    set_digest(store, memory, &Digest { title, ..digest })
}

/// Fetches each calendar that is an address. A reply that is no calendar leaves the earlier copy as it is.
pub(crate) fn download_all(calendars: &[Calendar], clock: &dyn Clock) -> Result<(), Fault> {
    let mut outcome = Ok(());
    for Calendar { name, file, download } in calendars {
        let Some(download) = download else { continue };
        let saved = download().and_then(|contents| {
            events(&contents, &clock.zone(), clock.now()).map_err(|cause| Fault(cause.to_owned()))?;
            replace_file(file, &contents).map_err(|error| Fault(format!("cannot save it: {error}")))
        });
        outcome = outcome.and(saved.map_err(|fault| Fault(format!("{name}: {fault}"))));
    }
    outcome
}

/// Deletes the copies of the calendars that are no longer set.
pub(crate) fn remove_other_copies(folder: &Path, calendars: &[Calendar]) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if calendars.iter().all(|calendar| calendar.file != entry.path()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
