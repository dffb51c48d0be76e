//! Sends one file to the daemon, as a transcript or as audio.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use earmark_api::{Client, ImportAudioRequest, ImportRecordsRequest};
use earmark_audio::AudioFile;
use earmark_core::speech::audio::to_pcm16;
use earmark_core::time::{Millis, SECOND, rfc3339};
use earmark_formats::Placement;
use jiff::tz::TimeZone;

use super::opening::{Opened, cannot_read, open};
use super::outcome::Outcome;
use crate::daemon::upload::upload;
use crate::system::audio_file_time;
use crate::system::file_contents;
use crate::terminal::progress;

pub struct Importer {
    pub client: Client,
    pub zone: TimeZone,
    /// When the next audio file begins, if `--at` was given.
    pub at: Option<Millis>,
    pub replace: bool,
    /// The name that the user has in transcripts.
    pub me: Option<String>,
}

impl Importer {
    pub async fn import(&mut self, path: &Path) -> Result<Outcome> {
        let outcome = match open(path)? {
            Opened::Transcript(file) => self.import_transcript(path, file).await,
            Opened::Audio(file) => {
                let audio = AudioFile::open(path)?;
                let fingerprint = file_contents::fingerprint(file).with_context(|| cannot_read(path))?;
                self.import_audio(path, audio, fingerprint).await
            }
        };
        outcome.with_context(|| path.display().to_string())
    }

    async fn import_transcript(&mut self, path: &Path, file: BufReader<File>) -> Result<Outcome> {
        earmark_formats::check_file_size(file.get_ref().metadata()?.len())?;
        // Only a transcript without a date needs this time, but it is the daemon that finds out the file's format.
        let found = audio_file_time::find(path, self.at, &self.zone)?;
        let mut options = ImportRecordsRequest {
            replace: self.replace,
            time_is_guess: self.at.is_none(),
            me: self.me.clone().unwrap_or_default(),
            ..Default::default()
        };
        match found.time {
            Placement::Starts(time) => options.started_at = rfc3339(time, &TimeZone::UTC),
            Placement::Ends(time) => options.ended_at = rfc3339(time, &TimeZone::UTC),
        }
        let chunks = file_contents::chunks(file).map(|chunk| Ok(chunk?));
        let message = move |data, last| ImportRecordsRequest { data, last, ..options.clone() };
        let _spinner = progress::spinner("storing and indexing");
        let reply =
            upload(chunks, message, async |messages| self.client.import_records(messages).await).await?;

        let mut result = reply.into_inner();
        let time_source = if result.started_at.is_some() { Some(found.source) } else { None };
        if self.at.is_some() && time_source.is_none() {
            result.warnings.push("it has its own times, so --at was not used".to_owned());
        }
        Ok(Outcome::Transcript { file: path.display().to_string(), time_source, result })
    }

    async fn import_audio(&mut self, path: &Path, audio: AudioFile, fingerprint: String) -> Result<Outcome> {
        let start = audio_file_time::start_of(path, &audio, self.at, &self.zone)?;
        self.at = self.at.map(|at| at + audio.duration());
        let bar = progress::bar((audio.duration() / SECOND) as u64, "{wide_bar} {pos}/{len} s, {eta} left");
        let options = ImportAudioRequest {
            replace: self.replace,
            fingerprint: fingerprint.clone(),
            started_at: rfc3339(start.time, &TimeZone::UTC),
            ..Default::default()
        };
        let warning = audio.warning();
        let chunks = audio.map(|samples| Ok(to_pcm16(&samples?)));
        let message = move |audio, last| ImportAudioRequest { audio, last, ..options.clone() };
        let result = upload(chunks, message, async |messages| {
            let mut replies = self.client.import_audio(messages).await?.into_inner();
            while let Some(reply) = replies.message().await? {
                if reply.result.is_some() {
                    return Ok(reply.result);
                }
                bar.set_position(reply.seconds_done as u64);
            }
            Ok(None)
        })
        .await?;
        let mut result = result.context("the daemon gave no result")?;
        result.warnings.extend(warning);
        Ok(Outcome::Audio {
            file: path.display().to_string(),
            fingerprint,
            started_at: rfc3339(start.time, &self.zone),
            time_source: start.source,
            result,
        })
    }
}
