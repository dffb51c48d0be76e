//! The arguments of the commands that check and correct what was heard.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::help;
use super::values::{LineList, not_blank};

#[derive(Args)]
pub struct Play {
    /// The memory's id
    #[arg(value_name = "ID")]
    pub memory_id: String,
    /// Play only these lines: 12, 12-30, 12-, -30, or a list such as 1-4,8-11
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    pub lines: Option<LineList>,
    /// Write the audio to this WAV file, and do not play it
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Do not mute Earmark meanwhile. Use headphones, or it stores what you play as new speech
    #[arg(long, conflicts_with = "out")]
    pub keep_listening: bool,
}

#[derive(Args)]
pub struct Refine {
    /// Hear only the memory with this id again
    #[arg(value_name = "ID", value_parser = not_blank)]
    pub memory_id: Option<String>,
}

#[derive(Args)]
#[command(
    override_usage = "earmark correct <ID> <LINE> <TEXT>...\n       earmark correct --from <WORDS> --to <WORDS> [ID] [OPTIONS]"
)]
pub struct Correct {
    /// The memory's id. With --from, leave it out to correct all of your memories
    #[arg(value_name = "ID", required_unless_present = "misheard", value_parser = not_blank)]
    pub memory_id: Option<String>,
    /// The line's number
    #[arg(required_unless_present = "misheard", conflicts_with = "misheard")]
    pub line: Option<u32>,
    /// What was really said in that line
    #[arg(required_unless_present = "misheard")]
    pub text: Vec<String>,
    /// The misheard name or words
    #[arg(long = "from", value_name = "WORDS", requires = "right")]
    pub misheard: Option<String>,
    /// Their right spelling
    #[arg(long = "to", value_name = "WORDS", requires = "misheard")]
    pub right: Option<String>,
    /// Spell it so in new lines too, even for one memory, an everyday word, or words that no line has
    #[arg(long, requires = "misheard", conflicts_with = "no_learn")]
    pub learn: bool,
    /// Do not learn the spelling for new lines
    #[arg(long, requires = "misheard")]
    pub no_learn: bool,
    /// Do not ask first. Without an ID, this also learns the spelling of a name that it has corrected
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum Spellings {
    /// Show the learnt spellings (the default)
    #[command(after_help = help::SPELLINGS_LIST)]
    List,
    /// Stop using a learnt spelling
    #[command(after_help = help::SPELLINGS_REMOVE)]
    Remove {
        /// The misheard words, or the right ones
        #[arg(value_parser = not_blank)]
        words: String,
    },
}

#[derive(Args)]
pub struct Split {
    /// The memory's id
    #[arg(value_name = "ID")]
    pub memory_id: String,
    /// The number of the line at which the second conversation begins
    pub line: u32,
}
