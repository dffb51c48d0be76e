//! Reads a safetensors file a few rows at a time, so that it is never all in memory.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

/// Real headers take some kilobytes. The limit keeps a damaged file from being read whole as its header.
const MAX_HEADER_BYTES: u64 = 1 << 24;

/// The file holds the header's length in eight bytes, the header as JSON, and then the tensors.
pub struct TensorFile {
    file: File,
    header: Metadata,
    data_offset: u64,
}

impl TensorFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let mut length_field = [0; 8];
        file.read_exact(&mut length_field)?;
        let header_bytes = u64::from_le_bytes(length_field).min(MAX_HEADER_BYTES);
        let mut header = Vec::new();
        (&file).take(header_bytes).read_to_end(&mut header)?;
        let data_offset = length_field.len() as u64 + header_bytes;
        Ok(Self { file, header: serde_json::from_slice(&header)?, data_offset })
    }

    /// The tensors' names, in the order in which they are stored.
    pub fn names(&self) -> Vec<String> {
        self.header.offset_keys()
    }

    pub fn shape(&self, name: &str) -> Result<&[usize]> {
        Ok(&self.info(name)?.shape)
    }

    pub fn values(&self, name: &str) -> Result<Vec<f32>> {
        self.rows(name, 0..row_count(self.info(name)?))
    }

    /// A tensor as it is stored, whatever its type.
    pub fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        let (start, end) = self.info(name)?.data_offsets;
        let mut bytes = vec![0; end - start];
        self.file.read_exact_at(&mut bytes, self.data_offset + start as u64)?;
        Ok(bytes)
    }

    /// The values in a range of a tensor's first dimension.
    pub fn rows(&self, name: &str, rows: Range<usize>) -> Result<Vec<f32>> {
        let tensor = self.info(name)?;
        let row_count = row_count(tensor);
        ensure!(rows.end <= row_count, "{name} has only {row_count} rows");

        let (start, end) = tensor.data_offsets;
        let row_bytes = (end - start) / row_count.max(1);
        let mut bytes = vec![0; rows.len() * row_bytes];
        self.file.read_exact_at(&mut bytes, self.data_offset + (start + rows.start * row_bytes) as u64)?;
        Ok(match tensor.dtype {
            Dtype::F32 => floats(&bytes, f32::from_le_bytes),
            Dtype::F16 => floats(&bytes, |value| f16::from_le_bytes(value).to_f32()),
            Dtype::BF16 => floats(&bytes, |value| bf16::from_le_bytes(value).to_f32()),
            other => bail!("{name} is of type {other:?}, not a float"),
        })
    }

    fn info(&self, name: &str) -> Result<&TensorInfo> {
        self.header.info(name).with_context(|| format!("it has no tensor {name}"))
    }
}

/// A scalar has no dimensions, and counts as one row.
fn row_count(tensor: &TensorInfo) -> usize {
    tensor.shape.first().copied().unwrap_or(1)
}

/// Reads values that take `SIZE` bytes each.
pub fn floats<const SIZE: usize>(bytes: &[u8], read: impl Fn([u8; SIZE]) -> f32) -> Vec<f32> {
    let (values, _) = bytes.as_chunks();
    values.iter().map(|&value| read(value)).collect()
}
