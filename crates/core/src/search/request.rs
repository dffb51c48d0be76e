//! Reads a request in the user's own words: what it is about, and which time it means.

use std::sync::LazyLock;

use jiff::tz::TimeZone;
use regex::Regex;

use crate::error::{ArgumentError, message};
use crate::text::{names_no_subject, pattern, plain_form};
use crate::time::spoken::{RequestedTime, requested_time};
use crate::time::{Millis, TimeReader, Window, rfc3339, span};

static ABOUT_OWN_PROMISES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bi(?:'ve| have)? (?:\w+ )?(?:promised?|owe|commit(?:ted)? to|agreed? to do|(?:say|said) (?:i'd|i would))\b|\bmy (?:open |outstanding |overdue |own )?(?:promises|commitments|action items|to-?dos)\b|我[^们，,]{0,6}(?:答应|承诺)|我的(?:承诺|待办)",
    )
});
static ABOUT_OTHERS_PROMISES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bwhat (?:did|does|has) (?:\S+ ){1,3}(?:promised?|owe)\b|\bowe[ds] (?:to )?me\b|(?:答应|承诺)[过了给]?我",
    )
});
/// The noun counts only directly after a word that asks for a list, since "JavaScript promises" are none.
static ABOUT_PROMISES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:what|who|which)\b.*\bpromised\b|\b(?:what|which|any|list|all|open|outstanding|overdue)(?: are| were)?(?: the| our)? (?:promises|commitments|action items)\b|(?:答应|承诺)[^，,]{0,6}(?:什么|哪些|啥)",
    )
});

/// Whose promises a request asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Promises {
    Own,
    Others,
    Anyones,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Request {
    /// What to search for. It is `None` in "What did we just agree on?", which names only a time.
    pub subject: Option<String>,
    pub time: Option<RequestedTime>,
    pub promises: Option<Promises>,
}

impl Request {
    pub fn read(query: &str, now: Millis, zone: &TimeZone) -> Self {
        let plain = plain_form(query);
        let promises = if ABOUT_OWN_PROMISES.is_match(&plain) {
            Some(Promises::Own)
        } else if ABOUT_OTHERS_PROMISES.is_match(&plain) && !plain.contains(" we ") {
            Some(Promises::Others)
        } else if ABOUT_PROMISES.is_match(&plain) {
            Some(Promises::Anyones)
        } else {
            None
        };
        let time = requested_time(query, now, zone);
        let rest = time.as_ref().map_or(query, |time| &time.rest);
        let has_no_subject = (time.is_some() || promises.is_some()) && names_no_subject(rest);
        Self { subject: if has_no_subject { None } else { Some(rest.to_owned()) }, time, promises }
    }

    /// The same for a call whose arguments give a time. Those win over the request's words.
    pub fn without_time(self, query: &str) -> Self {
        let subject = if self.promises.is_some() { self.subject } else { Some(query.to_owned()) };
        Self { subject, time: None, ..self }
    }

    /// What the words of time mean. It is empty if there are none.
    pub fn periods(&self) -> Vec<Window> {
        self.time.iter().flat_map(|time| &time.periods).map(|period| period.clone().into()).collect()
    }

    pub fn is_just_now(&self) -> bool {
        self.time.as_ref().is_some_and(|time| time.is_just_now)
    }

    /// Tells the reader how the words of time were understood.
    pub fn note_on_time(&self, zone: &TimeZone) -> Option<String> {
        let RequestedTime { words, periods, .. } = self.time.as_ref()?;
        let spans: Vec<String> =
            periods.iter().map(|period| span(period.start, period.end - 1, zone)).collect();
        Some(format!("\"{words}\" was read as {}.", spans.join(" or ")))
    }
}

/// Reads the argument `around`, which is a day, a named period or `start..end`.
pub fn parse_around(text: &str, times: &TimeReader) -> Result<Window, ArgumentError> {
    let Some((from, to)) = text.split_once("..") else { return Ok(times.period("around", text)?.into()) };
    let (start, end) = (times.start("around", from)?, times.end("around", to)?);
    if start > end {
        return Err(ArgumentError::Invalid(message!(
            "the start of [around] ({}) is after its end ({}); swap them",
            rfc3339(start, &times.zone),
            rfc3339(end, &times.zone)
        )));
    }
    Ok(Window::from(start..end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::DAY;

    #[test]
    fn a_request_is_split_into_its_subject_its_time_and_whether_it_asks_for_promises() {
        for (query, subject, has_time, promises) in [
            ("What did we just agree on?", None, true, None),
            ("我们刚才商量好了什么？", None, true, None),
            ("What did I promise this week?", None, true, Some(Promises::Own)),
            ("我这周答应了别人什么？", None, true, Some(Promises::Own)),
            ("Who promised what?", None, false, Some(Promises::Anyones)),
            ("What did I promise Kim?", Some("What did I promise Kim?"), false, Some(Promises::Own)),
            ("the budget yesterday", Some("the budget"), true, None),
            ("What did Kim promise?", Some("What did Kim promise?"), false, Some(Promises::Others)),
            ("what about JavaScript promises", Some("what about JavaScript promises"), false, None),
            ("我昨天聊了什么", None, true, None),
            ("agreement", Some("agreement"), false, None),
        ] {
            let request = Request::read(query, 100 * DAY, &TimeZone::UTC);
            let read = (request.subject.as_deref().map(str::trim), request.time.is_some(), request.promises);
            assert_eq!(read, (subject, has_time, promises), "{query}");
        }
    }
}
