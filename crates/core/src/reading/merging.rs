//! Puts a reading in the place of an earlier reading of the same lines. Ids and the user's word stay.

use super::checks::Reading;
use crate::model::commitment::{Commitment, Origin, State, Update};
use crate::model::inferred::Inferred;
use crate::model::memory::Line;
use crate::model::statement::Statement;

impl Reading {
    /// `stored` is what had been inferred from the memory so far, and `lines` are those that were read.
    pub fn merged_into(self, mut stored: Inferred, lines: &[Line]) -> Inferred {
        let was_read = |number: u32| self.lines.contains(&number);
        stored.read_through = *self.lines.end();

        let earlier = stored.statements.extract_if(.., |each| was_read(each.first_line())).collect();
        stored.statements.extend(merged_statements(earlier, self.statements));
        stored.statements.sort_by_key(Statement::first_line);

        stored.other_names.retain(|each| !was_read(each.line));
        stored.other_names.extend(self.other_names);
        stored.other_names.sort_by_key(|each| each.line);

        let mut earlier: Vec<Commitment> =
            stored.commitments.extract_if(.., |each| was_read(each.line)).collect();
        for new in self.commitments {
            stored.commitments.push(match take_same(&mut earlier, &new, lines) {
                Some(Commitment { id, request, due, to, user_state, user_due, .. }) => {
                    let request = request.filter(|request| request.line < new.line);
                    Commitment {
                        id,
                        request,
                        due: new.due.or(due),
                        to: new.to.or(to),
                        user_state,
                        user_due,
                        ..new
                    }
                }
                None => new,
            });
        }
        stored.updates.retain(|each| !was_read(each.line));
        for old in &earlier {
            // A line that repeats or moves an earlier commitment sounds like a new one to the rules.
            let is_repeat =
                old.origin == Origin::Rules && self.updates.iter().any(|update| update.line == old.line);
            if is_repeat || self.not_commitments.contains(&old.line) {
                stored.updates.push(Update {
                    commitment: old.id.clone(),
                    line: old.line,
                    state: State::Dismissed,
                    due: None,
                });
            }
        }
        stored.updates.extend(self.updates);
        stored.updates.sort_by_key(|each| each.line);
        stored.commitments.extend(earlier);
        stored.commitments.sort_by_key(|each| each.line);
        stored
    }
}

/// Takes from `earlier` the commitment that `new` is a new reading of: the one in its line, or in the same speaker's
/// line beside it.
fn take_same(earlier: &mut Vec<Commitment>, new: &Commitment, lines: &[Line]) -> Option<Commitment> {
    let speaker =
        |number| lines.iter().find(|line| line.number == number).map(|line| (line.speaker(), &line.person));
    let is_beside =
        |old: &Commitment| old.line.abs_diff(new.line) == 1 && speaker(old.line) == speaker(new.line);
    let index =
        earlier.iter().position(|old| old.line == new.line).or_else(|| earlier.iter().position(is_beside))?;
    Some(earlier.remove(index))
}

fn merged_statements(mut earlier: Vec<Statement>, read: Vec<Statement>) -> Vec<Statement> {
    let mut merged = Vec::new();
    for new in read {
        let shares_a_line = |old: &Statement| old.lines.iter().any(|number| new.lines.contains(number));
        let same = earlier
            .iter()
            .position(|old| old.text == new.text)
            .or_else(|| earlier.iter().position(shares_a_line));
        merged.push(match same.map(|index| earlier.remove(index)) {
            Some(old) if old.rejected => old,
            Some(old) if new.matter_id.is_empty() => {
                Statement { id: old.id, matter_id: old.matter_id, ..new }
            }
            Some(old) => Statement { id: old.id, ..new },
            None => new,
        });
    }
    // Later statements may rest on those that are left, so they stay, without their words and outside their matters.
    for mut old in earlier {
        old.erase();
        old.matter_id.clear();
        merged.push(old);
    }
    merged
}
