//! Checks a statement, and its link to the one that it replaces.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Checked, Checker, MAX_SENTENCE_WIDTH};
use crate::model::memory::{Line, Speaker};
use crate::model::statement::Statement;
use crate::reading::captions::{has_first_person, wrongly_names_the_user};
use crate::reading::evidence::Evidence;
use crate::reading::reply::ClaimedStatement;
use crate::text::{Script, content_terms, display_width, is_cjk, mentions, pattern, plain_form, skeleton};

const MAX_CITED_LINES: usize = 8;
const MAX_TRANSLATIONS: usize = 3;
/// A statement shares at least this fraction of its words with one that it replaces, counted in the shorter of them.
const MIN_FRACTION_IN_COMMON: f32 = 0.25;

static YOU: LazyLock<Regex> = LazyLock::new(|| pattern(r"\byour?s?\b|[你您]"));

impl<'a> Checker<'a> {
    pub(super) fn statement(&mut self, claim: &ClaimedStatement) -> Checked<Statement> {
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
        if copies_first_person_of_another(text, &cited) {
            return Err("says \"I\" for another speaker; name that speaker");
        }
        if self.sentences.contains(&skeleton(text)) {
            return Err("only repeats another statement");
        }
        if self.quotes_a_commitment(text) {
            return Err("quotes an open commitment, which was not said here");
        }
        versions.retain(|translation| *translation != text && !self.copies_a_statement(translation, None));

        let replaced = self.replaced_by(claim, [text].into_iter().chain(versions.clone()), cited[0].number);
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
        cited.extend(self.uncited_source(text, &spoken));
        let support = self.support_for(text, &replaced_text, &mut cited)?;
        versions.retain(|translation| support.missing_numbers(translation).is_empty());
        let mut rests_on = Vec::from_iter(replaced.map(|old| old.id.clone()));
        rests_on.extend(self.lenders_of_names(text, &replaced_text)?);
        let is_matter_sound = display_width(&claim.matter) <= MAX_SENTENCE_WIDTH / 4
            && support.missing_numbers(&claim.matter).is_empty()
            && (self.said.is_source_of(&claim.matter) || !self.copies_a_statement(&claim.matter, replaced));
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

    /// A small model often cites the first lines, whatever it writes. This is the line from which `text` comes, if
    /// that has most of its words, and more of them than the `cited` lines have.
    fn uncited_source(&self, text: &str, cited: &Evidence) -> Option<&'a Line> {
        let terms = BTreeSet::from_iter(content_terms(text));
        let count = |evidence: &Evidence| terms.iter().filter(|term| evidence.has_term(term)).count();
        let counted = self.task.lines.iter().map(|line| (count(&Evidence::of_text(&line.text)), line.number));
        let (most, number) = counted.max()?;
        if 2 * most > terms.len() && most > count(cited) { self.line(number).ok() } else { None }
    }

    /// The evidence for `text`. A reader often leaves out the line in which a number was first said, so such a line is
    /// added to those that are `cited`.
    fn support_for(&self, text: &str, replaced_text: &str, cited: &mut Vec<&'a Line>) -> Checked<Evidence> {
        let support = |cited: &[&Line]| {
            let mut evidence = Evidence::of_lines(cited.iter().copied(), &self.task.zone);
            evidence.add_text(replaced_text);
            evidence
        };
        for number in support(cited).missing_numbers(text) {
            let has_number = |line: &&Line| Evidence::of_text(&line.text).missing_numbers(&number).is_empty();
            let with_number = self.task.lines.iter().filter(has_number);
            let nearest = with_number.min_by_key(|line| line.number.abs_diff(cited[0].number));
            cited.push(self.line(nearest.ok_or("has a number that was not said")?.number)?);
        }
        Ok(support(cited))
    }

    /// The statement that `claim` replaces. A link that fails its checks is left out, and the claim stands alone.
    fn replaced_by<'t>(
        &mut self,
        claim: &ClaimedStatement,
        mut versions: impl Iterator<Item = &'t String>,
        line: u32,
    ) -> Option<&'a Statement> {
        let known = self.task.statements.iter().find(|known| known.statement.id == claim.replaces)?;
        let old = &known.statement;
        let is_about_old_matter = |own: &String| {
            old.versions().any(|theirs| have_words_in_common(own, theirs))
                || (claim.matter == old.matter && have_words_in_common(own, &old.matter))
        };
        let is_same_matter = versions.any(is_about_old_matter);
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
}

/// Whether `text` has an "I" that is not the user. Only the user's own line, or a "you" in another's, can stand for them.
fn copies_first_person_of_another(text: &str, cited: &[&Line]) -> bool {
    let has_you = |text: &str| YOU.is_match(&plain_form(text));
    let is_about_user =
        |line: &&Line| line.speaker() == Some(Speaker::Me) || (has_you(&line.text) && !has_you(text));
    has_first_person(text)
        && cited.iter().any(|line| has_first_person(&line.text))
        && !cited.iter().any(is_about_user)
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
