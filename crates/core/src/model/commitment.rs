//! Commitments as they are stored, and what later talks and the user have said about them.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::time::Millis;

/// Something that a person undertook to do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Commitment {
    /// It is empty until the commitment is stored.
    pub id: String,
    /// The line in which it was made. Only that line's mark says whether it is the user's.
    pub line: u32,
    /// The sentences that make it, as they were spoken.
    pub words: String,
    /// The request that it accepts.
    pub request: Option<Quote>,
    pub origin: Origin,
    /// What is to be done, as a reader has put it.
    pub task: Option<String>,
    /// Who a reader takes the speaker to be, where the line has no name.
    pub by: Option<String>,
    pub to: Option<String>,
    /// The last day that was named when it was made.
    pub due: Option<Date>,
    /// The user's word outranks a reader's.
    pub user_state: Option<UserState>,
    pub user_due: Option<UserDue>,
}

/// Some words of a line, exactly as the line has them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub line: u32,
    pub words: String,
}

/// Who found a commitment.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    #[default]
    Rules,
    Reader,
    User,
}

impl Origin {
    pub const NAMES: [(&str, Self); 3] =
        [("rules", Self::Rules), ("reader", Self::Reader), ("user", Self::User)];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Open,
    Done,
    Cancelled,
    /// It never was a commitment.
    Dismissed,
}

impl State {
    pub const NAMES: [(&str, Self); 4] = [
        ("open", Self::Open),
        ("done", Self::Done),
        ("cancelled", Self::Cancelled),
        ("dismissed", Self::Dismissed),
    ];
}

/// The state that the user has set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserState {
    pub state: State,
    pub said_at: Millis,
}

/// The date that the user has set. They may also have said that there is none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserDue {
    pub date: Option<Date>,
}

/// What a reader takes one line to say about a commitment. It is stored with that line, and goes with it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Update {
    /// The id of the commitment, which is mostly in an earlier memory.
    pub commitment: String,
    pub line: u32,
    /// It is `Open` where the commitment is moved or repeated.
    pub state: State,
    /// The new date, if one is named.
    #[serde(default)]
    pub due: Option<Date>,
}

impl Commitment {
    pub fn has_users_word(&self) -> bool {
        self.origin == Origin::User || self.user_state.is_some() || self.user_due.is_some()
    }
}
