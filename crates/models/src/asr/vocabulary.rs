//! Whisper's tokens: pieces of text, and the special tokens that steer the decoder.

use std::collections::HashMap;
use std::ops::Range;

pub type Token = usize;

/// The number of tokens in a multilingual model. English-only models have one fewer, and large-v3 has one more.
pub const MULTILINGUAL_SIZE: usize = 51_865;
/// The number of text tokens in an English-only model. Multilingual models have one more.
const ENGLISH_TEXT_TOKENS: usize = 50_256;
/// The last tokens are timestamps, one for every 20 ms from 0 to 30 s.
const TIMESTAMP_TOKENS: usize = 1501;

pub struct Vocabulary {
    /// The bytes of each text token.
    pieces: Vec<Vec<u8>>,
    pub is_multilingual: bool,
    /// This token ends the transcript. Every token below it is text.
    pub end: Token,
    pub start: Token,
    /// There is one token for each language, in the order of whisper's numbers for them.
    pub languages: Range<Token>,
    pub transcribe: Token,
    /// This token introduces earlier text, which guides style and spelling.
    pub previous: Token,
    pub no_speech: Token,
    pub first_timestamp: Token,
}

impl Vocabulary {
    /// `size` counts all tokens, the special ones included. Returns `None` if no whisper has that many.
    pub fn new(pieces: Vec<Vec<u8>>, size: usize) -> Option<Self> {
        let is_multilingual = size >= MULTILINGUAL_SIZE;
        let end = ENGLISH_TEXT_TOKENS + usize::from(is_multilingual);
        if pieces.len() < end || size.abs_diff(MULTILINGUAL_SIZE) > 1 {
            return None;
        }
        // Six tokens stand between the languages and the timestamps. In order, they are: translate, transcribe,
        // an unused one, previous, no speech, and no timestamps.
        let first_timestamp = size - TIMESTAMP_TOKENS;
        Some(Self {
            pieces,
            is_multilingual,
            end,
            start: end + 1,
            languages: end + 2..first_timestamp - 6,
            transcribe: first_timestamp - 5,
            previous: first_timestamp - 3,
            no_speech: first_timestamp - 2,
            first_timestamp,
        })
    }

    /// Returns the text of `tokens`. A character may span several tokens, and an incomplete one is dropped.
    pub fn decode(&self, tokens: &[Token]) -> String {
        let bytes: Vec<u8> = tokens.iter().flat_map(|&token| &self.pieces[token]).copied().collect();
        bytes.utf8_chunks().map(|chunk| chunk.valid()).collect()
    }

    /// How much of a word `token` may be, where a token of ASCII counts as one. Bengali, Georgian and many other
    /// scripts take a token for each byte, and so three for a letter.
    pub fn weight(&self, token: Token) -> f32 {
        if self.pieces[token].is_ascii() { 1.0 } else { 1.0 / 3.0 }
    }

    /// Whether a turn can begin with `token` when `previous` comes before it.
    pub fn begins_word(&self, previous: Token, token: Token) -> bool {
        let (Some(&last), Some(&first)) = (self.pieces[previous].last(), self.pieces[token].first()) else {
            return false;
        };
        // These first bytes are those of Chinese characters, which have no spaces between words.
        // A number stays with the character that it counts, as in "9月".
        let begins_han = (0xe4..=0xe9).contains(&first) && !last.is_ascii_digit();
        // Whisper writes numbers that different people said as "4-5" or "4,5".
        let begins_number = first.is_ascii_digit() && b"-,".contains(&last);
        let follows_punctuation =
            first.is_ascii_alphanumeric() && self.decode(&[previous]).ends_with(['。', '，', '？']);
        first == b' ' || begins_han || begins_number || follows_punctuation
    }

    /// Byte-pair encoding. It starts from single bytes, and merges the two neighbours that make the lowest token
    /// until no neighbours make one. That works because whisper numbers its tokens in the order of its merges.
    pub fn encode(&self, text: &str) -> Vec<Token> {
        let token_of: HashMap<&[u8], Token> =
            self.pieces[..self.end].iter().map(Vec::as_slice).zip(0..).collect();
        let token_between = |start: usize, end: usize| token_of.get(&text.as_bytes()[start..end]).copied();

        let mut boundaries: Vec<usize> = (0..=text.len()).collect();
        loop {
            let merges = (1..boundaries.len() - 1).filter_map(|index| {
                let merged = token_between(boundaries[index - 1], boundaries[index + 1])?;
                Some((merged, index))
            });
            let Some((_, index)) = merges.min() else { break };
            boundaries.remove(index);
        }
        boundaries.windows(2).filter_map(|piece| token_between(piece[0], piece[1])).collect()
    }

    /// A multilingual vocabulary whose text tokens are the 256 bytes, and then `merges`.
    #[cfg(test)]
    pub fn with_merges(merges: &[&str]) -> Self {
        let mut pieces: Vec<Vec<u8>> = (0..=u8::MAX).map(|byte| vec![byte]).collect();
        pieces.extend(merges.iter().map(|merge| merge.as_bytes().to_vec()));
        pieces.resize(ENGLISH_TEXT_TOKENS + 1, Vec::new());
        Self::new(pieces, MULTILINGUAL_SIZE).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_special_tokens_have_whispers_numbers_in_each_kind_of_model() {
        let numbers = |size| {
            let vocabulary = Vocabulary::new(vec![Vec::new(); 50_257], size)?;
            Some([vocabulary.end, vocabulary.transcribe, vocabulary.no_speech, vocabulary.first_timestamp])
        };
        assert_eq!(numbers(51_864), Some([50_256, 50_358, 50_361, 50_363]));
        assert_eq!(numbers(51_865), Some([50_257, 50_359, 50_362, 50_364]));
        assert_eq!(numbers(51_866), Some([50_257, 50_360, 50_363, 50_365]));
        assert_eq!(numbers(32_000), None);
        assert!(Vocabulary::new(vec![Vec::new(); 100], 51_865).is_none());
    }

    #[test]
    fn the_earliest_merge_is_applied_first() {
        let vocabulary = Vocabulary::with_merges(&["bc", "ab", "bcd"]);
        assert_eq!(vocabulary.encode("abcd"), [usize::from(b'a'), 258]);
        assert!(vocabulary.encode("").is_empty());
    }

    #[test]
    fn a_character_that_is_cut_off_is_dropped() {
        let vocabulary = Vocabulary::with_merges(&[]);
        let tokens = vocabulary.encode("你好");
        assert_eq!(vocabulary.decode(&tokens), "你好");
        assert_eq!(vocabulary.decode(&tokens[..5]), "你");
    }
}
