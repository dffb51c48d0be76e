//! Gives the words of a window to the turns that they were said in.

use std::ops::Range;

/// Under this confidence, the decoder was guessing at how a word is spelled.
const GUESSING_CONFIDENCE: f32 = -0.3;

/// A piece of a word, as the decoder wrote it.
#[derive(Debug, Clone, Copy)]
pub struct Piece {
    /// Where it was said, counted from the start of the audio.
    pub sample: usize,
    pub log_probability: f32,
}

/// What Parakeet wrote for one turn.
#[derive(Debug, Clone, Default)]
pub struct Words {
    pub text: String,
    /// The pieces that have a letter or a digit. Punctuation says little about the audio.
    pub pieces: Vec<Piece>,
    /// The words with a capital whose spelling the decoder was unsure of.
    pub guessed_names: Vec<String>,
    /// The length of the turn.
    pub samples: usize,
}

impl Words {
    /// The mean log probability of the pieces, so 0 is certain and lower is less sure.
    pub fn confidence(&self) -> f32 {
        confidence_of(&self.pieces)
    }

    /// The longest part of the turn in which nothing was written.
    pub fn longest_gap(&self) -> Range<usize> {
        let inner = self.pieces.iter().map(|piece| piece.sample);
        let edges: Vec<usize> = [0].into_iter().chain(inner).chain([self.samples]).collect();
        edges.windows(2).map(|pair| pair[0]..pair[1]).max_by_key(Range::len).unwrap_or_default()
    }
}

pub fn confidence_of(pieces: &[Piece]) -> f32 {
    pieces.iter().map(|piece| piece.log_probability).sum::<f32>() / pieces.len().max(1) as f32
}

/// `written` has each piece of a window with its text, and `spans` has the samples of each turn in that window.
pub fn words_of_each(written: &[(&str, Piece)], spans: &[Range<usize>]) -> Vec<Words> {
    let mut turns: Vec<Words> =
        spans.iter().map(|span| Words { samples: span.len(), ..Words::default() }).collect();
    for word in written.chunk_by(|_, (next, _)| !next.starts_with(' ')) {
        // Punctuation is written when the next word is in sight, so its time is not that of its own word.
        let spoken = word.iter().filter(|(text, _)| text.contains(char::is_alphanumeric));
        let spoken: Vec<Piece> = spoken.map(|(_, piece)| *piece).collect();
        let middle = spoken.get(spoken.len() / 2).unwrap_or(&word[0].1).sample;
        let index = spans.partition_point(|span| span.end <= middle).min(spans.len() - 1);
        let (turn, span) = (&mut turns[index], &spans[index]);
        let text: String = word.iter().map(|(text, _)| *text).collect();
        let letters = text.trim_matches(|c: char| !c.is_alphabetic());
        if letters.starts_with(char::is_uppercase) && confidence_of(&spoken) < GUESSING_CONFIDENCE {
            turn.guessed_names.push(letters.to_owned());
        }
        turn.text += &text;
        let within_turn =
            |piece: Piece| Piece { sample: piece.sample.clamp(span.start, span.end) - span.start, ..piece };
        turn.pieces.extend(spoken.into_iter().map(within_turn));
    }
    turns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_stays_whole_with_its_punctuation_and_a_turn_may_get_nothing() {
        let written =
            [(" Fri", 7, -0.5), ("day", 9, -1.5), ("?", 21, -9.0), (" Yes", 22, 0.0), (".", 40, 0.0)]
                .map(|(text, sample, log_probability)| (text, Piece { sample, log_probability }));
        let turns = words_of_each(&written, &[0..10, 10..20, 20..30]);
        assert_eq!(Vec::from_iter(turns.iter().map(|words| &words.text)), [" Friday?", "", " Yes."]);
        assert_eq!(turns[0].confidence(), -1.0);
        assert_eq!(Vec::from_iter(turns.iter().map(Words::longest_gap)), [0..7, 0..10, 2..10]);
    }
}
