//! The pieces of text that Parakeet's tokens stand for.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

pub type Token = usize;

/// The token that writes nothing. It is also the number of all other tokens.
pub const BLANK: Token = 8192;

#[derive(Deserialize)]
struct TokenizerFile {
    model: TokenizerModel,
}

#[derive(Deserialize)]
struct TokenizerModel {
    vocab: HashMap<String, Token>,
}

pub struct Pieces {
    /// A piece that begins a word begins with a space. Those of special tokens, such as `<unk>`, are empty.
    texts: Vec<String>,
    tokens: HashMap<String, Token>,
}

impl Pieces {
    /// Reads Hugging Face's `tokenizer.json`.
    pub fn read(path: &Path) -> Result<Self> {
        let file: TokenizerFile = serde_json::from_slice(&fs::read(path)?)?;
        let (mut texts, mut tokens) = (vec![String::new(); BLANK], HashMap::new());
        for (piece, token) in file.model.vocab {
            ensure!(token < BLANK, "its tokenizer has too many tokens");
            if !piece.starts_with('<') {
                texts[token] = piece.replace('▁', " ");
                tokens.insert(texts[token].clone(), token);
            }
        }
        Ok(Self { texts, tokens })
    }

    pub fn text(&self, token: Token) -> &str {
        self.texts.get(token).map_or("", String::as_str)
    }

    /// The tokens with which `text` could begin.
    pub fn beginnings_of<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Token> + 'a {
        let ends = text.char_indices().map(|(start, character)| start + character.len_utf8());
        ends.filter_map(|end| self.tokens.get(&text[..end]).copied())
    }
}
