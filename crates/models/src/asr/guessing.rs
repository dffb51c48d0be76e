//! Asks whisper what a few seconds of audio are, without having it write any word.

use earmark_core::ports::Fault;
use earmark_core::speech::audio::samples_in;
use earmark_core::speech::level::at_usual_level;

use super::judging::SpeechEvidence;
use super::language::Language;
use super::model::Model;
use super::scores::{index_of_best, probability_of};

/// This much speech is enough to tell its language.
pub const GUESS_SAMPLES: usize = samples_in(4500);
/// The encoder's window holds that and a little silence. It costs a sixth of the full one.
const WINDOW_POSITIONS: usize = 256;

#[derive(Debug, Clone)]
pub struct LanguageGuess {
    /// The code of each language with its probability.
    pub languages: Vec<(&'static str, f32)>,
    pub evidence: SpeechEvidence,
}

impl LanguageGuess {
    /// The probability that the language is one of those wanted.
    pub fn probability_of(&self, is_wanted: impl Fn(&str) -> bool) -> f32 {
        self.languages.iter().filter(|(code, _)| is_wanted(code)).map(|(_, probability)| probability).sum()
    }

    pub fn likeliest_of(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&'static str> {
        let wanted = self.languages.iter().filter(|(code, _)| is_wanted(code));
        Some(wanted.max_by(|first, second| first.1.total_cmp(&second.1))?.0)
    }
}

/// Only the first [`GUESS_SAMPLES`] of `audio` are heard.
pub fn guess(model: &Model, audio: &[f32]) -> Result<LanguageGuess, Fault> {
    let audio = at_usual_level(&audio[..audio.len().min(GUESS_SAMPLES)]);
    let scores = model.engine.encode(&audio, WINDOW_POSITIONS)?.decode(&[model.vocabulary.start], 0)?;
    let language_scores = &scores[model.vocabulary.languages.clone()];
    let with_probability = |index| (Language(index).code(), probability_of(index, language_scores));
    Ok(LanguageGuess {
        languages: (0..language_scores.len()).map(with_probability).collect(),
        evidence: SpeechEvidence {
            no_speech: probability_of(model.vocabulary.no_speech, &scores),
            language_certainty: probability_of(index_of_best(language_scores), language_scores),
        },
    })
}
