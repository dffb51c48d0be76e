//! The embedding of a text. Texts that say similar things have vectors that point in similar directions.

use std::f32::consts::PI;
use std::sync::LazyLock;

/// The length of the vectors that the text model makes.
pub const DIMENSIONS: usize = 384;
/// A sketch has one bit for each dimension.
const SKETCH_BYTES: usize = DIMENSIONS / 8;

/// A direction, with one byte for each dimension. Only the direction matters, not the length.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextVector([i8; DIMENSIONS]);

/// Only the signs of a [`TextVector`]. It is rough, but so small that a search can read years of them.
pub type Sketch = [u8; SKETCH_BYTES];

impl TextVector {
    /// Scales `values` so that the largest uses the whole range of a byte.
    pub fn new(values: &[f32; DIMENSIONS]) -> Self {
        let peak = values.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
        Self(values.map(|value| (value / peak * f32::from(i8::MAX)).round() as i8))
    }

    pub fn from_bytes(bytes: &[u8; DIMENSIONS]) -> Self {
        Self(bytes.map(u8::cast_signed))
    }

    pub fn to_bytes(&self) -> [u8; DIMENSIONS] {
        self.0.map(i8::cast_unsigned)
    }

    /// The cosine of the angle to `other`.
    pub fn similarity(&self, other: &Self) -> f32 {
        let dot = |a: &Self, b: &Self| -> f32 {
            a.0.iter().zip(&b.0).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
        };
        dot(self, other) / (dot(self, self) * dot(other, other)).sqrt().max(1.0)
    }

    pub fn sketch(&self) -> Sketch {
        let (groups, _) = self.0.as_chunks::<8>();
        std::array::from_fn(|byte| {
            groups[byte].iter().fold(0, |bits, &value| bits << 1 | u8::from(value > 0))
        })
    }
}

/// An estimate of how similar a memory is to a query, made from the sketches of its passages.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SketchSimilarity {
    /// The estimated similarity of the closest passage.
    pub highest: f32,
}

impl SketchSimilarity {
    /// Returns `None` if there are no `sketches`.
    pub fn between(query: &Sketch, sketches: &[Sketch]) -> Option<Self> {
        // The fraction of signs that differ estimates the angle between two vectors, as a fraction of a half turn.
        static COSINES: LazyLock<[f32; DIMENSIONS + 1]> = LazyLock::new(|| {
            std::array::from_fn(|differing| (PI * differing as f32 / DIMENSIONS as f32).cos())
        });
        let differing = fewest_differing_bits(query, sketches)?;
        Some(Self { highest: COSINES[differing as usize] })
    }
}

// A build for every x86-64 processor may not use the instruction that counts bits, so a second copy is made that does.
#[multiversion::multiversion(targets("x86_64+popcnt"))]
fn fewest_differing_bits(query: &Sketch, sketches: &[Sketch]) -> Option<u32> {
    let mut fewest = None;
    // These are plain loops, because an iterator's closures may be compiled without that instruction.
    for sketch in sketches {
        let mut differing = 0;
        for (&a, &b) in query.as_chunks().0.iter().zip(sketch.as_chunks().0) {
            differing += (u64::from_ne_bytes(a) ^ u64::from_ne_bytes(b)).count_ones();
        }
        fewest = Some(differing.min(fewest.unwrap_or(u32::MAX)));
    }
    fewest
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A vector whose first `negative` values are `-size`, and whose others are `size`.
    fn vector(negative: usize, size: f32) -> TextVector {
        TextVector::new(&std::array::from_fn(|index| if index < negative { -size } else { size }))
    }

    #[test]
    fn similarity_depends_only_on_direction() {
        let similarities =
            [0, DIMENSIONS / 2, DIMENSIONS].map(|count| vector(0, 0.01).similarity(&vector(count, 50.0)));
        for (similarity, expected) in similarities.into_iter().zip([1.0, 0.0, -1.0]) {
            assert!((similarity - expected).abs() < 1e-5, "{similarities:?}");
        }
        assert_eq!(vector(0, 0.0).similarity(&vector(0, 1.0)), 0.0);
    }

    #[test]
    fn the_closest_sketch_gives_the_estimate() {
        let query = vector(0, 1.0).sketch();
        let sketches = [DIMENSIONS, DIMENSIONS / 3].map(|count| vector(count, 1.0).sketch());
        let estimate = SketchSimilarity::between(&query, &sketches).unwrap();
        assert!((estimate.highest - 0.5).abs() < 1e-5, "{estimate:?}");
        assert_eq!(SketchSimilarity::between(&query, &[]), None);
    }
}
