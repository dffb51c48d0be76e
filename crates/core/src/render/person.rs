//! The brief on one person.

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::card::{self, BRIEF};
use super::commitment::{self, Listed};
use super::markup::{attributes, join_blocks, note};
use super::packet::whole_block;
use super::size::{BODY_LIMIT, take_fitting};
use crate::model::memory::Memory;
use crate::search::excerpt::Excerpt;
use crate::time::{Millis, date_and_minute};

/// What the user may want to know before they meet someone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Brief {
    pub name: String,
    pub other_names: Vec<String>,
    /// In how many conversations they took part: ever, and in the last 30 days.
    pub talks: usize,
    pub recent_talks: usize,
    pub last_talked: Option<Millis>,
    /// The open commitments between the user and them.
    pub owed_to_them: Vec<Listed>,
    pub owed_by_them: Vec<Listed>,
    /// The statements about them that stand, each with its lines, newest first.
    pub statements: Vec<Excerpt>,
    /// The latest conversations with them or about them, each with its weightiest lines, newest first.
    pub conversations: Vec<Excerpt>,
}

pub fn render(brief: &Brief, today: Date, zone: &TimeZone) -> String {
    let tag = attributes([
        ("name", Some(brief.name.as_str())),
        ("talks", Some(&brief.talks.to_string())),
        ("talks_in_last_30_days", Some(&brief.recent_talks.to_string())),
        ("last_talked", brief.last_talked.map(|time| date_and_minute(time, zone)).as_deref()),
    ]);
    let mut blocks = vec![format!("<brief{tag}/>\n")];
    if !brief.other_names.is_empty() {
        blocks[0] += &format!("other names: {}\n", card::names(&brief.other_names, BRIEF));
    }
    let commitments =
        |list: &[Listed]| Vec::from_iter(list.iter().map(|each| commitment::render(each, today, zone)));
    let excerpts = |list: &[Excerpt]| Vec::from_iter(list.iter().map(|each| whole_block(each, zone)));
    let titled = |excerpt: &Excerpt| title_row(&excerpt.memory) + &whole_block(excerpt, zone);
    let sections = [
        ("The user owes them", commitments(&brief.owed_to_them)),
        ("They owe", commitments(&brief.owed_by_them)),
        ("The latest statements about them", excerpts(&brief.statements)),
        ("Recent conversations", brief.conversations.iter().map(titled).collect()),
    ];
    let budget_of_each = BODY_LIMIT / (sections.len() + 1);
    for (heading, items) in sections {
        let count = items.len();
        let shown = take_fitting(items, 0, budget_of_each);
        let ending = match count - shown.len() {
            _ if count == 0 => ": nothing is known.".to_owned(),
            0 => ":".to_owned(),
            more => format!(" ({more} more are left out; query_memory has them):"),
        };
        blocks.push(note(&format!("{heading}{ending}")) + &shown.concat());
    }
    join_blocks(&blocks)
}

fn title_row(memory: &Memory) -> String {
    format!("title: {}\n", card::title(memory, BRIEF))
}
