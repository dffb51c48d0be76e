//! Reads a transcript file of any format.

use std::io::{Read, Seek, SeekFrom};

use earmark_core::time::Millis;

use crate::detection::{self, Content};
use crate::entry::{Entry, Sink};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::options::ReadOptions;
use crate::text::{read_transcript, without_colours, without_layout};
use crate::{bee, limitless, limits, omi, records, subtitles, timed_json, timed_text};

/// What is known about a file as a whole.
pub struct FileInfo {
    pub format: Format,
    /// The start that a file without a date of its own was given.
    pub started: Option<Millis>,
}

/// Reads `file` from its start, and gives each of its records to `take` as soon as it has been read and checked.
///
/// It stops at the first error, whether that is the file's or comes from `take`.
pub fn read<E: From<Error>>(
    file: impl Read + Seek,
    options: &ReadOptions,
    mut take: impl FnMut(Entry) -> Result<(), E>,
) -> Result<FileInfo, E> {
    // The readers know only their own type of error, so that of `take` waits here while they stop.
    let mut error_of_take = None;
    let outcome = read_into(file, options, &mut |entry| {
        limits::check_record(&entry.record).map_err(|error| Error::at(&entry.location, error))?;
        take(entry).map_err(|error| {
            error_of_take = Some(error);
            Error::new("the reading was stopped")
        })
    });
    match error_of_take {
        Some(error) => Err(error),
        None => Ok(outcome?),
    }
}

fn read_into(mut file: impl Read + Seek, options: &ReadOptions, sink: Sink) -> Result<FileInfo> {
    limits::check_file_size(file.seek(SeekFrom::End(0))?)?;
    let content = detection::detect(&mut file)?;
    file.rewind()?;
    let mut started = None;
    let format = match content {
        Content::Records => records::read_file(file, options.zone, sink).and(Ok(Format::Records))?,
        Content::Omi(layout) => omi::read(file, layout, options, sink).and(Ok(Format::Omi))?,
        Content::LimitlessJson(layout) => {
            limitless::read_json(file, layout, options, sink).and(Ok(Format::Limitless))?
        }
        Content::LimitlessMarkdown => {
            limitless::read_markdown(file, options, sink).and(Ok(Format::Limitless))?
        }
        Content::LimitlessZip => limitless::read_zip(file, options, sink).and(Ok(Format::Limitless))?,
        Content::BeeJson(layout) => bee::read_json(file, layout, options, sink).and(Ok(Format::Bee))?,
        Content::BeeMarkdown => bee::read_markdown(&read_plain(file)?, options, sink).and(Ok(Format::Bee))?,
        Content::Subtitles => {
            started = subtitles::parse(&without_colours(&read_transcript(file)?))?.emit(options, sink)?;
            Format::Subtitles
        }
        Content::TimedText => {
            let (format, timeline) = timed_text::parse(&read_plain(file)?, options.zone)?;
            started = timeline.emit(options, sink)?;
            format
        }
        Content::TimedJson => {
            let (format, timelines) = timed_json::parse(&read_transcript(file)?, options.zone)?;
            // One time cannot be the start of several meetings, so those keep their own.
            let options =
                ReadOptions { placement: options.placement.filter(|_| timelines.len() == 1), ..*options };
            for timeline in timelines {
                started = timeline.emit(&options, sink)?;
            }
            format
        }
    };
    Ok(FileInfo { format, started })
}

fn read_plain(file: impl Read + Seek) -> Result<String> {
    Ok(without_layout(&read_transcript(file)?))
}
