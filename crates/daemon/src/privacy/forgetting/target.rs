//! What a request to forget covers: which lines, and which capture times.

use std::collections::BTreeMap;
use std::ops::Range;

use earmark_core::argument::given;
use earmark_core::message;
use earmark_core::model::device;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::line_set::LineSet;
use earmark_core::model::memory::{Line, MAX_LINE_NUMBER, Memory, Status};
use earmark_core::ports::VoiceEncoder;
use earmark_core::speech::timeline::MAX_CLOCK_LEAD;
use earmark_core::text::{is_among, quoted};
use earmark_core::time::periods::NEVER;
use earmark_core::time::{Millis, SECOND};
use earmark_store::Reader;

use super::moment::Moment;
use crate::library::ignoring::lines_that_may_be_by;
use crate::library::lookup::{GivenRange, check_not_moved, chosen_lines, stored_memory_or_note};
use crate::runtime::error::{Error, Result};
use crate::runtime::models::ModelSlot;

/// Either a memory, with or without ranges of lines, or a number of seconds, or a person.
pub(crate) struct ForgetOptions {
    pub memory_id: String,
    pub ranges: Vec<GivenRange>,
    pub last_seconds: Option<u32>,
    pub person: String,
    /// Whether the notes that quote the lines go too.
    pub with_notes: bool,
    /// What a preview has returned, or an empty text.
    pub preview: String,
}

pub(super) struct Target {
    scope: Scope,
    /// When the request was made, or the preview that it confirms.
    pub moment: Moment,
    /// Whether it confirms a preview. What has come since then was not shown, and stays.
    pub ends_at_moment: bool,
}

enum Scope {
    Lines {
        memory: Box<Memory>,
        numbers: LineSet,
    },
    /// All that was said or saved from this time on.
    Since(Millis),
    /// The lines that may be one person's, in each memory that has any.
    Person(BTreeMap<MemoryKey, LineSet>),
}

/// A period of capture time, on one device or on all.
#[derive(Clone)]
pub(super) struct AudioSpan {
    pub device: Option<String>,
    pub period: Range<Millis>,
    /// Whether it goes up to the newest audio. The end of `period` is then only an upper bound.
    pub is_open_ended: bool,
}

/// The lines that one memory loses.
pub(super) struct Deletion {
    pub memory: Memory,
    pub lines: Vec<Line>,
    pub is_whole: bool,
    /// The length of their kept audio.
    pub audio: Millis,
}

impl Deletion {
    pub fn of_note(note: Memory) -> Self {
        Self { memory: note, lines: Vec::new(), is_whole: true, audio: 0 }
    }

    pub fn numbers(&self) -> LineSet {
        if self.is_whole { LineSet::all() } else { LineSet::of(&self.lines) }
    }
}

impl Target {
    pub fn of(
        store: &Reader,
        options: &ForgetOptions,
        now: Moment,
        voiceprint: &ModelSlot<dyn VoiceEncoder>,
    ) -> Result<Self> {
        let previewed = given(&options.preview).map(Moment::parse).transpose()?;
        let (ends_at_moment, moment) = (previewed.is_some(), previewed.unwrap_or(now));
        let scope = match (given(&options.memory_id), options.last_seconds, given(&options.person)) {
            (None, None, Some(name)) if options.ranges.is_empty() => lines_by(store, name, voiceprint)?,
            (Some(id), None, None) => lines_of(store, stored_memory_or_note(store, id)?, &options.ranges)?,
            (None, Some(seconds @ 1..), None) if options.ranges.is_empty() => {
                Scope::Since(moment.time - Millis::from(seconds) * SECOND)
            }
            _ => {
                return Err(Error::invalid(message!(
                    "give [memory_id], with or without lines, or else [last_seconds] of 1 or more, or else [person]"
                )));
            }
        };
        Ok(Self { scope, moment, ends_at_moment })
    }

    /// The memory that is to go whole, if the request names one.
    pub fn whole_memory(&self) -> Option<&Memory> {
        match &self.scope {
            Scope::Lines { memory, numbers } if *numbers == LineSet::all() => Some(memory),
            _ => None,
        }
    }

    /// The last minutes, if the request is for those.
    pub fn recent_period(&self) -> Option<Range<Millis>> {
        let Scope::Since(since) = self.scope else { return None };
        Some(since..if self.ends_at_moment { self.moment.time + 1 } else { self.latest_time() })
    }

    /// What is dated further ahead than any bridge's clock is not recent. It shows that this clock has been set back.
    fn latest_time(&self) -> Millis {
        self.moment.time + MAX_CLOCK_LEAD
    }

    /// Where the target's audio may still wait in the spool, or be sent again by a bridge.
    ///
    /// There are none for what was completely imported, since a file is only ever imported again on purpose.
    pub fn audio_spans(&self, store: &Reader) -> Result<Vec<AudioSpan>> {
        let (memory, numbers) = match &self.scope {
            Scope::Since(since) => {
                return Ok(vec![AudioSpan {
                    device: None,
                    period: *since..self.latest_time(),
                    is_open_ended: true,
                }]);
            }
            Scope::Lines { memory, numbers } => (memory, numbers),
            // A bridge never sends again what has become a line, and other people's speech may wait between theirs.
            Scope::Person(_) => return Ok(Vec::new()),
        };
        if memory.is_note() || (memory.is_finished() && !is_live(memory)) {
            return Ok(Vec::new());
        }
        let span = |period: Range<Millis>, is_open_ended| AudioSpan {
            device: memory.device.clone(),
            period,
            is_open_ended,
        };
        if *numbers != LineSet::all() {
            let (lines, last_shown) =
                (store.all_lines(memory.key)?, self.last_line_shown(store, memory.key)?);
            let runs = lines.split(|line| !self.covers(memory, line, last_shown));
            return Ok(runs.filter_map(period_of).map(|period| span(period, false)).collect());
        }
        let end = if memory.is_finished() { memory.ended } else { store.cut_of(memory)?.unwrap_or(NEVER) };
        // A conversation may have gone on, and ended, while the user was reading the preview.
        let has_grown = self.ends_at_moment
            && memory.revision > self.moment.revision
            && end > self.moment.end_for(memory);
        Ok(vec![span(memory.started..end, end == NEVER || has_grown)])
    }

    /// The parts of `span` up to the moment. The newest audio of a bridge whose clock is ahead is dated after it.
    pub fn until_moment(&self, span: &AudioSpan) -> Vec<AudioSpan> {
        let AudioSpan { device, period, is_open_ended } = span;
        if !is_open_ended {
            return vec![span.clone()];
        }
        let part = |device, period| AudioSpan { device, period, is_open_ended: false };
        let mut parts = vec![part(device.clone(), period.start..self.moment.time)];
        for (bridge, &heard_until) in &self.moment.bridges_ahead {
            if device.as_ref().is_none_or(|device| device == bridge) {
                let ahead = self.moment.time.max(period.start)..heard_until.min(period.end);
                parts.push(part(Some(bridge.clone()), ahead));
            }
        }
        parts
    }

    /// Returns what one memory loses, if it loses anything.
    pub fn deletion_in(&self, store: &Reader, key: MemoryKey) -> Result<Option<Deletion>> {
        let Some(memory) = store.memory(key)? else { return Ok(None) };
        let last_shown = self.last_line_shown(store, key)?;
        let (lines, kept): (Vec<_>, Vec<_>) =
            store.all_lines(key)?.into_iter().partition(|line| self.covers(&memory, line, last_shown));
        // A memory without lines is only a reserved id, and goes as well.
        let is_later =
            self.ends_at_moment && memory.is_reserved() && memory.started >= self.moment.end_for(&memory);
        if lines.is_empty() && (!kept.is_empty() || is_later) {
            return Ok(None);
        }
        let (is_whole, numbers) = (kept.is_empty(), LineSet::of(&lines));
        let mut pieces = store.kept_audio_of(key)?;
        pieces.retain(|piece| is_whole || (piece.unclear.is_none() && numbers.contains(piece.line)));
        let audio = pieces.iter().map(|piece| piece.end - piece.start).sum();
        Ok(Some(Deletion { memory, lines, is_whole, audio }))
    }

    /// Returns the memories that may lose something, oldest first.
    pub fn memories(&self, store: &Reader) -> Result<Vec<MemoryKey>> {
        match &self.scope {
            Scope::Lines { memory, .. } => Ok(vec![memory.key]),
            Scope::Person(lines) => Ok(lines.keys().copied().collect()),
            Scope::Since(since) => {
                let mut memories = store.memories_during(&(*since..self.latest_time()))?;
                // Speech dated in the future comes from a bridge whose clock is ahead. A note so dated is a plan.
                memories.retain(|memory| !memory.is_note() || memory.started <= self.moment.time);
                Ok(memories.iter().map(|memory| memory.key).collect())
            }
        }
    }

    /// The highest number among the lines that a memory or a note had at the preview.
    pub fn last_line_shown(&self, store: &Reader, key: MemoryKey) -> Result<u32> {
        Ok(if self.ends_at_moment {
            store.last_line_saved_by(key, self.moment.revision)?
        } else {
            MAX_LINE_NUMBER
        })
    }

    fn covers(&self, memory: &Memory, line: &Line, last_shown: u32) -> bool {
        // The preview has counted such a line as speech that was not yet recognised.
        let was_queued = (is_live(memory) || memory.status == Status::Importing)
            && line.start < self.moment.end_for(memory);
        match &self.scope {
            Scope::Lines { numbers, .. } if *numbers != LineSet::all() => {
                numbers.contains(line.number) && line.number <= last_shown
            }
            Scope::Lines { .. } => line.number <= last_shown || was_queued,
            Scope::Person(lines) => {
                line.number <= last_shown
                    && lines.get(&memory.key).is_some_and(|own| own.contains(line.number))
            }
            Scope::Since(since) => line.end > *since && (line.number <= last_shown || was_queued),
        }
    }
}

fn lines_of(store: &Reader, memory: Memory, ranges: &[GivenRange]) -> Result<Scope> {
    if memory.is_note() && !ranges.is_empty() {
        return Err(Error::invalid(message!(
            "[memory_id] names a note, which has no lines; forget all of it"
        )));
    }
    let numbers = chosen_lines(store, &memory, ranges)?.unwrap_or_else(LineSet::all);
    // Whoever forgets "all from here on" may mean lines that a split has moved, and must not think them gone.
    for range in ranges.iter().filter(|range| range.last.is_none()) {
        check_not_moved(store, &memory, range.first.unwrap_or(1)..=MAX_LINE_NUMBER)?;
    }
    Ok(Scope::Lines { memory: Box::new(memory), numbers })
}

fn lines_by(store: &Reader, name: &str, voiceprint: &ModelSlot<dyn VoiceEncoder>) -> Result<Scope> {
    let names = store.name_groups()?.names_of(name);
    let is_enrolled = store
        .stored_enrolments()?
        .iter()
        .flat_map(|each| &each.person)
        .any(|person| is_among(person, &names));
    let encoder = if is_enrolled { Some(voiceprint.load()?) } else { None };
    let lines = lines_that_may_be_by(store, &names, encoder.as_deref())?;
    if lines.is_empty() && !is_enrolled {
        return Err(Error::not_found(message!(
            "[person] is {}, but no line and no voice has that name; `earmark people` lists who is known",
            quoted(name)
        )));
    }
    Ok(Scope::Person(lines.into_iter().collect()))
}

fn is_live(memory: &Memory) -> bool {
    memory.device.as_deref().is_some_and(device::is_live)
}

fn period_of(lines: &[Line]) -> Option<Range<Millis>> {
    Some(lines.iter().map(|line| line.start).min()?..lines.iter().map(|line| line.end).max()?)
}
