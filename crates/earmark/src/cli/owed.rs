//! The arguments of the commands about what is true now, and what is owed.

use clap::{Args, Subcommand};

use super::help;
use super::values::Period;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Commitments {
    #[command(subcommand)]
    pub action: Option<CommitmentAction>,
    #[command(flatten)]
    pub period: Period,
    /// Keep to the conversations in which this person took part
    #[arg(long, value_name = "NAME")]
    pub with: Vec<String>,
    /// List those in this state. A dismissed one never was a commitment, so all leaves it out
    #[arg(long, default_value = "open", value_parser = ["open", "done", "cancelled", "dismissed", "all"])]
    pub state: String,
}

#[derive(Subcommand)]
pub enum CommitmentAction {
    /// Say that it is done
    #[command(after_help = help::COMMITMENTS_DONE)]
    Done(CommitmentId),
    /// Say that it was called off
    #[command(after_help = help::COMMITMENTS_CANCEL)]
    Cancel(CommitmentId),
    /// Say that it is still open
    #[command(after_help = help::COMMITMENTS_REOPEN)]
    Reopen(CommitmentId),
    /// Say that it never was a commitment
    #[command(after_help = help::COMMITMENTS_DISMISS)]
    Dismiss(CommitmentId),
    /// Change its date
    #[command(after_help = help::COMMITMENTS_DUE)]
    Due {
        #[command(flatten)]
        commitment: CommitmentId,
        /// A date, words such as "next Friday", or none
        #[arg(value_name = "DATE", required = true)]
        due: Vec<String>,
    },
    /// Add one of your own
    #[command(after_help = help::COMMITMENTS_ADD)]
    Add {
        /// What you are to do. A day in it becomes its date
        #[arg(required = true)]
        text: Vec<String>,
        /// Who it is owed to
        #[arg(long, value_name = "NAME")]
        to: Option<String>,
        /// Its date, if the text names none
        #[arg(long, value_name = "DATE")]
        due: Option<String>,
    },
}

#[derive(Args)]
pub struct CommitmentId {
    /// The commitment's id, as `earmark commitments` shows it
    pub id: String,
}

#[derive(Args)]
pub struct Read {
    /// Read this memory again. Without it, all that is unread is read
    #[arg(value_name = "ID")]
    pub memory_id: Option<String>,
    /// Say how much would be sent, and send nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Statements {
    /// List the statements of this memory
    #[arg(value_name = "ID")]
    pub memory_id: Option<String>,
    /// List all statements on the matter of this one, from the first to the latest
    #[arg(long, value_name = "STATEMENT")]
    pub history: Option<String>,
    /// Take this statement out, because it is wrong
    #[arg(long, value_name = "STATEMENT")]
    pub reject: Option<String>,
}
