//! `earmark import --dry-run`: what a file would be stored as. No daemon takes part, so nothing can be stored.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use earmark_audio::AudioFile;
use earmark_core::model::memory::{Line, ME, Speaker};
use earmark_core::model::record::Record;
use earmark_core::text::{counted, quoted};
use earmark_core::time::{Millis, SECOND, clock_time, rfc3339};
use earmark_formats::{Format, ReadOptions};
use jiff::tz::TimeZone;
use serde::Serialize;

use super::opening::{Opened, open};
use crate::system::audio_file_time;

const LINES_SHOWN: usize = 5;
const PEOPLE_SHOWN: usize = 20;

pub struct Previewer {
    pub zone: TimeZone,
    /// The silence that ends a memory.
    pub gap: Millis,
    /// When the next audio file begins, if `--at` was given.
    pub at: Option<Millis>,
    /// The name that the user has in transcripts.
    pub me: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Preview {
    file: String,
    format: &'static str,
    /// When its first memory begins. A transcript without speech has none.
    started_at: Option<String>,
    time_source: &'static str,
    /// The length of an audio file. What is said in it is known only after an import.
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<Millis>,
    memory_count: usize,
    line_count: usize,
    people: Vec<String>,
    first_lines: Vec<ShownLine>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct ShownLine {
    time: String,
    mark: Option<String>,
    person: Option<String>,
    text: String,
}

impl Previewer {
    pub fn preview(&mut self, path: &Path) -> Result<Preview> {
        let preview = match open(path)? {
            Opened::Transcript(file) => self.preview_transcript(path, file),
            Opened::Audio(_) => self.preview_audio(path, &AudioFile::open(path)?),
        };
        let file = path.display().to_string();
        Ok(Preview { file: file.clone(), ..preview.context(file)? })
    }

    fn preview_audio(&mut self, path: &Path, audio: &AudioFile) -> Result<Preview> {
        let start = audio_file_time::start_of(path, audio, self.at, &self.zone)?;
        self.at = self.at.map(|at| at + audio.duration());
        Ok(Preview {
            format: "audio",
            started_at: Some(rfc3339(start.time, &self.zone)),
            time_source: start.source,
            seconds: Some(audio.duration() / SECOND),
            warnings: audio.warning().into_iter().collect(),
            ..Preview::default()
        })
    }

    fn preview_transcript(&self, path: &Path, file: BufReader<File>) -> Result<Preview> {
        let found = audio_file_time::find(path, self.at, &self.zone)?;
        let options = ReadOptions {
            zone: &self.zone,
            gap: self.gap,
            placement: Some(found.time),
            is_placement_a_guess: self.at.is_none(),
            user_name: self.me.as_deref(),
        };
        let (mut preview, mut has_user_line) = (Preview::default(), false);
        let info = earmark_formats::read::<anyhow::Error>(file, &options, |entry| {
            has_user_line |= entry.record.lines.iter().any(|line| line.speaker() == Some(Speaker::Me));
            preview.add(&entry.record, &self.zone);
            Ok(())
        })?;
        preview.format = info.format.name();
        preview.time_source = if info.started.is_some() { found.source } else { "its own times" };
        if let Some(name) = &self.me
            && !has_user_line
            && info.format != Format::Records
        {
            preview
                .warnings
                .push(format!("no speaker is called {}, so no line would be marked", quoted(name)));
        }
        Ok(preview)
    }
}

impl Preview {
    fn add(&mut self, record: &Record, zone: &TimeZone) {
        self.started_at.get_or_insert_with(|| rfc3339(record.started, zone));
        self.memory_count += 1;
        self.line_count += record.lines.len();
        // The participants leave out whoever said only a few words.
        for name in record.lines.iter().filter_map(|line| line.person.as_ref()).chain(&record.people) {
            if self.people.len() < PEOPLE_SHOWN && !self.people.contains(name) {
                self.people.push(name.clone());
            }
        }
        let shown = |line: &Line| ShownLine {
            time: clock_time(line.start, zone),
            mark: line.label(record.shared_by.as_deref().unwrap_or(ME)).map(str::to_owned),
            person: line.person.clone(),
            text: line.text.clone(),
        };
        let room = LINES_SHOWN - self.first_lines.len();
        self.first_lines.extend(record.lines.iter().take(room).map(shown));
    }

    pub fn rows(&self) -> Vec<String> {
        let content = match self.seconds {
            Some(seconds) => format!("{seconds} s of audio"),
            None => {
                let memories = counted(self.memory_count, "memory", "memories");
                format!("{memories} with {}", counted(self.line_count, "line", "lines"))
            }
        };
        let mut rows = vec![format!("{}: {content}; nothing was stored", self.file)];
        rows.extend(self.started_at.iter().map(|time| format!("  Start: {time}, by {}", self.time_source)));
        if self.line_count > 0 {
            let people =
                if self.people.is_empty() { "nobody is named".to_owned() } else { self.people.join(", ") };
            rows.push(format!("  People: {people}"));
        }
        for ShownLine { time, mark, person, text } in &self.first_lines {
            rows.push(match person.as_ref().or(mark.as_ref()) {
                Some(speaker) => format!("  [{time}] ({speaker}) {text}"),
                None => format!("  [{time}] {text}"),
            });
        }
        rows.extend(self.warnings.iter().map(|warning| format!("  Warning: {warning}")));
        rows
    }
}
