//! Checks a new commitment, and a change to an open one.

use jiff::civil::Date;

use super::{Checked, Checker, MAX_SENTENCE_WIDTH};
use crate::model::commitment::{Commitment, Origin, State, Update};
use crate::model::memory::{Line, ME, Speaker, line_numbered};
use crate::reading::evidence::Evidence;
use crate::reading::reply::{ClaimedCommitment, ClaimedUpdate};
use crate::reading::task::Task;
use crate::text::{display_width, is_among, mentions};
use crate::time::spoken::{days_named, due_date};

/// "Done" answers a question that may have been asked this many lines before.
const LINES_AROUND_UPDATE: u32 = 2;

impl Checker<'_> {
    pub(super) fn commitment(&mut self, claim: &ClaimedCommitment) -> Checked<Commitment> {
        let line = self.line(self.promise_meant(claim).unwrap_or(claim.line))?;
        let task = &claim.task;
        if self.contradicts_speaker(&claim.by, line) {
            return Err("cites another speaker's line; cite the one in which it is undertaken");
        }
        if task.is_empty()
            || display_width(task) > MAX_SENTENCE_WIDTH
            || !self.said.shares_something_with(task)
        {
            return Err("has no word of the conversation, or is too long");
        }
        if self.quotes_a_commitment(task) {
            return Err("only repeats an open commitment; list it under updates");
        }
        if !self.said.missing_numbers(task).is_empty() {
            return Err("has a number that was not said");
        }
        let due = self.due(&claim.due, line);
        if due.is_none() && !claim.due.is_empty() {
            self.lost_part = Some("its date, which is no day that a line names");
        }
        let is_users = line.speaker() == Some(Speaker::Me);
        Ok(Commitment {
            line: line.number,
            words: line.text.clone(),
            origin: Origin::Reader,
            // With a name from elsewhere, the spoken words stand in its place.
            task: Some(task.clone()).filter(|task| self.said.missing_names(task).is_empty()),
            by: self.person(&claim.by).filter(|name| name != ME && line.speaker().is_some() && !is_users),
            to: self.person(&claim.to).filter(|name| !(is_users && name == ME)),
            due,
            ..Commitment::default()
        })
    }

    /// A small model often cites a line near the promise, which would list that twice. The promise that it means is
    /// one that the rules have found, with the same speaker and the same day, and a word of the task.
    fn promise_meant(&self, claim: &ClaimedCommitment) -> Option<u32> {
        let Task { lines, possible_promises, zone, .. } = self.task;
        let cited =
            line_numbered(lines, claim.line).filter(|line| !possible_promises.contains(&line.number))?;
        let due = self.due(&claim.due, cited)?;
        let names_the_day = |line: &Line| days_named(&line.text, line.start, zone).contains(&due);
        let is_meant = |line: &&Line| {
            possible_promises.contains(&line.number)
                && (line.speaker(), &line.person) == (cited.speaker(), &cited.person)
                && names_the_day(line)
                && Evidence::of_text(&line.text).shares_something_with(&claim.task)
        };
        if names_the_day(cited) { None } else { lines.iter().find(is_meant).map(|line| line.number) }
    }

    /// Whether the marks show that the person with this `name` did not speak `line`.
    fn contradicts_speaker(&self, name: &str, line: &Line) -> bool {
        let Some(name) = self.person(name) else { return false };
        if line.speaker() != Some(Speaker::Me) {
            return name == ME && line.speaker().is_some();
        }
        // Any other name may be the user's own.
        let others = self.task.lines.iter().filter_map(Line::other_person).map(str::to_owned);
        is_among(&name, &Vec::from_iter(others))
    }

    /// Earmark works out the date from the reader's `words`. Some line must name that same day.
    fn due(&self, words: &str, line: &Line) -> Option<Date> {
        let zone = &self.task.zone;
        let date = due_date(words, line.start, zone)
            .or_else(|| due_date(&format!("on the {words}"), line.start, zone))?;
        let month_names = [date.strftime("%B").to_string(), format!("{}月", date.month())];
        // In "March break, the seventeenth" the month and the day stand apart.
        let names_it = |each: &Line| {
            let has_month = month_names.iter().any(|name| mentions(&each.text, name));
            days_named(&each.text, each.start, zone)
                .iter()
                .any(|day| *day == date || (has_month && day.day() == date.day()))
        };
        if self.task.lines.iter().any(names_it) { Some(date) } else { None }
    }

    pub(super) fn update(&mut self, claim: &ClaimedUpdate) -> Checked<Update> {
        let line = self.line(claim.line)?;
        let open = self.task.commitments.iter().find(|open| open.stored.id == claim.id);
        let open = open
            .filter(|_| claim.state != State::Dismissed)
            .ok_or("names no open commitment, or no state")?;
        if !self.is_spoken_of_near(&open.stored, claim) {
            return Err(
                "cites a line that has no word of that commitment; add a statement that cites it and says what it is about",
            );
        }
        self.count_change(line.number)?;
        let due = if claim.state == State::Open { self.due(&claim.due, line) } else { None };
        Ok(Update { commitment: claim.id.clone(), line: line.number, state: claim.state, due })
    }

    /// A small model closes commitments with any line at all. So the lines around it must say what the
    /// commitment is about, or else a statement on those lines must, which may be in another language.
    fn is_spoken_of_near(&self, commitment: &Commitment, claim: &ClaimedUpdate) -> bool {
        let is_near = |other: u32| other.abs_diff(claim.line) <= LINES_AROUND_UPDATE;
        // All promises have words in common, and a new one does not show that an old one was kept.
        let can_show_it =
            |number: u32| claim.state != State::Done || !self.task.possible_promises.contains(&number);
        let mut near = Evidence::default();
        for line in self.task.lines.iter().filter(|line| is_near(line.number) && can_show_it(line.number)) {
            near.add_text(&line.text);
        }
        for statement in self.statements.iter().filter(|each| each.lines.iter().copied().any(is_near)) {
            near.add_text(&statement.all_text());
        }
        let request = commitment.request.as_ref().map(|quote| &quote.words);
        [Some(&commitment.words), commitment.task.as_ref(), request]
            .into_iter()
            .flatten()
            .any(|text| near.shares_a_subject_with(text))
    }
}
