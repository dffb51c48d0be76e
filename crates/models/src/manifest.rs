//! The contents of `models/manifest.toml`: where each model comes from, and its checksum.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use earmark_core::speech::voice::Thresholds;
use serde::Deserialize;

pub static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../models/manifest.toml")).expect("the built-in manifest is valid")
});

#[derive(Deserialize)]
pub struct Manifest {
    pub runtime: RuntimeEntry,
    pub vad: VadEntry,
    pub voiceprint: VoiceprintEntry,
    pub segmentation: SegmentationEntry,
    pub text: TokenisedEntry,
    pub parakeet: TokenisedEntry,
    pub whisper: WhisperEntry,
}

/// About how many megabytes a model takes.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Size {
    disk: u64,
    /// It is given for a model that is converted after its download.
    download: Option<u64>,
}

impl Size {
    pub fn disk_bytes(self) -> u64 {
        self.disk * 1_000_000
    }

    pub fn download_bytes(self) -> u64 {
        self.download.unwrap_or(self.disk) * 1_000_000
    }
}

#[derive(Deserialize)]
pub struct RuntimeEntry {
    pub size: Size,
    pub title: String,
    pub licence: String,
    /// The Python package and its version, as pip takes them.
    pub requirement: String,
    /// The keys are Rust's names for a system and an architecture, such as `linux-x86_64`.
    pub platforms: BTreeMap<String, WheelMember>,
}

#[derive(Deserialize)]
pub struct VadEntry {
    pub size: Size,
    pub title: String,
    pub licence: String,
    pub file: String,
    pub requirement: String,
    pub wheel: WheelMember,
}

/// One file inside a Python wheel.
#[derive(Deserialize)]
pub struct WheelMember {
    /// The wheel's platform tag.
    pub tag: String,
    /// The file's path inside the wheel.
    pub member: String,
    pub sha256: String,
}

#[derive(Deserialize)]
pub struct VoiceprintEntry {
    pub size: Size,
    pub title: String,
    pub licence: String,
    /// This is stored with each embedding, so it must never change for the same weights.
    pub id: String,
    pub file: String,
    pub url: String,
    pub sha256: String,
    pub front_end: FrontEnd,
    pub thresholds: Thresholds,
}

/// The toolkit that a speaker model was trained with. It decides how audio is turned into the model's input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum FrontEnd {
    /// 3D-Speaker uses a Povey window, and samples from -1 to 1.
    #[serde(rename = "3d-speaker")]
    ThreeDSpeaker,
    /// WeSpeaker uses a Hamming window, and samples on the 16-bit scale.
    #[serde(rename = "wespeaker")]
    WeSpeaker,
}

#[derive(Deserialize)]
pub struct SegmentationEntry {
    pub size: Size,
    pub title: String,
    pub licence: String,
    pub repository: Repository,
    pub weights: HubFile,
}

/// A model that comes with a tokenizer.
#[derive(Deserialize)]
pub struct TokenisedEntry {
    pub size: Size,
    pub title: String,
    pub licence: String,
    pub repository: Repository,
    pub weights: HubFile,
    pub tokenizer: HubFile,
}

/// A Hugging Face repository at one commit, so that a later change to it cannot break a download.
#[derive(Deserialize)]
pub struct Repository {
    pub name: String,
    pub revision: String,
}

/// One file in a Hugging Face repository.
#[derive(Deserialize)]
pub struct HubFile {
    /// The file's name in the repository.
    pub source: String,
    /// The file's name in the model folder.
    pub file: String,
    pub sha256: String,
}

#[derive(Deserialize)]
pub struct WhisperEntry {
    pub licence: String,
    /// The repository of files that are already quantised and need no conversion.
    pub ready_repository: Repository,
    pub sizes: BTreeMap<String, WhisperSize>,
}

#[derive(Deserialize)]
pub struct WhisperSize {
    pub size: Size,
    /// The commit of OpenAI's repository.
    pub revision: String,
    /// Whether the repository of quantised files has this size.
    pub has_ready_file: bool,
    /// The checksum of the file that is already quantised.
    pub ready_sha256: Option<String>,
    /// The checksums of OpenAI's own files, by name.
    #[serde(default)]
    pub source_sha256: BTreeMap<String, String>,
}

/// The names of the whisper sizes that Earmark can fetch.
pub fn whisper_sizes() -> Vec<&'static str> {
    MANIFEST.whisper.sizes.keys().map(String::as_str).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_checksum_is_written_as_a_download_computes_it() {
        let Manifest { runtime, vad, voiceprint, segmentation, text, parakeet, whisper } = &*MANIFEST;
        let mut checksums =
            vec![&vad.wheel.sha256, &voiceprint.sha256, &text.weights.sha256, &text.tokenizer.sha256];
        checksums.extend([
            &segmentation.weights.sha256,
            &parakeet.weights.sha256,
            &parakeet.tokenizer.sha256,
        ]);
        checksums.extend(runtime.platforms.values().map(|wheel| &wheel.sha256));
        for size in whisper.sizes.values() {
            checksums.extend(size.ready_sha256.iter().chain(size.source_sha256.values()));
        }
        for checksum in checksums {
            let is_lower_case_hex = checksum.chars().all(|digit| matches!(digit, '0'..='9' | 'a'..='f'));
            assert!(checksum.len() == 64 && is_lower_case_hex, "{checksum}");
        }
    }

    #[test]
    fn each_platform_takes_the_library_of_the_version_that_pip_is_asked_for() {
        let (_, version) = MANIFEST.runtime.requirement.split_once("==").unwrap();
        for platform in ["linux-x86_64", "linux-aarch64", "macos-aarch64"] {
            assert!(MANIFEST.runtime.platforms[platform].member.contains(version), "{platform}");
        }
    }

    #[test]
    fn the_default_whisper_sizes_are_pinned_from_both_sources() {
        for size in ["base", "small"] {
            let size = &MANIFEST.whisper.sizes[size];
            assert!(size.ready_sha256.is_some());
            assert!(size.source_sha256.contains_key("model.safetensors"));
        }
    }
}
