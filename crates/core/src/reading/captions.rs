//! Checks a reader's title and summary against the lines that they are about.

use std::collections::BTreeSet;

use super::evidence::Evidence;
use super::task::Task;
use crate::model::caption::{Caption, Digest, Origin};
use crate::model::memory::{ME, Speaker};
use crate::text::{Script, content_terms, display_width};

/// The widest title and summary, as a [`display_width`].
const MAX_TITLE_WIDTH: usize = 120;
const MAX_SUMMARY_WIDTH: usize = 1000;
/// When less than this fraction of a summary's terms are distinct, the model is stuck in a loop.
const MIN_DISTINCT_FRACTION: f32 = 0.4;

/// The error completes a sentence about the summary. `said` is the evidence of the task's lines.
pub(super) fn check(
    title: &str,
    summary: &str,
    task: &Task,
    said: &Evidence,
) -> Result<Digest, &'static str> {
    let mut said = said.clone();
    if let Some(Digest { title, summary }) = &task.so_far {
        said.add_text(&format!("{}. {}", title.text, summary.text));
    }
    let both = format!("{title}. {summary}");
    let terms = content_terms(summary);
    let distinct_terms: BTreeSet<&String> = terms.iter().collect();
    let script = Script::of([both.as_str()]);
    // A title may have a capital on each word, so only a name that another memory could have lent is looked for there.
    let is_lent = |name: &String| task.statements.iter().any(|known| known.statement.text.contains(name));
    if content_terms(title).is_empty() || terms.is_empty() {
        Err("says nothing")
    } else if display_width(title) > MAX_TITLE_WIDTH || display_width(summary) > MAX_SUMMARY_WIDTH {
        Err("is too long")
    } else if (distinct_terms.len() as f32) < MIN_DISTINCT_FRACTION * terms.len() as f32 {
        Err("repeats itself")
    } else if task.lines.iter().all(|line| Script::of([line.text.as_str()]) != script) {
        Err("is in another language")
    } else if !said.is_source_of(summary) {
        Err("is not about the conversation")
    } else if !said.missing_numbers(&both).is_empty() {
        Err("has a number that was not said")
    } else if !said.missing_names(summary).is_empty() || said.missing_names(title).iter().any(is_lent) {
        Err("has a name that was not said")
    } else if task.so_far.is_none() && wrongly_names_the_user(&both, task) {
        Err("names the user, though no line is marked as theirs")
    } else {
        let written = |text: &str| Caption { text: text.to_owned(), origin: Origin::Endpoint };
        Ok(Digest { title: written(title), summary: written(summary) })
    }
}

pub(super) fn wrongly_names_the_user(text: &str, task: &Task) -> bool {
    let names_the_user = has_first_person(text)
        || words_of(text).any(|word| word == ME)
        || text.to_lowercase().contains("the user");
    names_the_user && task.lines.iter().all(|line| line.speaker() != Some(Speaker::Me))
}

pub(super) fn has_first_person(text: &str) -> bool {
    // 我 is "I", but 我们 is "we".
    words_of(text).any(|word| word == "I") || text.replace("我们", "").contains('我')
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphabetic())
}
