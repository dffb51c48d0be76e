//! `earmark read`, `ask` and `statements`.

use anyhow::{Result, bail};
use earmark_api::{AskRequest, ListStatementsRequest, ReadRequest, ReadResponse, RejectStatementRequest};
use earmark_core::text::counted;
use earmark_daemon::Home;
use indicatif::HumanBytes;

use crate::cli::owed::{Read, Statements};
use crate::daemon::connection::connect_or_start;
use crate::output::Output;
use crate::terminal::{self, progress};
use crate::views;

pub async fn read(home: &Home, options: Read, output: &Output) -> Result<()> {
    let request = ReadRequest { memory_id: options.memory_id.unwrap_or_default(), dry_run: options.dry_run };
    let mut daemon = connect_or_start(home).await?;
    let mut replies = daemon.client.read(request).await?.into_inner();
    let mut bar = None;
    while let Some(reply) = replies.message().await? {
        if options.dry_run {
            return output.print(&reply, [format!("Would send {}.", amount(&reply))]);
        }
        if reply.done {
            drop(bar);
            output.warn(&reply.warnings);
            output.print(&reply, [outcome(&reply)])?;
            if !reply.warnings.is_empty() {
                bail!("not all could be read; run the command again, or choose another summary_model");
            }
            return Ok(());
        }
        if bar.is_none() && reply.memories > 0 {
            terminal::write_error(&format!("Sending {}.", amount(&reply)));
        }
        let bar = bar.get_or_insert_with(|| {
            progress::bar(reply.memories.into(), "reading {wide_bar} {pos}/{len} memories")
        });
        bar.set_position(reply.memories_read.into());
    }
    bail!("the daemon stopped before all was read; run the command again")
}

fn amount(reply: &ReadResponse) -> String {
    let memories = counted(reply.memories as usize, "memory", "memories");
    format!(
        "{memories} with {} of speech, and what is known about them, to {}",
        HumanBytes(reply.bytes),
        reply.destination
    )
}

fn outcome(reply: &ReadResponse) -> String {
    if reply.memories == 0 {
        return "Nothing is unread.".to_owned();
    }
    let count = |count: u32, one, many| counted(count as usize, one, many);
    format!(
        "Read {}: {}, {}, and {} on earlier ones. {} failed the checks.",
        count(reply.memories_read, "memory", "memories"),
        count(reply.statements, "statement", "statements"),
        count(reply.commitments, "commitment", "commitments"),
        count(reply.updates, "update", "updates"),
        count(reply.dropped, "item", "items"),
    )
}

pub async fn ask(home: &Home, question: String, output: &Output) -> Result<()> {
    let mut daemon = connect_or_start(home).await?;
    let spinner = progress::spinner("asking");
    let reply = daemon.client.ask(AskRequest { question }).await?.into_inner();
    drop(spinner);
    output.print(&reply, views::reading::answer(&reply))
}

pub async fn statements(home: &Home, options: Statements, output: &Output) -> Result<()> {
    let mut daemon = connect_or_start(home).await?;
    if let Some(statement_id) = options.reject {
        let reply =
            daemon.client.reject_statement(RejectStatementRequest { statement_id }).await?.into_inner();
        return output.print(&reply, ["The statement is taken out. Its lines stay."]);
    }
    let request = ListStatementsRequest {
        memory_id: options.memory_id.unwrap_or_default(),
        statement_id: options.history.unwrap_or_default(),
    };
    let reply = daemon.client.list_statements(request).await?.into_inner();
    output.print(
        &reply,
        views::reading::excerpts(&reply.excerpts, "It has no statement. A reader may not have read it yet."),
    )
}
