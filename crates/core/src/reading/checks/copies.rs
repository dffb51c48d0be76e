//! A small model copies from the known statements and commitments that it is given. Such words claim what was not
//! said here, and they would stay after their own memory is forgotten.

use super::Checker;
use crate::model::statement::Statement;
use crate::text::{display_width, skeleton};

/// A short reply, such as "Sure" or 好的, is no wider than this. A text may contain one without being a copy.
const MAX_SHORT_REPLY_WIDTH: usize = 12;
/// Two people do not choose this many of the same letters in a row by chance. It is six words, or eight characters.
const QUOTATION_BYTES: usize = 24;

impl Checker<'_> {
    /// Whether most of `text` is the matter or the sentence of a known statement other than `allowed`.
    pub(super) fn copies_a_statement(&self, text: &str, allowed: Option<&Statement>) -> bool {
        let letters = skeleton(text);
        let known = self.task.statements.iter().map(|known| &known.statement);
        known
            .filter(|known| Some(*known) != allowed)
            .flat_map(|known| known.versions().chain([&known.matter]))
            .map(|words| skeleton(words))
            .any(|words| 2 * words.len() > letters.len() && letters.contains(&words))
    }

    /// Whether `text` quotes the spoken words of an open commitment, and no line here does.
    pub(super) fn quotes_a_commitment(&self, text: &str) -> bool {
        let has = |letters: &str, part: &[u8]| letters.as_bytes().windows(part.len()).any(|own| own == part);
        let is_said = |part: &[u8]| self.task.lines.iter().any(|line| has(&skeleton(&line.text), part));
        let own = skeleton(text);
        let quotes = |words: &str| {
            let letters = skeleton(words).into_bytes();
            letters
                .windows(letters.len().clamp(1, QUOTATION_BYTES))
                .any(|part| has(&own, part) && !is_said(part))
        };
        let mut promises = self.task.commitments.iter().map(|open| &open.stored.words);
        promises.any(|words| display_width(words) > MAX_SHORT_REPLY_WIDTH && quotes(words))
    }
}
