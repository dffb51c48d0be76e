//! Whisper's input, which is a log mel spectrogram on Slaney's scale. The constants are those it was trained with.

use std::f32::consts::TAU;

use earmark_core::speech::audio::{SAMPLE_RATE, samples_in};
use realfft::RealFftPlanner;

const WINDOW_SAMPLES: usize = samples_in(25);
const HOP_SAMPLES: usize = samples_in(10);
/// The number of bins in one frame's spectrum. Each filter has a weight for each.
pub const SPECTRUM_BINS: usize = WINDOW_SAMPLES / 2 + 1;

/// No energy counts as lower than this power of ten.
const SILENCE_LOG_ENERGY: f32 = -10.0;
/// Energies more than this many powers of ten below the loudest are raised to that level.
const DYNAMIC_RANGE: f32 = 8.0;

/// Slaney's scale is linear up to this frequency, and logarithmic above it.
const KNEE_HZ: f64 = 1000.0;
const KNEE_MEL: f64 = 15.0;
const NYQUIST_HZ: f64 = SAMPLE_RATE as f64 / 2.0;

/// Returns `count` triangular filters, as rows of `spectrum_bins` weights. Each triangle has an area of one.
pub fn filters(count: usize, spectrum_bins: usize) -> Vec<f32> {
    // Above the knee, the frequency grows 6.4 times in 27 mels.
    let log_step = 6.4f64.ln() / 27.0;
    let highest_mel = KNEE_MEL + (NYQUIST_HZ / KNEE_HZ).ln() / log_step;
    let edge_hz = |index: usize| {
        let mel = highest_mel * index as f64 / (count + 1) as f64;
        if mel < KNEE_MEL { KNEE_HZ * mel / KNEE_MEL } else { KNEE_HZ * ((mel - KNEE_MEL) * log_step).exp() }
    };

    let mut weights = Vec::with_capacity(count * spectrum_bins);
    for filter in 0..count {
        let (low, centre, high) = (edge_hz(filter), edge_hz(filter + 1), edge_hz(filter + 2));
        for bin in 0..spectrum_bins {
            let hz = NYQUIST_HZ * bin as f64 / (spectrum_bins - 1) as f64;
            let rising = (hz - low) / (centre - low);
            let falling = (high - hz) / (high - centre);
            weights.push((rising.min(falling).max(0.0) * 2.0 / (high - low)) as f32);
        }
    }
    weights
}

/// Nearly all of a filter's weights are zero, so this keeps only the others, each with its bin.
pub fn without_zeros(filters: &[f32], spectrum_bins: usize) -> Vec<Vec<(usize, f32)>> {
    let sparse =
        |filter: &[f32]| filter.iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0).collect();
    filters.chunks(spectrum_bins).map(sparse).collect()
}

/// Returns one row of `frame_count` values for each of `filters`. Frames past the end of `audio` are silent.
pub fn spectrogram(audio: &[f32], frame_count: usize, filters: &[f32]) -> Vec<f32> {
    let fft = RealFftPlanner::new().plan_fft_forward(WINDOW_SAMPLES);
    let mut input = fft.make_input_vec();
    let mut spectrum = fft.make_output_vec();
    let hann_window: Vec<f32> =
        (0..WINDOW_SAMPLES).map(|n| 0.5 - 0.5 * (TAU * n as f32 / WINDOW_SAMPLES as f32).cos()).collect();
    let sparse_filters = without_zeros(filters, SPECTRUM_BINS);

    let mut log_energies = vec![SILENCE_LOG_ENERGY; sparse_filters.len() * frame_count];
    let frames_with_audio = (audio.len() + WINDOW_SAMPLES / 2).div_ceil(HOP_SAMPLES);
    for frame in 0..frame_count.min(frames_with_audio) {
        for (n, slot) in input.iter_mut().enumerate() {
            // A frame is centred on its time. Before the start of the audio, the audio is mirrored.
            let index = (frame * HOP_SAMPLES + n).abs_diff(WINDOW_SAMPLES / 2);
            *slot = hann_window[n] * audio.get(index).unwrap_or(&0.0);
        }
        fft.process(&mut input, &mut spectrum).expect("the plan made both buffers");
        for (row, filter) in sparse_filters.iter().enumerate() {
            let energy: f32 = filter.iter().map(|&(bin, weight)| spectrum[bin].norm_sqr() * weight).sum();
            log_energies[row * frame_count + frame] = energy.log10().max(SILENCE_LOG_ENERGY);
        }
    }

    let floor = log_energies.iter().copied().fold(SILENCE_LOG_ENERGY, f32::max) - DYNAMIC_RANGE;
    // Whisper's scaling brings the values to about the range from -1 to 1.
    log_energies.into_iter().map(|log_energy| log_energy.max(floor) / 4.0 + 1.0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::asr::scores::index_of_best;

    const HZ_PER_BIN: f32 = 40.0;

    fn one_second_of_tone(hz: f32) -> Vec<f32> {
        (0..SAMPLE_RATE).map(|n| 0.5 * (TAU * hz * n as f32 / SAMPLE_RATE as f32).sin()).collect()
    }

    #[test]
    fn each_filter_has_an_area_of_about_one() {
        for (index, filter) in filters(80, SPECTRUM_BINS).chunks(SPECTRUM_BINS).enumerate() {
            let area = filter.iter().sum::<f32>() * HZ_PER_BIN;
            assert!((area - 1.0).abs() < 0.1, "filter {index}: {area}");
        }
    }

    #[test]
    fn a_tone_is_loudest_in_the_filter_of_its_frequency() {
        // The centres are 0.559 mels apart. 400 Hz is 6 mels, and 4,000 Hz is 35.2 mels.
        for (hz, filter) in [(400.0, 10), (4000.0, 62)] {
            let rows = spectrogram(&one_second_of_tone(hz), 100, &filters(80, SPECTRUM_BINS));
            let middle_frame: Vec<f32> = rows.chunks(100).map(|row| row[50]).collect();
            assert_eq!(index_of_best(&middle_frame), filter);
        }
    }

    #[test]
    fn padding_is_the_same_as_recorded_silence() {
        let tone = one_second_of_tone(400.0);
        let with_silence = [tone.clone(), vec![0.0; SAMPLE_RATE]].concat();
        assert_eq!(
            spectrogram(&tone, 200, &filters(80, SPECTRUM_BINS)),
            spectrogram(&with_silence, 200, &filters(80, SPECTRUM_BINS))
        );
        assert_eq!(spectrogram(&[], 2, &filters(80, SPECTRUM_BINS)), [-1.5; 160]);
    }
}
