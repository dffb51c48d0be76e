//! Checks each item of a reply against the lines that it cites. An item that fails is dropped, and the others stay.

mod commitments;
mod copies;
mod statements;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use super::captions;
use super::evidence::Evidence;
use super::reply::{ClaimedName, Reply};
use super::task::Task;
use crate::limits::MAX_NAME_CHARS;
use crate::model::caption::Digest;
use crate::model::commitment::{Commitment, Update};
use crate::model::memory::{Line, ME, is_reserved_name, line_numbered};
use crate::model::statement::{OtherName, Statement};
use crate::text::{content_terms, fold_name, mentions, pattern, plain_form, skeleton};

/// A person without a name is called by a role of at most this many words, such as "the landlord".
const MAX_WORDS_OF_ROLE: usize = 2;
/// A statement or a task that is wider than this is no single sentence.
const MAX_SENTENCE_WIDTH: usize = 400;
/// One line may change this many statements and commitments of other memories. No order can then change them all.
const MAX_CHANGES_PER_LINE: usize = 3;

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

    /// `name`, if it is the user's or was said.
    fn person(&self, name: &str) -> Option<String> {
        if ["me", "user", "the user", "我"].contains(&fold_name(name).as_str()) {
            return Some(ME.to_owned());
        }
        let is_phrase = name.split(' ').count() > MAX_WORDS_OF_ROLE && !name.contains(char::is_uppercase);
        let is_name = name.chars().count() <= MAX_NAME_CHARS
            && !is_phrase
            && !is_reserved_name(name)
            && fold_name(name) != "unknown";
        let terms = content_terms(name);
        if is_name && !terms.is_empty() && terms.iter().all(|term| self.said.has_term(term)) {
            Some(name.to_owned())
        } else {
            None
        }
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
