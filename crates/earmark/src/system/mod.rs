//! The computer around Earmark: its files, clock, signals and other programs.

pub mod assistants;
pub mod audio_file_time;
pub mod calendars;
pub mod clock;
pub mod desktop;
pub mod file_contents;
pub mod home;
pub mod home_archive;
pub mod power;
pub mod program;
pub mod service_manager;
pub mod signals;
pub mod whole_file;
