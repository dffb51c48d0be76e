//! Finds the lines that a title or a summary rests on, if the user wrote it or a file brought it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::quoting::QUOTATION_TERMS;
use super::topics::is_commonplace;
use crate::model::caption::{Caption, Digest, Origin};
use crate::model::memory::{Line, TextOrigin};
use crate::model::moved::MovedLines;
use crate::model::sources::{Source, Sources};
use crate::text::{Script, content_terms, sentences, skeleton};

impl Digest {
    /// The sources that `lines` show, together with those that are `known` from their earlier words.
    pub fn sources(&self, lines: &[Line], known: &Sources) -> Sources {
        let of = |caption: &Caption, known: &BTreeSet<Source>| {
            if caption.origin.is_derived() || caption.origin == Origin::Calendar {
                BTreeSet::new()
            } else {
                known | &sources_of(caption, lines)
            }
        };
        Sources { title: of(&self.title, &known.title), summary: of(&self.summary, &known.summary) }
    }

    /// A safe guess at the sources that were never recorded. A word that no line has may have been in a line that
    /// the user has corrected, or in one that has `moved`.
    pub fn guess_earlier_sources(&self, lines: &[Line], moved: &[MovedLines]) -> Sources {
        let corrected = lines.iter().filter(|line| line.text_origin == Some(TextOrigin::User));
        let unseen: BTreeSet<Source> = corrected
            .map(|line| line.number..=line.number)
            .chain(moved.iter().map(|each| each.numbers.clone()))
            .map(|numbers| Source { first: *numbers.start(), last: *numbers.end(), any: true })
            .collect();
        let of = |caption: &Caption| {
            if unseen.is_empty() || caption.origin.is_derived() {
                return BTreeSet::new();
            }
            let found = phrases_found(caption, lines);
            let has_all_words = telling_terms(caption).iter().all(|term| found.contains_key(term));
            if has_all_words { BTreeSet::new() } else { unseen.clone() }
        };
        Sources { title: of(&self.title), summary: of(&self.summary) }
    }
}

fn sources_of(caption: &Caption, lines: &[Line]) -> BTreeSet<Source> {
    let mut sources: BTreeSet<Source> = phrases_found(caption, lines).into_values().collect();
    // An imported text in another language has none of the lines' words, whatever it rests on.
    if caption.origin == Origin::Import
        && let (Some(first), Some(last)) = (lines.first(), lines.last())
        && Script::of([caption.text.as_str()]) != Script::of(lines.iter().map(|line| line.text.as_str()))
    {
        sources.insert(Source { first: first.number, last: last.number, any: true });
    }
    sources
}

/// The words and the quotations of `caption` that `lines` have, each with its first and last line.
pub(super) fn phrases_found(caption: &Caption, lines: &[Line]) -> HashMap<String, Source> {
    let terms = content_terms(&caption.text);
    let quotations: HashSet<&[String]> = terms.windows(QUOTATION_TERMS).collect();
    let words = telling_terms(caption);
    // The title of small talk is one of its sentences, which may have no telling word at all.
    let whole_text = if words.is_empty() { Some(skeleton(&caption.text)) } else { None };

    let mut found = HashMap::new();
    for Line { number, text, .. } in lines {
        let terms = content_terms(text);
        let quoted = terms.windows(QUOTATION_TERMS).filter(|run| quotations.contains(run));
        let mut phrases: Vec<String> = quoted.map(|run| run.join(" ")).collect();
        phrases.extend(terms.into_iter().filter(|term| words.contains(term)));
        if let Some(whole_text) = &whole_text {
            phrases.extend(sentences(text).into_iter().map(skeleton).filter(|each| each == whole_text));
        }
        for phrase in phrases {
            found.entry(phrase).or_insert(Source { first: *number, last: *number, any: false }).last =
                *number;
        }
    }
    found
}

/// The user knows more than the lines say, so a word such as "good" that they share with a line is a coincidence.
fn telling_terms(Caption { text, origin }: &Caption) -> HashSet<String> {
    content_terms(text).into_iter().filter(|term| *origin != Origin::User || !is_commonplace(term)).collect()
}
