//! The arguments of the commands that read or write files.

use std::path::PathBuf;

use clap::Args;

use super::values::{LineList, Period};

#[derive(Args)]
pub struct Import {
    /// The files to import, or folders of them
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// When the audio or the transcript began. Several audio files follow one another from this time
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,
    /// Overwrite a memory that has the same id, and transcribe a known audio file again
    #[arg(long)]
    pub replace: bool,
    /// Your name in a transcript. Those lines are marked Me, and the other speakers' lines Others
    #[arg(long, value_name = "NAME")]
    pub me: Option<String>,
    /// Show the start, the people and the first lines of each file, and store nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Export {
    /// Export only the memory with this id
    #[arg(value_name = "ID")]
    pub memory_id: Option<String>,
    #[command(flatten)]
    pub period: Period,
    /// The format to print. Only records keep everything
    #[arg(long, default_value = "records", value_parser = ["records", "markdown", "srt"])]
    pub format: String,
}

#[derive(Args)]
pub struct Share {
    /// The memory's id
    #[arg(value_name = "ID")]
    pub memory_id: String,
    /// The name that the receiver knows you by. Your lines are marked with it
    #[arg(long = "as", value_name = "NAME")]
    pub name: String,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Share only these lines: 12, 12-30, 12-, -30, or a list such as 1-4,8-11
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    pub lines: Option<LineList>,
}

#[derive(Args)]
pub struct Backup {
    /// The file to write. It must be outside Earmark's home
    pub file: PathBuf,
    /// Also write the kept audio and the settings, to move to another computer
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct Restore {
    /// A file that `earmark backup` wrote
    pub file: PathBuf,
    /// Overwrite the database that this home has now
    #[arg(long)]
    pub replace: bool,
    /// Also bring back what you have forgotten since the backup was made
    #[arg(long)]
    pub bring_back_forgotten: bool,
}
