//! Tells words that were said from words that whisper invented.
//!
//! It goes by whisper's own probabilities and never by the text, so it works in any language. A confidence is
//! the mean log probability of a turn's tokens, so 0 is certain and lower is less sure.

use earmark_core::time::{Millis, SECOND};

use super::decoding::Decoded;

/// Below this confidence, a turn is decoded a second time in the full window.
const DOUBTFUL_CONFIDENCE: f32 = -0.9;
/// The confidence that words need when the audio sounded like speech.
const MIN_CONFIDENCE: f32 = -1.3;
/// The confidence that words need from [`UNCLEAR_NO_SPEECH`] on.
const MIN_CONFIDENCE_WHEN_UNCLEAR: f32 = -1.0;
/// The confidence that words need from [`SUSPECT_NO_SPEECH`] on, or when they are too many for their audio.
const MIN_CONFIDENCE_WHEN_SUSPECT: f32 = -0.5;
/// From this probability that nobody spoke, the audio may not be speech.
const UNCLEAR_NO_SPEECH: f32 = 0.3;
/// From this probability that nobody spoke, the audio is probably not speech.
const SUSPECT_NO_SPEECH: f32 = 0.7;
/// A runaway decode is kept only below this probability that nobody spoke, because noise often causes one.
const RUNAWAY_NO_SPEECH: f32 = 0.2;
/// Audio shorter than this seldom holds more than [`MAX_TOKENS_IN_BRIEF_AUDIO`].
const BRIEF_AUDIO: Millis = SECOND;
/// This is enough for a word or two and a full stop.
const MAX_TOKENS_IN_BRIEF_AUDIO: usize = 3;
/// A stock phrase can spread over fewer turns than this.
const MIN_TURNS_WITH_WORDS: usize = 3;
/// Whisper is very confident of a loop, so a runaway decode loses more than any real difference in confidence.
const RUNAWAY_PENALTY: f32 = 10.0;
/// A decode in an unexpected language must be this much more confident than the one in the expected language.
const UNEXPECTED_LANGUAGE_MARGIN: f32 = 0.1;

/// What whisper's first step says about the audio, before any word is written.
#[derive(Debug, Clone, Copy)]
pub struct SpeechEvidence {
    /// The probability that nobody spoke.
    pub no_speech: f32,
    /// The probability of the likeliest language.
    pub language_certainty: f32,
}

impl SpeechEvidence {
    /// A single real word often scores 0.5 for "no speech", as music does, but only the word has a clear
    /// language. So the higher that score is, the clearer the language must be.
    pub fn is_noise(self) -> bool {
        (self.no_speech > 0.25 && self.language_certainty < 0.65)
            || (self.no_speech > 0.8 && self.language_certainty < 0.95)
    }

    /// The evidence of a model whose probability that nobody spoke is near zero for any sound. The audio is then
    /// taken to be no more like speech than it is like some language.
    pub fn from_language_alone(language_certainty: f32) -> Self {
        Self { no_speech: 1.0 - language_certainty, language_certainty }
    }

    pub fn may_be_speech(self) -> bool {
        self.no_speech < SUSPECT_NO_SPEECH && !self.is_noise()
    }

    pub fn is_clearly_speech(self) -> bool {
        self.no_speech < UNCLEAR_NO_SPEECH && !self.is_noise()
    }

    /// Whether someone probably spoke, although no words may be trusted. Mumbled or overlapping speech has no clear
    /// language, as a cough has none, but it lasts longer.
    pub fn suggests_speech(self, duration: Millis) -> bool {
        self.is_clearly_speech() || (self.no_speech < 0.5 && duration >= 2 * BRIEF_AUDIO)
    }

    /// Whether the text of several turns can be trusted. `parts` has the words of each turn.
    ///
    /// A row of one-word replies sounds little like speech to whisper, as a row of noises does. But then it finds
    /// sure words in most of them, while for noises it writes one stock phrase.
    pub fn supports_window(self, decoded: &Decoded, parts: &[Decoded]) -> bool {
        let turns_with_words = parts.iter().filter(|words| !words.written.is_empty()).count();
        let has_words_throughout = turns_with_words >= MIN_TURNS_WITH_WORDS.max(parts.len() / 2 + 1);
        self.is_clearly_speech()
            || (has_words_throughout && decoded.confidence() >= MIN_CONFIDENCE_WHEN_UNCLEAR)
    }

    /// Whether `decoded` can be stored as a line. The less the audio sounded like speech, the surer it must be.
    pub fn supports(self, decoded: &Decoded, duration: Millis) -> bool {
        if decoded.ran_away && self.no_speech >= RUNAWAY_NO_SPEECH {
            return false;
        }
        // For a brief sound whisper often writes a stock sentence, which nobody could say in that time.
        let has_too_many_words = duration < BRIEF_AUDIO && decoded.written.len() > MAX_TOKENS_IN_BRIEF_AUDIO;
        let min_confidence = if has_too_many_words || self.no_speech >= SUSPECT_NO_SPEECH {
            MIN_CONFIDENCE_WHEN_SUSPECT
        } else if self.no_speech >= UNCLEAR_NO_SPEECH {
            MIN_CONFIDENCE_WHEN_UNCLEAR
        } else {
            MIN_CONFIDENCE
        };
        decoded.confidence() >= min_confidence
    }
}

/// Whether a second try in the full window is worth its cost.
pub fn is_doubtful(decoded: &Decoded) -> bool {
    decoded.ran_away || decoded.confidence() < DOUBTFUL_CONFIDENCE
}

/// Whether the words that a turn got among its neighbours can be stored. Otherwise the turn is heard alone.
pub fn holds_among_neighbours(words: &Decoded) -> bool {
    !words.written.is_empty() && words.confidence() >= MIN_CONFIDENCE
}

/// Compares two decodes of the same audio.
pub fn is_better(candidate: &Decoded, current: &Decoded) -> bool {
    quality(candidate) > quality(current)
}

/// Whether a decode in an unexpected language should replace the one in the expected language.
pub fn is_clearly_better(candidate: &Decoded, current: &Decoded) -> bool {
    quality(candidate) > quality(current) + UNEXPECTED_LANGUAGE_MARGIN
}

fn quality(decoded: &Decoded) -> f32 {
    if decoded.ran_away { decoded.confidence() - RUNAWAY_PENALTY } else { decoded.confidence() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::asr::decoding::Written;

    fn evidence(no_speech: f32, language_certainty: f32) -> SpeechEvidence {
        SpeechEvidence { no_speech, language_certainty }
    }

    fn decoded(token_count: usize, confidence: f32) -> Decoded {
        let token = Written { token: 1, log_probability: confidence, attention: Vec::new() };
        Decoded { written: vec![token; token_count], ..Decoded::default() }
    }

    fn runaway(confidence: f32) -> Decoded {
        Decoded { ran_away: true, ..decoded(8, confidence) }
    }

    #[test]
    fn a_clear_language_tells_a_single_word_from_music() {
        assert!(!evidence(0.5, 0.9).is_noise());
        assert!(evidence(0.5, 0.4).is_noise());
        assert!(evidence(0.9, 0.9).is_noise());
        assert!(!evidence(0.9, 0.99).is_noise());
        assert!(!evidence(0.1, 0.2).is_noise());
    }

    #[test]
    fn the_less_it_sounded_like_speech_the_surer_the_words_must_be() {
        for (no_speech, accepted, refused) in [(0.1, -1.2, -1.4), (0.5, -0.9, -1.1), (0.8, -0.4, -0.6)] {
            assert!(evidence(no_speech, 1.0).supports(&decoded(8, accepted), 3 * SECOND));
            assert!(!evidence(no_speech, 1.0).supports(&decoded(8, refused), 3 * SECOND));
        }
    }

    #[test]
    fn a_whole_sentence_from_a_brief_sound_is_refused_unless_it_is_sure() {
        let speech = evidence(0.1, 1.0);
        assert!(speech.supports(&decoded(2, -0.8), SECOND / 2));
        assert!(!speech.supports(&decoded(6, -0.8), SECOND / 2));
        assert!(speech.supports(&decoded(6, -0.2), SECOND / 2));
    }

    #[test]
    fn a_runaway_is_kept_only_from_clear_speech_and_loses_to_any_other_decode() {
        assert!(evidence(0.1, 1.0).supports(&runaway(-0.1), 3 * SECOND));
        assert!(!evidence(0.25, 1.0).supports(&runaway(-0.1), 3 * SECOND));
        assert!(is_doubtful(&runaway(-0.1)) && !is_doubtful(&decoded(8, -0.1)));
        assert!(is_better(&decoded(8, -2.0), &runaway(-0.1)));
    }

    #[test]
    fn an_unexpected_language_must_win_by_a_margin() {
        assert!(!is_clearly_better(&decoded(8, -0.45), &decoded(8, -0.5)));
        assert!(is_clearly_better(&decoded(8, -0.3), &decoded(8, -0.5)));
    }
}
