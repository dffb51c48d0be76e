//! Makes a timeline of each recording in a file.

use std::collections::HashSet;

use earmark_core::time::{Millis, SECOND, VALID_TIMES, parse_time};
use jiff::tz::TimeZone;

use super::search::{self, List, Recording};
use super::tree::Node;
use super::{keys, times};
use crate::cue::{Cue, estimate_ends};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::speaker::SpeakerLabel;
use crate::timeline::{Clock, Timeline};
use crate::utterance::Utterance;
use crate::words;

/// A time since 1973 is at least this large in epoch milliseconds, and none is in epoch seconds.
const MIN_EPOCH_MILLIS: Millis = 100_000_000_000;

pub(crate) fn parse(text: &str, zone: &TimeZone) -> Result<(Format, Vec<Timeline>)> {
    let root = Node::parse(text)?;
    let recordings = search::recordings(&root);
    let Some(first) = recordings.first() else { return Err(Error::at_line(1, Error::unknown_format())) };
    if std::ptr::eq(first[0].owner, &root) && keys::WHISPER_LISTS.contains(&first[0].key) {
        let cues = words::tidy_recognised(cues_of(&first[0], None)?.0);
        return Ok((Format::Whisper, vec![Timeline { cues, ..Timeline::default() }]));
    }
    let timelines: Vec<Timeline> =
        recordings.iter().map(|each| timeline_of(each, zone)).collect::<Result<_>>()?;
    if timelines.len() > 1 && timelines.iter().any(|timeline| matches!(timeline.clock, Clock::Recording)) {
        return Err(Error::new(format!(
            "it holds {} transcripts, and does not say when each one began; save each in a file of its own",
            timelines.len()
        )));
    }
    Ok((Format::Json, timelines))
}

fn timeline_of(recording: &Recording, zone: &TimeZone) -> Result<Timeline> {
    let mut cues = Vec::new();
    for (channel, list) in recording.iter().enumerate() {
        let (mut of_list, has_ends) = cues_of(list, (recording.len() > 1).then_some(channel))?;
        if !has_ends {
            estimate_ends(&mut of_list, None);
        }
        let is_word_list = keys::WORD_LISTS.contains(&list.key) || words::is_word_by_word(&of_list);
        cues.extend(if is_word_list { words::join(of_list) } else { words::tidy_recognised(of_list) });
    }
    let owner = recording[0].owner;
    let start = keys::DATE.iter().find_map(|key| instant(owner.get(key)?, zone));
    Ok(Timeline {
        clock: start.map_or(Clock::Recording, Clock::Meeting),
        title: owner.get(keys::TITLE).and_then(Node::as_text).map(str::to_owned),
        is_meeting: start.is_some(),
        may_have_labels: false,
        cues,
    })
}

fn instant(node: &Node, zone: &TimeZone) -> Option<Millis> {
    let number = match node {
        Node::Integer(number) => *number,
        Node::Decimal(number) => *number as Millis,
        // A day without a time does not say when the meeting began.
        Node::Text(text) if text.contains(':') => return parse_time("date", text, zone).ok(),
        Node::Text(text) => text.parse::<f64>().ok()? as Millis,
        _ => return None,
    };
    let time = if number < MIN_EPOCH_MILLIS { number.saturating_mul(SECOND) } else { number };
    if time >= MIN_EPOCH_MILLIS && VALID_TIMES.contains(&time) { Some(time) } else { None }
}

/// A cue for each entry, and whether the list gives ends. `channel` is set if the recording has other lists.
fn cues_of(list: &List, channel: Option<usize>) -> Result<(Vec<Cue>, bool)> {
    let unit = times::unit_of(list)?;
    let speaker_periods = speaker_periods(list.owner, unit);
    let channel_of = |entry: &Node| entry.first_of(&keys::CHANNEL).and_then(label_in);
    let has_channels = list.entries.iter().filter_map(channel_of).collect::<HashSet<_>>().len() > 1;

    let (mut cues, mut has_ends) = (Vec::<Cue>::new(), false);
    for (index, entry) in list.entries.iter().enumerate() {
        let refuse = |problem| Error::at(format!("{}[{index}]", list.key), problem);
        let [start, end] = times::of_entry(entry, unit)
            .ok_or_else(|| refuse("expected its start and end as numbers, or as times like 00:01:02.500"))?;
        // Punctuation, and a word that the program could not place, have no time of their own.
        let start = match start {
            Some(start) => start,
            None if keys::WORD_LISTS.contains(&list.key) => cues.last().map_or(0, |last| last.utterance.end),
            None => return Err(refuse("it has no start")),
        };
        if entry.words().is_none() && entry.first_of(&keys::TEXT).is_some() {
            return Err(refuse("its text is not a string"));
        }
        let by_period = || {
            let begun = speaker_periods.partition_point(|(period_start, _)| *period_start <= start);
            speaker_periods[..begun].last().map(|(_, label)| label.clone())
        };
        let label = speaker_in(entry).or_else(by_period);
        let channel = if has_channels { channel_of(entry) } else { channel.map(|index| index.to_string()) };
        let text = entry.words().unwrap_or_default().to_owned();
        let utterance =
            Utterance { start, end: end.unwrap_or(start).max(start), speaker: speaker(label, channel), text };
        has_ends |= end.is_some();
        cues.push(Cue { line_number: 1, utterance, has_label: true });
    }
    Ok((cues, has_ends))
}

/// When each speaker began to talk, in the order of time.
fn speaker_periods(owner: &Node, unit: Millis) -> Vec<(Millis, String)> {
    let segments = owner.get(keys::SPEAKER_PERIODS).and_then(|labels| labels.get("segments")?.as_list());
    let period = |segment| Some((times::of_entry(segment, unit)?[0]?, speaker_in(segment)?));
    let mut periods: Vec<(Millis, String)> = segments.unwrap_or_default().iter().filter_map(period).collect();
    periods.sort_by_key(|(start, _)| *start);
    periods
}

fn speaker_in(entry: &Node) -> Option<String> {
    keys::SPEAKER.iter().find_map(|key| label_in(entry.get(key)?))
}

fn label_in(node: &Node) -> Option<String> {
    match node.first_of(&keys::NAME).unwrap_or(node) {
        Node::Text(label) if !label.trim().is_empty() => Some(label.to_string()),
        Node::Integer(number) => Some(number.to_string()),
        _ => None,
    }
}

fn speaker(label: Option<String>, channel: Option<String>) -> SpeakerLabel {
    // AssemblyAI calls the speakers A, B and so on, and 1A or 2A where there are channels.
    let is_code = |label: &str| {
        let letter = label.trim_start_matches(|c: char| c.is_ascii_digit());
        letter.len() == 1 && letter.starts_with(|c: char| c.is_ascii_uppercase())
    };
    let speaker = match label {
        Some(label) if is_code(&label) => SpeakerLabel::Anonymous(label),
        label => label.as_deref().map(SpeakerLabel::of).unwrap_or_default(),
    };
    // The speakers of each channel are numbered from the start.
    match (speaker, channel) {
        (SpeakerLabel::Anonymous(label), Some(channel)) => {
            SpeakerLabel::Anonymous(format!("channel {channel} speaker {label}"))
        }
        (SpeakerLabel::Unknown, Some(channel)) => SpeakerLabel::Anonymous(format!("channel {channel}")),
        (speaker, _) => speaker,
    }
}
