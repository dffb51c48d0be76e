//! What became of one imported file, as JSON and in words.

use earmark_api::{ImportAudioResult, ImportRecordsResponse};
use earmark_core::text::counted;
use serde::Serialize;

use crate::views::memory::in_brief;

const NOTHING_NEW: &str = "already imported; nothing was added";
const NO_SPEECH: &str = "no speech was found; nothing was added";

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Transcript {
        file: String,
        /// Where the time was taken from, if the transcript has no date of its own.
        time_source: Option<&'static str>,
        #[serde(flatten)]
        result: ImportRecordsResponse,
    },
    Audio {
        file: String,
        #[serde(skip)]
        fingerprint: String,
        started_at: String,
        time_source: &'static str,
        #[serde(flatten)]
        result: ImportAudioResult,
    },
}

impl Outcome {
    pub fn memory_ids(&self) -> Vec<String> {
        let memories = match self {
            Self::Transcript { result, .. } => &result.memories,
            Self::Audio { result, .. } => &result.memories,
        };
        memories.iter().map(|memory| memory.id.clone()).collect()
    }

    /// A file with dates of its own may be an export of many conversations.
    pub fn is_one_recording(&self) -> bool {
        !matches!(self, Self::Transcript { time_source: None, .. })
    }

    pub fn rows(&self) -> Vec<String> {
        let (heading, memories, warnings) = match self {
            Self::Transcript { file, time_source, result } => (
                format!("{file}: {}", transcript_summary(result, *time_source)),
                &result.memories,
                &result.warnings,
            ),
            Self::Audio { file, started_at, time_source, result, .. } => {
                let summary = audio_summary(result, started_at, time_source);
                (format!("{file}: {summary}"), &result.memories, &result.warnings)
            }
        };
        let mut rows = vec![heading];
        rows.extend(memories.iter().map(|memory| format!("  {}", in_brief(memory))));
        rows.extend(warnings.iter().map(|warning| format!("  Warning: {warning}")));
        rows
    }
}

fn transcript_summary(result: &ImportRecordsResponse, time_source: Option<&str>) -> String {
    if result.added + result.replaced == 0 {
        let summary = if result.already_imported > 0 { NOTHING_NEW } else { NO_SPEECH };
        return summary.to_owned();
    }
    let mut summary = added(result.added as usize);
    if result.replaced > 0 {
        summary += &format!(", {} replaced", result.replaced);
    }
    if result.already_imported > 0 {
        summary += &format!(", {} already imported", result.already_imported);
    }
    if let (Some(time), Some(source)) = (&result.started_at, time_source) {
        summary += &began(time, source);
    }
    summary
}

fn audio_summary(result: &ImportAudioResult, started_at: &str, time_source: &str) -> String {
    if result.already_imported {
        format!("{NOTHING_NEW} (--replace transcribes it again)")
    } else if result.memories.is_empty() {
        NO_SPEECH.to_owned()
    } else {
        added(result.memories.len()) + &began(started_at, time_source)
    }
}

fn added(count: usize) -> String {
    format!("{} added", counted(count, "memory", "memories"))
}

fn began(time: &str, source: &str) -> String {
    format!("; it began at {time}, by {source}")
}
