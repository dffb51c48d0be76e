//! The models by the names that users give them.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use earmark_core::ports::Fault;

use super::{ModelFolder, beside_program, whisper_file};
use crate::manifest::{MANIFEST, whisper_sizes};

/// A model that Earmark can fetch.
#[derive(Debug, Clone)]
pub struct Listing {
    pub name: &'static str,
    pub title: String,
    pub licence: &'static str,
    /// `None` unless all of it is there.
    pub bytes: Option<u64>,
    files: Vec<String>,
}

impl ModelFolder {
    pub fn catalogue(&self) -> Vec<Listing> {
        let manifest = &*MANIFEST;
        let size_of = |file: &String| {
            let path =
                Some(self.path.join(file)).filter(|path| path.is_file()).or_else(|| beside_program(file))?;
            Some(path.metadata().ok()?.len())
        };
        let listing = |name, title: &str, licence, files: Vec<String>| Listing {
            name,
            title: title.to_owned(),
            licence,
            bytes: files.iter().map(size_of).sum(),
            files,
        };
        let (text, voiceprint) = (&manifest.text, &manifest.voiceprint);
        let others = [
            listing(
                "runtime",
                &manifest.runtime.title,
                manifest.runtime.licence.as_str(),
                vec![Self::runtime_file()],
            ),
            listing("vad", &manifest.vad.title, &manifest.vad.licence, vec![manifest.vad.file.clone()]),
            listing("voiceprint", &voiceprint.title, &voiceprint.licence, vec![voiceprint.file.clone()]),
            listing(
                "text",
                &text.title,
                &text.licence,
                vec![text.weights.file.clone(), text.tokenizer.file.clone()],
            ),
        ];
        let whisper = |size| {
            listing(size, &format!("whisper {size}"), &manifest.whisper.licence, vec![whisper_file(size)])
        };
        others.into_iter().chain(whisper_sizes().into_iter().map(whisper)).collect()
    }

    /// Returns the path of its main file.
    pub fn fetch(&self, model: &Listing) -> Result<PathBuf, Fault> {
        match model.name {
            "runtime" => self.runtime(),
            "vad" => self.vad(),
            "voiceprint" => self.voiceprint(),
            "text" => self.text().map(|(weights, _)| weights),
            size => self.whisper(size),
        }
    }

    /// Returns whether any of it was in the folder.
    pub fn remove(&self, model: &Listing) -> io::Result<bool> {
        let mut was_there = false;
        for path in model.files.iter().flat_map(|file| [self.path.join(file), self.seal(file)]) {
            match fs::remove_file(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                removed => was_there = removed.map(|()| true)?,
            }
        }
        Ok(was_there)
    }
}
