//! Writes a review of one week as a Markdown note.

use earmark_core::model::memory::Memory;
use earmark_core::render::commitment::Listed;
use earmark_core::render::query::TimeWith;
use earmark_core::search::excerpt::Excerpt;
use earmark_core::text::counted;
use earmark_core::time::{self, Millis};
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::obsidian::{escaped, front_matter, person, section, task};

pub struct Week {
    pub monday: Date,
    /// They come oldest first.
    pub conversations: Vec<Memory>,
    /// Each has one statement with its lines. From a memory without statements, it has a line that settles something.
    pub decided: Vec<Excerpt>,
    /// Each has one statement that replaces an earlier one, with its lines.
    pub changed: Vec<Excerpt>,
    pub done: Vec<Listed>,
    pub overdue: Vec<Listed>,
    pub open: Vec<Listed>,
    pub time_by_person: Vec<TimeWith>,
}

/// The name of the week that starts on `monday`, such as `2026-W10`.
pub fn name(monday: Date) -> String {
    monday.strftime("%G-W%V").to_string()
}

pub fn write(week: &Week, zone: &TimeZone) -> String {
    let day = |time: Millis| time::zoned(time, zone).strftime("%a %m-%d").to_string();
    let fact = |excerpt: &Excerpt| format!("- {}: {}\n", day(excerpt.time()), fact(excerpt));
    let conversation = |memory: &Memory| {
        let title = memory.shown_title().unwrap_or_else(|| "Still recording".to_owned());
        format!("- {}: {} ({})\n", day(memory.started), escaped(&title), escaped(&memory.id))
    };
    let time_with = |time: &TimeWith| {
        let minutes = counted(time.minutes() as usize, "minute", "minutes");
        format!(
            "- {}: {minutes} in {}\n",
            person(&time.name),
            counted(time.conversations as usize, "conversation", "conversations")
        )
    };
    [
        front_matter(&format!("week: {}", name(week.monday)), &week.conversations),
        format!("\n# The week from {} to {}\n", week.monday, week.monday.saturating_add(6.days())),
        section("Decided", week.decided.iter().map(fact), "Nothing was found."),
        section("Changed", week.changed.iter().map(fact), "No reader has found a change."),
        section("Done", week.done.iter().map(task), "Nothing is known to be done."),
        section("Overdue", week.overdue.iter().map(task), "Nothing is overdue."),
        section("Open", week.open.iter().map(task), "Nothing else is open."),
        section("Where the time went", week.time_by_person.iter().map(time_with), "Nobody was identified."),
        section("Conversations", week.conversations.iter().map(conversation), "Nothing was recorded."),
    ]
    .concat()
}

fn fact(excerpt: &Excerpt) -> String {
    let numbers: Vec<String> = excerpt.lines.iter().map(|line| line.number.to_string()).collect();
    let lines = if numbers.len() == 1 { "line" } else { "lines" };
    let source = format!("{}, {lines} {}", escaped(&excerpt.memory.id), numbers.join(", "));
    let Some(statement) = excerpt.statements.first() else {
        let quotes: Vec<String> =
            excerpt.lines.iter().map(|line| format!("“{}”", escaped(&line.text))).collect();
        return format!("{} ({source})", quotes.join(" "));
    };
    let mut fact = format!("{} (inferred from {source}", escaped(&statement.text));
    if let Some(earlier) = &statement.replaces {
        fact += &format!("; it replaces {}, line {}", escaped(&earlier.memory_id), earlier.line);
    }
    if let Some(later) = statement.later.first() {
        fact += &format!("; **replaced** since, in {}, line {}", escaped(&later.memory_id), later.line);
    }
    fact + ")"
}
