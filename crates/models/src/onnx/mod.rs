//! ONNX Runtime, and the means to write graphs for it from a model's weights.

mod graph;
mod int8;
mod messages;
mod runtime;

pub use graph::{Attribute, Graph, Value};
pub use int8::{MatrixShape, Quantised, QuantisedWeights, largest_magnitude, round_to_byte};
pub use runtime::Runtime;
