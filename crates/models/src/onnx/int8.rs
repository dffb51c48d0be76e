//! Matrix products in 8-bit integers, which CPUs run several times faster than products in floats.
//!
//! Weights have one scale for each output, and activations have one for each row. A transformer has a few
//! huge activations, so a single scale would leave no precision for all the others.

use std::ops::Range;

use anyhow::Result;

use super::graph::{Attribute, Graph, Value};
use super::messages::ElementType;

/// This many rows of weights are quantised and transposed together, so that they stay in the CPU's cache.
const TILE_ROWS: usize = 64;
/// This is added to each row's largest activation, so that a row of zeros is not divided by zero.
const MIN_ROW_SCALE: f32 = 1e-6;
const FULL_BYTE_LIMIT: f32 = 127.0;

/// The shape of a matrix of weights. It has a row for each output and a column for each input.
#[derive(Debug, Clone, Copy)]
pub struct MatrixShape {
    pub rows: usize,
    pub columns: usize,
}

/// Activations in 8 bits. They can be multiplied by any number of matrices.
pub struct Quantised {
    bytes: Value,
    scale: Value,
    zero_point: Value,
    row_scales: Value,
}

impl Graph {
    pub fn quantise(&mut self, rows: &Value) -> Quantised {
        let magnitudes = self.apply("Abs", &[rows], &[]);
        let largest = self.apply("ReduceMax", &[&magnitudes], &[Attribute::Ints("axes", &[-1])]);
        let minimum = self.floats(&[], &[MIN_ROW_SCALE]);
        let row_scales = self.add(&largest, &minimum);
        let scaled_rows = self.apply("Div", &[rows, &row_scales], &[]);
        let [bytes, scale, zero_point] = self.node("DynamicQuantizeLinear", &[&scaled_rows], &[]);
        Quantised { bytes, scale, zero_point, row_scales }
    }

    /// Multiplies `input` by a matrix of weights. `read_rows` gives a range of the matrix's rows.
    pub fn multiply(
        &mut self,
        input: &Quantised,
        shape: MatrixShape,
        read_rows: impl Fn(Range<usize>) -> Result<Vec<f32>>,
    ) -> Result<Value> {
        Ok(self.multiply_quantised(input, quantise_weights(shape, weight_limit(), read_rows)?))
    }

    pub fn multiply_quantised(&mut self, input: &Quantised, matrix: QuantisedWeights) -> Value {
        let rows = matrix.row_scales.len();
        let columns = matrix.transposed_bytes.len() / rows.max(1);
        let weights = self.constant(ElementType::I8, &[columns, rows], matrix.transposed_bytes);
        let weight_scales = self.floats(&[rows], &matrix.row_scales);
        let operands = [&input.bytes, &weights, &input.scale, &weight_scales, &input.zero_point];
        let product = self.apply("com.microsoft.MatMulIntegerToFloat", &operands, &[]);
        self.apply("Mul", &[&product, &input.row_scales], &[])
    }
}

pub struct QuantisedWeights {
    /// The weights as signed bytes, one column after another, which is the order that the operator takes.
    pub transposed_bytes: Vec<u8>,
    pub row_scales: Vec<f32>,
}

impl QuantisedWeights {
    /// Weights for a file, which may be copied to a computer with another CPU.
    pub fn in_full_bytes(
        shape: MatrixShape,
        read_rows: impl Fn(Range<usize>) -> Result<Vec<f32>>,
    ) -> Result<Self> {
        quantise_weights(shape, FULL_BYTE_LIMIT, read_rows)
    }

    /// Makes weights in full bytes as small as this CPU needs them.
    pub fn fitted_to_this_cpu(self) -> Self {
        self.with_limit(weight_limit())
    }

    fn with_limit(mut self, limit: f32) -> Self {
        if limit < FULL_BYTE_LIMIT {
            let factor = limit / FULL_BYTE_LIMIT;
            for byte in &mut self.transposed_bytes {
                *byte = round_to_byte(f32::from(byte.cast_signed()) * factor);
            }
            for scale in &mut self.row_scales {
                *scale /= factor;
            }
        }
        self
    }
}

/// Scales each row so that its largest magnitude becomes `limit`, and rounds it.
fn quantise_weights(
    shape: MatrixShape,
    limit: f32,
    read_rows: impl Fn(Range<usize>) -> Result<Vec<f32>>,
) -> Result<QuantisedWeights> {
    let mut transposed_bytes = vec![0; shape.columns * shape.rows];
    let mut row_scales = Vec::with_capacity(shape.rows);
    for first_row in (0..shape.rows).step_by(TILE_ROWS) {
        let tile = read_rows(first_row..shape.rows.min(first_row + TILE_ROWS))?;
        let mut tile_bytes = Vec::with_capacity(tile.len());
        for row in tile.chunks(shape.columns) {
            let scale = largest_magnitude(row).max(f32::MIN_POSITIVE) / limit;
            row_scales.push(scale);
            tile_bytes.extend(row.iter().map(|weight| round_to_byte(weight / scale)));
        }
        for (column, target) in transposed_bytes.chunks_mut(shape.rows).enumerate() {
            let tile_column = tile_bytes.iter().skip(column).step_by(shape.columns);
            for (slot, &byte) in target[first_row..].iter_mut().zip(tile_column) {
                *slot = byte;
            }
        }
    }
    Ok(QuantisedWeights { transposed_bytes, row_scales })
}

/// The largest magnitude that a quantised weight may have on this CPU.
fn weight_limit() -> f32 {
    // Without the VNNI instructions, x86 adds pairs of products in 16 bits, and full bytes would overflow.
    #[cfg(target_arch = "x86_64")]
    if !(is_x86_feature_detected!("avx512vnni") || is_x86_feature_detected!("avxvnni")) {
        return 64.0;
    }
    FULL_BYTE_LIMIT
}

#[inline]
pub fn largest_magnitude(values: &[f32]) -> f32 {
    // Positive floats are in the same order as their bits. Comparing the bits lets this loop be vectorised.
    f32::from_bits(values.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0))
}

/// Rounds a value from -127 to 127 to a two's complement byte. Every weight passes through here when a model
/// loads, and this is several times faster than `f32::round`.
#[inline]
pub fn round_to_byte(value: f32) -> u8 {
    // Floats of this size are exactly 1 apart. So the addition rounds, and leaves the integer in the low bits.
    const ROUNDING_OFFSET: f32 = (3 << 22) as f32;
    (value + ROUNDING_OFFSET).to_bits() as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_rounding_agrees_with_the_standard_one() {
        for eighths in -127 * 8..=127 * 8 {
            let value = eighths as f32 / 8.0;
            assert_eq!(round_to_byte(value).cast_signed(), value.round_ties_even() as i8, "{value}");
        }
    }

    #[test]
    fn the_largest_magnitude_may_be_that_of_a_negative_value() {
        assert_eq!(largest_magnitude(&[0.5, -3.0, 2.0]), 3.0);
        assert_eq!(largest_magnitude(&[]), 0.0);
    }

    #[test]
    fn stored_weights_keep_their_values_on_a_cpu_that_takes_only_seven_bits() {
        let read_rows = |_| Ok(vec![-2.0, 0.5, 2.0]);
        let stored = QuantisedWeights::in_full_bytes(MatrixShape { rows: 1, columns: 3 }, read_rows).unwrap();
        let fitted = stored.with_limit(64.0);
        assert_eq!(fitted.transposed_bytes, [-64, 16, 64].map(i8::cast_unsigned));
        assert!((fitted.row_scales[0] - 2.0 / 64.0).abs() < 1e-6);
    }

    #[test]
    fn each_weight_is_within_half_a_step_of_its_own_rows_scale() {
        // The rows fill two tiles and part of a third. The first is all zeros, and each is larger than the last.
        let shape = MatrixShape { rows: 2 * TILE_ROWS + 3, columns: 5 };
        let weight = |row: usize, column: usize| (row * row) as f32 * ((row + 7 * column) as f32).sin();
        let read_rows = |rows: Range<usize>| {
            Ok(rows.flat_map(|row| (0..shape.columns).map(move |column| weight(row, column))).collect())
        };
        for limit in [64.0, 127.0] {
            let matrix = quantise_weights(shape, limit, read_rows).unwrap();
            for (row, &scale) in matrix.row_scales.iter().enumerate() {
                let mut largest_step = 0.0f32;
                for column in 0..shape.columns {
                    let step = f32::from(matrix.transposed_bytes[column * shape.rows + row].cast_signed());
                    assert!((step - weight(row, column) / scale).abs() <= 0.5, "row {row}, column {column}");
                    largest_step = largest_step.max(step.abs());
                }
                assert_eq!(largest_step, if row == 0 { 0.0 } else { limit });
            }
            assert_eq!(matrix.row_scales.len(), shape.rows);
        }
    }
}
