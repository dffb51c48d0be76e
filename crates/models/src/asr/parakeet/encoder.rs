//! Parakeet's encoder as ONNX graphs: one that shortens the features, one for each conformer layer, and a last
//! one that brings the result to the decoder's width.
//!
//! ONNX Runtime copies a graph twice while it loads it. With a graph for each layer, that takes little memory.
//! It also lets two windows go through the layers at the same time, one behind the other.

use anyhow::Result;
use ort::ep;
use ort::session::builder::GraphOptimizationLevel;
use ort::session::{RunOptions, Session, SessionInputValue};
use ort::value::TensorRef;
use parking_lot::Mutex;

use super::features::MEL_BINS;
use super::graphs::{self, LAYERS, WIDTH};
use crate::onnx::{Graph, Runtime};
use crate::tensor_file::TensorFile;

/// The encoder gives one frame for this many frames of features.
pub const SUBSAMPLING: usize = 8;
/// The features are shortened this many frames at a time. A whole window would take 200 MB for that step.
const CHUNK_FRAMES: usize = 32 * SUBSAMPLING;
/// The waves that stand for a position have lengths up to this many frames, times 2π.
const LONGEST_WAVE: f32 = 10_000.0;

pub struct Encoder {
    subsampling: Mutex<Session>,
    layers: Vec<Mutex<Session>>,
    projection: Mutex<Session>,
    /// Another thread can end a run through these.
    run_options: RunOptions,
}

impl Encoder {
    pub fn load(runtime: &Runtime, file: &TensorFile, threads: usize) -> Result<Self> {
        let session = |graph: Graph, optimisation| -> ort::Result<Mutex<Session>> {
            // An arena would keep the largest window's memory for ever, and each layer would have its own.
            let session = runtime
                .session_options(threads)?
                .with_execution_providers([ep::CPU::default().with_arena_allocator(false).build()])?
                .with_optimization_level(optimisation)?
                .with_memory_pattern(false)?
                .commit_from_memory(&graph.into_model())?;
            Ok(Mutex::new(session))
        };
        let mut layers = Vec::new();
        for layer in 0..LAYERS {
            layers.push(session(graphs::layer(file, layer)?, GraphOptimizationLevel::Disable)?);
        }
        Ok(Self {
            // Optimisation gives these convolutions the layout in which they are quickest.
            subsampling: session(graphs::subsampling(file)?, GraphOptimizationLevel::All)?,
            layers,
            projection: session(graphs::projection(file)?, GraphOptimizationLevel::Disable)?,
            run_options: RunOptions::new()?,
        })
    }

    /// Returns a vector of the decoder's width for each [`SUBSAMPLING`] frames of `features`.
    pub fn encode(&self, features: &[f32]) -> Result<Vec<f32>> {
        let mut hidden = self.subsample(features)?;
        let positions = relative_positions(hidden.len() / WIDTH);
        for layer in &self.layers {
            hidden = self.run(layer, &[&hidden, &positions], WIDTH)?;
        }
        self.run(&self.projection, &[&hidden], WIDTH)
    }

    pub fn set_interrupted(&self, is_interrupted: bool) {
        // These calls only set a flag. If one failed, the run would end a little later.
        if is_interrupted { self.run_options.terminate() } else { self.run_options.unterminate() }.ok();
    }

    fn subsample(&self, features: &[f32]) -> Result<Vec<f32>> {
        let frame_count = features.len() / MEL_BINS;
        let mut hidden = Vec::new();
        for start in (0..frame_count).step_by(CHUNK_FRAMES) {
            // A result also depends on the frames of the result before it. So that one is computed again, and dropped.
            let overlap = start.min(SUBSAMPLING);
            let chunk =
                &features[(start - overlap) * MEL_BINS..frame_count.min(start + CHUNK_FRAMES) * MEL_BINS];
            hidden.extend(&self.run(&self.subsampling, &[chunk], MEL_BINS)?[overlap / SUBSAMPLING * WIDTH..]);
        }
        Ok(hidden)
    }

    /// Each input is rows of `width` values.
    fn run(&self, session: &Mutex<Session>, inputs: &[&[f32]], width: usize) -> Result<Vec<f32>> {
        let mut tensors: Vec<SessionInputValue> = Vec::new();
        for &input in inputs {
            tensors.push(TensorRef::from_array_view(([1, input.len() / width, width], input))?.into());
        }
        let mut session = session.lock();
        let outputs = session.run_with_options(tensors.as_slice(), &self.run_options)?;
        Ok(outputs[0].try_extract_tensor::<f32>()?.1.to_vec())
    }
}

/// A row of sines and cosines for each distance between two frames, from `frame_count` down to `1 - frame_count`.
fn relative_positions(frame_count: usize) -> Vec<f32> {
    let speeds: Vec<f32> =
        (0..WIDTH).step_by(2).map(|index| LONGEST_WAVE.powf(-(index as f32) / WIDTH as f32)).collect();
    let mut rows = Vec::with_capacity(2 * frame_count * WIDTH);
    for row in 0..2 * frame_count {
        let distance = frame_count as f32 - row as f32;
        for speed in &speeds {
            let (sine, cosine) = (distance * speed).sin_cos();
            rows.extend([sine, cosine]);
        }
    }
    rows
}
