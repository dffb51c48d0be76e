//! The models by the names that users give them in `earmark models`.

use std::io;
use std::path::PathBuf;

use earmark_core::ports::Fault;

use super::folder::ModelFolder;
use super::sources::{runtime_file_name, whisper_file_name};
use crate::manifest::{MANIFEST, Manifest, Size, TokenisedEntry};

/// A model that Earmark can fetch.
#[derive(Debug, Clone)]
pub struct Listing {
    pub name: &'static str,
    pub title: String,
    pub licence: &'static str,
    /// What it takes to fetch it.
    pub size: Size,
    /// The size of its files together, or `None` if any of them is missing.
    pub bytes: Option<u64>,
    files: Vec<String>,
}

impl ModelFolder {
    /// Lists every model, whether it is here or not.
    pub fn catalogue(&self) -> Vec<Listing> {
        let Manifest { runtime, vad, voiceprint, segmentation, text, parakeet, whisper } = &*MANIFEST;
        let files_of =
            |entry: &TokenisedEntry| vec![entry.weights.file.clone(), entry.tokenizer.file.clone()];
        let mut listings = vec![
            self.listing(
                "runtime",
                &runtime.title,
                &runtime.licence,
                runtime.size,
                vec![runtime_file_name()],
            ),
            self.listing("vad", &vad.title, &vad.licence, vad.size, vec![vad.file.clone()]),
            self.listing(
                "voiceprint",
                &voiceprint.title,
                &voiceprint.licence,
                voiceprint.size,
                vec![voiceprint.file.clone()],
            ),
            self.listing(
                "segmentation",
                &segmentation.title,
                &segmentation.licence,
                segmentation.size,
                vec![segmentation.weights.file.clone()],
            ),
            self.listing("text", &text.title, &text.licence, text.size, files_of(text)),
            self.listing("parakeet", &parakeet.title, &parakeet.licence, parakeet.size, files_of(parakeet)),
        ];
        for (size, entry) in &whisper.sizes {
            let title = format!("whisper {size}");
            listings.push(self.listing(
                size,
                &title,
                &whisper.licence,
                entry.size,
                vec![whisper_file_name(size)],
            ));
        }
        listings
    }

    /// Whether all files of the model called `name` are here.
    pub fn has(&self, name: &str) -> bool {
        self.catalogue().iter().any(|model| model.name == name && model.bytes.is_some())
    }

    fn listing(
        &self,
        name: &'static str,
        title: &str,
        licence: &'static str,
        size: Size,
        files: Vec<String>,
    ) -> Listing {
        let bytes = files.iter().map(|file| self.size_of(file)).sum();
        Listing { name, title: title.to_owned(), licence, size, bytes, files }
    }

    /// Fetches a model if it is missing, and returns the path of its main file.
    pub fn fetch(&self, model: &Listing) -> Result<PathBuf, Fault> {
        match model.name {
            "runtime" => self.runtime(),
            "vad" => self.vad(),
            "voiceprint" => self.voiceprint(),
            "segmentation" => self.segmentation(),
            "text" => self.text().map(|(weights, _)| weights),
            "parakeet" => self.parakeet().map(|(weights, _)| weights),
            size => self.whisper(size),
        }
    }

    /// Deletes a model, and returns whether any part of it was in the folder.
    pub fn remove(&self, model: &Listing) -> io::Result<bool> {
        let mut was_there = false;
        for file in &model.files {
            was_there |= self.delete(file)?;
        }
        Ok(was_there)
    }
}
