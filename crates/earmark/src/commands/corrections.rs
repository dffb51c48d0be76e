//! `earmark correct`, `spellings`, `split` and `undo`.

use anyhow::{Result, bail};
use earmark_api::{
    CorrectLineRequest, CorrectWordsRequest, CorrectWordsResponse, ListSpellingsRequest,
    RemoveSpellingRequest, Spelling, SplitMemoryRequest, UndoRequest,
};
use earmark_core::digest::is_commonplace;
use earmark_core::text::{content_terms, counted, without_controls};
use earmark_daemon::Home;
use tokio::task::block_in_place;

use crate::cli::corrections::{Correct, Spellings, Split};
use crate::daemon::connection::connect_or_start;
use crate::output::Output;
use crate::terminal;
use crate::views::memory::in_brief;

pub async fn correct(home: &Home, options: Correct, output: &Output) -> Result<()> {
    let Some(line) = options.line else { return correct_words(home, options, output).await };
    let request = CorrectLineRequest {
        memory_id: options.memory_id.unwrap_or_default(),
        line,
        text: options.text.join(" "),
    };
    let reply = connect_or_start(home).await?.client.correct_line(request).await?.into_inner();
    output.warn(&reply.warnings);
    let text = reply.line.as_ref().map_or("", |line| &line.text);
    output.print(
        &reply,
        [
            format!("Corrected line {line}."),
            format!("  was: {}", reply.previous_text),
            format!("  now: {text}"),
        ],
    )
}

async fn correct_words(home: &Home, options: Correct, output: &Output) -> Result<()> {
    let mut request = CorrectWordsRequest {
        misheard: options.misheard.unwrap_or_default(),
        right: options.right.unwrap_or_default(),
        memory_id: options.memory_id.unwrap_or_default(),
        learn: options.learn,
        dry_run: false,
    };
    let rule = format!("\"{}\" for \"{}\"", request.right.trim(), request.misheard.trim());
    let mut daemon = connect_or_start(home).await?;
    let preview =
        daemon.client.correct_words(CorrectWordsRequest { dry_run: true, ..request.clone() }).await?;
    if !options.yes {
        block_in_place(|| ask_to_confirm(preview.get_ref()))?;
    }
    // A learnt spelling rewrites all new speech. Only a mishearing that was found in all memories is a reason for that.
    let may_learn =
        !options.learn && !options.no_learn && request.memory_id.is_empty() && preview.get_ref().lines > 0;
    let is_everyday = is_everyday(&request.misheard);
    if may_learn && options.yes {
        request.learn = !is_everyday;
    } else if may_learn {
        let caution = if is_everyday { ", even where that is what people said" } else { "" };
        let question = without_controls(&format!("From now on, always write {rule}{caution}?"));
        request.learn = block_in_place(|| terminal::confirm(&question))?;
    }
    let reply = daemon.client.correct_words(request).await?.into_inner();
    output.warn(&reply.warnings);

    let mut rows = if options.yes { change_rows(&reply) } else { Vec::new() };
    rows.push(match reply.memories {
        0 => "No line has those words. Only whole words match, and a capital matches only a capital."
            .to_owned(),
        _ => format!("Corrected {}.", amount(&reply)),
    });
    if reply.learnt {
        rows.push(format!("From now on, Earmark writes {rule}. `earmark spellings remove` undoes that."));
    } else if may_learn && options.yes {
        rows.push(
            "New lines stay as they are heard, since people really say those words. --learn changes that."
                .into(),
        );
    }
    output.print(&reply, rows)
}

/// Whether `words` are such as "Friday", "four" or "can't", which are heard rightly far more often than wrongly.
fn is_everyday(words: &str) -> bool {
    content_terms(words).iter().all(|term| is_commonplace(term) || term.chars().all(char::is_numeric))
}

fn ask_to_confirm(preview: &CorrectWordsResponse) -> Result<()> {
    if preview.memories == 0 {
        return Ok(());
    }
    for row in change_rows(preview) {
        terminal::write_error(&without_controls(&row));
    }
    if !terminal::confirm(&format!("Correct {}?", amount(preview)))? {
        bail!("nothing was corrected; answer y, or pass --yes");
    }
    Ok(())
}

fn change_rows(reply: &CorrectWordsResponse) -> Vec<String> {
    let mut rows = Vec::new();
    for change in &reply.changes {
        let part = change.line.map_or_else(|| change.part.clone(), |number| format!("line {number}"));
        rows.extend([
            format!("{}, {part}", change.memory_id),
            format!("  - {}", change.before),
            format!("  + {}", change.after),
        ]);
    }
    let lines_shown = reply.changes.iter().filter(|change| change.line.is_some()).count();
    if lines_shown < reply.lines as usize {
        rows.push(format!("and {}", counted(reply.lines as usize - lines_shown, "more line", "more lines")));
    }
    rows
}

fn amount(reply: &CorrectWordsResponse) -> String {
    format!(
        "{} in {}",
        counted(reply.lines as usize, "line", "lines"),
        counted(reply.memories as usize, "memory", "memories")
    )
}

pub async fn spellings(home: &Home, action: Option<Spellings>, output: &Output) -> Result<()> {
    let row = |spelling: &Spelling| format!("{} → {}", spelling.misheard, spelling.right);
    let mut daemon = connect_or_start(home).await?;
    match action.unwrap_or(Spellings::List) {
        Spellings::List => {
            let reply = daemon.client.list_spellings(ListSpellingsRequest {}).await?.into_inner();
            if reply.spellings.is_empty() {
                return output.print(&reply, ["No spelling has been learnt; `earmark correct` teaches one."]);
            }
            output.print(&reply, reply.spellings.iter().map(row))
        }
        Spellings::Remove { words } => {
            let reply = daemon.client.remove_spelling(RemoveSpellingRequest { words }).await?.into_inner();
            output.print(&reply, reply.removed.iter().map(|spelling| format!("Removed {}", row(spelling))))
        }
    }
}

pub async fn split(home: &Home, options: Split, output: &Output) -> Result<()> {
    let request = SplitMemoryRequest { memory_id: options.memory_id, line: options.line };
    let reply = connect_or_start(home).await?.client.split_memory(request).await?.into_inner();
    output.warn(&reply.warnings);
    let mut rows = vec![format!("Split at line {}, into:", options.line)];
    rows.extend(reply.first.iter().chain(&reply.second).map(|memory| format!("  {}", in_brief(memory))));
    output.print(&reply, rows)
}

pub async fn undo(home: &Home, output: &Output) -> Result<()> {
    let reply = connect_or_start(home).await?.client.undo(UndoRequest::default()).await?.into_inner();
    output.warn(&reply.warnings);
    let mut rows = vec![format!("Undid {}.", reply.undone)];
    rows.extend(reply.next.iter().map(|next| format!("Another `earmark undo` takes back {next}.")));
    output.print(&reply, rows)
}
