//! `earmark pause`, `resume` and `forget`.

use anyhow::{Result, bail};
use earmark_api::{ForgetRequest, ForgetResponse, PauseRequest, ResumeRequest};
use earmark_core::text::{counted, without_controls};
use earmark_daemon::Home;
use tokio::task::block_in_place;

use super::line_ranges::all_ranges;
use crate::cli::capture::Pause;
use crate::cli::memories::Forget;
use crate::daemon::connection::connect_or_start;
use crate::output::Output;
use crate::terminal::{self, progress};
use crate::views::memory::in_brief;

pub async fn pause(home: &Home, options: Pause, output: &Output) -> Result<()> {
    let request = PauseRequest { seconds: options.seconds };
    let reply = connect_or_start(home).await?.client.pause(request).await?.into_inner();
    output.warn(&reply.warnings);
    output.print(&reply, [format!("Paused until {}.", reply.until.as_deref().unwrap_or("`earmark resume`"))])
}

pub async fn resume(home: &Home, output: &Output) -> Result<()> {
    let reply = connect_or_start(home).await?.client.resume(ResumeRequest {}).await?.into_inner();
    output.warn(&reply.warnings);
    output.print(&reply, [if reply.was_paused { "Resumed." } else { "Earmark was not paused." }])
}

pub async fn forget(home: &Home, options: Forget, output: &Output) -> Result<()> {
    let mut request = ForgetRequest {
        memory_id: options.memory_id.unwrap_or_default(),
        line_ranges: all_ranges(options.lines),
        last_seconds: options.last_seconds,
        person: options.person.unwrap_or_default(),
        with_notes: options.with_notes,
        ..Default::default()
    };
    let mut daemon = connect_or_start(home).await?;
    if !options.yes {
        let preview =
            daemon.client.forget(ForgetRequest { dry_run: true, ..request.clone() }).await?.into_inner();
        request.with_notes = block_in_place(|| ask_to_confirm(&preview, options.with_notes))?;
        request.preview = preview.preview;
    }
    let with_notes = request.with_notes;
    let _spinner = progress::spinner("forgetting");
    let reply = daemon.client.forget(request).await?.into_inner();
    let mut rows = vec![format!("Forgot {}.", amount(&reply))];
    if options.yes {
        rows.extend(reply.warnings.iter().map(|warning| format!("Note that {warning}.")));
    }
    if !with_notes && reply.quoting_note_count > 0 {
        rows.extend(quoting_notes(&reply));
        rows.push("To delete such a note, run `earmark forget` with its id.".to_owned());
    }
    output.print(&reply, rows)
}

/// Fails unless the user confirms. Returns whether the notes that quote the lines are to go too.
fn ask_to_confirm(preview: &ForgetResponse, with_notes: bool) -> Result<bool> {
    let mut rows: Vec<String> =
        preview.memories.iter().map(|memory| format!("  {}", in_brief(memory))).collect();
    rows.extend(preview.warnings.iter().map(|warning| format!("Note that {warning}.")));
    rows.extend(quoting_notes(preview));
    for row in rows {
        terminal::write_error(&without_controls(&row));
    }
    if !terminal::confirm(&format!("Forget {} for good?", amount(preview)))? {
        bail!("nothing was forgotten; answer y, or pass --yes");
    }
    if with_notes || preview.quoting_note_count == 0 {
        return Ok(with_notes);
    }
    let notes = counted(preview.quoting_note_count as usize, "note that quotes", "notes that quote");
    Ok(terminal::confirm(&format!("Also forget the {notes} those lines?"))?)
}

fn quoting_notes(reply: &ForgetResponse) -> Vec<String> {
    let count = reply.quoting_note_count as usize;
    if count == 0 {
        return Vec::new();
    }
    let mut rows = vec![format!("{} those lines:", counted(count, "note quotes", "notes quote"))];
    rows.extend(reply.quoting_notes.iter().map(|note| format!("  {}: {}", note.id, note.text)));
    if count > reply.quoting_notes.len() {
        rows.push(format!("  and {} more", count - reply.quoting_notes.len()));
    }
    rows
}

/// How much is forgotten, such as "12 lines (1 whole memory) and 2 notes".
fn amount(reply: &ForgetResponse) -> String {
    let mut parts = Vec::new();
    if reply.lines > 0 || reply.notes == 0 {
        let mut lines = counted(reply.lines as usize, "line", "lines");
        if reply.whole_memories > 0 {
            lines +=
                &format!(" ({})", counted(reply.whole_memories as usize, "whole memory", "whole memories"));
        }
        parts.push(lines);
    }
    if reply.notes > 0 {
        parts.push(counted(reply.notes as usize, "note", "notes"));
    }
    if reply.audio_seconds > 0.0 {
        parts.push(format!("{:.0} s of kept audio", reply.audio_seconds.ceil()));
    }
    if reply.queued_seconds > 0.0 {
        parts.push(format!("{:.0} s of speech not yet recognised", reply.queued_seconds.ceil()));
    }
    parts.join(" and ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_amount_names_only_what_there_is() {
        let of = |lines, whole_memories, notes, queued_seconds| {
            amount(&ForgetResponse { lines, whole_memories, notes, queued_seconds, ..Default::default() })
        };
        assert_eq!(of(0, 0, 0, 0.0), "0 lines");
        assert_eq!(of(0, 0, 1, 0.0), "1 note");
        assert_eq!(
            of(12, 1, 2, 0.2),
            "12 lines (1 whole memory) and 2 notes and 1 s of speech not yet recognised"
        );
    }
}
