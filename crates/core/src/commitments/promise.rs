//! A promise as the rules find it, and what follows from its lines: when it is due, and to whom it was made.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::model::commitment::{Commitment, Origin, Quote};
use crate::model::memory::{Line, Memory, OwnerPresence, Speaker, line_numbered};
use crate::text::sentences;
use crate::time::spoken::due_date;

/// Something that a speaker said they would do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Promise {
    /// The line in which it was made, cut to the sentences that make it. Only its mark says who made it.
    pub line: Line,
    /// The request that it accepts, cut in the same way.
    pub request: Option<Line>,
    /// It is a reminder, and is owed to nobody else.
    pub is_to_oneself: bool,
}

impl Promise {
    /// The last day on which it can be kept, if one was named.
    pub fn due(&self, zone: &TimeZone) -> Option<Date> {
        // In "Can you do it today?" "Sure, I'll do it tomorrow", the reply has the last word.
        let lines = [Some(&self.line), self.request.as_ref()].into_iter().flatten();
        lines
            .flat_map(|line| sentences(&line.text).into_iter().map(move |sentence| (sentence, line.start)))
            .find_map(|(sentence, spoken)| due_date(sentence, spoken, zone))
    }

    /// To whom it was made: the one who asked, or the only other person who is known to have been there.
    fn made_to(&self, memory: &Memory) -> Option<String> {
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
        match (self.line.speaker()?, &others[..]) {
            _ if self.is_to_oneself => None,
            (Speaker::Me, [only]) => Some((*only).clone()),
            (Speaker::Others, [_]) if memory.owner > OwnerPresence::NoLine && self.request.is_none() => {
                Some(owner_label)
            }
            _ => None,
        }
    }

    fn into_commitment(self, memory: &Memory, zone: &TimeZone) -> Commitment {
        Commitment {
            to: self.made_to(memory),
            due: self.due(zone),
            line: self.line.number,
            words: self.line.text,
            request: self.request.map(|line| Quote { line: line.number, words: line.text }),
            ..Commitment::default()
        }
    }
}

/// A memory's commitments, after the rules have `found` these promises in its `lines`.
///
/// A stored one keeps its id. It stays even if the rules no longer find it, when a reader or the user vouches for it.
pub fn with_promises(
    stored: Vec<Commitment>,
    found: Vec<Promise>,
    memory: &Memory,
    lines: &[Line],
    zone: &TimeZone,
) -> Vec<Commitment> {
    let mut found: BTreeMap<u32, Promise> =
        found.into_iter().map(|promise| (promise.line.number, promise)).collect();
    let mut commitments = Vec::new();
    for old in stored {
        let promise = found.remove(&old.line);
        if old.task.is_some() || old.origin == Origin::User {
            commitments.push(old);
            continue;
        }
        let as_stored = || {
            let line = line_numbered(lines, old.line)?;
            let line = Line { text: old.words.clone(), ..line.clone() };
            Some(Promise { line, request: None, is_to_oneself: false })
        };
        let is_vouched_for = old.origin == Origin::Reader || old.has_users_word();
        if let Some(promise) = promise.or_else(|| as_stored().filter(|_| is_vouched_for)) {
            let Commitment { id, origin, user_state, user_due, .. } = old;
            commitments.push(Commitment {
                id,
                origin,
                user_state,
                user_due,
                ..promise.into_commitment(memory, zone)
            });
        }
    }
    commitments.extend(found.into_values().map(|promise| promise.into_commitment(memory, zone)));
    commitments.sort_by_key(|commitment| commitment.line);
    commitments
}
