//! Makes memories from a transcript that has a clock but no date, such as subtitles.

use std::ops::Range;

use earmark_core::model::device;
use earmark_core::model::grouping::deadline;
use earmark_core::model::record::Record;
use earmark_core::text::hex;
use earmark_core::time::{DAY, HOUR, MINUTE, Millis, SECOND, zoned};
use jiff::tz::TimeZone;
use sha2::{Digest, Sha256};

use crate::conversation::Conversation;
use crate::cue::Cue;
use crate::entry::{Entry, Sink};
use crate::error::{Error, Result};
use crate::labels::find_speakers;
use crate::limits::check_line_text;
use crate::options::{Placement, ReadOptions};
use crate::utterance::Utterance;

/// How many hexadecimal digits of the file's checksum go into the id of each of its memories.
const ID_DIGITS: usize = 10;

#[derive(Default)]
pub(crate) struct Timeline {
    pub clock: Clock,
    pub title: Option<String>,
    /// Whether it is one meeting, which a long silence does not end.
    pub is_meeting: bool,
    /// Whether the names of the speakers may still be in the text, as in `Kim: Hello.`
    pub may_have_labels: bool,
    pub cues: Vec<Cue>,
}

/// What the times of the cues count from.
#[derive(Default, Clone, Copy)]
pub(crate) enum Clock {
    /// The start of a recording, whose time the file does not give.
    #[default]
    Recording,
    /// The start of a meeting, which the file gives.
    Meeting(Millis),
    /// Midnight in the user's zone.
    TimeOfDay,
}

/// The cues of one memory.
struct Group {
    first_line_number: usize,
    period: Range<Millis>,
    utterances: Vec<Utterance>,
}

impl Timeline {
    /// Hands on its memories. Returns when it began, unless the file itself said so.
    pub fn emit(mut self, options: &ReadOptions, sink: Sink) -> Result<Option<Millis>> {
        for cue in &self.cues {
            check_line_text(&cue.utterance.text).map_err(|error| Error::at_line(cue.line_number, error))?;
        }
        if matches!(self.clock, Clock::TimeOfDay) {
            count_on_past_midnight(&mut self.cues);
        }
        self.cues.sort_by_key(|cue| cue.utterance.start);
        let (clock_start, began) = self.place(options)?;
        let checksum = checksum(&self.cues);
        if self.may_have_labels {
            find_speakers(&mut self.cues);
        }
        let gap = if self.is_meeting { None } else { Some(options.gap) };
        for (index, group) in group_at_gaps(self.cues, clock_start, gap).into_iter().enumerate() {
            let location = format!("line {}", group.first_line_number);
            let conversation = Conversation {
                id: Some(format!("s{}{index:x}", &checksum[..ID_DIGITS])),
                title: self.title.clone(),
                utterances: group.utterances,
                ..Conversation::default()
            };
            let record =
                conversation.into_record(options.user_name).map_err(|error| Error::at(&location, error))?;
            if let Some(record) = record {
                sink(Entry {
                    location,
                    record: Record { device: Some(device::subtitles(&checksum)), ..record },
                })?;
            }
        }
        Ok(began)
    }

    /// The instant at which the file's clock shows zero, and the start to tell the user of.
    fn place(&self, options: &ReadOptions) -> Result<(Millis, Option<Millis>)> {
        let first = self.cues.first().map_or(0, |cue| cue.utterance.start);
        let last = self.cues.iter().map(|cue| cue.utterance.end).max().unwrap_or(0);
        let is_guess = options.is_placement_a_guess;
        let clock_start = match (self.clock, options.placement) {
            (Clock::Meeting(start), placement) if is_guess || placement.is_none() => {
                return Ok((start, None));
            }
            (_, None) => return Err(Error::new("subtitles need a time; give started_at")),
            // A guess gives the day, and the file gives the time on that day.
            (Clock::TimeOfDay, Some(Placement::Starts(time))) if is_guess => {
                midnight_before(time - first + 12 * HOUR, time, options.zone)
            }
            (Clock::TimeOfDay, Some(Placement::Ends(time))) if is_guess => {
                midnight_before(time - last + 10 * MINUTE, time, options.zone)
            }
            (Clock::TimeOfDay, Some(Placement::Starts(time))) => time - first,
            (_, Some(Placement::Starts(time))) => time,
            (_, Some(Placement::Ends(time))) => time - last,
        };
        let began = if matches!(self.clock, Clock::TimeOfDay) { clock_start + first } else { clock_start };
        Ok((clock_start, Some(began)))
    }
}

/// The last midnight before `time`, by the offset that the zone has at `offset_at`.
fn midnight_before(time: Millis, offset_at: Millis, zone: &TimeZone) -> Millis {
    let offset = Millis::from(zoned(offset_at, zone).offset().seconds()) * SECOND;
    time - (time + offset).rem_euclid(DAY)
}

fn count_on_past_midnight(cues: &mut [Cue]) {
    let mut previous_start = 0;
    for Cue { utterance, .. } in cues {
        let days = (previous_start - utterance.start + 12 * HOUR).max(0) / DAY;
        utterance.start += days * DAY;
        utterance.end += days * DAY;
        previous_start = utterance.start;
    }
}

/// Stored memories are known again by this checksum, so what goes into it must never change.
fn checksum(cues: &[Cue]) -> String {
    let mut hasher = Sha256::new();
    for Cue { utterance, .. } in cues {
        hasher.update(format!("{} {} {}\n", utterance.start, utterance.end, utterance.text));
    }
    hex(&hasher.finalize())
}

/// Ends each memory where a recording would have ended. Without a `gap`, there is one memory.
fn group_at_gaps(cues: Vec<Cue>, clock_start: Millis, gap: Option<Millis>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for Cue { line_number, utterance, .. } in cues {
        let (start, end) = (clock_start + utterance.start, clock_start + utterance.end);
        let utterance = Utterance { start, end, ..utterance };
        match groups.last_mut() {
            Some(group) if gap.is_none_or(|gap| start < deadline(group.period.clone(), gap, None)) => {
                group.period.end = group.period.end.max(end);
                group.utterances.push(utterance);
            }
            _ => groups.push(Group {
                first_line_number: line_number,
                period: start..end,
                utterances: vec![utterance],
            }),
        }
    }
    groups
}
