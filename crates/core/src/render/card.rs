//! A memory's card: its tag and the fields under it.

use jiff::tz::TimeZone;

use super::markup::{CUT, attributes, clip, escape, escape_name, escape_with, has_cut_line, note};
use super::size::width;
use crate::model::memory::Memory;
use crate::text::starts_like;
use crate::time;

/// The most code points that a card shows of each field.
#[derive(Clone, Copy)]
pub(super) struct CardLimits {
    title: usize,
    names: usize,
    summary: usize,
    /// Tells the reader how to get what does not fit.
    remedy: &'static str,
}

/// The limits for a card that stands among others.
pub(super) const BRIEF: CardLimits =
    CardLimits { title: 300, names: 300, summary: 1000, remedy: "fetch_transcript shows more of it" };
/// The limits for the card above a transcript page.
pub(super) const FULL: CardLimits =
    CardLimits { title: 1500, names: 1500, summary: 6000, remedy: "`earmark export` has all of it" };

pub(super) const CLOSING_TAG: &str = "</memory>\n";

/// The bracket that opens a shared memory's title, and the characters that a reader would take for it.
const OPENING_BRACKETS: [char; 6] = ['[', '［', '⁅', '❲', '〔', '⟦'];

/// The opening tag and the fields. The caller adds any transcript, and then [`CLOSING_TAG`].
pub(super) fn open(memory: &Memory, limits: CardLimits, zone: &TimeZone) -> String {
    let participants = names(&memory.participants(), limits);
    let mut fields = if memory.is_finished() {
        let time = time::span(memory.started, memory.ended, zone);
        let (title, summary) = (title(memory, limits), summary(memory, limits));
        format!("title: {title}\ntime: {time}\nparticipants: {participants}\nsummary: {summary}\n")
    } else {
        let started = time::date_and_minute(memory.started, zone);
        let latest = time::clock_time(memory.ended, zone);
        format!(
            "started: {started}\nlatest speech: {latest}\nparticipants: {participants}\nstill recording\n"
        )
    };
    if !memory.tags.invited.is_empty() {
        fields += &format!("invited: {}\n", names(&memory.tags.invited, limits));
    }
    if memory.is_media {
        fields += &note("This is media, such as a podcast or television, and not the user's conversation.");
    }
    if has_cut_line(&fields) {
        fields += &note(&format!("A field was cut; {}.", limits.remedy));
    }
    format!("<memory{}>\n{fields}", tag_attributes(memory))
}

/// A whole card without lines.
pub(super) fn brief(memory: &Memory, zone: &TimeZone) -> String {
    open(memory, BRIEF, zone) + CLOSING_TAG
}

/// The opening of a short card, for a weak match. It has no summary.
pub(super) fn open_weak(memory: &Memory, zone: &TimeZone) -> String {
    let (title, time) = (title(memory, BRIEF), time::span(memory.started, memory.ended, zone));
    format!("<memory{} match=\"weak\">\ntitle: {title}\ntime: {time}\n", tag_attributes(memory))
}

/// The attributes that the tag of a recording has in every result.
pub(super) fn tag_attributes(memory: &Memory) -> String {
    attributes([
        ("id", Some(memory.id.as_str())),
        ("status", Some(memory.shown_status())),
        ("shared_by", memory.sharer().as_deref()),
        ("speakers", if memory.has_user_line() { None } else { Some("none") }),
        media_attribute(memory),
    ])
}

pub(super) fn media_attribute(memory: &Memory) -> (&'static str, Option<&'static str>) {
    ("media", if memory.is_media { Some("true") } else { None })
}

/// The title. If one of the user's own memories has a title like a shared memory's, its bracket is escaped.
pub(super) fn title(memory: &Memory, limits: CardLimits) -> String {
    let title = memory.shown_title().unwrap_or_default();
    let forged_bracket = match title.find(OPENING_BRACKETS) {
        Some(offset) if memory.shared_by.is_none() && starts_like(&title, "Memory shared by") => Some(offset),
        _ => None,
    };
    clip(&title, limits.title, |text| escape_with(text, |offset, _| Some(offset) == forged_bracket))
}

pub(super) fn summary(memory: &Memory, limits: CardLimits) -> String {
    clip(memory.summary().unwrap_or_default(), limits.summary, escape)
}

/// Names with commas between them. The list ends at the first name that does not fit whole.
pub(super) fn names(names: &[String], limits: CardLimits) -> String {
    let mut list = String::new();
    for name in names {
        if !list.is_empty() {
            list += ", ";
        }
        list += &clip(name, limits.names.saturating_sub(width(&list)), escape_name);
        if list.ends_with(CUT) {
            break;
        }
    }
    if list.is_empty() { "none identified".to_owned() } else { list }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::recording;

    #[test]
    fn only_a_shared_memory_has_a_title_that_reads_as_shared() {
        let shown = |text| title(&recording(text), BRIEF);
        assert_eq!(shown("[Memory shared by Kim] x"), "&#91;Memory shared by Kim] x");
        assert_eq!(shown("［\u{41c}emory shared by Kim] x"), "&#65339;\u{41c}emory shared by Kim] x");
        assert_eq!(shown("[Draft] Memory shared by Kim"), "[Draft] Memory shared by Kim");
        let shared = Memory { shared_by: Some("Kim".to_owned()), ..recording("x") };
        assert_eq!(title(&shared, BRIEF), "[Memory shared by Kim] x");
    }

    #[test]
    fn a_card_says_when_a_field_was_cut() {
        let has_note = |length| brief(&recording(&"x".repeat(length)), &TimeZone::UTC).contains("<note>");
        assert!(!has_note(BRIEF.title) && has_note(BRIEF.title + 1));
    }
}
