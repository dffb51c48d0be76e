//! Converts NVIDIA's weights to a file a quarter of the size, and reads the matrices of that file.
//!
//! Both are safetensors files, with the same names. In ours, each of the encoder's matrices is transposed and in
//! signed bytes, and `NAME.scales` has the scale of each output. The decoder's matrices are in 16-bit floats.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, json};

use crate::asr::storage::Storage;
use crate::onnx::{MatrixShape, QuantisedWeights};
use crate::tensor_file::TensorFile;

/// How one of NVIDIA's tensors is stored.
enum Form {
    Bytes(MatrixShape),
    Floats(Storage),
}

pub fn convert(source: &Path, target: &Path) -> Result<()> {
    let source = TensorFile::open(source)?;
    let mut tensors = Vec::new();
    // The counts that training kept are not weights.
    for name in source.names().into_iter().filter(|name| !name.ends_with("num_batches_tracked")) {
        tensors.push((form_of(&name, source.shape(&name)?), name));
    }

    let header = header(&source, &tensors)?;
    let mut output = BufWriter::new(File::create(target)?);
    output.write_all(&(header.len() as u64).to_le_bytes())?;
    output.write_all(header.as_bytes())?;
    for (form, name) in &tensors {
        match form {
            Form::Bytes(shape) => {
                let matrix = QuantisedWeights::in_full_bytes(*shape, |rows| source.rows(name, rows))?;
                output.write_all(&matrix.transposed_bytes)?;
                output.write_all(&Storage::F32.encode(&matrix.row_scales))?;
            }
            Form::Floats(storage) => output.write_all(&storage.encode(&source.values(name)?))?,
        }
    }
    Ok(output.flush()?)
}

fn form_of(name: &str, shape: &[usize]) -> Form {
    match *shape {
        // A convolution over one frame is a product with a matrix.
        [rows, columns] | [rows, columns, 1] if name.starts_with("encoder") && name.ends_with("weight") => {
            Form::Bytes(MatrixShape { rows, columns })
        }
        [_, _] if !name.starts_with("encoder") => Form::Floats(Storage::F16),
        _ => Form::Floats(Storage::F32),
    }
}

fn header(source: &TensorFile, tensors: &[(Form, String)]) -> Result<String> {
    let (mut header, mut offset) = (Map::new(), 0);
    let mut add = |name: String, element_type: &str, element_bytes: usize, shape: &[usize]| {
        let end = offset + element_bytes * shape.iter().product::<usize>();
        header.insert(name, json!({"dtype": element_type, "shape": shape, "data_offsets": [offset, end]}));
        offset = end;
    };
    for (form, name) in tensors {
        match form {
            Form::Bytes(shape) => {
                add(name.clone(), "I8", 1, &[shape.columns, shape.rows]);
                add(scales_name(name), "F32", 4, &[shape.rows]);
            }
            Form::Floats(Storage::F16) => add(name.clone(), "F16", 2, source.shape(name)?),
            Form::Floats(_) => add(name.clone(), "F32", 4, source.shape(name)?),
        }
    }
    Ok(serde_json::to_string(&header)?)
}

/// Reads one of the encoder's matrices from a converted file.
pub(super) fn matrix(file: &TensorFile, name: &str) -> Result<QuantisedWeights> {
    Ok(QuantisedWeights { transposed_bytes: file.bytes(name)?, row_scales: file.values(&scales_name(name))? })
}

fn scales_name(matrix: &str) -> String {
    format!("{matrix}.scales")
}
