//! A list of commitments.

use console::Style;
use earmark_api::{Citation, Commitment, Line};

use super::memory::{date_of, line_rows, paragraphs};
use crate::terminal::Row;

/// The daemon lists the commitments of each side together.
pub fn list(commitments: &[Commitment]) -> Vec<Row> {
    let heading = |commitment: &Commitment| match commitment.side.as_str() {
        "owed_by_me" => "I owe",
        "owed_to_me" => "Owed to me",
        "between_others" => "Between others",
        _ => "The speaker is unknown",
    };
    let mut blocks = Vec::new();
    for side in commitments.chunk_by(|a, b| heading(a) == heading(b)) {
        blocks.push(vec![Row::styled(heading(&side[0]), Style::new().bold().underlined())]);
        blocks.extend(side.iter().map(block));
    }
    paragraphs(blocks, "No commitment was found.")
}

pub fn block(commitment: &Commitment) -> Vec<Row> {
    let by = match (commitment.by.as_deref(), commitment.person.as_deref()) {
        (Some("me"), _) => "me",
        (Some("sharer"), _) => "the sharer",
        (_, Some(person)) => person,
        (Some(_), None) => "someone else",
        (None, None) => "an unknown speaker",
    };
    let state = if commitment.overdue { "overdue" } else { &commitment.state };
    let mut facts = vec![commitment.id.clone(), state.to_owned(), format!("by {by}")];
    facts.extend(commitment.to.as_ref().map(|name| format!("to {name}")));
    facts.extend(commitment.due.as_ref().map(|date| format!("due {date}")));
    facts.push(format!("{} in {}", date_of(&commitment.spoken_at), commitment.memory_id));
    let promise = Line {
        n: commitment.line,
        started_at: commitment.spoken_at.clone(),
        speaker: commitment.by.clone(),
        person: commitment.person.clone(),
        text: commitment.text.clone(),
        ..Line::default()
    };
    let lines: Vec<Line> = commitment.request.iter().cloned().chain([promise]).collect();
    let mut rows = vec![Row::bold(facts.join(" · "))];
    rows.extend(commitment.task.iter().map(|task| Row::dim("  Inferred: ").followed_by(task.as_str())));
    rows.extend(line_rows(&lines, Some("Sharer")));
    for (what, citation) in [("date", &commitment.moved_in), ("state", &commitment.settled_in)] {
        if let Some(Citation { memory_id, line: Some(line) }) = citation {
            rows.push(Row::dim(format!(
                "  Its {what} is inferred from {memory_id}, on {}:",
                date_of(&line.started_at)
            )));
            rows.extend(line_rows(std::slice::from_ref(line), None));
        }
    }
    rows
}
