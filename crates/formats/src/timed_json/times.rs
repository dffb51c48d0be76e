//! Reads the times of a list's entries. Products count in seconds or in milliseconds, and do not say which.

use earmark_core::limits::MAX_DURATION_DAYS;
use earmark_core::time::{DAY, Millis, SECOND};

use super::keys;
use super::search::List;
use super::tree::Node;
use crate::error::{Error, Result};
use crate::subtitles::parse_time;
use crate::utterance::speaking_time;

/// With its pauses, speech takes less than this many times as long as its words need.
const MAX_SLOWNESS: f64 = 20.0;
/// Milliseconds that are taken for seconds make even the fastest speech seem this many times too slow.
const MIN_SLOWNESS_OF_MILLISECONDS: f64 = 300.0;

#[derive(Clone, Copy)]
enum Time {
    /// A number of the list's unit.
    Count {
        number: f64,
        is_whole: bool,
    },
    Exact(Millis),
}

impl Time {
    fn of(node: &Node) -> Option<Self> {
        match node {
            Node::Integer(number) => Some(Self::Count { number: *number as f64, is_whole: true }),
            Node::Decimal(number) => Some(Self::Count { number: *number, is_whole: false }),
            Node::Text(text) if text.contains(':') => parse_time(text.trim()).map(Self::Exact),
            Node::Text(text) => {
                let number = text
                    .trim()
                    .trim_end_matches('s')
                    .parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite())?;
                Some(Self::Count { number, is_whole: !text.contains(['.', 's']) })
            }
            _ => None,
        }
    }

    fn in_unit(self, unit: Millis) -> Option<Millis> {
        let time = match self {
            Self::Count { number, .. } => ((number * unit as f64).round() as Millis).max(0),
            Self::Exact(time) => time,
        };
        if time <= MAX_DURATION_DAYS * DAY { Some(time) } else { None }
    }
}

/// The start and the end of an entry, as the file has them.
fn written(entry: &Node) -> [Option<&Node>; 2] {
    let [offsets, from, to] = keys::OFFSETS;
    if let Some(offsets) = entry.get(offsets) {
        return [offsets.get(from), offsets.get(to)];
    }
    match entry.first_of(&keys::START) {
        Some(Node::List(pair)) => {
            [0, 1].map(|index| pair.get(index).filter(|time| !matches!(time, Node::Nothing)))
        }
        start => [start, entry.first_of(&keys::END)],
    }
}

/// The start and the end of `entry`, each if it has one. `None` if one of them is no time.
pub(super) fn of_entry(entry: &Node, unit: Millis) -> Option<[Option<Millis>; 2]> {
    let read = |node: Option<&Node>| node.map_or(Some(None), |node| Time::of(node)?.in_unit(unit).map(Some));
    let [start, end] = written(entry);
    Some([read(start)?, read(end)?])
}

/// How many milliseconds one of the list's numbers stands for.
pub(super) fn unit_of(list: &List) -> Result<Millis> {
    let says_milliseconds = |entry: &Node| entry.first_of(&[keys::OFFSETS[0], "start_ms"]).is_some();
    if list.entries.iter().any(says_milliseconds) {
        return Ok(1);
    }
    let count = |node: Option<&Node>| match Time::of(node?)? {
        Time::Count { number, is_whole } => Some((number, is_whole)),
        Time::Exact(_) => None,
    };
    let mut are_whole = true;
    // Each is the time that an entry would take if the unit were a second, against the time that its words need.
    let mut slownesses = Vec::new();
    for (index, entry) in list.entries.iter().enumerate() {
        let [start, end] = written(entry);
        let next_start = || written(list.entries.get(index + 1)?)[0];
        let (Some(start), Some(end)) = (count(start), count(end.or_else(next_start))) else { continue };
        are_whole &= start.1 && end.1;
        let needed = speaking_time(entry.words().unwrap_or_default().trim());
        if needed > 0 && end.0 > start.0 {
            slownesses.push((end.0 - start.0) * SECOND as f64 / needed as f64);
        }
    }
    slownesses.sort_by(f64::total_cmp);
    let slowness = slownesses.get(slownesses.len() / 2).copied().unwrap_or(0.0);
    // whisper always counts in seconds, and never calls an end `stop`.
    let is_whisper = keys::WHISPER_LISTS.contains(&list.key)
        && list.entries.iter().all(|entry| entry.get("stop").is_none());
    if slowness >= MIN_SLOWNESS_OF_MILLISECONDS && (are_whole || !is_whisper) {
        Ok(1)
    } else if !are_whole || is_whisper {
        Ok(SECOND)
    } else if list.owner.first_of(&keys::SIGNS_OF_MILLISECONDS).is_some() {
        Ok(1)
    } else if slowness < MAX_SLOWNESS {
        Ok(SECOND)
    } else {
        Err(Error::new(
            "it is not clear whether its times are seconds or milliseconds, because the words fit neither; \
             write them as seconds with a decimal point",
        ))
    }
}
