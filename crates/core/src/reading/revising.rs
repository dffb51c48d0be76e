//! Keeps what was inferred from a memory true to its lines, and takes out the words that the lines no longer have.

use std::collections::{BTreeSet, HashSet};

use crate::model::commitment::{Commitment, Origin};
use crate::model::inferred::Inferred;
use crate::model::memory::{Line, line_numbered};
use crate::model::statement::Statement;
use crate::text::{Spelling, content_terms, index_terms, number_terms};

/// Terms that a memory had before a change, and does not have after it.
#[derive(Debug, Clone, Default)]
pub struct LostWords(HashSet<String>);

impl LostWords {
    /// `gone` are the texts that have been deleted or changed, and `remaining` are all lines afterwards.
    pub fn new<'a>(gone: impl IntoIterator<Item = &'a str>, remaining: &[Line]) -> Self {
        Self(gone.into_iter().flat_map(telling_terms).collect()).apart_from(remaining)
    }

    /// The same without what `lines` have.
    #[must_use]
    pub fn apart_from(mut self, lines: &[Line]) -> Self {
        for text in
            lines.iter().flat_map(|line| [line.text.as_str(), line.person.as_deref().unwrap_or_default()])
        {
            if self.0.is_empty() {
                break;
            }
            for term in index_terms(text).into_iter().chain(number_terms(text)) {
                self.0.remove(&term);
            }
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        !self.is_empty() && telling_terms(text).any(|term| self.0.contains(&term))
    }
}

fn telling_terms(text: &str) -> impl Iterator<Item = String> + use<> {
    content_terms(text).into_iter().chain(number_terms(text))
}

/// What has happened to the lines of one memory.
pub struct LineChanges<'a> {
    /// The lines that there are afterwards, in order.
    pub after: &'a [Line],
    /// The numbers of those that may now mean something else.
    pub changed: BTreeSet<u32>,
    /// What the lines have lost.
    pub lost_here: LostWords,
    /// The same, with the words in which statements have put the deleted lines. Later statements may have taken those.
    pub lost: LostWords,
    /// Whether any words or marks differ. The title and the summary are then written again too.
    pub needs_reading: bool,
}

impl LineChanges<'_> {
    fn line(&self, number: u32) -> Option<&Line> {
        line_numbered(self.after, number)
    }

    fn is_intact(&self, number: u32) -> bool {
        self.line(number).is_some() && !self.changed.contains(&number)
    }

    /// Updates `inferred`. If anything that a reader wrote is lost or in doubt, the memory is unread again.
    pub fn apply(&self, inferred: &mut Inferred) {
        let mut needs_reading = self.needs_reading || !self.changed.is_empty();
        inferred
            .statements
            .retain(|statement| statement.lines.iter().any(|&number| self.line(number).is_some()));
        for statement in &mut inferred.statements {
            if !statement.lines.iter().all(|&number| self.is_intact(number))
                || self.lost_here.are_in(&statement.all_text())
            {
                statement.lines.retain(|&number| self.line(number).is_some());
                statement.erase();
                needs_reading = true;
            }
        }
        inferred.statements.sort_by_key(Statement::first_line);
        inferred.commitments.retain_mut(|commitment| self.revise_commitment(commitment));
        inferred.updates.retain(|update| self.is_intact(update.line));
        inferred.other_names.retain(|each| self.is_intact(each.line) && !self.lost_here.are_in(&each.person));
        if needs_reading {
            inferred.read_through = 0;
        }
    }

    /// Returns whether its line is still there. The rules work out its words and its date again later.
    fn revise_commitment(&self, commitment: &mut Commitment) -> bool {
        let Some(line) = self.line(commitment.line) else { return false };
        let Commitment { words, request, origin, task, by, to, .. } = commitment;
        if self.changed.contains(&line.number) {
            // A reader's judgement holds only while the line still says about the same.
            let (old_terms, new_terms) = (content_terms(words), content_terms(&line.text));
            let kept = old_terms.iter().filter(|term| new_terms.contains(term)).count();
            if *origin == Origin::Reader && 2 * kept < old_terms.len() {
                *origin = Origin::Rules;
            }
            (*task, *by) = (None, None);
        }
        if self.changed.contains(&line.number) || self.lost_here.are_in(words) {
            words.clone_from(&line.text);
        }
        request.take_if(|quote| !self.is_intact(quote.line) || self.lost_here.are_in(&quote.words));
        for text in [task, by, to] {
            text.take_if(|text| self.lost_here.are_in(text));
        }
        true
    }
}

/// Takes out the citations that would reach across a split at the line `first`. Each item stays with its first line.
pub fn before_splitting(inferred: &mut Inferred, first: u32) {
    let is_across = |a: u32, b: u32| (a < first) != (b < first);
    for statement in &mut inferred.statements {
        let own = statement.first_line();
        if statement.lines.iter().any(|&number| is_across(own, number)) {
            statement.lines.retain(|&number| !is_across(own, number));
            statement.erase();
        }
    }
    for Commitment { line, request, .. } in &mut inferred.commitments {
        request.take_if(|quote| is_across(*line, quote.line));
    }
    // Each half needs a title of its own.
    inferred.read_through = 0;
}

/// Corrects a misheard word, or a name, wherever it has been copied. That changes no meaning.
pub fn respell(inferred: &mut Inferred, spelling: &Spelling) {
    let mut texts: Vec<&mut String> = Vec::new();
    for Statement { matter, text, translations, .. } in &mut inferred.statements {
        texts.extend([matter, text].into_iter().chain(translations));
    }
    for Commitment { words, request, task, by, to, .. } in &mut inferred.commitments {
        texts.extend(
            [task, by, to]
                .into_iter()
                .flatten()
                .chain([words])
                .chain(request.iter_mut().map(|quote| &mut quote.words)),
        );
    }
    texts.extend(inferred.other_names.iter_mut().flat_map(|each| [&mut each.person, &mut each.name]));
    for text in texts {
        if let Some(respelled) = spelling.apply(text) {
            *text = respelled;
        }
    }
}

/// Gives a person another name wherever a reader or the rules have written it. What was spoken stays.
pub fn rename(inferred: &mut Inferred, old: &str, new: &str) {
    let spoken: Vec<_> =
        inferred.commitments.iter().map(|each| (each.words.clone(), each.request.clone())).collect();
    respell(inferred, &Spelling { misheard: old.to_owned(), right: new.to_owned() });
    for (commitment, as_spoken) in inferred.commitments.iter_mut().zip(spoken) {
        (commitment.words, commitment.request) = as_spoken;
    }
}
