//! A loaded whisper, and the steps that every way of hearing with it shares.

use std::sync::atomic::{AtomicBool, Ordering};

use earmark_core::ports::{Fault, Transcript};
use earmark_core::text::{ChineseScript, is_han, tidy_transcript};
use earmark_core::time::Millis;
use parking_lot::RwLock;

use super::decoding::{self, Decoded};
use super::engine::{Decoder, Engine};
use super::ggml::Dimensions;
use super::judging::SpeechEvidence;
use super::language::{self, Language, LanguageChoice};
use super::prompt::Prompts;
use super::scores::probability_of;
use super::vocabulary::{Token, Vocabulary};
use super::window;

const SENTENCE_ENDINGS: [char; 9] = ['.', '?', '!', '。', '？', '！', '।', '؟', '…'];
const CLOSING_QUOTES: [char; 4] = ['"', '\'', '”', '」'];

pub struct Model {
    pub engine: Box<dyn Engine>,
    pub dimensions: Dimensions,
    pub vocabulary: Vocabulary,
    pub prompts: RwLock<Prompts>,
    pub allowed_languages: Vec<Language>,
    pub chinese_script: ChineseScript,
    pub pass: Pass,
    pub is_interrupted: AtomicBool,
}

/// What a model is used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Someone waits for the words, so each window is as small as it can be.
    First,
    /// Every window is full. A turn that gets no words among its neighbours is left as the first pass heard it.
    Second,
}

/// A decoder that fails at its next step once the model is interrupted.
struct Interruptible<'a> {
    decoder: &'a mut dyn Decoder,
    is_interrupted: &'a AtomicBool,
}

impl Decoder for Interruptible<'_> {
    fn decode(&mut self, tokens: &[Token], past_tokens: usize) -> Result<Vec<f32>, Fault> {
        if self.is_interrupted.load(Ordering::Relaxed) {
            return Err(Fault("whisper was interrupted".to_owned()));
        }
        self.decoder.decode(tokens, past_tokens)
    }

    fn attention(&self) -> &[f32] {
        self.decoder.attention()
    }
}

impl Model {
    pub fn full_window(&self) -> usize {
        self.dimensions.audio_positions
    }

    pub fn smallest_window(&self, audio: &[f32], recent_languages: &[String]) -> usize {
        if self.pass == Pass::Second {
            return self.full_window();
        }
        let expects_english = window::expects_english(&self.allowed_languages, recent_languages);
        window::smallest_for(window::positions_in(audio), expects_english, self.full_window())
    }

    /// Whether this is turbo or a model like it, whose decoder has fewer layers than its encoder.
    pub fn has_cut_down_decoder(&self) -> bool {
        self.dimensions.decoder_layers < self.dimensions.encoder_layers
    }

    /// The decoder's first step gives the language and the probability of speech, so audio is encoded only once.
    pub fn first_step(
        &self,
        decoder: &mut dyn Decoder,
        recent_languages: &[String],
        duration: Millis,
    ) -> Result<(LanguageChoice, SpeechEvidence), Fault> {
        let scores = decoder.decode(&[self.vocabulary.start], 0)?;
        let choice = if self.vocabulary.is_multilingual {
            let language_scores = &scores[self.vocabulary.languages.clone()];
            language::choose(language_scores, &self.allowed_languages, recent_languages, duration)
        } else {
            LanguageChoice::ENGLISH_ONLY
        };
        // Turbo's decoder was cut down and trained again on speech alone, so it never says that nobody spoke.
        let evidence = if self.has_cut_down_decoder() {
            SpeechEvidence::from_language_alone(choice.certainty)
        } else {
            let no_speech = probability_of(self.vocabulary.no_speech, &scores);
            SpeechEvidence { no_speech, language_certainty: choice.certainty }
        };
        Ok((choice, evidence))
    }

    pub fn decode(
        &self,
        decoder: &mut dyn Decoder,
        language: Language,
        audio_positions: usize,
    ) -> Result<Decoded, Fault> {
        let prompt = self.prompts.read().for_language(&self.vocabulary, language);
        let decoder = &mut Interruptible { decoder, is_interrupted: &self.is_interrupted };
        decoding::decode(decoder, &self.vocabulary, &prompt, audio_positions, self.dimensions.text_positions)
    }

    /// Whisper may take English with a strong accent for Chinese, and then write English all the same.
    pub fn is_english_after_all(&self, language: Language, decoded: &Decoded) -> bool {
        let text = self.text_of(decoded);
        language.is_chinese() && !text.contains(is_han) && text.contains(|c: char| c.is_ascii_alphabetic())
    }

    fn text_of(&self, decoded: &Decoded) -> String {
        self.vocabulary.decode(&decoded.tokens())
    }

    pub fn ends_sentence(&self, decoded: &Decoded) -> bool {
        ends_sentence(&self.text_of(decoded))
    }

    pub fn transcript_of(&self, decoded: &Decoded, language: Language, settles_language: bool) -> Transcript {
        let script = if language.is_chinese() { Some(self.chinese_script) } else { None };
        let text = tidy_transcript(&self.text_of(decoded), script);
        let settled_language =
            if settles_language && !text.is_empty() { Some(language.code().to_owned()) } else { None };
        let language = Some(language.code().to_owned());
        Transcript { text, language, settled_language, has_looped: decoded.ran_away, ..Transcript::default() }
    }
}

pub fn ends_sentence(text: &str) -> bool {
    text.trim_end().trim_end_matches(CLOSING_QUOTES).ends_with(SENTENCE_ENDINGS)
}
