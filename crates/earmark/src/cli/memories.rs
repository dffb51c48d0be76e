//! The arguments of the commands that read, change or delete memories.

use clap::Args;

use super::values::{LineList, Period, duration_in_seconds, not_blank};

#[derive(Args)]
pub struct List {
    /// List the memories that are nearest to this time
    #[arg(long, value_name = "TIME")]
    pub time_center: Option<String>,
    #[command(flatten)]
    pub period: Period,
    /// Show this many memories, at most 50 [default: 10]
    #[arg(long, allow_negative_numbers = true)]
    pub limit: Option<i32>,
    /// Show the next page. Pass the cursor that the previous page printed
    #[arg(long)]
    pub cursor: Option<String>,
}

#[derive(Args)]
pub struct Search {
    /// Keywords or a question, in any language
    #[arg(required = true)]
    pub query: Vec<String>,
    /// Search your own memories, those that others shared with you, or all
    #[arg(long, default_value = "mine", value_parser = ["mine", "shared", "all"])]
    pub scope: String,
    #[command(flatten)]
    pub period: Period,
    /// Show this many memories, at most 20 [default: 5]
    #[arg(long, allow_negative_numbers = true)]
    pub limit: Option<i32>,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Transcript {
    /// The memory's id, as `earmark list` and `earmark search` show it
    #[arg(value_name = "ID")]
    pub memory_id: String,
    /// Start a few lines before this time. Give a line's time, such as 09:03:44, or a full time
    #[arg(long, value_name = "TIME")]
    pub time_anchor: Option<String>,
    /// Start at this line
    #[arg(long, value_name = "N")]
    pub line_start: Option<i32>,
    /// Stop after this line
    #[arg(long, value_name = "N")]
    pub line_end: Option<i32>,
    /// Go on inside a very long line. Pass the offset that the previous page printed
    #[arg(long, value_name = "N")]
    pub line_offset: Option<i32>,
}

#[derive(Args)]
pub struct Retitle {
    /// The memory's id
    #[arg(value_name = "ID")]
    pub memory_id: String,
    /// The new title
    #[arg(required = true)]
    pub title: Vec<String>,
}

#[derive(Args)]
pub struct Place {
    /// Where you are, such as Seoul/Gangnam/Office. Without it, the current place is shown
    #[arg(value_name = "PATH", value_parser = not_blank)]
    pub place: Option<String>,
    /// Set the place to unknown
    #[arg(long, conflicts_with = "place")]
    pub clear: bool,
}

#[derive(Args)]
pub struct Edit {
    /// The id of a memory or a note
    #[arg(value_name = "ID")]
    pub memory_id: String,
    /// Set its place to a path, to here for the current place, or to "" for unknown
    #[arg(long, value_name = "PATH")]
    pub place: Option<String>,
    /// Set its importance, from 1 to 10
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub importance: Option<i32>,
    /// Add a person who was there
    #[arg(long = "add-person", value_name = "NAME")]
    pub add_people: Vec<String>,
    /// Remove a person who was not there
    #[arg(long = "remove-person", value_name = "NAME")]
    pub remove_people: Vec<String>,
    /// Link it to a thing, such as a project or a trip
    #[arg(long = "add-thing", value_name = "NAME")]
    pub add_things: Vec<String>,
    /// Remove its link to a thing
    #[arg(long = "remove-thing", value_name = "NAME")]
    pub remove_things: Vec<String>,
    /// Write its summary yourself, or give "" to let Earmark write it again
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub summary: Option<String>,
    /// Say that it was a podcast or television
    #[arg(long, conflicts_with = "no_media")]
    pub media: bool,
    /// Say that it was real talk after all
    #[arg(long)]
    pub no_media: bool,
}

#[derive(Args)]
pub struct Forget {
    /// The id of the memory or the note to delete
    #[arg(value_name = "ID", required_unless_present_any = ["last_seconds", "person"])]
    pub memory_id: Option<String>,
    /// Delete only these lines of it: 12, 12-30, 12-, -30, or a list such as 1-4,8-11
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    pub lines: Option<LineList>,
    /// Delete everything from this much time before now, such as 10m
    #[arg(long = "last", value_name = "DURATION", value_parser = duration_in_seconds)]
    #[arg(conflicts_with_all = ["memory_id", "lines"])]
    pub last_seconds: Option<u32>,
    /// Delete every line that has this person's name, or may be in their voice
    #[arg(long, value_name = "NAME", conflicts_with_all = ["memory_id", "lines", "last_seconds"])]
    pub person: Option<String>,
    /// Also delete the notes that quote those lines
    #[arg(long)]
    pub with_notes: bool,
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
}
