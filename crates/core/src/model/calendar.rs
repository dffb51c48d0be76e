//! The events of the user's calendars, and which of them a conversation belongs to.

use std::ops::Range;

use crate::text::mentions;
use crate::time::{HOUR, MINUTE, Millis};

/// A longer event, such as a trip or a day at the office, says nothing about the talks in it.
const MAX_NAMING_LENGTH: Millis = 6 * HOUR;
/// People gather this long before an event, and it may run over by this much.
const EARLY_START: Millis = 5 * MINUTE;
const LATE_END: Millis = 15 * MINUTE;

/// One occurrence of an event that has not been cancelled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub period: Range<Millis>,
    pub title: String,
    pub invited: Vec<String>,
}

impl Event {
    /// Most of the talk lies in the event, and the talk is no passing word in it.
    fn covers(&self, talk: &Range<Millis>) -> bool {
        let Range { start, end } = self.period;
        let shared_with = |start: Millis, end: Millis| talk.end.min(end) - talk.start.max(start);
        end - start <= MAX_NAMING_LENGTH
            && 4 * shared_with(start - EARLY_START, end + LATE_END) >= 3 * (talk.end - talk.start)
            && 4 * shared_with(start, end) >= (end - start).clamp(1, HOUR)
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Agenda {
    /// They are in the order of their starts.
    events: Vec<Event>,
    pauses: Vec<Range<Millis>>,
}

impl Agenda {
    /// Listening pauses during each event that has one of `pause_words` in its title.
    pub fn new(mut events: Vec<Event>, pause_words: &[String]) -> Self {
        events.sort_by_key(|event| event.period.start);
        let pausing =
            events.iter().filter(|event| pause_words.iter().any(|word| mentions(&event.title, word)));
        Self { pauses: pausing.map(|event| event.period.clone()).collect(), events }
    }

    pub fn pauses(&self) -> &[Range<Millis>] {
        &self.pauses
    }

    /// The event that clearly covers `talk`. If events with different titles do, none is clear.
    pub fn event_of(&self, talk: &Range<Millis>) -> Option<&Event> {
        let first = self.events.partition_point(|event| event.period.start < talk.start - MAX_NAMING_LENGTH);
        let candidates = self.events[first..].iter().take_while(|event| event.period.start < talk.end);
        let mut covering = candidates.filter(|event| !event.title.is_empty() && event.covers(talk));
        let event = covering.next()?;
        if covering.all(|other| other.title == event.title) { Some(event) } else { None }
    }
}
