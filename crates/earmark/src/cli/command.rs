//! The list of commands.

use clap::{Parser, Subcommand};

use super::{agents, capture, corrections, files, help, installation, memories, owed, voices};

/// Earmark is a private memory for spoken life. It listens, transcribes, and finds what was said.
#[derive(Parser)]
#[command(version, bin_name = "earmark", after_help = help::OVERVIEW)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Keep the data, the settings and the socket in this folder
    #[arg(long, global = true, env = "EARMARK_HOME", hide_env_values = true, value_name = "FOLDER")]
    #[arg(display_order = 100)]
    pub home: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set up the models, the microphone, your voice and an assistant
    #[command(after_help = help::SETUP)]
    Setup,
    /// Start the daemon, which listens and answers the other commands
    #[command(after_help = help::RUN)]
    Run(capture::Run),
    /// Open Earmark's page in your browser
    #[command(after_help = help::UI)]
    Ui {
        /// Print the page's address, and do not open a browser
        #[arg(long)]
        no_open: bool,
        /// Close the page, and lock out every browser that was let in
        #[arg(long, conflicts_with = "no_open")]
        revoke: bool,
    },
    /// Follow the live transcript in the terminal
    #[command(after_help = help::WATCH)]
    Watch,
    /// Check the installation, and say how to fix each problem
    #[command(after_help = help::DOCTOR)]
    Doctor,
    /// Show whether Earmark is listening, and the state of its models and disk
    #[command(after_help = help::STATUS)]
    Status,
    /// Teach Earmark your voice, or another person's
    #[command(after_help = help::ENROLL)]
    Enroll(voices::Enroll),
    /// List the voices that Earmark knows, or remove one
    #[command(after_help = help::PROFILES)]
    Profiles {
        #[command(subcommand)]
        action: Option<voices::Profiles>,
    },
    /// List, name, rename or remove the people you talk with
    #[command(after_help = help::PEOPLE)]
    People {
        #[command(subcommand)]
        action: Option<voices::People>,
    },
    /// Correct who spoke a line
    #[command(after_help = help::MARK)]
    Mark(voices::Mark),
    /// Hear what was really said, from kept audio
    #[command(after_help = help::PLAY)]
    Play(corrections::Play),
    /// Transcribe kept audio again now, with a larger model
    #[command(after_help = help::REFINE)]
    Refine(corrections::Refine),
    /// Correct the words of a line, or a misheard name everywhere
    #[command(after_help = help::CORRECT)]
    Correct(corrections::Correct),
    /// List or remove the spellings that Earmark has learnt
    #[command(after_help = help::SPELLINGS)]
    Spellings {
        #[command(subcommand)]
        action: Option<corrections::Spellings>,
    },
    /// Part two conversations that ran together
    #[command(after_help = help::SPLIT)]
    Split(corrections::Split),
    /// Take back the last correction, mark, naming or split
    #[command(after_help = help::UNDO)]
    Undo,
    /// Change a memory's title
    #[command(after_help = help::RETITLE)]
    Retitle(memories::Retitle),
    /// Add audio files, transcripts or a shared memory
    #[command(after_help = help::IMPORT)]
    Import(files::Import),
    /// Print your memories as records, Markdown or subtitles
    #[command(after_help = help::EXPORT)]
    Export(files::Export),
    /// Write one memory to a file that someone else can import
    #[command(after_help = help::SHARE)]
    Share(files::Share),
    /// Show today's memories and the conversation that is going on now
    #[command(after_help = help::CONTEXT)]
    Context,
    /// List memories, newest first
    #[command(after_help = help::LIST)]
    List(memories::List),
    /// Find the memories about a topic
    #[command(after_help = help::SEARCH)]
    Search(memories::Search),
    /// Read the lines of one memory, a page at a time
    #[command(after_help = help::TRANSCRIPT)]
    Transcript(memories::Transcript),
    /// Answer a question from your memories, through your language model
    #[command(after_help = help::ASK)]
    Ask {
        /// A question, in any language
        #[arg(required = true)]
        question: Vec<String>,
    },
    /// Have your language model read what is unread, now
    #[command(after_help = help::READ)]
    Read(owed::Read),
    /// List what a reader has inferred from a memory, or reject a statement
    #[command(after_help = help::STATEMENTS)]
    Statements(owed::Statements),
    /// List what you owe and what is owed to you, or tick one off
    #[command(after_help = help::COMMITMENTS)]
    Commitments(owed::Commitments),
    /// Print a review of one week as a Markdown note
    #[command(after_help = help::WEEK)]
    Week {
        /// A date in that week, or a word such as last_week [default: this week]
        date: Option<String>,
    },
    /// Print one day as a Markdown note
    #[command(after_help = help::DAY)]
    Day {
        /// A date, or a word such as yesterday [default: today]
        date: Option<String>,
    },
    /// Save a written note
    #[command(after_help = help::NOTE)]
    Note(agents::Note),
    /// Find recordings and notes by topic, person, place and time
    #[command(after_help = help::QUERY)]
    Query(Box<agents::Query>),
    /// Collect the excerpts that best answer a question, within a size limit
    #[command(after_help = help::RECALL)]
    Recall(agents::Recall),
    /// Set or show where you are
    #[command(after_help = help::PLACE)]
    Place(memories::Place),
    /// Change the details of a memory or a note, such as its place, people or summary
    #[command(after_help = help::EDIT)]
    Edit(memories::Edit),
    /// Finish the ongoing memory now
    #[command(after_help = help::END)]
    End,
    /// Stop listening, and release the microphone
    #[command(after_help = help::PAUSE)]
    Pause(capture::Pause),
    /// Listen again after a pause, or during quiet hours
    #[command(after_help = help::RESUME)]
    Resume,
    /// Delete a memory, some of its lines, or the last few minutes
    #[command(after_help = help::FORGET)]
    Forget(memories::Forget),
    /// Save a copy of the database to a file
    #[command(after_help = help::BACKUP)]
    Backup(files::Backup),
    /// Restore the database from a backup
    #[command(after_help = help::RESTORE)]
    Restore(files::Restore),
    /// List the microphones
    #[command(after_help = help::DEVICES)]
    Devices,
    /// Send audio to a daemon, on this computer or another
    #[command(after_help = help::SEND)]
    Send(capture::SendAudio),
    /// List, redate or delete the audio that waits to be sent
    #[command(after_help = help::OUTBOX)]
    Outbox {
        #[command(subcommand)]
        action: Option<capture::Outbox>,
    },
    /// List, create or revoke the tokens that other devices connect with
    #[command(after_help = help::TOKENS)]
    Tokens {
        #[command(subcommand)]
        action: Option<installation::Tokens>,
    },
    /// Let an assistant read your memories, over MCP
    #[command(after_help = help::MCP)]
    Mcp(installation::Mcp),
    /// List, download or remove models
    #[command(after_help = help::MODELS)]
    Models {
        #[command(subcommand)]
        action: Option<installation::Models>,
    },
    /// Start the daemon each time that you log in
    #[command(subcommand, after_help = help::SERVICE)]
    Service(installation::Service),
    /// Print a script that completes Earmark's commands in your shell
    #[command(after_help = help::COMPLETIONS)]
    Completions {
        /// The shell that you use
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// Whether an argument that the daemon calls invalid gives the exit code for wrong usage. The other
    /// commands also send what a file or the database holds, so for them it is an ordinary failure.
    pub fn invalid_argument_is_wrong_usage(&self) -> bool {
        matches!(
            self,
            Self::List(_)
                | Self::Search(_)
                | Self::Transcript(_)
                | Self::Commitments(_)
                | Self::Day { .. }
                | Self::Week { .. }
                | Self::Ask { .. }
                | Self::Note(_)
                | Self::Query(_)
                | Self::Recall(_)
                | Self::Export(_)
                | Self::Place(_)
                | Self::Edit(_)
                | Self::Tokens { action: Some(installation::Tokens::Create { .. }) }
        )
    }

    /// Whether the command runs until it is stopped, so that its log needs times.
    pub fn is_long_running(&self) -> bool {
        matches!(self, Self::Run(_) | Self::Send(_))
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn commands_under(command: &clap::Command) -> Vec<&clap::Command> {
        let mut commands = vec![command];
        commands.extend(command.get_subcommands().flat_map(commands_under));
        commands
    }

    /// Splits an example as a shell would, and drops its comment and redirection.
    fn arguments_of(example: &str) -> Vec<&str> {
        let command = example.split("  #").next().unwrap().split(" > ").next().unwrap();
        let mut arguments = Vec::new();
        for (index, part) in command.split('\'').enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                arguments.push(part);
            } else {
                arguments.extend(part.split_whitespace());
            }
        }
        arguments
    }

    #[test]
    fn every_command_has_examples_and_each_of_them_parses() {
        for command in commands_under(&Cli::command()) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<&str> = help.lines().filter(|line| line.starts_with("  earmark ")).collect();
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                if let Err(error) = Cli::try_parse_from(arguments_of(example)) {
                    assert_eq!(error.kind(), clap::error::ErrorKind::DisplayHelp, "{example}: {error}");
                }
            }
        }
    }

    #[test]
    fn every_argument_is_described() {
        for command in commands_under(&Cli::command()) {
            for argument in command.get_arguments() {
                assert!(argument.get_help().is_some(), "{} of {}", argument.get_id(), command.get_name());
            }
        }
    }
}
