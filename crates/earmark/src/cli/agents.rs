//! The arguments of the agent tools: `note`, `query` and `recall`.

use clap::Args;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Note {
    /// The text to save, or - to read it from standard input
    #[arg(required = true)]
    pub text: Vec<String>,
    /// What kind of note it is: observation, reflection, plan, goal, or turn for one turn of a chat
    #[arg(long, default_value = "observation")]
    pub kind: String,
    /// How important it is, from 1 to 10 [default: 5]
    #[arg(long, value_name = "N")]
    pub importance: Option<i32>,
    /// When it happened [default: now]
    #[arg(long, value_name = "TIME")]
    pub happened_at: Option<String>,
    /// A person who was present. Repeat the flag for more
    #[arg(long, value_name = "NAME")]
    pub with: Vec<String>,
    /// Who did it or said it. Write Me for yourself
    #[arg(long, value_name = "NAME")]
    pub actor: Option<String>,
    /// A person or a thing that the note is about. Repeat the flag for more
    #[arg(long, value_name = "NAME")]
    pub about: Vec<String>,
    /// Where it happened, such as Seoul/Gangnam/Office, or here for the current place
    #[arg(long, value_name = "PATH")]
    pub place: Option<String>,
    /// The project that the note belongs to [default: global]
    #[arg(long)]
    pub scope: Option<String>,
    /// The app and the conversation that the note comes from. A turn needs it
    #[arg(long)]
    pub source: Option<String>,
    /// Who wrote the turn: user or assistant
    #[arg(long)]
    pub role: Option<String>,
    /// A key that makes it safe to retry. A second note with the same key is not saved
    #[arg(long)]
    pub key: Option<String>,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Query {
    /// Keywords or a question
    pub query: Vec<String>,
    /// Ask several questions, and get one ranked list. Repeat the flag up to 5 times
    #[arg(long, value_name = "QUESTION")]
    pub queries: Vec<String>,
    /// Look in what this person shared, or in what is linked to here, place:NAME or thing:NAME [default: yours]
    #[arg(long)]
    pub whose: Option<String>,
    /// Keep to a period, such as today, yesterday, this_week or last_7_days
    #[arg(long)]
    pub timeframe: Option<String>,
    /// Leave out what is before this time, in epoch milliseconds
    #[arg(long, value_name = "MS")]
    pub from_ms: Option<i64>,
    /// Leave out what is at or after this time, in epoch milliseconds
    #[arg(long, value_name = "MS")]
    pub to_ms: Option<i64>,
    /// Keep results where this person was present. If you repeat it, any one of them is enough
    #[arg(long, value_name = "NAME")]
    pub with: Vec<String>,
    /// Keep results where this person was present. If you repeat it, all of them must have been
    #[arg(long, value_name = "NAME")]
    pub with_all: Vec<String>,
    /// Keep what this person did or said. Write Me for yourself
    #[arg(long, value_name = "NAME")]
    pub actor: Option<String>,
    /// Keep results that mention this name. If you repeat it, any one of them is enough
    #[arg(long, value_name = "NAME")]
    pub about: Vec<String>,
    /// Keep results from exactly this place. Write here for the current place
    #[arg(long, value_name = "PATH")]
    pub at: Option<String>,
    /// Keep results from this place, or from any place inside it
    #[arg(long, value_name = "PATH")]
    pub within: Option<String>,
    /// Keep one kind: observation, reflection, plan, goal or turn. A recording is an observation
    #[arg(long)]
    pub kind: Option<String>,
    /// Keep one author: system for recordings, or agent for notes
    #[arg(long)]
    pub author: Option<String>,
    /// Keep results of at least this importance, from 1 to 10
    #[arg(long, value_name = "N")]
    pub min_importance: Option<i32>,
    /// Show memories, counts, commitments, or context: your goals, plans, people and places [default: memories]
    #[arg(long)]
    pub mode: Option<String>,
    /// With --mode commitments, list those in this state: open, done, cancelled, dismissed or all [default: open]
    #[arg(long)]
    pub state: Option<String>,
    /// Print formatted text, or raw JSON with ids and timestamps [default: formatted]
    #[arg(long)]
    pub format: Option<String>,
    /// Show this many results, at most 50 [default: 10]
    #[arg(long)]
    pub limit: Option<i32>,
    /// Show the next page. Pass the cursor that the previous page printed
    #[arg(long)]
    pub cursor: Option<String>,
    /// Keep results of at least this relevance, from 0 to 1 [default: chosen for each question]
    #[arg(long, value_name = "SCORE")]
    pub min_relevance: Option<f32>,
    /// Show what was saved or changed since this consumer's last --ack
    #[arg(long)]
    pub sweep: bool,
    /// Confirm that a sweep was handled, and show what follows it. Pass the cursor that it printed
    #[arg(long, value_name = "CURSOR")]
    pub ack: Option<String>,
    /// Name the program that sweeps. Earmark remembers how far each one has read [default: default]
    #[arg(long, value_name = "NAME")]
    pub consumer: Option<String>,
    /// Hide what was saved after an earlier reply. Pass the beat number that it printed
    #[arg(long, value_name = "N")]
    pub beat: Option<i64>,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Recall {
    /// The question. Without one, you get the newest excerpts
    pub query: Vec<String>,
    /// Keep the result within this many characters [default: 4000, or 24000 with --source]
    #[arg(long, value_name = "N")]
    pub max_chars: Option<i32>,
    /// Show this many excerpts, at most 50 [default: 20]
    #[arg(long)]
    pub limit: Option<i32>,
    /// Put the newest excerpts first
    #[arg(long)]
    pub recent: bool,
    /// Leave out what is before this time
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Rank what was said on this date, or in START..END, higher. Other results still appear
    #[arg(long, value_name = "WHEN")]
    pub around: Option<String>,
    /// Hide what happened after this time
    #[arg(long, value_name = "TIME")]
    pub as_of: Option<String>,
    /// Hide what was saved after this time [default: the time of --as-of]
    #[arg(long, value_name = "TIME")]
    pub knowledge_cutoff: Option<String>,
    /// Match an assistant's own turns by meaning too, and not only by their words
    #[arg(long)]
    pub about_assistant: bool,
    /// Keep to this project. Recordings are in global. Repeat the flag for more
    #[arg(long, value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// Set it to auto to get nothing when the question is not about the past [default: always]
    #[arg(long)]
    pub policy: Option<String>,
    /// Read one excerpt with the lines around it. Pass the source that was printed with it
    #[arg(long)]
    pub source: Option<String>,
}
