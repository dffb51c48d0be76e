//! The replies of the four tools.

use console::Style;
use earmark_api::{
    FetchTranscriptResponse, GetContextResponse, ListMemoryResponse, OngoingMemory, SearchMemoryResponse,
};

use super::memory::{
    card, card_with_lines, date_of, hour_and_minute_of, later_rows, line_row, note_rows, paragraphs,
    pending_row, unclear_row, weak_card,
};
use super::reading::statement_rows;
use crate::terminal::Row;

pub fn context(reply: &GetContextResponse) -> Vec<Row> {
    let mut heading =
        format!("{} {}, capture is {}", date_of(&reply.now), hour_and_minute_of(&reply.now), reply.capture);
    if reply.behind_seconds > 0 {
        heading += &format!(", {} s behind", reply.behind_seconds);
    }
    let mut rows = vec![Row::from(heading)];
    rows.extend(reply.warnings.iter().map(|warning| Row::styled(warning, Style::new().red())));
    if reply.unread_memories > 0 {
        rows.push(Row::dim(format!("Unread memories: {}", reply.unread_memories)));
    }
    rows.push(Row::default());

    let mut blocks = Vec::new();
    if reply.memories_omitted > 0 {
        blocks.push(vec![Row::dim(format!("{} earlier today: earmark list", reply.memories_omitted))]);
    }
    blocks.extend(reply.memories.iter().map(card));
    blocks.extend(reply.ongoing.iter().map(ongoing_memory));
    rows.extend(paragraphs(blocks, "No memories today."));
    rows
}

fn ongoing_memory(ongoing: &OngoingMemory) -> Vec<Row> {
    let mut rows = card_with_lines(ongoing.memory.as_ref(), &[]);
    let mut previous_number = None;
    for line in &ongoing.lines {
        if previous_number.is_some_and(|previous| previous + 1 != line.n) {
            rows.push("   ⋮".into());
        }
        rows.push(line_row(line, None));
        previous_number = Some(line.n);
    }
    let newest_unclear =
        ongoing.unclear.iter().filter(|stretch| stretch.after_line >= previous_number.unwrap_or(0));
    rows.extend(newest_unclear.map(unclear_row));
    rows.extend(ongoing.pending.iter().map(|pending| pending_row(pending, usize::MAX)));
    rows
}

pub fn list(reply: &ListMemoryResponse) -> Vec<Row> {
    let mut blocks: Vec<Vec<Row>> = reply.memories.iter().map(card).collect();
    if let Some(cursor) = &reply.next_cursor {
        blocks.push(vec![Row::dim(format!("Older: earmark list --cursor {cursor}"))]);
    }
    paragraphs(blocks, "No memories in this time.")
}

pub fn search(reply: &SearchMemoryResponse) -> Vec<Row> {
    let mut blocks = Vec::new();
    for (hits, card) in [(&reply.hits, card_with_lines as fn(_, _) -> _), (&reply.weak_hits, weak_card)] {
        for hit in hits {
            let mut rows = card(hit.memory.as_ref(), &hit.lines);
            rows.extend(statement_rows(&hit.statements).chain(later_rows(&hit.later)));
            blocks.push(rows);
        }
    }
    let found = paragraphs(blocks, "No memory answers this. Try other words, or a wider time.");
    paragraphs(vec![note_rows(&reply.notes), found], "")
}

pub fn transcript(reply: &FetchTranscriptResponse) -> Vec<Row> {
    let mut rows = card_with_lines(reply.memory.as_ref(), &reply.lines);
    // The lines are the last rows. Going backwards keeps the places of the earlier ones right.
    let first_line_row = rows.len() - reply.lines.len();
    for stretch in reply.unclear.iter().rev() {
        let lines_before = reply.lines.partition_point(|line| line.n <= stretch.after_line);
        rows.insert(first_line_row + lines_before, unclear_row(stretch));
    }
    for moved in &reply.moved {
        rows.push(Row::dim(format!(
            "Lines from {} on were split off: earmark transcript {}",
            moved.first, moved.memory_id
        )));
    }
    if let Some(line) = reply.next_line_start {
        let mut flags = format!("--line-start {line}");
        if let Some(offset) = reply.next_line_offset {
            flags += &format!(" --line-offset {offset}");
        }
        rows.extend([Row::default(), Row::dim(format!("More: {flags}"))]);
    }
    rows
}
