//! The parts that several views share: a memory's card, and its lines.

use console::{Alignment, Style, measure_text_width, pad_str};
use earmark_api::{LaterMemory, Line, Memory, Pending, UnclearSpeech};
use earmark_core::model::memory::{ME, OTHERS};
use earmark_core::model::tags::DEFAULT_IMPORTANCE;
use earmark_core::text::counted;

use crate::terminal::Row;

/// The column of marks is as wide as "Others", unless it has a longer name.
const MIN_MARK_COLUMNS: usize = 6;

/// Replies have their times in RFC 3339, already in the user's zone, so each part has a fixed position.
pub(super) fn date_of(time: &str) -> &str {
    time.get(..10).unwrap_or(time)
}

pub(super) fn hour_and_minute_of(time: &str) -> &str {
    time.get(11..16).unwrap_or(time)
}

fn time_of_day_of(time: &str) -> &str {
    time.get(11..19).unwrap_or(time)
}

pub(super) fn unclear_row(stretch: &UnclearSpeech) -> Row {
    let (start, end) = (time_of_day_of(&stretch.started_at), time_of_day_of(&stretch.ended_at));
    let cause = if stretch.left_out { "left out" } else { "not understood" };
    Row::dim(format!("     {start} (speech {cause}, until {end})"))
}

/// Joins blocks of rows with an empty row between them. With no rows at all, it gives `if_empty`.
pub(super) fn paragraphs(mut blocks: Vec<Vec<Row>>, if_empty: &str) -> Vec<Row> {
    blocks.retain(|block| !block.is_empty());
    if blocks.is_empty() { vec![if_empty.into()] } else { blocks.join(&Row::default()) }
}

/// A memory's id, length and title, for one row.
pub fn in_brief(memory: &Memory) -> String {
    if memory.status == "note" {
        return format!("{} (a note)", memory.id);
    }
    format!("{} ({}): {}", memory.id, counted(memory.line_count as usize, "line", "lines"), memory.title())
}

pub fn card(memory: &Memory) -> Vec<Row> {
    let untitled = if memory.status == "note" { "Note" } else { "Still recording" };
    let mut rows = vec![Row::bold(memory.title.as_deref().unwrap_or(untitled)), Row::dim(facts(memory))];
    if !memory.summary().is_empty() {
        rows.push(memory.summary().into());
    }
    rows
}

fn facts(memory: &Memory) -> String {
    let start = hour_and_minute_of(&memory.started_at);
    let end = hour_and_minute_of(&memory.ended_at);
    let period = if start == end { start.to_owned() } else { format!("{start}–{end}") };
    let mut facts = vec![
        format!("{} {period}", date_of(&memory.started_at)),
        memory.participants.join(", "),
        memory.place().to_owned(),
        memory.things.join(", "),
    ];
    if memory.importance != u32::from(DEFAULT_IMPORTANCE) {
        facts.push(format!("importance {}", memory.importance));
    }
    if !memory.invited.is_empty() {
        facts.push(format!("invited: {}", memory.invited.join(", ")));
    }
    if memory.media {
        facts.push("media".to_owned());
    }
    facts.push(memory.id.clone());
    facts.retain(|fact| !fact.is_empty());
    facts.join(" · ")
}

pub(super) fn card_with_lines(memory: Option<&Memory>, lines: &[Line]) -> Vec<Row> {
    let Some(memory) = memory else { return Vec::new() };
    let mut rows = card(memory);
    rows.extend(line_rows(lines, memory.shared_by.as_deref()));
    rows
}

/// The short card of a weak match, which has no summary.
pub(super) fn weak_card(memory: Option<&Memory>, lines: &[Line]) -> Vec<Row> {
    let Some(memory) = memory else { return Vec::new() };
    let title = Some(format!("Weak match: {}", memory.title.as_deref().unwrap_or("Still recording")));
    card_with_lines(Some(&Memory { title, summary: None, ..memory.clone() }), lines)
}

pub(super) fn later_rows(later: &[LaterMemory]) -> impl Iterator<Item = Row> {
    later.iter().map(|memory| {
        let LaterMemory { memory_id, started_at, line, .. } = memory;
        Row::from(format!(
            "Changed on {}: earmark transcript {memory_id} --line-start {line}",
            date_of(started_at)
        ))
    })
}

pub(super) fn note_rows(notes: &[String]) -> Vec<Row> {
    notes.iter().map(|note| Row::styled(note, Style::new().yellow())).collect()
}

/// The rows of `lines`, with their words in one column.
pub(super) fn line_rows(lines: &[Line], sharer: Option<&str>) -> Vec<Row> {
    let widths = lines.iter().map(|line| measure_text_width(mark_of(line, sharer).0));
    let columns = widths.fold(MIN_MARK_COLUMNS, usize::max);
    lines.iter().map(|line| row_with_mark_columns(line, sharer, columns)).collect()
}

pub(super) fn line_row(line: &Line, sharer: Option<&str>) -> Row {
    row_with_mark_columns(line, sharer, MIN_MARK_COLUMNS)
}

/// The mark has a column of its own, so that no spoken words can pass for a mark.
fn row_with_mark_columns(line: &Line, sharer: Option<&str>, columns: usize) -> Row {
    let (mark, style) = mark_of(line, sharer);
    Row::dim(format!("{:>4} {}", line.n, time_of_day_of(&line.started_at)))
        .followed_by(Row::styled(format!(" {}", pad_str(mark, columns, Alignment::Left, None)), style))
        .followed_by(format!(" │ {}", line.text))
}

/// A known person's name stands in the place of "Others".
fn mark_of<'a>(line: &'a Line, sharer: Option<&'a str>) -> (&'a str, Style) {
    match (line.speaker.as_deref(), line.person.as_deref()) {
        (Some("me"), _) => (ME, Style::new().cyan().bold()),
        (Some("sharer"), _) => (sharer.unwrap_or_default(), Style::new().green()),
        (_, Some(person)) => (person, Style::new().yellow()),
        (Some(_), None) => (OTHERS, Style::new().yellow()),
        (None, None) => ("", Style::new()),
    }
}

/// If the row would be wider than `width` columns, its oldest words are left out.
pub(super) fn pending_row(pending: &Pending, width: usize) -> Row {
    let prefix = format!("     {} …      │ ", time_of_day_of(&pending.started_at));
    let width_left = width.saturating_sub(measure_text_width(&prefix));
    let mut words = pending.text.chars();
    while measure_text_width(words.as_str()) > width_left {
        words.next();
    }
    Row::dim(prefix + words.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(row: &Row) -> String {
        console::strip_ansi_codes(&row.render()).into_owned()
    }

    #[test]
    fn words_that_look_like_a_mark_stay_right_of_the_marks_column() {
        let started_at = "2026-03-05T09:03:44+08:00".to_owned();
        let mut line = Line { n: 12, started_at, text: "Me: yes".to_owned(), ..Default::default() };
        assert_eq!(plain(&line_row(&line, None)), "  12 09:03:44        │ Me: yes");
        line.speaker = Some("others".to_owned());
        assert_eq!(plain(&line_row(&line, None)), "  12 09:03:44 Others │ Me: yes");
        line.person = Some("小王".to_owned());
        assert_eq!(plain(&line_row(&line, None)), "  12 09:03:44 小王   │ Me: yes");
    }

    #[test]
    fn pending_words_that_do_not_fit_keep_the_newest() {
        let started_at = "2026-03-05T09:03:44+08:00".to_owned();
        let pending = Pending { started_at, text: "我们周五发布".to_owned(), ..Default::default() };
        assert!(plain(&pending_row(&pending, 31)).ends_with("│ 周五发布"));
    }
}
