//! The filter bank against kaldi-native-fbank. `scripts/python/make_fbank_reference.py` writes the values.

use std::collections::BTreeMap;

use earmark_models::{Fbank, FrontEnd};

#[test]
fn both_front_ends_match_an_independent_implementation() {
    let reference: BTreeMap<String, BTreeMap<usize, Vec<f32>>> =
        serde_json::from_str(include_str!("fbank.json")).unwrap();
    let wav = hound::WavReader::open("../../tests/speech/enrolment.wav").unwrap();
    let audio: Vec<f32> =
        wav.into_samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32_768.0).collect();

    for (name, front_end) in [("3d-speaker", FrontEnd::ThreeDSpeaker), ("wespeaker", FrontEnd::WeSpeaker)] {
        let features = Fbank::new(front_end).features(&audio);
        let frames: Vec<_> = features.chunks(Fbank::BINS).collect();
        assert_eq!(Some(&(frames.len() - 1)), reference[name].keys().last());
        for (&frame, expected) in &reference[name] {
            let worst = frames[frame]
                .iter()
                .zip(expected)
                .map(|(found, expected)| (found - expected).abs())
                .fold(0.0, f32::max);
            assert!(worst < 0.005, "{name}, frame {frame}: off by {worst}");
        }
    }
}
