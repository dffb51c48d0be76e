//! Parakeet's input, which is a normalised log mel spectrogram. The constants are those it was trained with.

use std::f32::consts::TAU;

use earmark_core::speech::audio::samples_in;
use realfft::RealFftPlanner;

use crate::asr::mel;

pub const MEL_BINS: usize = 128;
pub const HOP_SAMPLES: usize = samples_in(10);
const WINDOW_SAMPLES: usize = samples_in(25);
const FFT_SAMPLES: usize = 512;
/// This much of each sample is taken from the next, which lifts the high frequencies.
const PRE_EMPHASIS: f32 = 0.97;
/// This is added to each energy, so that silence has a logarithm.
const MIN_ENERGY: f32 = 1.0 / (1 << 24) as f32;
const MIN_DEVIATION: f32 = 1e-5;

/// Returns [`MEL_BINS`] values for each whole [`HOP_SAMPLES`] of `audio`.
pub fn features(audio: &[f32]) -> Vec<f32> {
    let mut log_energies = log_energies(audio);
    normalise_each_bin(&mut log_energies);
    log_energies
}

fn log_energies(audio: &[f32]) -> Vec<f32> {
    // A frame is centred on its time, so there is half a window of silence at each end.
    let mut emphasised = vec![0.0; WINDOW_SAMPLES / 2];
    emphasised.extend(audio.first());
    emphasised.extend(audio.windows(2).map(|pair| pair[1] - PRE_EMPHASIS * pair[0]));
    emphasised.extend([0.0; WINDOW_SAMPLES / 2]);

    let fft = RealFftPlanner::new().plan_fft_forward(FFT_SAMPLES);
    let (mut input, mut spectrum) = (fft.make_input_vec(), fft.make_output_vec());
    let filters = mel::without_zeros(&mel::filters(MEL_BINS, spectrum.len()), spectrum.len());
    let hann_window: Vec<f32> = (0..WINDOW_SAMPLES)
        .map(|n| 0.5 - 0.5 * (TAU * n as f32 / (WINDOW_SAMPLES - 1) as f32).cos())
        .collect();

    let mut log_energies = Vec::new();
    for frame in emphasised.windows(WINDOW_SAMPLES).step_by(HOP_SAMPLES).take(audio.len() / HOP_SAMPLES) {
        input.fill(0.0);
        for (slot, (sample, weight)) in input.iter_mut().zip(frame.iter().zip(&hann_window)) {
            *slot = sample * weight;
        }
        fft.process(&mut input, &mut spectrum).expect("the plan made both buffers");
        for filter in &filters {
            let energy: f32 = filter.iter().map(|&(bin, weight)| spectrum[bin].norm_sqr() * weight).sum();
            log_energies.push((energy + MIN_ENERGY).ln());
        }
    }
    log_energies
}

/// Gives each bin a mean of zero and a standard deviation of one.
fn normalise_each_bin(values: &mut [f32]) {
    let (frames, _) = values.as_chunks_mut::<MEL_BINS>();
    let count = frames.len() as f32;
    for bin in 0..MEL_BINS {
        let mean = frames.iter().map(|frame| frame[bin]).sum::<f32>() / count;
        let squares: f32 = frames.iter().map(|frame| (frame[bin] - mean).powi(2)).sum();
        let deviation = (squares / (count - 1.0).max(1.0)).sqrt() + MIN_DEVIATION;
        for frame in frames.iter_mut() {
            frame[bin] = (frame[bin] - mean) / deviation;
        }
    }
}
