//! One commitment, and what follows from its lines: when it is due, and to whom it was made.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::model::memory::{Line, Memory, OwnerPresence, Speaker};
use crate::text::sentences;
use crate::time::spoken::due_date;

/// Some words of a line, exactly as the line has them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub line: u32,
    pub words: String,
}

/// Something that a speaker said they would do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commitment {
    /// The line in which it was made, cut to the sentences that make it. Only its mark says who made it.
    pub promise: Line,
    /// The request that it accepts, cut in the same way.
    pub request: Option<Line>,
}

impl Commitment {
    /// The last day on which it can be kept, if one was named.
    pub fn due(&self, zone: &TimeZone) -> Option<Date> {
        // In "Can you do it today?" "Sure, I'll do it tomorrow", the reply has the last word.
        let lines = [Some(&self.promise), self.request.as_ref()].into_iter().flatten();
        lines
            .flat_map(|line| sentences(&line.text).into_iter().map(move |sentence| (sentence, line.start)))
            .find_map(|(sentence, spoken)| due_date(sentence, spoken, zone))
    }

    /// To whom it was made: the one who asked, or the only other person who is known to have been there.
    pub fn made_to(&self, memory: &Memory) -> Option<String> {
        if let Some(request) = &self.request {
            if request.speaker() == Some(Speaker::Me) {
                return Some(memory.owner_label());
            }
            if let Some(name) = request.other_person() {
                return Some(name.to_owned());
            }
        }
        let owner_label = memory.owner_label();
        let others: Vec<&String> = memory.people.iter().filter(|name| **name != owner_label).collect();
        match (self.promise.speaker()?, &others[..]) {
            (Speaker::Me, [only]) => Some((*only).clone()),
            (Speaker::Others, [_]) if memory.owner > OwnerPresence::NoLine && self.request.is_none() => {
                Some(owner_label)
            }
            _ => None,
        }
    }
}
