//! The replies of the agent tools.

use earmark_api::{Counts, Entry, QueryMemoryResponse, RecallContextResponse, Tally};

use super::commitments;
use super::memory::{card_with_lines, later_rows, note_rows, paragraphs, weak_card};
use super::reading::{excerpt, note_text, statement_rows};
use crate::terminal::Row;

pub fn query(reply: &QueryMemoryResponse) -> Vec<Row> {
    let mut blocks: Vec<Vec<Row>> = reply.entries.iter().map(|each| entry(each, false)).collect();
    blocks.extend(reply.weak_entries.iter().map(|each| entry(each, true)));
    blocks.extend(reply.commitments.iter().map(commitments::block));
    if let Some(counts) = &reply.counts {
        let minutes: Vec<Tally> = counts
            .minutes_by_person
            .iter()
            .map(|each| Tally { name: each.name.clone(), count: each.minutes })
            .collect();
        blocks.extend([
            vec![totals(counts)],
            tallies("Kinds", &counts.kinds),
            tallies("Minutes with", &minutes),
        ]);
    }
    blocks.extend([tallies("Frequent people", &reply.people), tallies("Frequent places", &reply.places)]);

    let mut footer = format!("Beat {}", reply.beat);
    if reply.has_more {
        footer += ", more remain";
    }
    if let Some(cursor) = &reply.next_cursor {
        footer += &format!(", next cursor {cursor}");
    }
    let mut rows = paragraphs(vec![note_rows(&reply.notes), paragraphs(blocks, "Nothing was found.")], "");
    rows.extend(reply.explanation.as_deref().map(Row::from));
    rows.extend([Row::default(), Row::dim(footer)]);
    rows
}

fn entry(entry: &Entry, is_weak: bool) -> Vec<Row> {
    let Some(mut memory) = entry.memory.clone() else { return Vec::new() };
    if entry.note.is_some() {
        memory.title = Some(format!("Note: {}", entry.kind));
    }
    let card = if is_weak { weak_card } else { card_with_lines };
    let mut rows = card(Some(&memory), &entry.lines);
    rows.extend(note_text(entry.note.as_ref()));
    rows.extend(statement_rows(&entry.statements));
    rows.extend(later_rows(&entry.later));
    rows
}

fn totals(counts: &Counts) -> Row {
    let Counts { total, recordings, notes, .. } = counts;
    let bound = if counts.at_least { "At least " } else { "" };
    format!("{bound}{total} in all. Recordings: {recordings}, notes: {notes}").into()
}

fn tallies(heading: &str, tallies: &[Tally]) -> Vec<Row> {
    if tallies.is_empty() {
        return Vec::new();
    }
    let items: Vec<String> =
        tallies.iter().map(|tally| format!("{} ({})", tally.name, tally.count)).collect();
    vec![format!("{heading}: {}", items.join(", ")).into()]
}

pub fn recall(reply: &RecallContextResponse) -> Vec<Row> {
    let sure = reply.excerpts.iter().map(|each| excerpt(each, false));
    let blocks = sure.chain(reply.weak_excerpts.iter().map(|each| excerpt(each, true))).collect();
    paragraphs(vec![note_rows(&reply.notes), paragraphs(blocks, "Nothing was recalled.")], "")
}
