//! Decides from the two models' own probabilities which of them hears a turn, and whether its words can be stored.
//!
//! Parakeet cannot say what language it hears. For one that it does not know, it writes unsure nonsense or nothing.
//! So whisper is asked about the language only where Parakeet is in doubt, which in English is seldom.

use std::ops::Range;

use earmark_core::ports::Transcript;
use earmark_core::speech::audio::samples_in;

use crate::asr::guessing::{GUESS_SAMPLES, LanguageGuess};
use crate::asr::parakeet::{Words, confidence_of, is_parakeet_language};

/// In a language that it does not know, Parakeet is never this sure of a whole turn.
const SURE_CONFIDENCE: f32 = -0.1;
/// A foreign word or two can sound like one of its own, so fewer pieces than a run must be surer.
const SURE_CONFIDENCE_OF_FEW: f32 = -0.05;
/// A few foreign words can hide in a long turn. So each run of this many pieces must have this confidence too.
const RUN_PIECES: usize = 8;
const SURE_CONFIDENCE_OF_RUN: f32 = -0.5;
/// A turn has no long pause. So where nothing is written for this long, Parakeet has passed over speech.
const MIN_SKIPPED_SAMPLES: usize = samples_in(1800);
/// A shorter turn says too little about its language.
pub const MIN_SAMPLES_FOR_LANGUAGE: usize = samples_in(1500);

/// For a noise, Parakeet writes a word such as "Yeah" with less confidence than this.
const CREDIBLE_CONFIDENCE: f32 = -0.35;
/// A quick whisper takes an accent or a short word for many a rare language, but seldom for one of these.
const WELL_DETECTED_LANGUAGES: [&str; 4] = ["zh", "yue", "ko", "ja"];
/// Those of Parakeet's languages that are not written in Latin letters.
const CYRILLIC_OR_GREEK_LANGUAGES: [&str; 4] = ["bg", "el", "ru", "uk"];

/// Whether any of these languages is unknown to Parakeet.
pub fn has_other_language(codes: &[String]) -> bool {
    codes.iter().any(|code| !is_parakeet_language(code))
}

/// The samples of the turn that Parakeet has passed over, if there are any.
pub fn skipped_part(words: &Words) -> Option<Range<usize>> {
    let gap = words.longest_gap();
    if words.pieces.is_empty() || gap.len() >= MIN_SKIPPED_SAMPLES { Some(gap) } else { None }
}

/// The samples of the turn that whisper should be asked about. It is `None` if Parakeet is sure of all.
pub fn doubtful_part(words: &Words) -> Option<Range<usize>> {
    if let Some(skipped) = skipped_part(words) {
        return Some(skipped);
    }
    let runs = words.pieces.windows(RUN_PIECES.min(words.pieces.len()));
    let worst = runs.min_by(|first, second| confidence_of(first).total_cmp(&confidence_of(second)))?;
    let sure_confidence =
        if words.pieces.len() < RUN_PIECES { SURE_CONFIDENCE_OF_FEW } else { SURE_CONFIDENCE };
    if words.confidence() >= sure_confidence && confidence_of(worst) >= SURE_CONFIDENCE_OF_RUN {
        return None;
    }
    let middle = worst[worst.len() / 2].sample;
    let start = middle.saturating_sub(GUESS_SAMPLES / 2).min(words.samples.saturating_sub(GUESS_SAMPLES));
    Some(start..words.samples.min(start + GUESS_SAMPLES))
}

/// Whether speech of this length is worth the larger whisper, in a conversation that has had no other language.
pub fn sounds_like_other_language(guess: &LanguageGuess, samples: usize, set_languages: &[String]) -> bool {
    let likely_other =
        guess.probability_of(|code| !is_parakeet_language(code) && is_likely(code, set_languages));
    let is_other = if samples < MIN_SAMPLES_FOR_LANGUAGE {
        // An "oh" or a "hm" is a little like every language, so it must be much like one.
        likely_other >= 0.5 && guess.evidence.language_certainty >= 0.75
    } else {
        likely_other >= 0.5 || guess.probability_of(is_parakeet_language) < 0.1
    };
    is_other && !guess.evidence.is_noise()
}

/// Whether Parakeet gets a turn although the conversation has other languages too.
pub fn is_surely_for_parakeet(guess: &LanguageGuess) -> bool {
    guess.probability_of(is_parakeet_language) >= 0.9 && !guess.evidence.is_noise()
}

fn is_likely(code: &str, set_languages: &[String]) -> bool {
    WELL_DETECTED_LANGUAGES.contains(&code) || set_languages.iter().any(|set| set == code)
}

/// Parakeet sometimes writes a short English word as a Russian one, and is sure of it.
pub fn has_unexpected_letters(text: &str, expected_languages: &[&str]) -> bool {
    text.contains(|letter| ('\u{370}'..='\u{4ff}').contains(&letter))
        && !expected_languages.iter().any(|code| CYRILLIC_OR_GREEK_LANGUAGES.contains(code))
}

/// Whether Parakeet's own confidence shows that these are words, and not a noise.
pub fn is_credible(words: &Words) -> bool {
    !words.pieces.is_empty() && words.confidence() >= CREDIBLE_CONFIDENCE
}

/// Whether words that Parakeet is in doubt of can be stored, when they are in no other language.
pub fn is_supported(words: &Words, guess: &LanguageGuess) -> bool {
    let may_be_its_language = guess.probability_of(is_parakeet_language) >= 0.1;
    is_credible(words) || (!words.pieces.is_empty() && guess.evidence.may_be_speech() && may_be_its_language)
}

/// What is stored for a turn that seemed to leave Parakeet's languages, once the larger whisper has heard it.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Parakeet,
    Whisper,
    /// Neither is sure, and a gap is better than a sentence in a language that nobody spoke.
    Unclear,
}

pub fn verdict(words: &Words, by_whisper: &Transcript, set_languages: &[String]) -> Verdict {
    let has_words = !words.pieces.is_empty();
    match by_whisper.language.as_deref() {
        Some(code) if is_parakeet_language(code) && has_words => Verdict::Parakeet,
        Some(code) if is_parakeet_language(code) || is_likely(code, set_languages) => Verdict::Whisper,
        Some(_) if by_whisper.settled_language.is_some() => Verdict::Whisper,
        Some(_) => Verdict::Unclear,
        None => Verdict::Whisper,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::asr::judging::SpeechEvidence;
    use crate::asr::parakeet::Piece;

    const STEP: usize = samples_in(200);

    /// A piece for each fifth of a second. Where the log probability is `None`, nothing was written.
    fn words(runs: &[(usize, Option<f32>)]) -> Words {
        let steps: Vec<_> = runs.iter().flat_map(|&(count, score)| vec![score; count]).collect();
        let piece = |(step, score): (usize, &Option<f32>)| {
            Some(Piece { sample: step * STEP, log_probability: (*score)? })
        };
        let pieces = steps.iter().enumerate().filter_map(piece).collect();
        Words { pieces, samples: steps.len() * STEP, ..Words::default() }
    }

    fn guess(language: &'static str, probability: f32, no_speech: f32) -> LanguageGuess {
        let evidence = SpeechEvidence { no_speech, language_certainty: probability };
        LanguageGuess { languages: vec![(language, probability), ("en", 1.0 - probability)], evidence }
    }

    #[test]
    fn foreign_speech_inside_a_sure_turn_is_found_whether_it_is_skipped_or_written_as_nonsense() {
        let sure = (40, Some(-0.01));
        assert_eq!(doubtful_part(&words(&[sure])), None);
        assert_eq!(doubtful_part(&words(&[sure, (10, None), sure])), Some(39 * STEP..50 * STEP));
        let nonsense = doubtful_part(&words(&[sure, (8, Some(-0.8)), sure])).unwrap();
        assert!(nonsense.contains(&(40 * STEP)) && nonsense.contains(&(48 * STEP)));
        assert!(doubtful_part(&words(&[(2, Some(-0.08))])).is_some());
    }

    #[test]
    fn a_rare_language_needs_more_evidence_than_chinese_or_one_that_the_user_has_set() {
        let (short, long) = (samples_in(800), samples_in(3000));
        assert!(sounds_like_other_language(&guess("zh", 0.8, 0.0), short, &[]));
        assert!(sounds_like_other_language(&guess("vi", 0.8, 0.0), short, &["vi".to_owned()]));
        assert!(sounds_like_other_language(&guess("vi", 0.95, 0.0), long, &[]));
        assert!(!sounds_like_other_language(&guess("vi", 0.95, 0.0), short, &[]));
        assert!(!sounds_like_other_language(&guess("vi", 0.7, 0.0), long, &[]));
    }

    #[test]
    fn an_unsure_word_is_stored_only_if_its_audio_sounds_like_speech() {
        let (unsure, sure) = (words(&[(2, Some(-0.7))]), words(&[(2, Some(-0.2))]));
        assert!(is_supported(&unsure, &guess("en", 0.9, 0.1)) && is_supported(&sure, &guess("en", 0.4, 0.6)));
        assert!(
            !is_supported(&unsure, &guess("en", 0.4, 0.6))
                && !is_supported(&unsure, &guess("en", 0.75, 0.75))
        );
    }

    #[test]
    fn whisper_has_the_last_word_on_the_language_unless_it_is_unsure_of_a_rare_one() {
        let verdict_on = |code: &str, is_settled: bool| {
            let language = Some(code.to_owned());
            let settled_language = language.clone().filter(|_| is_settled);
            verdict(
                &words(&[(9, Some(-0.6))]),
                &Transcript { language, settled_language, ..Default::default() },
                &[],
            )
        };
        assert_eq!([verdict_on("en", false), verdict_on("ko", false)], [Verdict::Parakeet, Verdict::Whisper]);
        assert_eq!([verdict_on("vi", true), verdict_on("vi", false)], [Verdict::Whisper, Verdict::Unclear]);
        assert!(has_unexpected_letters("Да.", &["en"]) && !has_unexpected_letters("Да.", &["en", "ru"]));
    }
}
