//! Converts a whisper in Hugging Face's layout to a quantised file in whisper.cpp's format.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::ggml::MAGIC;
use super::storage::Storage;
use super::{hub_layout, mel};
use crate::tensor_file::TensorFile;

/// This stands for version 2 of the quantisation format, and file type 7, which is "mostly q8_0".
const FILE_TYPE: usize = 2007;

/// Each part of Hugging Face's tensor names, with whisper.cpp's name for it. They are replaced in this order.
const RENAMES: [(&str, &str); 17] = [
    ("model.", ""),
    (".layers.", ".blocks."),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("self_attn_layer_norm", "attn_ln"),
    ("encoder_attn_layer_norm", "cross_attn_ln"),
    ("final_layer_norm", "mlp_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
];

/// The fields of `config.json` that the header needs.
#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    max_source_positions: usize,
    max_target_positions: usize,
    d_model: usize,
    encoder_attention_heads: usize,
    encoder_layers: usize,
    decoder_attention_heads: usize,
    decoder_layers: usize,
    num_mel_bins: usize,
}

/// Converts the whisper in `folder`, which may be a fine-tuned one. Only one tensor is in memory at a time.
pub fn to_ggml(folder: &Path, target: &Path) -> Result<()> {
    write_model(folder, target).context("its conversion failed")
}

fn write_model(folder: &Path, target: &Path) -> Result<()> {
    let config: Config = hub_layout::config(folder)?;
    let mut output = BufWriter::new(File::create(target)?);
    write_header(&mut output, &config)?;
    write_numbers(&mut output, &[config.num_mel_bins, mel::SPECTRUM_BINS])?;
    output.write_all(&Storage::F32.encode(&mel::filters(config.num_mel_bins, mel::SPECTRUM_BINS)))?;
    write_vocabulary(&mut output, hub_layout::vocabulary(folder)?)?;
    for file in hub_layout::weight_files(folder)? {
        write_tensors(&mut output, &TensorFile::open(&file)?)?;
    }
    Ok(output.flush()?)
}

fn write_numbers(output: &mut impl Write, numbers: &[usize]) -> Result<()> {
    for &number in numbers {
        output.write_all(&i32::try_from(number)?.to_le_bytes())?;
    }
    Ok(())
}

fn write_header(output: &mut impl Write, config: &Config) -> Result<()> {
    output.write_all(&MAGIC.to_le_bytes())?;
    let numbers = [
        config.vocab_size,
        config.max_source_positions,
        config.d_model,
        config.encoder_attention_heads,
        config.encoder_layers,
        config.max_target_positions,
        config.d_model,
        config.decoder_attention_heads,
        config.decoder_layers,
        config.num_mel_bins,
        FILE_TYPE,
    ];
    write_numbers(output, &numbers)
}

fn write_vocabulary(output: &mut impl Write, mut vocabulary: HashMap<String, usize>) -> Result<()> {
    // The file holds only text tokens. The special ones follow from their number.
    if let Some(&first_special) = vocabulary.get("<|endoftext|>") {
        vocabulary.retain(|_, id| *id < first_special);
    }
    let mut tokens: Vec<(String, usize)> = vocabulary.into_iter().collect();
    tokens.sort_by_key(|&(_, id)| id);

    let byte_of = bytes_by_character();
    write_numbers(output, &[tokens.len()])?;
    for (spelling, _) in tokens {
        let bytes: Option<Vec<u8>> =
            spelling.chars().map(|character| byte_of.get(&character).copied()).collect();
        let bytes = bytes.context("its vocabulary is not a byte-level one")?;
        write_numbers(output, &[bytes.len()])?;
        output.write_all(&bytes)?;
    }
    Ok(())
}

/// The vocabulary spells each byte as a visible character, as GPT-2 does. A byte that is visible in Latin-1 stands
/// for itself, and the others are given the characters from U+0100 on, in order.
fn bytes_by_character() -> HashMap<char, u8> {
    let (visible, invisible): (Vec<u8>, Vec<u8>) =
        (0..=u8::MAX).partition(|&byte| matches!(char::from(byte), '!'..='~' | '¡'..='¬' | '®'..='ÿ'));
    let mut byte_of: HashMap<char, u8> = visible.into_iter().map(|byte| (char::from(byte), byte)).collect();
    byte_of.extend(('\u{100}'..).zip(invisible));
    byte_of
}

fn write_tensors(output: &mut impl Write, weights: &TensorFile) -> Result<()> {
    // The one tensor outside `model.` is the output projection, which is a copy of the token embedding.
    for source_name in weights.names().into_iter().filter(|name| name.starts_with("model.")) {
        let name = ggml_name(&source_name);
        let (shape, storage) = ggml_layout(&name, weights.shape(&source_name)?);
        write_numbers(output, &[shape.len(), name.len(), storage as usize])?;
        write_numbers(output, &shape)?;
        output.write_all(name.as_bytes())?;
        output.write_all(&storage.encode(&weights.values(&source_name)?))?;
    }
    Ok(())
}

fn ggml_name(source_name: &str) -> String {
    let mut name = source_name.to_owned();
    for (from, to) in RENAMES {
        name = name.replace(from, to);
    }
    name
}

/// Returns the shape and the storage that whisper.cpp expects. It lists the innermost dimension first.
fn ggml_layout(name: &str, source_shape: &[usize]) -> (Vec<usize>, Storage) {
    match *source_shape {
        [size] if name.contains(".conv") => (vec![1, size], Storage::F32),
        [size] => (vec![size], Storage::F32),
        [rows, columns] if name.ends_with("positional_embedding") => (vec![columns, rows], Storage::F32),
        [rows, columns] => (vec![columns, rows], Storage::Q8),
        _ => (source_shape.iter().rev().copied().collect(), Storage::F16),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_contain_each_other_are_told_apart() {
        for (source, expected) in [
            ("decoder.layers.3.encoder_attn_layer_norm.bias", "decoder.blocks.3.cross_attn_ln.bias"),
            ("decoder.layers.3.encoder_attn.k_proj.weight", "decoder.blocks.3.cross_attn.key.weight"),
            ("encoder.layers.0.self_attn_layer_norm.weight", "encoder.blocks.0.attn_ln.weight"),
            ("encoder.layer_norm.weight", "encoder.ln_post.weight"),
            ("decoder.embed_positions.weight", "decoder.positional_embedding"),
        ] {
            assert_eq!(ggml_name(&format!("model.{source}")), expected);
        }
    }

    #[test]
    fn every_byte_has_one_character() {
        let byte_of = bytes_by_character();
        assert_eq!(byte_of.len(), 256);
        assert_eq!(['a', 'Ġ', 'Ċ', 'Ń'].map(|character| byte_of[&character]), [b'a', b' ', b'\n', 0xad]);
    }
}
