//! All that rules and readers have inferred from one memory.

use serde::{Deserialize, Serialize};

use super::commitment::{Commitment, Update};
use super::statement::{OtherName, Statement};

/// Every item cites lines of that memory, and each list is in the order of those lines.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inferred {
    /// A reader has read the lines up to this number. A long memory is read in parts.
    pub read_through: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<Statement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commitments: Vec<Commitment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub updates: Vec<Update>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_names: Vec<OtherName>,
}

impl Inferred {
    /// The same with what the user has said since, as `later` has it. Both are about the same lines.
    #[must_use]
    pub fn with_users_word_from(mut self, later: Self) -> Self {
        for commitment in later.commitments.into_iter().filter(Commitment::has_users_word) {
            match self.commitments.iter_mut().find(|own| own.id == commitment.id) {
                Some(own) => (own.user_state, own.user_due) = (commitment.user_state, commitment.user_due),
                None => self.commitments.push(commitment),
            }
        }
        for rejected in later.statements.into_iter().filter(|statement| statement.rejected) {
            self.statements.retain(|own| own.id != rejected.id);
            self.statements.push(rejected);
        }
        self.commitments.sort_by_key(|commitment| commitment.line);
        self.statements.sort_by_key(Statement::first_line);
        self
    }

    /// The number of each line that an item cites, with repeats.
    pub fn cited_lines(&self) -> impl Iterator<Item = u32> {
        let requests = self.commitments.iter().filter_map(|each| each.request.as_ref());
        (self.statements.iter().flat_map(|each| each.lines.iter().copied()))
            .chain(self.commitments.iter().map(|each| each.line))
            .chain(requests.map(|each| each.line))
            .chain(self.updates.iter().map(|each| each.line))
            .chain(self.other_names.iter().map(|each| each.line))
    }
}
