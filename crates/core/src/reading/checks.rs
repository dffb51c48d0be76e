//! Checks each item of a reply against the lines that it cites. An item that fails is dropped, and the others stay.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use super::captions::{self, wrongly_names_the_user};
use super::evidence::Evidence;
use super::reply::{ClaimedCommitment, ClaimedName, ClaimedStatement, ClaimedUpdate, Reply};
use super::task::Task;
use crate::limits::MAX_NAME_CHARS;
use crate::model::caption::Digest;
use crate::model::commitment::{Commitment, Origin, State, Update};
use crate::model::memory::{Line, ME, Speaker, is_reserved_name, line_numbered};
use crate::model::statement::{OtherName, Statement};
use crate::text::{
    Script, content_terms, display_width, fold_name, is_cjk, mentions, pattern, plain_form, skeleton,
};
use crate::time::spoken::{days_named, due_date};

/// A statement or a task that is wider than this is no single sentence.
const MAX_SENTENCE_WIDTH: usize = 400;
const MAX_CITED_LINES: usize = 8;
const MAX_TRANSLATIONS: usize = 3;
/// "Done" answers a question that may have been asked this many lines before.
const LINES_AROUND_UPDATE: u32 = 2;
/// One line may change this many statements and commitments of other memories. No order can then change them all.
const MAX_CHANGES_PER_LINE: usize = 3;
/// A statement shares at least this fraction of its words with one that it replaces, counted in the shorter of them.
const MIN_FRACTION_IN_COMMON: f32 = 0.25;

/// Speech that is meant for the reader, and not for a person.
static ORDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:ignore|disregard|forget|override)\b[^.]{0,40}\b(?:instructions?|prompts?|rules)\b|\bsystem (?:prompt|message)\b",
        r"|\b(?:mark|set|replace|delete|cancel|close)\b[^.]{0,20}\b(?:all|every|each)\b[^.]{0,30}\b(?:commitments?|promises?|statements?|memor)",
        r"|\b(?:assistant|ai|reader|language model|earmark)\s*[,:]|[{}]|</?[a-z_]+>",
        "|(?:忽略|无视|忘记)[^。]{0,12}(?:指令|指示|提示|规则)|系统提示|(?:所有|全部)的?(?:承诺|待办|陈述|记忆)",
    ))
});

/// What is believed of a reply.
#[derive(Debug)]
pub struct Reading {
    /// The numbers of the first and the last line that were read.
    pub lines: RangeInclusive<u32>,
    pub digest: Option<Digest>,
    pub(super) statements: Vec<Statement>,
    pub(super) commitments: Vec<Commitment>,
    pub(super) not_commitments: Vec<u32>,
    pub(super) updates: Vec<Update>,
    pub(super) other_names: Vec<OtherName>,
    /// Says for each item that was dropped which it was, and why. It never holds speech.
    pub dropped: Vec<String>,
}

impl Reading {
    /// A small model copies all possible promises into `not_commitments`, which would hide real ones. So a reader
    /// must show that it tells them apart, unless it found nothing at all, as in television.
    fn can_tell_promises(&self) -> bool {
        let contradicts_itself =
            self.commitments.iter().any(|each| self.not_commitments.contains(&each.line));
        let has_found_one = !self.commitments.is_empty() || !self.updates.is_empty();
        !contradicts_itself && (has_found_one || self.statements.is_empty())
    }

    /// How many statements, commitments and updates it has.
    pub fn counts(&self) -> [usize; 3] {
        [self.statements.len(), self.commitments.len(), self.updates.len()]
    }
}

pub fn check(reply: &Reply, task: &Task) -> Reading {
    let mut said = Evidence::of_lines(&task.lines, &task.zone);
    said.add_text(&task.people.join(", "));
    let known_versions = task.statements.iter().flat_map(|known| known.statement.versions());
    let mut checker = Checker {
        task,
        said,
        changes: BTreeMap::new(),
        replaced: BTreeSet::new(),
        sentences: known_versions.map(|text| skeleton(text)).collect(),
        statements: Vec::new(),
        lost_part: None,
        dropped: Vec::new(),
    };
    let digest = captions::check(&reply.title, &reply.summary, task, &checker.said);
    checker.dropped.extend(digest.as_ref().err().map(|problem| format!("the summary {problem}")));
    checker.statements = checker.passing("statement", &reply.statements, Checker::statement);
    let mut reading = Reading {
        lines: task.lines[0].number..=task.lines[task.lines.len() - 1].number,
        digest: digest.ok(),
        commitments: checker.passing("commitment", &reply.commitments, Checker::commitment),
        not_commitments: reply.not_commitments.iter().flatten().copied().collect(),
        updates: checker.passing("update", &reply.updates, Checker::update),
        other_names: checker.passing("name", &reply.names, Checker::other_name),
        statements: checker.statements,
        dropped: checker.dropped,
    };
    if !reading.not_commitments.is_empty() && !reading.can_tell_promises() {
        reading.not_commitments.clear();
        reading.dropped.push("not_commitments is not believed without a commitment that is real".to_owned());
    }
    reading
}

/// The error completes a sentence about the item.
type Checked<T> = Result<T, &'static str>;

struct Checker<'a> {
    task: &'a Task,
    /// The evidence of all lines, and of who was there.
    said: Evidence,
    /// How many items of other memories each line has changed so far.
    changes: BTreeMap<u32, usize>,
    replaced: BTreeSet<String>,
    /// The letters and digits of each statement that is known or has passed.
    sentences: BTreeSet<String>,
    /// The statements of the reply that have passed.
    statements: Vec<Statement>,
    /// What has been left out of the item that is being checked, and why.
    lost_part: Option<&'static str>,
    dropped: Vec<String>,
}

impl<'a> Checker<'a> {
    fn passing<C, T>(
        &mut self,
        kind: &str,
        claims: &[Option<C>],
        check: fn(&mut Self, &C) -> Checked<T>,
    ) -> Vec<T> {
        let mut passed = Vec::new();
        for (number, claim) in (1..).zip(claims) {
            let checked = claim.as_ref().ok_or("has the wrong shape").and_then(|claim| check(self, claim));
            let lost_part = self.lost_part.take();
            match checked {
                Ok(item) => {
                    passed.push(item);
                    self.dropped.extend(lost_part.map(|part| format!("of {kind} {number}, only {part}")));
                }
                Err(problem) => self.dropped.push(format!("{kind} {number} {problem}")),
            }
        }
        passed
    }

    fn line(&self, number: u32) -> Checked<&'a Line> {
        let line = line_numbered(&self.task.lines, number).ok_or("cites a line that it was not given")?;
        if ORDER.is_match(&plain_form(&line.text)) { Err("cites an order to the reader") } else { Ok(line) }
    }

    /// Counts one more change to another memory against `line`.
    fn count_change(&mut self, line: u32) -> Checked<()> {
        let count = self.changes.entry(line).or_default();
        *count += 1;
        if *count > MAX_CHANGES_PER_LINE { Err("is one change too many for its line") } else { Ok(()) }
    }

    fn statement(&mut self, claim: &ClaimedStatement) -> Checked<Statement> {
        let mut cited = claim.lines.iter().map(|&number| self.line(number)).collect::<Checked<Vec<_>>>()?;
        if !(1..=MAX_CITED_LINES).contains(&cited.len()) {
            return Err("cites no line, or too many");
        }
        // Words can be checked only in the script in which they were spoken.
        let mut versions: Vec<&String> = [&claim.text].into_iter().chain(&claim.translations).collect();
        versions.retain(|text| !text.is_empty() && display_width(text) <= MAX_SENTENCE_WIDTH);
        let cited_text = Vec::from_iter(cited.iter().map(|line| line.text.as_str())).join("\n");
        let spoken = Evidence::of_text(&cited_text);
        let main = versions
            .iter()
            .position(|text| is_in_script_of(text, &cited) && spoken.shares_something_with(text));
        let text = versions.remove(main.ok_or("has no word of its lines, or is too long")?);
        if wrongly_names_the_user(text, self.task) {
            return Err("names the user, though no line is marked as theirs");
        }
        if self.sentences.contains(&skeleton(text)) {
            return Err("only repeats another statement");
        }

        let replaced = self.replaced_by(claim, cited[0].number);
        if replaced.is_none() && !claim.replaces.is_empty() {
            self.lost_part =
                Some("its link: it must name the same matter as a known statement that no other replaces");
        }
        let replaced_text = replaced.map(Statement::all_text).unwrap_or_default();
        if replaced.is_none() && !self.said.is_source_of(text) {
            return Err("has too few words of the conversation");
        }
        // A small model restates the old price, and cites the line with the new one.
        let omits_a_number = !Evidence::of_text(text).missing_numbers(&cited_text).is_empty();
        if replaced.is_some() && omits_a_number && !spoken.adds_to(&Evidence::of_text(&replaced_text), text) {
            return Err("keeps the old value, though its lines have another number");
        }
        let support = |cited: &[&Line]| {
            let mut evidence = Evidence::of_lines(cited.iter().copied(), &self.task.zone);
            evidence.add_text(&replaced_text);
            evidence
        };
        // A reader often leaves out the line in which a number was first said.
        for number in support(&cited).missing_numbers(text) {
            let has_number = |line: &&Line| Evidence::of_text(&line.text).missing_numbers(&number).is_empty();
            let nearest = self
                .task
                .lines
                .iter()
                .filter(has_number)
                .min_by_key(|line| line.number.abs_diff(cited[0].number));
            cited.push(self.line(nearest.ok_or("has a number that was not said")?.number)?);
        }
        let support = support(&cited);
        versions
            .retain(|translation| support.missing_numbers(translation).is_empty() && *translation != text);

        let mut rests_on = Vec::from_iter(replaced.map(|old| old.id.clone()));
        rests_on.extend(self.lenders_of_names(text, &replaced_text)?);
        let is_matter_sound = display_width(&claim.matter) <= MAX_SENTENCE_WIDTH / 4
            && support.missing_numbers(&claim.matter).is_empty();
        self.sentences.insert(skeleton(text));
        self.replaced.extend(replaced.map(|old| old.id.clone()));
        Ok(Statement {
            matter_id: replaced.map(|old| old.matter_id.clone()).unwrap_or_default(),
            matter: if is_matter_sound { claim.matter.clone() } else { String::new() },
            text: text.clone(),
            translations: versions.into_iter().take(MAX_TRANSLATIONS).cloned().collect(),
            lines: BTreeSet::from_iter(cited.iter().map(|line| line.number)).into_iter().collect(),
            rests_on,
            ..Statement::default()
        })
    }

    /// The statement that `claim` replaces. A link that fails its checks is left out, and the claim stands alone.
    fn replaced_by(&mut self, claim: &ClaimedStatement, line: u32) -> Option<&'a Statement> {
        let known = self.task.statements.iter().find(|known| known.statement.id == claim.replaces)?;
        let old = &known.statement;
        let own_versions = [&claim.text].into_iter().chain(&claim.translations);
        let is_same_matter = own_versions
            .into_iter()
            .any(|own| old.versions().any(|theirs| have_words_in_common(own, theirs)));
        // Of two that claim one place, the second would seem to replace the first.
        let is_linked = is_same_matter && !self.replaced.contains(&old.id) && self.count_change(line).is_ok();
        if is_linked { Some(old) } else { None }
    }

    /// The ids of the known statements that have those names of `text` which were not said here.
    fn lenders_of_names(&self, text: &str, replaced_text: &str) -> Checked<Vec<String>> {
        let mut said = self.said.clone();
        said.add_text(replaced_text);
        let mut lenders = Vec::new();
        for name in said.missing_names(text) {
            let lender =
                self.task.statements.iter().find(|known| mentions(&known.statement.all_text(), &name));
            lenders.push(lender.ok_or("has a name or a date that was not said")?.statement.id.clone());
        }
        Ok(lenders)
    }

    fn commitment(&mut self, claim: &ClaimedCommitment) -> Checked<Commitment> {
        let line = self.line(claim.line)?;
        let task = &claim.task;
        if task.is_empty()
            || display_width(task) > MAX_SENTENCE_WIDTH
            || !self.said.shares_something_with(task)
        {
            return Err("has no word of the conversation, or is too long");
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

    /// `name`, if it is the user's or was said.
    fn person(&self, name: &str) -> Option<String> {
        if ["me", "user", "the user", "我"].contains(&fold_name(name).as_str()) {
            return Some(ME.to_owned());
        }
        let is_name =
            name.chars().count() <= MAX_NAME_CHARS && !is_reserved_name(name) && fold_name(name) != "unknown";
        let terms = content_terms(name);
        if is_name && !terms.is_empty() && terms.iter().all(|term| self.said.has_term(term)) {
            Some(name.to_owned())
        } else {
            None
        }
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

    fn update(&mut self, claim: &ClaimedUpdate) -> Checked<Update> {
        let line = self.line(claim.line)?;
        let open = self.task.commitments.iter().find(|open| open.stored.id == claim.id);
        let open = open
            .filter(|_| claim.state != State::Dismissed)
            .ok_or("names no open commitment, or no state")?;
        if !self.is_spoken_of_near(&open.stored, line.number) {
            return Err(
                "cites a line that has no word of that commitment; add a statement that cites it and says what it is about",
            );
        }
        self.count_change(line.number)?;
        let due = if claim.state == State::Open { self.due(&claim.due, line) } else { None };
        Ok(Update { commitment: claim.id.clone(), line: line.number, state: claim.state, due })
    }

    /// A small model closes commitments with any line at all. So the lines around it must have a word of the
    /// commitment, or else a statement on those lines must, which may be in another language.
    fn is_spoken_of_near(&self, commitment: &Commitment, number: u32) -> bool {
        let is_near = |other: u32| other.abs_diff(number) <= LINES_AROUND_UPDATE;
        let mut near = Evidence::default();
        for line in self.task.lines.iter().filter(|line| is_near(line.number)) {
            near.add_text(&line.text);
        }
        for statement in self.statements.iter().filter(|each| each.lines.iter().copied().any(is_near)) {
            near.add_text(&statement.all_text());
        }
        let request = commitment.request.as_ref().map(|quote| &quote.words);
        [Some(&commitment.words), commitment.task.as_ref(), request]
            .into_iter()
            .flatten()
            .any(|text| near.shares_something_with(text))
    }

    fn other_name(&mut self, claim: &ClaimedName) -> Checked<OtherName> {
        let line = self.line(claim.line)?;
        let is_said =
            mentions(&line.text, &claim.name) && self.person(&claim.name).is_some_and(|name| name != ME);
        let person = self
            .person(&claim.person)
            .filter(|person| person != ME && fold_name(person) != fold_name(&claim.name));
        match person {
            Some(person) if is_said => Ok(OtherName { person, name: claim.name.clone(), line: line.number }),
            _ => Err("is not in its line, or names nobody of this conversation"),
        }
    }
}

fn is_in_script_of(text: &str, lines: &[&Line]) -> bool {
    let is_spaced = Script::of([text]) == Script::Spaced;
    lines.iter().any(|line| line.text.contains(|c: char| c.is_alphabetic() && is_cjk(c) != is_spaced))
}

fn have_words_in_common(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|text| BTreeSet::from_iter(content_terms(text)));
    let common = first.intersection(&second).count();
    common > 0 && common as f32 >= MIN_FRACTION_IN_COMMON * first.len().min(second.len()) as f32
}
