//! Keeps the daily and weekly notes in a folder up to date, and takes the user's ticks from them.

mod files;
mod periods;
mod updating;

pub(crate) use updating::NotesFolder;
