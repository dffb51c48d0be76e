//! Hears one turn in a window of its own.

use earmark_core::ports::{Fault, Transcript};
use earmark_core::speech::audio::{duration_of, level_db, samples_in};
use earmark_core::speech::level::at_usual_level;

use super::decoding::Decoded;
use super::judging::{self, SpeechEvidence};
use super::language::Language;
use super::model::Model;
use super::window;

/// Audio must be longer than this. whisper.cpp cannot take under a tenth of a second, and no word is so short.
const MIN_SAMPLES: usize = samples_in(125);
/// A shorter turn is too short to be heard in two halves.
const MIN_SAMPLES_TO_DIVIDE: usize = samples_in(6000);
/// A turn is divided in the quietest stretch of this length.
const PAUSE_SAMPLES: usize = samples_in(100);

/// The result of encoding a turn in one window and decoding it.
struct Attempt {
    evidence: SpeechEvidence,
    language: Language,
    /// Whether later turns should expect this language.
    settles_language: bool,
    /// It is `None` if the audio is not speech.
    decoded: Option<Decoded>,
}

pub fn transcribe(model: &Model, audio: &[f32], recent_languages: &[String]) -> Result<Transcript, Fault> {
    transcribe_if(model, audio, recent_languages, |evidence| !evidence.is_noise())
}

/// For a turn in which whisper found no words among its neighbours. It sometimes skips speech, but more often
/// such a turn is a laugh or a noise. So it must sound clearly like speech now.
pub fn transcribe_skipped(
    model: &Model,
    audio: &[f32],
    recent_languages: &[String],
) -> Result<Transcript, Fault> {
    transcribe_if(model, audio, recent_languages, SpeechEvidence::is_clearly_speech)
}

/// Whether the audio is worth decoding.
type IsSpeech = fn(SpeechEvidence) -> bool;

fn transcribe_if(
    model: &Model,
    audio: &[f32],
    recent_languages: &[String],
    is_speech: IsSpeech,
) -> Result<Transcript, Fault> {
    if audio.len() <= MIN_SAMPLES {
        return Ok(Transcript::default());
    }
    let Attempt { evidence, language, settles_language, decoded } =
        best_attempt(model, &at_usual_level(audio), recent_languages, is_speech)?;
    let duration = duration_of(audio.len() as u64);
    match decoded {
        Some(decoded) if decoded.is_cut_off => transcribe_in_halves(model, audio, recent_languages),
        // A loop ends the decoding, so whatever was said after it would be lost.
        Some(decoded)
            if decoded.ran_away && evidence.is_clearly_speech() && audio.len() >= MIN_SAMPLES_TO_DIVIDE =>
        {
            transcribe_in_halves(model, audio, recent_languages)
        }
        Some(decoded) if evidence.supports(&decoded, duration) => {
            Ok(model.transcript_of(&decoded, language, settles_language))
        }
        _ => {
            Ok(Transcript { is_unclear_speech: evidence.suggests_speech(duration), ..Transcript::default() })
        }
    }
}

/// For a turn that the decoder did not get through. In a script that takes a token for each byte, a long turn has more
/// tokens than the decoder can hold.
fn transcribe_in_halves(
    model: &Model,
    audio: &[f32],
    recent_languages: &[String],
) -> Result<Transcript, Fault> {
    let middle_third = (audio.len() / 3..audio.len() * 2 / 3).step_by(PAUSE_SAMPLES / 2);
    let level_at = |start: &usize| level_db(&audio[*start..audio.len().min(start + PAUSE_SAMPLES)]);
    let pause = middle_third.min_by(|left, right| level_at(left).total_cmp(&level_at(right)));
    let (first, second) = audio.split_at(pause.unwrap_or_default() + PAUSE_SAMPLES / 2);
    let (first, second) =
        (transcribe(model, first, recent_languages)?, transcribe(model, second, recent_languages)?);
    let text = format!("{} {}", first.text, second.text).trim().to_owned();
    let has_looped = first.has_looped || second.has_looped;
    Ok(Transcript { is_unclear_speech: text.is_empty(), has_looped, text, ..first })
}

/// Tries a small window first, and the full one only if the result is doubtful. Audio that is not speech in either
/// window gives no text.
fn best_attempt(
    model: &Model,
    audio: &[f32],
    recent_languages: &[String],
    is_speech: IsSpeech,
) -> Result<Attempt, Fault> {
    let (small_window, full_window) = (model.smallest_window(audio, recent_languages), model.full_window());
    let first = attempt(model, audio, small_window, recent_languages, is_speech)?;
    if small_window == full_window || !first.decoded.as_ref().is_some_and(judging::is_doubtful) {
        return Ok(first);
    }
    let second = attempt(model, audio, full_window, recent_languages, is_speech)?;
    Ok(match (&first.decoded, &second.decoded) {
        (Some(in_small), Some(in_full)) if !judging::is_better(in_full, in_small) => first,
        _ => second,
    })
}

fn attempt(
    model: &Model,
    audio: &[f32],
    window_positions: usize,
    recent_languages: &[String],
    is_speech: IsSpeech,
) -> Result<Attempt, Fault> {
    let mut decoder = model.engine.encode(audio, window_positions)?;
    let duration = duration_of(audio.len() as u64);
    let (choice, evidence) = model.first_step(decoder.as_mut(), recent_languages, duration)?;
    if !is_speech(evidence) {
        return Ok(Attempt { evidence, language: choice.expected, settles_language: false, decoded: None });
    }

    let positions = window::positions_in(audio);
    let mut language = choice.expected;
    let mut decoded = model.decode(decoder.as_mut(), language, positions)?;
    if model.is_english_after_all(language, &decoded) {
        language = Language::ENGLISH;
        decoded = model.decode(decoder.as_mut(), language, positions)?;
    } else if let Some(alternative) = choice.alternative.or(choice.fallback) {
        let alternative_decoded = model.decode(decoder.as_mut(), alternative, positions)?;
        if judging::is_clearly_better(&alternative_decoded, &decoded) {
            language = alternative;
            decoded = alternative_decoded;
        }
    }
    Ok(Attempt {
        evidence,
        language,
        settles_language: choice.settles == Some(language),
        decoded: Some(decoded),
    })
}
