//! The voices that keep coming back without a name, and naming one of them.

use std::collections::HashSet;

use earmark_core::message;
use earmark_core::model::memory::{Line, ME, MarkOrigin, Memory, Speaker, Status};
use earmark_core::ports::VoiceEncoder;
use earmark_core::speech::recurring::{Appearance, appearances, recurring_voices};
use earmark_core::speech::voice::Enrolment;
use earmark_core::text::{fold_name, quoted};
use earmark_core::time::Millis;
use earmark_store::Reader;

use super::marking::Marker;
use super::people::known_people;
use super::profiles::{checked_name, in_known_spelling};
use super::undo::Step;
use crate::runtime::error::{Error, Result};

/// Only the newest lines are compared, which keeps the search to a few seconds. This is weeks of talk.
const MAX_LINES_COMPARED: u32 = 40_000;
const MAX_VOICES_LISTED: usize = 50;
const MAX_SAMPLES: usize = 3;
/// A voice is learnt from this many of its lines. Each is an enrolment, and goes if its line is forgotten.
const LINES_ENROLLED: usize = 5;

pub(crate) struct UnnamedVoice {
    /// It names one of its lines, so it stays good while the voice gains more.
    pub id: String,
    pub memory_count: usize,
    pub speech: Millis,
    pub first_heard: Millis,
    pub last_heard: Millis,
    pub samples: Vec<(Memory, Line)>,
}

pub(crate) fn list(marker: &Marker) -> Result<Vec<UnnamedVoice>> {
    if !marker.library.read(|store| store.has_voices())? {
        return Ok(Vec::new());
    }
    let encoder = marker.voiceprint.load()?;
    marker.library.read(|store| {
        let mut voices = Vec::new();
        for members in find(store, &*encoder)?.iter().take(MAX_VOICES_LISTED) {
            voices.extend(describe(store, members)?);
        }
        Ok(voices)
    })
}

/// Enrols a voice of [`list`] under `name`. Returns the name as it is spelled here, and how many lines got it.
pub(crate) fn name(marker: &Marker, id: &str, name: &str, now: Millis) -> Result<(String, usize)> {
    if name.trim().is_empty() {
        return Err(Error::invalid(message!(
            "[name] is empty; give the person's name, or Me for your own voice"
        )));
    }
    let person = if fold_name(name) == fold_name(ME) { None } else { checked_name(name)? };
    let (library, encoder) = (&marker.library, marker.voiceprint.load()?);
    let (members, person) = library.read(|store| -> Result<_> {
        Ok((voice_with_id(store, &*encoder, id.trim())?, in_known_spelling(store, person)?))
    })?;
    let count_named = || library.read(|store| count_lines_of(store, person.as_deref()));
    let named_before = count_named()?;

    let step =
        Step::new(format!("the naming of a voice as {}", quoted(person.as_deref().unwrap_or(ME))), now)?;
    library.write(|store| -> Result<()> {
        // The longest line of each conversation comes first, then the second longest, and so on.
        let by_rank = (0..LINES_ENROLLED).flat_map(|rank| {
            members.iter().filter_map(move |each| Some((each.memory, each.lines.get(rank)?)))
        });
        for (memory, (number, voice)) in by_rank.take(LINES_ENROLLED) {
            // The line may have been forgotten or moved since it was read.
            if store.line(memory, *number)?.is_some() {
                let enrolment = Enrolment { person: person.clone(), voice: voice.clone() };
                step.teach(store, memory, *number, Some((encoder.id(), enrolment)))?;
            }
        }
        Ok(())
    })?;
    let lines_marked = marker.after_change_of_enrolments()?;
    let named_after = count_named()?;
    Ok(match person {
        Some(name) => (name, named_after.saturating_sub(named_before)),
        None => (ME.to_owned(), lines_marked),
    })
}

fn count_lines_of(store: &Reader, name: Option<&str>) -> Result<usize> {
    let people = known_people(store)?;
    Ok(people
        .iter()
        .find(|person| Some(person.name.as_str()) == name)
        .map_or(0, |person| person.lines as usize))
}

fn voice_with_id(store: &Reader, encoder: &dyn VoiceEncoder, id: &str) -> Result<Vec<Appearance>> {
    if let Some((memory_id, number)) = id.rsplit_once(':')
        && let (Some(memory), Ok(number)) = (store.memory_by_id(memory_id)?, number.parse::<u32>())
    {
        let has_line =
            |each: &Appearance| each.memory == memory.key && each.lines.iter().any(|line| line.0 == number);
        if let Some(members) = find(store, encoder)?.into_iter().find(|members| members.iter().any(has_line))
        {
            return Ok(members);
        }
    }
    Err(Error::not_found(message!(
        "[voice] is {}, but no unnamed voice has that id; `earmark people` lists them",
        quoted(id)
    )))
}

/// The appearances of each recurring voice.
fn find(store: &Reader, encoder: &dyn VoiceEncoder) -> Result<Vec<Vec<Appearance>>> {
    let mut all = Vec::new();
    let mut lines_left = MAX_LINES_COMPARED;
    for key in store.own_recordings()? {
        if lines_left == 0 {
            break;
        }
        if store.memory(key)?.is_none_or(|memory| memory.is_media || memory.status == Status::Importing) {
            continue;
        }
        let spoken = store.latest_voices(key, encoder.id(), lines_left)?;
        lines_left -= spoken.len() as u32;
        let unnamed = spoken.into_iter().filter(|each| could_be_named(&each.line));
        let lines = unnamed.map(|each| (each.line.number, each.voice)).collect();
        all.extend(appearances(key, lines, encoder.thresholds()));
    }
    Ok(recurring_voices(all, &store.enrolments(encoder.id())?, encoder.thresholds()))
}

/// Whether nobody is known to have spoken `line`, and an enrolment would be allowed to change that.
fn could_be_named(line: &Line) -> bool {
    line.person.is_none()
        && line.speaker() != Some(Speaker::Me)
        && line.mark.is_none_or(|mark| mark.origin == MarkOrigin::Voice)
}

fn describe(store: &Reader, members: &[Appearance]) -> Result<Option<UnnamedVoice>> {
    let (mut longest_lines, mut memories) = (Vec::new(), HashSet::new());
    for member in members {
        if memories.insert(member.memory) {
            longest_lines
                .extend(store.memory(member.memory)?.zip(store.line(member.memory, member.lines[0].0)?));
        }
    }
    longest_lines.sort_by_key(|(_, line)| std::cmp::Reverse(line.start));
    let (Some((_, latest)), Some((first_memory, first))) = (longest_lines.first(), longest_lines.last())
    else {
        return Ok(None);
    };
    Ok(Some(UnnamedVoice {
        id: format!("{}:{}", first_memory.id, first.number),
        memory_count: memories.len(),
        speech: members.iter().map(|member| member.voice.duration).sum(),
        first_heard: first.start,
        last_heard: latest.start,
        samples: longest_lines.into_iter().take(MAX_SAMPLES).collect(),
    }))
}
