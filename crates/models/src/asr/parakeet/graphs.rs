//! Writes the graphs of Parakeet's encoder. Each takes and returns tensors of the shape [1, frames, width].

use anyhow::Result;

use super::features::MEL_BINS;
use super::weights;
use crate::onnx::Attribute::{Float, Int, Ints};
use crate::onnx::{Attribute, Graph, Quantised, Value};
use crate::tensor_file::TensorFile;

pub const LAYERS: usize = 24;
pub const WIDTH: usize = 1024;
const HEADS: usize = 8;
const HEAD_WIDTH: usize = WIDTH / HEADS;
const SUBSAMPLING_CHANNELS: i64 = 256;
/// The convolution in each layer looks at this many frames.
const KERNEL_FRAMES: usize = 9;
const NORMALISATION_EPSILON: f32 = 1e-5;
/// A conformer layer has two feed-forward blocks, and each counts half.
const FEED_FORWARD_SHARE: f32 = 0.5;

/// Three convolutions, each of which halves the number of frames and of mel bins.
pub fn subsampling(file: &TensorFile) -> Result<Graph> {
    let mut builder = Builder::new(file, "encoder.subsampling.".to_owned());
    let features = builder.graph.input_of_shape("features", &[Some(1), None, Some(MEL_BINS)]);
    let channel_axis = builder.graph.integers(&[1]);
    let picture = builder.graph.apply("Unsqueeze", &[&features, &channel_axis], &[]);
    let halving = |groups| [Ints("pads", &[1; 4]), Ints("strides", &[2; 2]), Int("group", groups)];

    let mut hidden = builder.convolve(&picture, "layers.0", &halving(1))?;
    hidden = builder.graph.apply("Relu", &[&hidden], &[]);
    for (within_channels, across_channels) in [("layers.2", "layers.3"), ("layers.5", "layers.6")] {
        hidden = builder.convolve(&hidden, within_channels, &halving(SUBSAMPLING_CHANNELS))?;
        hidden = builder.convolve(&hidden, across_channels, &[])?;
        hidden = builder.graph.apply("Relu", &[&hidden], &[]);
    }
    let by_frame = builder.graph.transpose(&hidden, &[0, 2, 1, 3]);
    let rows = builder.graph.reshape(&by_frame, &[1, 0, -1]);
    let output = builder.linear(&rows, "linear")?;
    Ok(builder.finish(&output))
}

/// One conformer layer. Its second input has a row for each relative position.
pub fn layer(file: &TensorFile, index: usize) -> Result<Graph> {
    let mut builder = Builder::new(file, format!("encoder.layers.{index}."));
    let mut hidden = builder.graph.input("hidden");
    let positions = builder.graph.input("positions");
    hidden = builder.feed_forward(&hidden, "feed_forward1")?;
    hidden = builder.attention(&hidden, &positions)?;
    hidden = builder.convolution(&hidden)?;
    hidden = builder.feed_forward(&hidden, "feed_forward2")?;
    let output = builder.normalise(&hidden, "norm_out")?;
    Ok(builder.finish(&output))
}

pub fn projection(file: &TensorFile) -> Result<Graph> {
    let mut builder = Builder::new(file, String::new());
    let hidden = builder.graph.input("hidden");
    let output = builder.linear(&hidden, "encoder_projector")?;
    Ok(builder.finish(&output))
}

struct Builder<'a> {
    graph: Graph,
    file: &'a TensorFile,
    /// What the names of this graph's tensors start with.
    prefix: String,
}

impl<'a> Builder<'a> {
    fn new(file: &'a TensorFile, prefix: String) -> Self {
        Self { graph: Graph::default(), file, prefix }
    }

    fn finish(mut self, output: &Value) -> Graph {
        self.graph.output(output);
        self.graph
    }

    fn feed_forward(&mut self, hidden: &Value, name: &str) -> Result<Value> {
        let input = self.normalise_for_products(hidden, &format!("norm_{name}"))?;
        let expanded = self.multiply(&input, &format!("{name}.linear1"), 1.0)?;
        let activated = self.silu(&expanded);
        self.add_projected(hidden, &activated, &format!("{name}.linear2"), FEED_FORWARD_SHARE)
    }

    /// Attention in which the score of two frames depends on their contents and on their distance.
    fn attention(&mut self, hidden: &Value, positions: &Value) -> Result<Value> {
        let input = self.normalise_for_products(hidden, "norm_self_att")?;
        let query = self.multiply(&input, "self_attn.q_proj", 1.0)?;
        let key = self.multiply(&input, "self_attn.k_proj", 1.0)?;
        let value = self.multiply(&input, "self_attn.v_proj", 1.0)?;
        let content_query = self.add_vector(&query, "self_attn.bias_u")?;
        let distance_query = self.add_vector(&query, "self_attn.bias_v")?;
        let distance_scores = self.distance_scores(&distance_query, positions)?;

        // The operator takes a bias and a mask before the scores that it adds. An empty name leaves an input out.
        let absent = Value::new();
        let inputs = [&content_query, &key, &value, &absent, &absent, &distance_scores];
        let attended =
            self.graph.apply("com.microsoft.MultiHeadAttention", &inputs, &[Int("num_heads", HEADS as i64)]);
        self.add_projected(hidden, &attended, "self_attn.o_proj", 1.0)
    }

    /// Returns [1, heads, frames, frames]: each frame's score for its distance to each other frame.
    fn distance_scores(&mut self, query: &Value, positions: &Value) -> Result<Value> {
        let positions = self.graph.quantise(positions);
        let keys =
            self.multiply(&positions, "self_attn.relative_k_proj", (HEAD_WIDTH as f32).sqrt().recip())?;
        let by_head = [1, -1, HEADS as i64, HEAD_WIDTH as i64];
        let (queries, keys) = (self.graph.reshape(query, &by_head), self.graph.reshape(&keys, &by_head));
        let queries = self.graph.transpose(&queries, &[0, 2, 1, 3]);
        let keys = self.graph.transpose(&keys, &[0, 2, 1, 3]);
        let by_distance =
            self.graph.apply("com.microsoft.FusedMatMul", &[&queries, &keys], &[Int("transB", 1)]);

        // With N frames, row i has 2N scores, and the one for frame j is at N - i + j. Without the first N of all
        // scores, and in rows of 2N - 1, that score is at j.
        let frames = self.graph.apply("Shape", &[query], &[Int("start", 1), Int("end", 2)]);
        let [zero, end, last_axis, rest] = [0, i64::MAX, -1, -1].map(|number| self.graph.integers(&[number]));
        let in_one_row = self.graph.reshape(&by_distance, &[1, HEADS as i64, -1]);
        let shifted = self.graph.apply("Slice", &[&in_one_row, &frames, &end, &last_axis], &[]);
        let heads = self.graph.integers(&[1, HEADS as i64]);
        let shape = self.graph.apply("Concat", &[&heads, &frames, &rest], &[Int("axis", 0)]);
        let in_shorter_rows = self.graph.apply("Reshape", &[&shifted, &shape], &[]);
        Ok(self.graph.apply("Slice", &[&in_shorter_rows, &zero, &frames, &last_axis], &[]))
    }

    fn convolution(&mut self, hidden: &Value) -> Result<Value> {
        let input = self.normalise_for_products(hidden, "norm_conv")?;
        let doubled = self.multiply(&input, "conv.pointwise_conv1", 1.0)?;
        let [content, gate] = self.graph.node("Split", &[&doubled], &[Int("axis", -1)]);
        let gate = self.graph.apply("Sigmoid", &[&gate], &[]);
        let gated = self.graph.apply("Mul", &[&content, &gate], &[]);

        let (kernels, bias) = self.kernels_with_batch_normalisation()?;
        let by_channel = self.graph.transpose(&gated, &[0, 2, 1]);
        let attributes = [Ints("pads", &[KERNEL_FRAMES as i64 / 2; 2]), Int("group", WIDTH as i64)];
        let convolved = self.graph.apply("Conv", &[&by_channel, &kernels, &bias], &attributes);
        let by_frame = self.graph.transpose(&convolved, &[0, 2, 1]);
        let activated = self.silu(&by_frame);
        self.add_projected(hidden, &activated, "conv.pointwise_conv2", 1.0)
    }

    /// After training, batch normalisation is a fixed scale and bias. So it becomes a part of the convolution.
    fn kernels_with_batch_normalisation(&mut self) -> Result<(Value, Value)> {
        let mut kernels = self.values("conv.depthwise_conv.weight")?;
        let mut biases = self.values("conv.norm.bias")?;
        let (means, variances) =
            (self.values("conv.norm.running_mean")?, self.values("conv.norm.running_var")?);
        let scales = self.values("conv.norm.weight")?;
        for (channel, kernel) in kernels.chunks_mut(KERNEL_FRAMES).enumerate() {
            let scale = scales[channel] / (variances[channel] + NORMALISATION_EPSILON).sqrt();
            biases[channel] -= means[channel] * scale;
            for weight in kernel {
                *weight *= scale;
            }
        }
        Ok((self.graph.floats(&[WIDTH, 1, KERNEL_FRAMES], &kernels), self.graph.floats(&[WIDTH], &biases)))
    }

    fn convolve(&mut self, input: &Value, name: &str, attributes: &[Attribute]) -> Result<Value> {
        let kernels_name = format!("{}{name}.weight", self.prefix);
        let kernels = self.graph.floats(self.file.shape(&kernels_name)?, &self.file.values(&kernels_name)?);
        let bias = self.vector(&format!("{name}.bias"))?;
        Ok(self.graph.apply("Conv", &[input, &kernels, &bias], attributes))
    }

    fn silu(&mut self, value: &Value) -> Value {
        // This operator is x · sigmoid(alpha · x).
        self.graph.apply("com.microsoft.QuickGelu", &[value], &[Float("alpha", 1.0)])
    }

    /// Projects `update`, and adds `share` of it to `hidden`.
    fn add_projected(&mut self, hidden: &Value, update: &Value, name: &str, share: f32) -> Result<Value> {
        let update = self.graph.quantise(update);
        let projected = self.multiply(&update, name, share)?;
        Ok(self.graph.add(hidden, &projected))
    }

    fn normalise(&mut self, hidden: &Value, name: &str) -> Result<Value> {
        let (scale, bias) = (self.vector(&format!("{name}.weight"))?, self.vector(&format!("{name}.bias"))?);
        Ok(self.graph.layer_norm(hidden, &scale, &bias, NORMALISATION_EPSILON))
    }

    fn normalise_for_products(&mut self, hidden: &Value, name: &str) -> Result<Quantised> {
        let normalised = self.normalise(hidden, name)?;
        Ok(self.graph.quantise(&normalised))
    }

    fn linear(&mut self, input: &Value, name: &str) -> Result<Value> {
        let input = self.graph.quantise(input);
        let product = self.multiply(&input, name, 1.0)?;
        self.add_vector(&product, &format!("{name}.bias"))
    }

    /// Multiplies `input` by a matrix, and by `factor`.
    fn multiply(&mut self, input: &Quantised, name: &str, factor: f32) -> Result<Value> {
        let mut matrix = weights::matrix(self.file, &format!("{}{name}.weight", self.prefix))?;
        for scale in &mut matrix.row_scales {
            *scale *= factor;
        }
        Ok(self.graph.multiply_quantised(input, matrix.fitted_to_this_cpu()))
    }

    fn add_vector(&mut self, value: &Value, name: &str) -> Result<Value> {
        let vector = self.vector(name)?;
        Ok(self.graph.add(value, &vector))
    }

    fn vector(&mut self, name: &str) -> Result<Value> {
        let values = self.values(name)?;
        Ok(self.graph.floats(&[values.len()], &values))
    }

    fn values(&self, name: &str) -> Result<Vec<f32>> {
        self.file.values(&format!("{}{name}", self.prefix))
    }
}
