//! The arguments of the commands about who is speaking.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::help;
use super::values::not_blank;

#[derive(Args)]
pub struct Enroll {
    /// Audio files in which only that person speaks. Without any, Earmark records from the microphone
    pub files: Vec<PathBuf>,
    /// Whose voice it is, if it is not yours
    #[arg(long, value_parser = not_blank)]
    pub name: Option<String>,
    /// Delete this person's earlier enrolments
    #[arg(long)]
    pub replace: bool,
    /// Record from the microphone with this name, or part of it
    #[arg(long, value_name = "NAME", conflicts_with = "files")]
    pub device: Option<String>,
    /// Record for this many seconds, from 4 to 300
    #[arg(long, default_value_t = 20, conflicts_with = "files")]
    #[arg(value_parser = clap::value_parser!(u16).range(4..=300))]
    pub seconds: u16,
    /// Do not ask first when the voice does not sound like this person's earlier enrolments
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum Profiles {
    /// Show whose voices are enrolled (the default)
    #[command(after_help = help::PROFILES_LIST)]
    List,
    /// Delete a person's voice
    #[command(after_help = help::PROFILES_REMOVE)]
    Remove {
        /// The person's name, or Me for your own voice
        #[arg(value_parser = not_blank)]
        name: String,
        /// Delete only the enrolment with this number, as `earmark profiles` shows it
        #[arg(long, value_name = "N")]
        enrolment: Option<u32>,
    },
}

#[derive(Subcommand)]
pub enum People {
    /// Show the known people, and the voices that keep coming back without a name (the default)
    #[command(after_help = help::PEOPLE_LIST)]
    List,
    /// Show what you may want to know before you meet someone
    #[command(after_help = help::PEOPLE_SHOW)]
    Show {
        /// Any of their names
        name: String,
    },
    /// Add another name by which a person is found, such as Dad
    #[command(after_help = help::PEOPLE_ALIAS)]
    Alias {
        /// The name that they are known by
        name: String,
        /// Their other name
        #[arg(value_name = "OTHER")]
        other_name: String,
        /// Remove that other name
        #[arg(long)]
        remove: bool,
    },
    /// Give one of those voices a name, in the past and from now on
    #[command(after_help = help::PEOPLE_NAME)]
    Name {
        /// The voice's id, as `earmark people` shows it
        voice: String,
        /// The person's name, or Me if it is your own voice
        name: String,
    },
    /// Change a person's name everywhere
    #[command(after_help = help::PEOPLE_RENAME)]
    Rename {
        /// The name that they have now
        #[arg(value_name = "OLD")]
        name: String,
        /// Their new name
        #[arg(value_name = "NEW")]
        new_name: String,
    },
    /// Never record this person: leave out all speech that may be in their voice
    #[command(after_help = help::PEOPLE_IGNORE)]
    Ignore {
        /// The name under which their voice is known
        name: String,
        /// Record them again
        #[arg(long)]
        stop: bool,
    },
    /// Delete a person's voice, and take their name off all memories
    #[command(after_help = help::PEOPLE_REMOVE)]
    Remove {
        /// The person's name
        name: String,
    },
}

#[derive(Args)]
pub struct Mark {
    /// The memory's id
    #[arg(value_name = "ID")]
    pub memory_id: String,
    /// The line's number
    pub line: u32,
    /// Who spoke the line
    #[arg(value_parser = ["me", "others", "unknown"], ignore_case = true)]
    pub speaker: String,
    /// Also learn the voice from this line, and mark other lines by it
    #[arg(long)]
    pub teach: bool,
    /// Whose line it is. Use it with others
    #[arg(long, value_parser = not_blank)]
    pub name: Option<String>,
}
