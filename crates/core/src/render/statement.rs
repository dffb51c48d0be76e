//! Statements in a result. Each is labelled as inference, and names its lines.

use jiff::tz::TimeZone;

use super::markup::{attributes, clip, escape};
use crate::search::excerpt::{Place, ShownStatement};
use crate::time;

/// The most code points that are shown of a statement. A reader's are shorter, but an imported one may be of any length.
const TEXT_LIMIT: usize = 400;
/// The most statements that are shown with one excerpt or card.
const MAX_SHOWN: usize = 10;

pub(super) fn tags(statements: &[ShownStatement], zone: &TimeZone) -> String {
    let worth_showing = statements.iter().filter(|each| !each.text.is_empty() || each.is_replaced());
    worth_showing.take(MAX_SHOWN).map(|each| tag(each, zone)).collect()
}

fn tag(statement: &ShownStatement, zone: &TimeZone) -> String {
    let lines: Vec<String> = statement.lines.iter().take(MAX_SHOWN).map(u32::to_string).collect();
    let next = statement.later.first();
    let tag = attributes([
        ("lines", Some(lines.join(",").as_str())),
        ("replaced_on", next.map(|place| time::zoned(place.spoken, zone).date().to_string()).as_deref()),
        ("replaced_by", next.map(source).as_deref()),
    ]);
    format!("<inferred{tag}>{}</inferred>\n", clip(&statement.text, TEXT_LIMIT, escape))
}

fn source(place: &Place) -> String {
    format!("{}#{}", place.memory_id, place.line)
}

/// One tag for each later memory that replaces what a card shows. It says where to read, and no more.
pub(super) fn later_tags(places: &[&Place], zone: &TimeZone) -> String {
    let tag = |place: &&Place| {
        let (date, line) = (time::date_and_minute(place.spoken, zone), place.line.to_string());
        format!(
            "<later{}/>\n",
            attributes([
                ("id", Some(place.memory_id.as_str())),
                ("date", Some(&date)),
                ("line", Some(&line))
            ])
        )
    };
    places.iter().map(tag).collect()
}
