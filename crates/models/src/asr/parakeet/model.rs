//! Loads Parakeet, and hears neighbouring turns with it.

use std::path::Path;

use anyhow::Result;
use earmark_core::ports::Fault;
use earmark_core::speech::audio::samples_in;
use earmark_core::speech::level::at_usual_level;

use super::decoder::{Decoder, Written};
use super::encoder::{Encoder, SUBSAMPLING};
use super::features::{HOP_SAMPLES, features};
use super::pieces::Pieces;
use super::spelling::{Speller, replace_guessed_names};
use super::turns::{self, Piece, Words};
use crate::onnx::Runtime;
use crate::tensor_file::TensorFile;

const FRAME_SAMPLES: usize = SUBSAMPLING * HOP_SAMPLES;
/// The decoder writes a piece at about its start, so its middle is this much later.
const PIECE_DELAY_SAMPLES: usize = samples_in(120);
/// The languages on the model's card, by whisper's codes for them.
const LANGUAGES: [&str; 25] = [
    "bg", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hr", "hu", "it", "lt", "lv", "mt", "nl",
    "pl", "pt", "ro", "ru", "sk", "sl", "sv", "uk",
];

pub fn is_parakeet_language(code: &str) -> bool {
    LANGUAGES.contains(&code)
}

pub struct Parakeet {
    pub(super) encoder: Encoder,
    decoder: Decoder,
    pub(super) pieces: Pieces,
}

impl Parakeet {
    /// Loads a file that [`super::weights::convert`] wrote.
    pub fn load(runtime: &Runtime, weights: &Path, tokenizer: &Path, threads: usize) -> Result<Self, Fault> {
        let load = || -> Result<Self> {
            let file = TensorFile::open(weights)?;
            let encoder = Encoder::load(runtime, &file, threads)?;
            Ok(Self { encoder, decoder: Decoder::load(file)?, pieces: Pieces::read(tokenizer)? })
        };
        load().map_err(|error| {
            let path = weights.display();
            Fault(format!("{path} is not a usable Parakeet ({error}); run `earmark models remove parakeet`"))
        })
    }

    /// Hears `turns` in one window, and prefers to write `terms` as they are given.
    pub fn hear(&self, turns: &[&[f32]], terms: &[String]) -> Result<Vec<Words>, Fault> {
        let (mut audio, mut spans) = (Vec::new(), Vec::new());
        for turn in turns {
            spans.push(audio.len()..audio.len() + turn.len());
            // Parakeet passes over a quiet voice between loud ones, so each turn is brought to the same level.
            audio.extend(at_usual_level(turn));
        }
        let written =
            self.write(&audio, terms).map_err(|error| Fault(format!("Parakeet failed: {error}")))?;
        let with_text = |&Written { token, frame, log_probability }: &Written| {
            (
                self.pieces.text(token),
                Piece { sample: frame * FRAME_SAMPLES + PIECE_DELAY_SAMPLES, log_probability },
            )
        };
        let mut of_turns = turns::words_of_each(&Vec::from_iter(written.iter().map(with_text)), &spans);
        for words in &mut of_turns {
            replace_guessed_names(words, terms);
        }
        Ok(of_turns)
    }

    pub fn set_interrupted(&self, is_interrupted: bool) {
        self.encoder.set_interrupted(is_interrupted);
    }

    pub(super) fn write(&self, audio: &[f32], terms: &[String]) -> Result<Vec<Written>> {
        if audio.len() < HOP_SAMPLES {
            return Ok(Vec::new());
        }
        let encoded = self.encoder.encode(&features(audio))?;
        let speller = Speller { decoder: &self.decoder, pieces: &self.pieces, encoded: &encoded };
        let mut path = self.decoder.start()?;
        while let Some(step) = self.decoder.next_step(&path, &encoded) {
            match speller.path_through_term(&path, &step, terms)? {
                Some(through_term) => path = through_term,
                None => self.decoder.advance(&mut path, &step, step.best)?,
            }
        }
        Ok(path.written)
    }
}
