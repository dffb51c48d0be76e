//! The four tools: `earmark context`, `list`, `search` and `transcript`.

use anyhow::Result;
use earmark_api::{FetchTranscriptRequest, GetContextRequest, ListMemoryRequest, SearchMemoryRequest};
use earmark_daemon::Home;

use crate::cli::memories::{List, Search, Transcript};
use crate::daemon::connection::{connect, connect_or_start};
use crate::output::Output;
use crate::views;

pub async fn context(home: &Home, output: &Output) -> Result<()> {
    let reply = connect(home).await?.get_context(GetContextRequest {}).await?.into_inner();
    output.print_tool_reply(&reply, &reply.text, views::tools::context(&reply))
}

pub async fn list(home: &Home, options: List, output: &Output) -> Result<()> {
    let request = ListMemoryRequest {
        time_center: options.time_center.unwrap_or_default(),
        time_from: options.period.time_from.unwrap_or_default(),
        time_to: options.period.time_to.unwrap_or_default(),
        limit: options.limit,
        cursor: options.cursor.unwrap_or_default(),
    };
    let reply = connect_or_start(home).await?.client.list_memory(request).await?.into_inner();
    output.print_tool_reply(&reply, &reply.text, views::tools::list(&reply))
}

pub async fn search(home: &Home, options: Search, output: &Output) -> Result<()> {
    let request = SearchMemoryRequest {
        query: options.query.join(" "),
        scope: options.scope,
        time_from: options.period.time_from.unwrap_or_default(),
        time_to: options.period.time_to.unwrap_or_default(),
        limit: options.limit,
        offset: None,
    };
    let reply = connect_or_start(home).await?.client.search_memory(request).await?.into_inner();
    output.print_tool_reply(&reply, &reply.text, views::tools::search(&reply))
}

pub async fn transcript(home: &Home, options: Transcript, output: &Output) -> Result<()> {
    let request = FetchTranscriptRequest {
        memory_id: options.memory_id,
        time_anchor: options.time_anchor.unwrap_or_default(),
        line_start: options.line_start,
        line_end: options.line_end,
        line_offset: options.line_offset,
    };
    let reply = connect_or_start(home).await?.client.fetch_transcript(request).await?.into_inner();
    output.print_tool_reply(&reply, &reply.text, views::tools::transcript(&reply))
}
