//! Parakeet's decoder, which is a token-and-duration transducer.
//!
//! At each step it sees one of the encoder's frames and what it has written so far. It chooses a token or a blank,
//! and also how many frames to move on. It never moves back, so it cannot loop as whisper does.

use anyhow::Result;

use super::pieces::{BLANK, Token};
use crate::asr::engine::{Matrix, MatrixStore};
use crate::asr::scores::{index_of_best, log_sum_exp};
use crate::tensor_file::TensorFile;

pub const WIDTH: usize = 640;
const LSTM_LAYERS: usize = 2;
/// After this many tokens at one frame, the decoder is moved on. It is the limit in NVIDIA's own settings.
const MAX_TOKENS_AT_FRAME: usize = 10;

pub struct Decoder {
    /// The tokens' embeddings are read from it when they are needed.
    file: TensorFile,
    store: MatrixStore,
    /// For each layer of the LSTM, the weights of its input and those of its own last output.
    lstm: Vec<[Linear; 2]>,
    projection: Linear,
    head: Linear,
}

struct Linear {
    matrix: Matrix,
    bias: Vec<f32>,
}

/// A token that the decoder wrote.
#[derive(Debug, Clone)]
pub struct Written {
    pub token: Token,
    pub log_probability: f32,
    /// The encoder's frame at which it was written.
    pub frame: usize,
}

/// How far the decoder has come in one window.
#[derive(Clone)]
pub struct Path {
    pub frame: usize,
    pub written: Vec<Written>,
    outputs: [Vec<f32>; LSTM_LAYERS],
    cells: [Vec<f32>; LSTM_LAYERS],
    /// What the text so far leads the decoder to expect.
    prediction: Vec<f32>,
}

/// What the decoder would do next.
pub struct Step {
    /// One for each token, and last one for the blank.
    pub log_probabilities: Vec<f32>,
    pub best: Token,
    frames_to_move: usize,
}

impl Decoder {
    pub fn load(file: TensorFile) -> Result<Self> {
        let mut names = vec![
            ["decoder.decoder_projector.weight".to_owned(), "decoder.decoder_projector.bias".to_owned()],
            ["joint.head.weight".to_owned(), "joint.head.bias".to_owned()],
        ];
        for layer in 0..LSTM_LAYERS {
            for input in ["ih", "hh"] {
                names.push(["weight", "bias"].map(|kind| format!("decoder.lstm.{kind}_{input}_l{layer}")));
            }
        }
        let mut capacity = 0;
        for [weight, _] in &names {
            capacity += file.shape(weight)?.iter().product::<usize>();
        }
        let mut store = MatrixStore::new(capacity)?;
        let mut read = |index: usize| -> Result<Linear> {
            let [weight, bias] = &names[index];
            Ok(Linear { matrix: store.add(&file.values(weight)?, WIDTH), bias: file.values(bias)? })
        };
        let (projection, head) = (read(0)?, read(1)?);
        let lstm = vec![[read(2)?, read(3)?], [read(4)?, read(5)?]];
        Ok(Self { file, store, lstm, projection, head })
    }

    /// The path at the start of a window.
    pub fn start(&self) -> Result<Path> {
        let zeros = || std::array::from_fn(|_| vec![0.0; WIDTH]);
        let mut path =
            Path { frame: 0, written: Vec::new(), outputs: zeros(), cells: zeros(), prediction: Vec::new() };
        self.predict_after(&mut path, BLANK)?;
        Ok(path)
    }

    /// It is `None` at the end of the `encoded` frames.
    pub fn next_step(&self, path: &Path, encoded: &[f32]) -> Option<Step> {
        let frame = encoded.chunks(WIDTH).nth(path.frame)?;
        let joint: Vec<f32> =
            frame.iter().zip(&path.prediction).map(|(heard, expected)| (heard + expected).max(0.0)).collect();
        let mut scores = self.apply(&self.head, &joint);
        // The scores after the tokens' are those of moving on by 0, 1, 2 frames and so on.
        let frames_to_move = index_of_best(&scores.split_off(BLANK + 1));
        let normaliser = log_sum_exp(&scores);
        for score in &mut scores {
            *score -= normaliser;
        }
        Some(Step { best: index_of_best(&scores), log_probabilities: scores, frames_to_move })
    }

    /// Takes `step` with `token`, which need not be its best.
    pub fn advance(&self, path: &mut Path, step: &Step, token: Token) -> Result<()> {
        let frame = path.frame;
        if token != BLANK {
            path.written.push(Written { token, log_probability: step.log_probabilities[token], frame });
            self.predict_after(path, token)?;
        }
        let tokens_at_frame = path.written.iter().rev().take_while(|each| each.frame == frame).count();
        let must_move = token == BLANK || tokens_at_frame >= MAX_TOKENS_AT_FRAME;
        path.frame += step.frames_to_move.max(usize::from(must_move));
        Ok(())
    }

    fn predict_after(&self, path: &mut Path, token: Token) -> Result<()> {
        let sigmoid = |value: f32| 1.0 / (1.0 + (-value).exp());
        let mut input = self.file.rows("decoder.embedding.weight", token..token + 1)?;
        for (layer, [of_input, of_output]) in self.lstm.iter().enumerate() {
            let (output, cell) = (&mut path.outputs[layer], &mut path.cells[layer]);
            let (from_input, from_output) = (self.apply(of_input, &input), self.apply(of_output, output));
            for unit in 0..WIDTH {
                // PyTorch keeps an LSTM's gates in this order.
                let [admit, keep, update, show] = [0, 1, 2, 3]
                    .map(|gate| from_input[gate * WIDTH + unit] + from_output[gate * WIDTH + unit]);
                cell[unit] = sigmoid(keep) * cell[unit] + sigmoid(admit) * update.tanh();
                output[unit] = sigmoid(show) * cell[unit].tanh();
            }
            input.clone_from(output);
        }
        path.prediction = self.apply(&self.projection, &input);
        Ok(())
    }

    fn apply(&self, Linear { matrix, bias }: &Linear, input: &[f32]) -> Vec<f32> {
        self.store.multiply(matrix, input).iter().zip(bias).map(|(product, bias)| product + bias).collect()
    }
}
