//! A memory's card: its tag and the fields under it.

use jiff::tz::TimeZone;

use super::markup::{CUT, attribute, clip, escape, name, note};
use super::width;
use crate::memory::{Memory, Status};
use crate::text::skeleton;
use crate::time;

/// How much of each field a card shows.
#[derive(Clone, Copy)]
pub(super) struct Room {
    title: usize,
    participants: usize,
    summary: usize,
    /// How to get what does not fit.
    remedy: &'static str,
}

/// For a card among others.
pub(super) const BRIEF: Room =
    Room { title: 300, participants: 300, summary: 1000, remedy: "fetch_transcript shows more of it" };
/// For the card above a transcript page.
pub(super) const FULL: Room =
    Room { title: 1500, participants: 1500, summary: 6000, remedy: "`earmark export` has all of it" };

pub(super) const CLOSE: &str = "</memory>\n";

/// The opening tag and the fields. The caller adds any transcript, then [`CLOSE`].
pub(super) fn open(memory: &Memory, room: Room, zone: &TimeZone) -> String {
    let fields = match memory.status {
        Status::Finished => format!(
            "title: {}\ntime: {}\nparticipants: {}\nsummary: {}\n",
            title(memory, room.title),
            time::span(memory.started, memory.ended, zone),
            participants(memory, room.participants),
            clip(memory.summary().unwrap_or_default(), room.summary, escape),
        ),
        Status::Ongoing | Status::Importing => format!(
            "started: {}\nlatest speech: {}\nparticipants: {}\nstill recording\n",
            time::date_and_minute(memory.started, zone),
            time::clock_time(memory.ended, zone),
            participants(memory, room.participants),
        ),
    };
    let was_cut = fields.lines().any(|field| field.ends_with(CUT));
    let remark = if was_cut { note(&format!("A field was cut; {}.", room.remedy)) } else { String::new() };
    tag(memory) + &fields + &remark
}

/// A whole card without lines.
pub(super) fn brief(memory: &Memory, zone: &TimeZone) -> String {
    open(memory, BRIEF, zone) + CLOSE
}

fn tag(memory: &Memory) -> String {
    let status = memory.shown_status();
    let mut tag = format!("<memory id=\"{}\" status=\"{status}\"", attribute(&memory.id));
    if memory.shared_by.is_some() {
        tag += &format!(" shared_by=\"{}\"", attribute(&memory.owner_label()));
    }
    if !memory.has_user_line() {
        tag += " speakers=\"none\"";
    }
    tag + ">\n"
}

fn title(memory: &Memory, room: usize) -> String {
    let title = memory.shown_title().unwrap_or_default();
    let poses_as_shared = memory.shared_by.is_none() && skeleton(&title).starts_with("memorysharedby");
    clip(
        &title,
        room,
        |title| if poses_as_shared { escape(title).replacen('[', "&#91;", 1) } else { escape(title) },
    )
}

fn participants(memory: &Memory, room: usize) -> String {
    let mut list = String::new();
    for person in memory.participants() {
        if !list.is_empty() {
            list += ", ";
        }
        list += &clip(&person, room.saturating_sub(width(&list)), name);
        if list.ends_with(CUT) {
            break;
        }
    }
    if list.is_empty() { "none identified".to_owned() } else { list }
}
