//! Writes one day as a Markdown note for Obsidian, or for any other editor that reads YAML front matter.

use earmark_core::model::memory::Memory;
use earmark_core::render::commitment::Listed;
use earmark_core::time::{self, Millis};
use jiff::tz::TimeZone;

use crate::obsidian::{escaped, front_matter, person, section, task};

pub struct Day {
    /// Any time in the day.
    pub time: Millis,
    /// They come oldest first.
    pub conversations: Vec<Memory>,
    /// The commitments that were made on this day, and the earlier ones that are due on it.
    pub made: Vec<Listed>,
    pub due: Vec<Listed>,
}

pub fn write(day: &Day, zone: &TimeZone) -> String {
    let local_day = time::zoned(day.time, zone);
    let mut note = front_matter(&format!("date: {}", local_day.date()), &day.conversations);
    note += &format!("\n# {}\n", local_day.strftime("%A, %Y-%m-%d"));
    if !day.due.is_empty() {
        note += &section("Due on this day", day.due.iter().map(task), "");
    }
    let conversations = day.conversations.iter().map(|memory| conversation(memory, day.time, zone));
    note += &section("Conversations", conversations, "Nothing was recorded.");
    note + &section("Commitments", day.made.iter().map(task), "None was found.")
}

fn conversation(memory: &Memory, day: Millis, zone: &TimeZone) -> String {
    let clock = |instant: Millis| {
        let is_same_day = time::zoned(instant, zone).date() == time::zoned(day, zone).date();
        time::zoned(instant, zone).strftime(if is_same_day { "%H:%M" } else { "%Y-%m-%d %H:%M" }).to_string()
    };
    let title = memory.shown_title().unwrap_or_else(|| "Still recording".to_owned());
    let (start, end) = (clock(memory.started), clock(memory.ended));
    let mut section = format!(
        "### {start} {}\n\n- Time: {start} to {end}\n- Id: {}\n",
        escaped(&title),
        escaped(&memory.id)
    );
    let people: Vec<String> = memory.participants().iter().map(|name| person(name)).collect();
    if !people.is_empty() {
        section += &format!("- People: {}\n", people.join(", "));
    }
    if !memory.tags.invited.is_empty() {
        section += &format!("- Invited: {}\n", escaped(&memory.tags.invited.join(", ")));
    }
    if let Some(place) = &memory.tags.place {
        section += &format!("- Place: {}\n", escaped(place));
    }
    if memory.is_media {
        section += "- Media, such as a podcast or television\n";
    }
    if let Some(summary) = memory.summary().filter(|summary| !summary.is_empty()) {
        section += &format!("\nSummary: {}\n", escaped(summary));
    }
    section + "\n"
}
