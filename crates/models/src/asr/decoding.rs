//! Greedy decoding that stops where the audio ends, and notices when it repeats itself.
//!
//! Whisper is allowed to write timestamps. In a small window it often misses the end of the speech and starts
//! again, but its timestamps still show when it has reached the end.
//!
//! People repeat themselves too. So the same words are a loop only if the audio has no time for them.

use earmark_core::ports::Fault;

use super::engine::Decoder;
use super::scores::{index_of_best, log_sum_exp};
use super::vocabulary::{Token, Vocabulary};
use super::window::POSITIONS_PER_SECOND;

/// Nobody speaks faster than this. Each token counts by its [weight](Vocabulary::weight).
const MAX_TOKENS_PER_SECOND: f32 = 18.0;
/// These tokens are allowed on top, so that the shortest audio can hold a word, punctuation and timestamps.
const EXTRA_TOKENS: f32 = 8.0;
/// A phrase that ends within 0.6 s of the end of the audio is the last one.
const END_MARGIN_POSITIONS: usize = 30;
/// Words are taken for a repetition when they come at least twice in a row, and cover at least this many tokens.
const MIN_REPEATED_TOKENS: usize = 12;
/// Saying a token takes at least this many positions of the audio: 40 ms.
const MIN_POSITIONS_PER_TOKEN: f32 = 2.0;

/// The attention of one token may stray, but not that of this many in a row.
const STEADY_TOKENS: usize = 8;

/// A text token that the decoder wrote.
#[derive(Debug, Clone)]
pub struct Written {
    pub token: Token,
    pub log_probability: f32,
    /// How much the decoder attended to each position of the audio. It is empty if the engine cannot tell.
    pub attention: Vec<f32>,
}

/// The result of decoding some audio once.
#[derive(Debug, Default)]
pub struct Decoded {
    /// The text, without timestamps.
    pub written: Vec<Written>,
    /// Whether the decoder looped, or wrote more than the audio can hold. A loop is cut back to its first round.
    pub ran_away: bool,
    /// Whether the decoder had no room for more tokens before the audio ended.
    pub is_cut_off: bool,
}

impl Decoded {
    pub fn tokens(&self) -> Vec<Token> {
        self.written.iter().map(|each| each.token).collect()
    }

    /// The mean log probability of the tokens.
    pub fn confidence(&self) -> f32 {
        self.written.iter().map(|each| each.log_probability).sum::<f32>() / self.written.len().max(1) as f32
    }
}

/// Where the decoder is in whisper's grammar, in which each phrase stands between two timestamps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// The first timestamp is written. Text must follow, because whether anyone spoke is judged elsewhere.
    Start,
    /// A later phrase has its opening timestamp. Text or the end follows.
    PhraseOpened,
    /// More text, the closing timestamp or the end follows.
    InPhrase,
    /// The next phrase's opening timestamp or the end follows.
    PhraseClosed,
}

/// Decodes audio that is `audio_positions` long. The prompt and all that is written fit in `max_tokens`.
pub fn decode(
    decoder: &mut dyn Decoder,
    vocabulary: &Vocabulary,
    prompt: &[Token],
    audio_positions: usize,
    max_tokens: usize,
) -> Result<Decoded, Fault> {
    let mut input = [prompt, &[vocabulary.first_timestamp]].concat();
    let seconds = audio_positions as f32 / POSITIONS_PER_SECOND as f32;
    let mut speakable_tokens = EXTRA_TOKENS + seconds * MAX_TOKENS_PER_SECOND;
    let end_of_audio = vocabulary.first_timestamp + audio_positions;

    let mut past_tokens = 0;
    let mut position = Position::Start;
    let mut last_timestamp = vocabulary.first_timestamp;
    let mut decoded = Decoded::default();
    let mut attended = Vec::new();
    while past_tokens + input.len() < max_tokens {
        if speakable_tokens < 1.0 {
            cut_back_repetition(&mut decoded);
            return Ok(Decoded { ran_away: true, ..decoded });
        }
        let mut scores = decoder.decode(&input, past_tokens)?;
        past_tokens += input.len();
        let normaliser = log_sum_exp(&scores);
        // The special tokens are never written, and time never goes back.
        scores[vocabulary.end + 1..last_timestamp].fill(f32::MIN);
        let token = next_token(&scores, position, vocabulary);

        if token < vocabulary.end {
            let attention = decoder.attention().to_vec();
            if !attention.is_empty() {
                attended.push(index_of_best(&attention));
            }
            decoded.written.push(Written { token, log_probability: scores[token] - normaliser, attention });
            speakable_tokens -= vocabulary.weight(token);
            position = Position::InPhrase;
            if let Some(length) = length_before_restart(&attended) {
                decoded.written.truncate(length);
                return Ok(Decoded { ran_away: true, ..decoded });
            }
            if let Some(repetition) = find_repetition(&decoded.tokens())
                && !may_have_been_said_again(&decoded.written, repetition.period, vocabulary)
            {
                decoded.written.truncate(repetition.end_of_first_round);
                return Ok(Decoded { ran_away: true, ..decoded });
            }
        } else if token == vocabulary.end || token + END_MARGIN_POSITIONS >= end_of_audio {
            return Ok(decoded);
        } else {
            speakable_tokens -= 1.0;
            last_timestamp = token;
            position =
                if position == Position::InPhrase { Position::PhraseClosed } else { Position::PhraseOpened };
        }
        input = vec![token];
    }
    let ran_away = cut_back_repetition(&mut decoded);
    Ok(Decoded { ran_away, is_cut_off: !ran_away, ..decoded })
}

/// Returns the likeliest of the tokens that the grammar allows at `position`.
fn next_token(scores: &[f32], position: Position, vocabulary: &Vocabulary) -> Token {
    let (text_and_end, timestamps) = scores.split_at(vocabulary.first_timestamp);
    let best_timestamp = || vocabulary.first_timestamp + index_of_best(timestamps);
    // The probability of a timestamp is spread over many neighbours, so they are compared together.
    let timestamp_score = log_sum_exp(timestamps);
    match position {
        Position::Start => index_of_best(&scores[..vocabulary.end]),
        Position::PhraseOpened => index_of_best(text_and_end),
        Position::InPhrase => {
            let best = index_of_best(text_and_end);
            if timestamp_score > scores[best] { best_timestamp() } else { best }
        }
        Position::PhraseClosed if scores[vocabulary.end] > timestamp_score => vocabulary.end,
        Position::PhraseClosed => best_timestamp(),
    }
}

/// If whisper has gone back by over a second to audio that it has written down, returns how many tokens came before.
///
/// It then writes that sentence again, often in other words. `attended` has the position of each token.
fn length_before_restart(attended: &[usize]) -> Option<usize> {
    let furthest = attended.windows(STEADY_TOKENS).filter_map(|run| run.iter().min()).max()?;
    let gone_back =
        attended.iter().rev().take_while(|position| *position + POSITIONS_PER_SECOND < *furthest).count();
    if gone_back >= STEADY_TOKENS { Some(attended.len() - gone_back) } else { None }
}

/// The same tokens, several times in a row, at the end of a text.
struct Repetition {
    /// How many tokens one round has.
    period: usize,
    end_of_first_round: usize,
}

fn find_repetition(tokens: &[Token]) -> Option<Repetition> {
    for period in 1..=tokens.len() / 2 {
        let backwards = tokens.iter().rev();
        let one_period_earlier = backwards.clone().skip(period);
        let repeated =
            backwards.zip(one_period_earlier).take_while(|(token, earlier)| token == earlier).count();
        if repeated + period >= MIN_REPEATED_TOKENS.max(2 * period) {
            return Some(Repetition { period, end_of_first_round: tokens.len() - repeated });
        }
    }
    None
}

/// Whether the decoder listened to later audio for its last `period` tokens than for the round before.
///
/// An engine that cannot tell goes on, until it has written more than anyone could say in the audio's time.
fn may_have_been_said_again(written: &[Written], period: usize, vocabulary: &Vocabulary) -> bool {
    // One short round may be too little to show a movement, so as many whole rounds as fit are compared.
    let length = period * (MIN_REPEATED_TOKENS / 2 / period).max(1);
    let (earlier, later) = written[written.len() - 2 * length..].split_at(length);
    if later.iter().any(|each| each.attention.is_empty()) {
        return true;
    }
    let position_of = |each: &Written| index_of_best(&each.attention) as f32;
    let mut moves: Vec<f32> =
        earlier.iter().zip(later).map(|(first, second)| position_of(second) - position_of(first)).collect();
    moves.sort_by(f32::total_cmp);
    let weight: f32 = later.iter().map(|each| vocabulary.weight(each.token)).sum();
    moves[length / 2] >= MIN_POSITIONS_PER_TOKEN * weight
}

/// If the text ends in a repetition, leaves only its first round, and returns true.
fn cut_back_repetition(decoded: &mut Decoded) -> bool {
    let Some(repetition) = find_repetition(&decoded.tokens()) else { return false };
    decoded.written.truncate(repetition.end_of_first_round);
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    const END: Token = 50_257;
    const NO_SPEECH: Token = 50_362;

    fn at(tenths_of_a_second: usize) -> Token {
        50_364 + tenths_of_a_second * POSITIONS_PER_SECOND / 10
    }

    /// At each step, it gives these probabilities to these tokens, and none to any other.
    struct ScriptedDecoder {
        steps: Vec<Vec<(Token, f32)>>,
        received: Vec<Token>,
        /// The position that it attends to at each step. Without any, it is an engine that cannot tell.
        positions: Vec<usize>,
        attention: Vec<f32>,
    }

    impl Decoder for ScriptedDecoder {
        fn decode(&mut self, tokens: &[Token], past_tokens: usize) -> Result<Vec<f32>, Fault> {
            assert_eq!(past_tokens, self.received.len());
            self.received.extend(tokens);
            let mut scores = vec![-100.0; 51_865];
            for (token, probability) in self.steps.remove(0) {
                scores[token] = probability.ln();
            }
            if !self.positions.is_empty() {
                self.attention = vec![0.0; 1500];
                self.attention[self.positions.remove(0)] = 1.0;
            }
            Ok(scores)
        }

        fn attention(&self) -> &[f32] {
            &self.attention
        }
    }

    fn decode_steps(steps: Vec<Vec<(Token, f32)>>, seconds: usize) -> Decoded {
        decode_attending(steps, Vec::new(), seconds)
    }

    fn decode_attending(steps: Vec<Vec<(Token, f32)>>, positions: Vec<usize>, seconds: usize) -> Decoded {
        let vocabulary = Vocabulary::with_merges(&[]);
        let mut decoder = ScriptedDecoder { steps, received: Vec::new(), positions, attention: Vec::new() };
        decode(&mut decoder, &vocabulary, &[vocabulary.start], seconds * POSITIONS_PER_SECOND, 448).unwrap()
    }

    fn decode_certain(tokens: impl IntoIterator<Item = Token>, seconds: usize) -> Decoded {
        decode_steps(tokens.into_iter().map(|token| vec![(token, 1.0)]).collect(), seconds)
    }

    #[test]
    fn phrases_are_joined_without_their_timestamps() {
        let decoded = decode_certain([1, 2, at(20), at(25), 3, at(40), END], 10);
        assert_eq!((decoded.tokens(), decoded.ran_away), (vec![1, 2, 3], false));
    }

    #[test]
    fn it_stops_at_the_end_of_the_audio_although_whisper_would_start_again() {
        let decoded = decode_certain([1, 2, at(26), at(26), 1, 2, END], 3);
        assert_eq!((decoded.tokens(), decoded.ran_away), (vec![1, 2], false));
    }

    #[test]
    fn the_first_token_is_text_and_keeps_its_low_probability() {
        let decoded = decode_steps(vec![vec![(END, 0.5), (NO_SPEECH, 0.4), (7, 0.1)], vec![(END, 1.0)]], 3);
        assert_eq!(decoded.tokens(), [7]);
        assert!((decoded.confidence() - 0.1f32.ln()).abs() < 1e-5);
    }

    #[test]
    fn neighbouring_timestamps_together_outweigh_a_likelier_word() {
        let steps = vec![vec![(1, 1.0)], vec![(2, 0.4), (at(29), 0.3), (at(30), 0.3)]];
        assert_eq!(decode_steps(steps, 3).tokens(), [1]);
    }

    #[test]
    fn time_never_goes_back() {
        let steps = vec![vec![(1, 1.0)], vec![(at(50), 1.0)], vec![(at(0), 0.9), (END, 0.1)]];
        assert_eq!(decode_steps(steps, 10).tokens(), [1]);
    }

    #[test]
    fn a_loop_is_cut_back_to_its_first_round() {
        let decoded = decode_certain([9].into_iter().chain([1, 2, 3].repeat(100)), 10);
        assert_eq!((decoded.tokens(), decoded.ran_away), (vec![9, 1, 2, 3], true));
    }

    #[test]
    fn the_same_words_are_a_loop_only_if_the_audio_does_not_move_on() {
        let tokens = [[1, 2, 3, 4, 5, 6].repeat(5), vec![7, END]].concat();
        let outcome = |position_at: fn(usize) -> usize| {
            let steps = tokens.iter().map(|&token| vec![(token, 1.0)]).collect();
            let decoded = decode_attending(steps, (0..tokens.len()).map(position_at).collect(), 10);
            (decoded.written.len(), decoded.ran_away)
        };
        assert_eq!(outcome(|step| 12 * step), (31, false));
        assert_eq!(outcome(|step| 12 * (step % 6)), (6, true));
        assert_eq!(decode_certain(tokens.clone(), 10).written.len(), 31);
    }

    #[test]
    fn a_sentence_that_is_written_again_in_other_words_is_cut_off_but_a_stray_glance_back_is_not() {
        let outcome = |position_at: fn(usize) -> usize| {
            let steps = (1..=40).chain([END]).map(|token| vec![(token, 1.0)]).collect();
            let decoded = decode_attending(steps, (0..=40).map(position_at).collect(), 10);
            (decoded.written.len(), decoded.ran_away)
        };
        assert_eq!(outcome(|step| 16 * (step % 30)), (30, true));
        assert_eq!(outcome(|step| if step % 5 == 4 { 0 } else { 12 * step }), (40, false));
    }

    #[test]
    fn a_word_that_is_said_four_times_is_not_a_loop() {
        let decoded = decode_certain([1, 2].repeat(4).into_iter().chain([END]), 3);
        assert_eq!((decoded.tokens().len(), decoded.ran_away), (8, false));
    }

    #[test]
    fn more_words_than_anyone_could_say_are_a_runaway() {
        let decoded = decode_certain(0..100, 1);
        assert_eq!((decoded.tokens().len(), decoded.ran_away), (26, true));
    }

    #[test]
    fn a_script_that_takes_a_token_for_each_byte_is_not_a_runaway() {
        let georgian = "გამარჯობა, მეგობრებო".bytes().map(Token::from);
        let decoded = decode_certain(georgian.chain([END]), 1);
        assert_eq!((decoded.tokens().len(), decoded.ran_away), (56, false));
    }
}
