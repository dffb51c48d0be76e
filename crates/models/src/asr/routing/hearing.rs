//! Hears one group of neighbouring turns with Parakeet and whisper.

use earmark_core::ports::{Fault, Transcriber, Transcript};
use earmark_core::speech::audio::duration_of;
use earmark_core::text::tidy_transcript;

use super::choice::{self, MIN_SAMPLES_FOR_LANGUAGE, Verdict, has_other_language};
use super::lazy_whisper::LazyWhisper;
use super::on_demand::OnDemand;
use crate::asr::guessing::LanguageGuess;
use crate::asr::model::ends_sentence;
use crate::asr::parakeet::{Parakeet, Words, is_parakeet_language};

pub struct Hearing<'a> {
    pub parakeet: &'a OnDemand<Parakeet>,
    pub language_detector: &'a LazyWhisper,
    pub whisper: &'a LazyWhisper,
    pub terms: Vec<String>,
    pub set_languages: &'a [String],
    pub recent_languages: &'a [String],
}

/// What the conversation so far, and the settings, lead one to expect.
struct Expectation<'a> {
    /// Those of Parakeet's languages, the likeliest first.
    languages: Vec<&'a str>,
    /// Whether the conversation has other languages too.
    is_mixed: bool,
}

/// What has become of a turn before the larger whisper hears any.
enum Outcome {
    Heard(Transcript),
    ForWhisper,
    /// Parakeet has written these words, and whisper must say whether the language was one of Parakeet's.
    Disputed(Words),
}

impl Hearing<'_> {
    pub fn transcribe(&self, turns: &[&[f32]]) -> Result<Vec<Transcript>, Fault> {
        let expected = self.expectation(turns)?;
        let outcomes = self.hear_with_parakeet(turns, &expected)?;
        let is_heard: Vec<bool> =
            outcomes.iter().map(|outcome| matches!(outcome, Outcome::Heard(_))).collect();
        let left: Vec<&[f32]> =
            (0..turns.len()).filter(|&index| !is_heard[index]).map(|index| turns[index]).collect();
        let mut by_whisper = Vec::new().into_iter();
        if !left.is_empty() {
            by_whisper = self.whisper.transcribe_turns(&left, self.recent_languages)?.into_iter();
        }

        let mut transcripts = Vec::new();
        for (index, outcome) in outcomes.into_iter().enumerate() {
            let mut transcript = match outcome {
                Outcome::Heard(transcript) => transcript,
                Outcome::ForWhisper => by_whisper.next().unwrap_or_default(),
                Outcome::Disputed(words) => {
                    let transcript = by_whisper.next().unwrap_or_default();
                    match choice::verdict(&words, &transcript, self.set_languages) {
                        Verdict::Parakeet => transcript_of(&words, None),
                        Verdict::Whisper => transcript,
                        Verdict::Unclear => Transcript { is_unclear_speech: true, ..Transcript::default() },
                    }
                }
            };
            // A model can tell that a sentence goes on only if it has heard the next turn too.
            transcript.ends_in_mid_sentence &= is_heard.get(index + 1) == Some(&is_heard[index]);
            transcripts.push(transcript);
        }
        Ok(transcripts)
    }

    fn expectation(&self, turns: &[&[f32]]) -> Result<Expectation<'_>, Fault> {
        let known = self.recent_languages.iter().chain(self.set_languages).map(String::as_str);
        let mut languages: Vec<&str> = known.filter(|code| is_parakeet_language(code)).collect();
        let mut is_mixed = has_other_language(self.recent_languages);
        // At the start of a conversation, one guess can save loading a model that is not needed.
        if self.recent_languages.is_empty()
            && (self.set_languages.is_empty() || has_other_language(self.set_languages))
            && let Some(longest) = turns.iter().max_by_key(|turn| turn.len())
        {
            let guess = self.guess(longest)?;
            is_mixed = choice::sounds_like_other_language(&guess, longest.len(), self.set_languages);
            languages.extend(guess.likeliest_of(is_parakeet_language));
        }
        Ok(Expectation { languages, is_mixed })
    }

    fn hear_with_parakeet(&self, turns: &[&[f32]], expected: &Expectation) -> Result<Vec<Outcome>, Fault> {
        let mut outcomes: Vec<Outcome> = turns.iter().map(|_| Outcome::ForWhisper).collect();
        let mut chosen = Vec::new();
        for (index, turn) in turns.iter().enumerate() {
            if !expected.is_mixed || choice::is_surely_for_parakeet(&self.guess(turn)?) {
                chosen.push(index);
            }
        }
        if !chosen.is_empty()
            && let Ok(parakeet) = self.parakeet.get()
        {
            let audio: Vec<&[f32]> = chosen.iter().map(|&index| turns[index]).collect();
            for (&index, words) in chosen.iter().zip(parakeet.hear(&audio, &self.terms)?) {
                let turn = turns[index];
                let hear_alone =
                    || if chosen.len() > 1 { parakeet.hear(&[turn], &self.terms) } else { Ok(Vec::new()) };
                outcomes[index] = self.judge(turn, words, expected, hear_alone)?;
            }
        }
        Ok(outcomes)
    }

    fn judge(
        &self,
        turn: &[f32],
        mut words: Words,
        expected: &Expectation,
        hear_alone: impl Fn() -> Result<Vec<Words>, Fault>,
    ) -> Result<Outcome, Fault> {
        if choice::has_unexpected_letters(&words.text, &expected.languages) {
            return Ok(Outcome::ForWhisper);
        }
        let Some(doubtful) = choice::doubtful_part(&words) else {
            let is_long = turn.len() >= MIN_SAMPLES_FOR_LANGUAGE;
            let language = expected.languages.first().map_or("en", |code| code);
            return Ok(Outcome::Heard(transcript_of(&words, Some(language).filter(|_| is_long))));
        };
        let guess = self.guess(&turn[doubtful.clone()])?;
        if expected.is_mixed && !choice::is_surely_for_parakeet(&guess) {
            return Ok(Outcome::ForWhisper);
        }
        if choice::sounds_like_other_language(&guess, doubtful.len(), self.set_languages) {
            return Ok(Outcome::Disputed(words));
        }
        // Among its neighbours, Parakeet sometimes passes over a distant voice. More often that was only a breath.
        if choice::skipped_part(&words).is_some()
            && guess.evidence.may_be_speech()
            && let Some(alone) = hear_alone()?.pop()
            && choice::is_credible(&alone)
            && alone.pieces.len() > words.pieces.len()
            && !choice::has_unexpected_letters(&alone.text, &expected.languages)
        {
            words = alone;
        }
        if choice::is_supported(&words, &guess) {
            return Ok(Outcome::Heard(transcript_of(&words, None)));
        }
        let is_unclear_speech = guess.evidence.suggests_speech(duration_of(turn.len() as u64));
        Ok(Outcome::Heard(Transcript { is_unclear_speech, ..Transcript::default() }))
    }

    fn guess(&self, audio: &[f32]) -> Result<LanguageGuess, Fault> {
        self.language_detector.get()?.guess_language(audio)
    }
}

fn transcript_of(words: &Words, settled_language: Option<&str>) -> Transcript {
    let text = tidy_transcript(&words.text, None);
    Transcript {
        is_final: !text.is_empty(),
        text,
        ends_in_mid_sentence: !ends_sentence(&words.text),
        settled_language: settled_language.map(str::to_owned),
        ..Transcript::default()
    }
}
