//! A commitment as it stands now, after all that later talks and the user have said about it.

use std::cmp::Reverse;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::model::commitment::{Commitment, Origin, State, Update};
use crate::model::ids::MemoryKey;
use crate::model::memory::{Line, ME, Speaker};
use crate::text::mentions;
use crate::time::Millis;

/// A line, with the memory that it is in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Citation {
    pub memory: MemoryKey,
    pub memory_id: String,
    pub line: Line,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tracked {
    pub stored: Commitment,
    pub made_in: Citation,
    /// It is in a memory that someone else shared, where `Me` is the sharer.
    pub is_shared: bool,
    pub state: State,
    pub due: Option<Date>,
    /// When it stopped being open.
    pub settled_at: Option<Millis>,
    /// The line from which a reader inferred that it is no longer open. It is `None` if the user set the state.
    pub settled_in: Option<Citation>,
    /// The line from which a reader inferred the present date.
    pub moved_in: Option<Citation>,
}

/// The lists in which commitments are shown, in their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Side {
    OwedByUser,
    /// Another person made it to the user, or to nobody whom they named.
    OwedToUser,
    BetweenOthers,
    UnknownSpeaker,
}

impl Side {
    pub const NAMES: [(&str, Self); 4] = [
        ("owed_by_me", Self::OwedByUser),
        ("owed_to_me", Self::OwedToUser),
        ("between_others", Self::BetweenOthers),
        ("unknown_speaker", Self::UnknownSpeaker),
    ];
}

/// A place in a list of commitments: by side, then the earliest date, and then the newest of those without one.
pub type ListPosition = (Side, Date, Reverse<Millis>, String);

impl Tracked {
    /// `updates` come in the order spoken.
    pub fn new(
        stored: Commitment,
        made_in: Citation,
        is_shared: bool,
        updates: Vec<(Update, Citation)>,
    ) -> Self {
        let (mut state, mut due, mut settled_in, mut moved_in) = (State::Open, stored.due, None, None);
        for (update, citation) in updates {
            if update.due.is_some() && update.due != due {
                (due, moved_in) = (update.due, Some(citation.clone()));
            }
            // A user who has set its date has confirmed that it is a commitment.
            let is_overruled = update.state == State::Dismissed && stored.has_users_word();
            if state != State::Dismissed && !is_overruled {
                state = update.state;
                settled_in = if state == State::Open { None } else { Some(citation) };
            }
        }
        let mut settled_at = settled_in.as_ref().map(|citation: &Citation| citation.line.start);
        if let Some(users) = stored.user_state {
            (state, settled_in) = (users.state, None);
            settled_at = if state == State::Open { None } else { Some(users.said_at) };
        }
        if let Some(users) = stored.user_due {
            (due, moved_in) = (users.date, None);
        }
        Self { stored, made_in, is_shared, state, due, settled_at, settled_in, moved_in }
    }

    /// Who made it, as far as the mark shows. In a shared memory `Me` is the sharer.
    pub fn speaker(&self) -> Option<Speaker> {
        if self.stored.origin == Origin::User { Some(Speaker::Me) } else { self.made_in.line.speaker() }
    }

    pub fn side(&self) -> Side {
        match self.speaker() {
            None => Side::UnknownSpeaker,
            // Nothing shows that the user took part in a shared memory.
            Some(_) if self.is_shared => Side::BetweenOthers,
            Some(Speaker::Me) => Side::OwedByUser,
            Some(Speaker::Others) if self.stored.to.as_ref().is_none_or(|name| name == ME) => {
                Side::OwedToUser
            }
            Some(Speaker::Others) => Side::BetweenOthers,
        }
    }

    /// The name of the other person who made it, from the line or else from a reader.
    pub fn person(&self) -> Option<&str> {
        if self.speaker() == Some(Speaker::Me) {
            return None;
        }
        self.made_in.line.person.as_deref().or(self.stored.by.as_deref())
    }

    /// Who made it, in words for a person or a model.
    pub fn maker(&self) -> &str {
        match (self.side(), self.person()) {
            (Side::OwedByUser, _) => ME,
            (_, Some(name)) => name,
            (Side::OwedToUser | Side::BetweenOthers, None) => "Someone else",
            (Side::UnknownSpeaker, None) => "Unknown speaker",
        }
    }

    pub fn is_made_to(&self, names: &[String]) -> bool {
        self.stored.to.as_deref().is_some_and(|name| names.iter().any(|each| mentions(name, each)))
    }

    pub fn is_made_by(&self, names: &[String]) -> bool {
        self.person().is_some_and(|name| names.iter().any(|each| mentions(name, each)))
    }

    pub fn is_overdue(&self, today: Date) -> bool {
        self.state == State::Open && self.due.is_some_and(|due| due < today)
    }

    pub fn position(&self) -> ListPosition {
        (self.side(), self.due.unwrap_or(Date::MAX), Reverse(self.made_in.line.start), self.stored.id.clone())
    }

    /// Its line, cut to the words that make it.
    pub fn promise(&self) -> Line {
        Line { text: self.stored.words.clone(), ..self.made_in.line.clone() }
    }
}
