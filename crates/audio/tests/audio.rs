//! Resampling, and reading WAV files.

use std::f64::consts::TAU;

use earmark_audio::{AudioFile, Converter};
use earmark_core::speech::audio::level_db;
use hound::{SampleFormat, WavSpec, WavWriter};

/// One second, the same on each channel.
fn tone(hz: f64, rate: u32, channels: u16) -> Vec<f32> {
    let sample = |n: u32| (0.5 * (TAU * hz * f64::from(n) / f64::from(rate)).sin()) as f32;
    (0..rate).flat_map(|n| vec![sample(n); channels.into()]).collect()
}

fn convert(audio: &[f32], rate: u32, channels: u16, piece: usize) -> Vec<f32> {
    let mut converter = Converter::new(rate, channels).expect("an ordinary format");
    let mut output: Vec<f32> = audio.chunks(piece).flat_map(|piece| converter.push(piece)).collect();
    output.extend(converter.finish());
    output
}

/// The level of the difference from a 200 Hz tone at 16 kHz, away from the edges.
fn error_db(audio: &[f32]) -> f32 {
    assert_eq!(audio.len(), 16_000);
    let errors: Vec<f32> =
        audio.iter().zip(tone(200.0, 16_000, 1)).map(|(found, expected)| found - expected).collect();
    level_db(&errors[1000..15_000])
}

#[test]
fn any_rate_and_channel_count_keeps_pitch_length_and_timing() {
    for (rate, channels) in
        [(8000, 1), (11_025, 2), (16_000, 3), (22_050, 1), (44_100, 2), (48_000, 6), (192_000, 1)]
    {
        let error = error_db(&convert(&tone(200.0, rate, channels), rate, channels, 997));
        assert!(error < -30.0, "{rate} Hz: {error} dB");
    }
}

#[test]
fn channels_that_cancel_are_heard_and_unrelated_ones_are_averaged() {
    let mono = tone(200.0, 16_000, 1);
    let mirrored: Vec<f32> = mono.iter().flat_map(|&sample| [sample, -0.8 * sample]).collect();
    assert!(error_db(&convert(&mirrored, 16_000, 2, 997)) < -28.0);

    let other = tone(330.0, 16_000, 1);
    let both: Vec<f32> = mono.iter().zip(&other).flat_map(|(&left, &right)| [left, right]).collect();
    let average: Vec<f32> = mono.iter().zip(&other).map(|(left, right)| (left + right) / 2.0).collect();
    assert_eq!(convert(&both, 16_000, 2, 997)[1000..], average[1000..]);
}

#[test]
fn the_output_does_not_depend_on_how_the_input_arrives() {
    let audio = tone(200.0, 44_100, 2);
    assert_eq!(convert(&audio, 44_100, 2, 7), convert(&audio, 44_100, 2, usize::MAX));
}

#[test]
fn sound_above_8_khz_is_removed_rather_than_folded_down() {
    assert!(level_db(&convert(&tone(10_000.0, 48_000, 1), 48_000, 1, 4800)[1000..15_000]) < -80.0);
}

#[test]
fn impossible_formats_and_samples_do_no_harm() {
    assert!(Converter::new(0, 1).is_err_and(|fault| fault.0.contains("sample rate is 0 Hz")));
    assert!(Converter::new(16_000, 0).is_err_and(|fault| fault.0.contains("no channels")));
    assert_eq!(convert(&[f32::NAN, f32::INFINITY, 9.0], 16_000, 1, 1), [0.0, 0.0, 1.0]);
}

#[test]
fn wav_files_of_every_depth_read_alike_and_a_cut_one_as_far_as_it_goes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = || AudioFile::open(file.path()).unwrap().flat_map(Result::unwrap).collect::<Vec<f32>>();
    for (sample_format, bits) in
        [8, 16, 24, 32].map(|bits| (SampleFormat::Int, bits)).into_iter().chain([(SampleFormat::Float, 32)])
    {
        let spec = WavSpec { channels: 2, sample_rate: 48_000, bits_per_sample: bits, sample_format };
        let mut writer = WavWriter::create(file.path(), spec).unwrap();
        for sample in tone(200.0, 48_000, 2) {
            match sample_format {
                SampleFormat::Float => writer.write_sample(sample).unwrap(),
                SampleFormat::Int => {
                    writer.write_sample((sample * 2f32.powi(i32::from(bits) - 1)) as i32).unwrap()
                }
            }
        }
        writer.finalize().unwrap();
        assert!(error_db(&read()) < -30.0, "{bits} bits");
    }

    let length = file.as_file().metadata().unwrap().len();
    file.as_file().set_len(length - 24_000 * 8 + 3).unwrap();
    assert_eq!((read().len(), AudioFile::open(file.path()).unwrap().duration()), (8000, 500));
}

#[test]
fn a_wav_whose_header_was_never_finished_is_read_to_its_end() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let spec =
        WavSpec { channels: 1, sample_rate: 16_000, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let mut writer = WavWriter::create(file.path(), spec).unwrap();
    (0..16_000).for_each(|_| writer.write_sample(300_i16).unwrap());
    writer.finalize().unwrap();
    for size in [0, 100, u32::MAX] {
        let mut bytes = std::fs::read(file.path()).unwrap();
        bytes[4..8].copy_from_slice(&size.saturating_add(36).to_le_bytes());
        bytes[40..44].copy_from_slice(&size.to_le_bytes());
        std::fs::write(file.path(), bytes).unwrap();
        assert_eq!(AudioFile::open(file.path()).unwrap().duration(), 1000, "{size}");
    }
}

#[test]
fn each_coding_and_byte_order_of_a_wav_file_gives_its_standard_values() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (signature, code, bits, sample, expected) in [
        (b"RIFF", 1, 8, &[0xc0][..], 16_384),
        (b"RIFX", 1, 24, &[0xc0, 0, 0], -16_384),
        (b"RF64", 1, 24, &[0, 0, 0x40, 0], 16_384),
        (b"RIFF", 1, 36, &[0, 0, 0, 0, 0xc0], -16_384),
        (b"RIFX", 3, 64, &0.25f64.to_be_bytes(), 8192),
        (b"RIFF", 6, 8, &[0x2a], -32_256),
        (b"RIFF", 7, 8, &[0x00], -32_124),
    ] {
        let number = |value: usize, width: usize| match signature {
            b"RIFX" => value.to_be_bytes()[size_of::<usize>() - width..].to_vec(),
            _ => value.to_le_bytes()[..width].to_vec(),
        };
        let size = sample.len();
        let format = [(16, 4), (code, 2), (1, 2), (16_000, 4), (16_000 * size, 4), (size, 2), (bits, 2)];
        let format = format.map(|(value, width)| number(value, width)).concat();
        let parts =
            [signature, &number(36 + size, 4)[..], b"WAVEfmt ", &format, b"data", &number(size, 4), sample];
        std::fs::write(file.path(), parts.concat()).unwrap();
        let samples: Vec<f32> = AudioFile::open(file.path()).unwrap().flat_map(Result::unwrap).collect();
        assert_eq!(samples, [expected as f32 / 32_768.0], "code {code}, {bits} bits");
    }
}

#[test]
fn an_error_does_not_repeat_an_escape_in_the_files_name() {
    let fault = AudioFile::open("no such\u{1b}[2J\u{202e}.wav".as_ref()).err().unwrap();
    assert!(fault.0.starts_with("cannot read no such [2J .wav: "), "{fault:?}");
}
