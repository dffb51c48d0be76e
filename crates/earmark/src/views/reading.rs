//! Excerpts, the statements that a reader has inferred from them, and answers.

use console::Style;
use earmark_api::{AskResponse, Excerpt, Note, Statement};

use super::memory::{date_of, line_rows, note_rows, paragraphs};
use crate::terminal::Row;

pub fn answer(reply: &AskResponse) -> Vec<Row> {
    let (opening, shown) = match &reply.answer {
        Some(answer) => (vec![Row::bold(answer), Row::dim("Inferred from these lines:")], &reply.sources),
        None if reply.has_reader => {
            (vec![Row::bold("I don't know. These lines are the closest:")], &reply.excerpts)
        }
        None => (vec![Row::dim("No summary_url is set, so these are the lines alone.")], &reply.excerpts),
    };
    paragraphs(vec![opening, note_rows(&reply.notes), excerpts(shown, "Nothing was found.")], "")
}

pub fn excerpts(excerpts: &[Excerpt], if_empty: &str) -> Vec<Row> {
    paragraphs(excerpts.iter().map(|each| excerpt(each, false)).collect(), if_empty)
}

pub(super) fn excerpt(excerpt: &Excerpt, is_weak: bool) -> Vec<Row> {
    let sharer = excerpt.shared_by.as_deref();
    let mut heading = format!("{} · {}", date_of(&excerpt.started_at), excerpt.source);
    if let Some(title) = &excerpt.title {
        heading += &format!(" · {title}");
    }
    if let Some(sharer) = sharer {
        heading += &format!(" · shared by {sharer}");
    }
    if excerpt.media {
        heading += " · media";
    }
    if is_weak {
        heading += " · weak match";
    }
    let mut rows = vec![Row::dim(heading)];
    rows.extend(line_rows(&excerpt.lines, sharer));
    rows.extend(statement_rows(&excerpt.statements));
    rows.extend(note_text(excerpt.note.as_ref()));
    rows
}

pub(super) fn statement_rows(statements: &[Statement]) -> impl Iterator<Item = Row> {
    statements.iter().map(|statement| {
        let lines: Vec<String> = statement.lines.iter().map(u32::to_string).collect();
        let row = Row::dim(format!("  Inferred from {} ({}): ", lines.join(", "), statement.id))
            .followed_by(statement.text.as_str());
        let Some(later) = &statement.replaced_by else { return row };
        let replaced = format!(
            " Replaced on {}, in {} line {}.",
            date_of(&later.started_at),
            later.memory_id,
            later.line
        );
        row.followed_by(Row::styled(replaced, Style::new().red()))
    })
}

pub(super) fn note_text(note: Option<&Note>) -> Vec<Row> {
    let Some(note) = note else { return Vec::new() };
    note.text.lines().map(|line| format!("  {line}").into()).collect()
}
