//! Steers the decoder towards the user's terms.
//!
//! Parakeet takes no prompt. So wherever a word begins, the decoder is made to write each term, and the term is kept
//! if that was not much less likely than the decoder's own choices. A term is written whole or not at all.
//!
//! That fails for a name whose spelling the decoder would never think of. But then it guesses at a spelling, and is
//! unsure of it. So such a guess is also replaced by a term that is much like it.

use anyhow::Result;
use earmark_core::text::{Name, fold};

use super::decoder::{Decoder, Path, Step};
use super::pieces::{BLANK, Pieces};
use super::turns::Words;

/// A term may lose this much log probability for each letter after its first. A long term is seldom matched by chance.
const ALLOWANCE_PER_LETTER: f32 = 1.5;
/// Its first piece may lose no more than this, which also keeps nearly all terms from being tried at all.
const MAX_LOSS_AT_START: f32 = 6.0;
/// A term has no pause of more frames than this between two of its pieces: 0.6 s.
const MAX_PAUSE_FRAMES: usize = 8;

pub fn replace_guessed_names(words: &mut Words, terms: &[String]) {
    let name_of = |word: &str| Name::of(&fold(word));
    for guess in &words.guessed_names {
        let Some(guessed) = name_of(guess) else { continue };
        let may_be_meant =
            |term: &&String| name_of(term).is_some_and(|name| name.may_be_misheard_as(&guessed));
        if !terms.contains(guess)
            && let Some(term) = terms.iter().find(may_be_meant)
        {
            words.text = words.text.replacen(guess, term, 1);
        }
    }
}

pub struct Speller<'a> {
    pub decoder: &'a Decoder,
    pub pieces: &'a Pieces,
    pub encoded: &'a [f32],
}

impl Speller<'_> {
    /// The path that goes on from `path` with the term that fits best, if any does. `step` is the path's next.
    pub fn path_through_term(&self, path: &Path, step: &Step, terms: &[String]) -> Result<Option<Path>> {
        if !self.pieces.text(step.best).starts_with(' ') {
            return Ok(None);
        }
        let mut best: Option<(f32, Path)> = None;
        for term in terms {
            let text = format!(" {term}");
            let floor = step.log_probabilities[step.best] - MAX_LOSS_AT_START;
            if self.pieces.beginnings_of(&text).any(|token| step.log_probabilities[token] >= floor)
                && let Some((allowance_left, path)) = self.write(path.clone(), &text)?
                && best.as_ref().is_none_or(|(most_left, _)| allowance_left > *most_left)
            {
                best = Some((allowance_left, path));
            }
        }
        Ok(best.map(|(_, path)| path))
    }

    /// Makes the decoder write `text`. Returns what is left of the allowance, unless that runs out.
    fn write(&self, mut path: Path, mut text: &str) -> Result<Option<(f32, Path)>> {
        let letters = text.matches(char::is_alphanumeric).count();
        let mut allowance = ALLOWANCE_PER_LETTER * letters.saturating_sub(1) as f32;
        while !text.is_empty() {
            let Some(step) = self.step_after_pause(&mut path)? else { return Ok(None) };
            let score = |token: &usize| step.log_probabilities[*token];
            let candidates = self.pieces.beginnings_of(text);
            let Some(token) = candidates.max_by(|left, right| score(left).total_cmp(&score(right))) else {
                return Ok(None);
            };
            allowance -= score(&step.best) - score(&token);
            if allowance < 0.0 {
                return Ok(None);
            }
            self.decoder.advance(&mut path, &step, token)?;
            text = &text[self.pieces.text(token).len()..];
        }
        // If the decoder would go on with the word, then the term is only the start of some other word.
        let next = self.step_after_pause(&mut path.clone())?;
        let goes_on = next.is_some_and(|step| self.pieces.text(step.best).starts_with(char::is_alphanumeric));
        Ok(if goes_on { None } else { Some((allowance, path)) })
    }

    /// Moves `path` past blanks, and returns the next step that would write something, if that comes soon.
    fn step_after_pause(&self, path: &mut Path) -> Result<Option<Step>> {
        let last_frame = path.frame + MAX_PAUSE_FRAMES;
        while path.frame <= last_frame
            && let Some(step) = self.decoder.next_step(path, self.encoded)
        {
            if step.best != BLANK {
                return Ok(Some(step));
            }
            self.decoder.advance(path, &step, BLANK)?;
        }
        Ok(None)
    }
}
