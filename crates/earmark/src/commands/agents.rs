//! The agent tools: `earmark note`, `query` and `recall`.

use std::io;

use anyhow::{Context, Result};
use earmark_api::{QueryMemoryRequest, RecallContextRequest, SaveNoteRequest, Sweep};
use earmark_daemon::Home;
use earmark_formats::as_utf8;

use crate::cli::agents::{Note, Query, Recall};
use crate::daemon::connection::connect_or_start;
use crate::output::Output;
use crate::{terminal, views};

pub async fn note(home: &Home, options: Note, output: &Output) -> Result<()> {
    let request = SaveNoteRequest {
        text: note_text(&options.text)?,
        kind: options.kind,
        importance: options.importance,
        happened_at: options.happened_at.unwrap_or_default(),
        with: options.with,
        actor: options.actor.unwrap_or_default(),
        about: options.about,
        place: options.place.unwrap_or_default(),
        scope: options.scope.unwrap_or_default(),
        source: options.source.unwrap_or_default(),
        role: options.role.unwrap_or_default(),
        key: options.key.unwrap_or_default(),
    };
    let reply = connect_or_start(home).await?.client.save_note(request).await?.into_inner();
    let outcome = if reply.already_saved { "Already saved" } else { "Saved" };
    let mut rows = vec![format!("{outcome} as {}.", reply.id)];
    rows.extend(reply.warnings.iter().map(|warning| format!("Warning: {warning}.")));
    output.print(&reply, rows)
}

fn note_text(words: &[String]) -> Result<String> {
    if words != ["-"] {
        return Ok(words.join(" "));
    }
    let input = as_utf8(io::stdin());
    Ok(io::read_to_string(input).context("cannot read standard input")?.trim_end().to_owned())
}

pub async fn query(home: &Home, options: Query, output: &Output) -> Result<()> {
    let sweep = match options.ack {
        Some(ack) => Some(Sweep { ack }),
        None if options.sweep => Some(Sweep::default()),
        None => None,
    };
    let request = QueryMemoryRequest {
        query: options.query.join(" "),
        queries: options.queries,
        whose: options.whose.unwrap_or_default(),
        timeframe: options.timeframe.unwrap_or_default(),
        from_ms: options.from_ms,
        to_ms: options.to_ms,
        with: options.with,
        with_all: options.with_all,
        actor: options.actor.unwrap_or_default(),
        about: options.about,
        at: options.at.unwrap_or_default(),
        within: options.within.unwrap_or_default(),
        kind: options.kind.unwrap_or_default(),
        author: options.author.unwrap_or_default(),
        min_importance: options.min_importance,
        mode: options.mode.unwrap_or_default(),
        state: options.state.unwrap_or_default(),
        format: options.format.unwrap_or_default(),
        limit: options.limit,
        cursor: options.cursor.unwrap_or_default(),
        min_relevance: options.min_relevance,
        sweep,
        consumer: options.consumer.unwrap_or_default(),
        beat: options.beat,
    };
    let text_is_json = request.format.trim().eq_ignore_ascii_case("raw");
    let reply = connect_or_start(home).await?.client.query_memory(request).await?.into_inner();
    if text_is_json && !output.is_json() {
        return Ok(terminal::write_json(&reply.text)?);
    }
    output.print_tool_reply(&reply, &reply.text, views::agents::query(&reply))
}

pub async fn recall(home: &Home, options: Recall, output: &Output) -> Result<()> {
    let request = RecallContextRequest {
        query: options.query.join(" "),
        max_chars: options.max_chars,
        limit: options.limit,
        recent: options.recent,
        since: options.since.unwrap_or_default(),
        around: options.around.unwrap_or_default(),
        as_of: options.as_of.unwrap_or_default(),
        knowledge_cutoff: options.knowledge_cutoff.unwrap_or_default(),
        about_assistant: options.about_assistant,
        scopes: options.scopes,
        policy: options.policy.unwrap_or_default(),
        source: options.source.unwrap_or_default(),
    };
    let reply = connect_or_start(home).await?.client.recall_context(request).await?.into_inner();
    output.print_tool_reply(&reply, &reply.text, views::agents::recall(&reply))
}
