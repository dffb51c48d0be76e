//! Parakeet against what transformers computes in 32 bits (`scripts/python/make_parakeet_reference.py`).

use std::collections::BTreeMap;
use std::env::consts::DLL_SUFFIX;
use std::path::PathBuf;

use earmark_core::speech::audio::from_pcm16;
use earmark_core::speech::voice::Embedding;
use serde::Deserialize;

use super::features::{MEL_BINS, features};
use super::{Parakeet, decoder};
use crate::manifest::MANIFEST;
use crate::onnx::Runtime;

const WAV_HEADER_BYTES: usize = 44;

#[derive(Deserialize)]
struct Reference {
    samples: usize,
    features: BTreeMap<usize, Vec<f32>>,
    encoded: BTreeMap<usize, Vec<f32>>,
    /// Each token's text and frame.
    tokens: Vec<(String, usize)>,
}

fn reference() -> (Reference, Vec<f32>) {
    let reference: Reference = serde_json::from_str(include_str!("../../../tests/parakeet.json")).unwrap();
    let wav = include_bytes!("../../../../../tests/speech/conversation.wav");
    let audio = from_pcm16(&wav[WAV_HEADER_BYTES..])[..reference.samples].to_vec();
    (reference, audio)
}

#[test]
fn the_features_agree() {
    let (reference, audio) = reference();
    let features = features(&audio);
    assert_eq!(features.len(), 740 * MEL_BINS);
    for (frame, expected) in reference.features {
        for (found, expected) in features[frame * MEL_BINS..].iter().zip(expected) {
            assert!((found - expected).abs() < 0.003, "frame {frame}: {found}, not {expected}");
        }
    }
}

#[test]
#[ignore = "it needs the real model, so scripts/test asks for it"]
fn the_real_encoder_and_its_tokens_and_their_times_agree() {
    let folder = PathBuf::from(std::env::var("EARMARK_MODELS").expect("run this test through scripts/test"));
    let runtime = Runtime::open_library(&folder.join(format!("libonnxruntime{DLL_SUFFIX}"))).unwrap();
    let [weights, tokenizer] =
        [&MANIFEST.parakeet.weights, &MANIFEST.parakeet.tokenizer].map(|each| folder.join(&each.file));
    let model = Parakeet::load(&runtime, &weights, &tokenizer, 2).unwrap();
    let (reference, audio) = reference();

    let encoded = model.encoder.encode(&features(&audio)).unwrap();
    assert_eq!(encoded.len(), 93 * decoder::WIDTH);
    for (frame, expected) in reference.encoded {
        let found = Embedding::new(encoded[frame * decoder::WIDTH..][..decoder::WIDTH].to_vec());
        let similarity = found.similarity(&Embedding::new(expected));
        assert!(similarity > 0.97, "frame {frame}: {similarity}");
    }

    let written = model.write(&audio, &[]).unwrap();
    let texts: Vec<&str> = written.iter().map(|each| model.pieces.text(each.token)).collect();
    assert_eq!(texts, Vec::from_iter(reference.tokens.iter().map(|(text, _)| text)));
    for (each, (text, frame)) in written.iter().zip(&reference.tokens) {
        assert!(each.frame.abs_diff(*frame) <= 2, "{text} is at frame {}, not {frame}", each.frame);
    }
}
