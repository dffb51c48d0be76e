//! `earmark day` and `earmark week`.

use anyhow::Result;
use earmark_api::{GetDayRequest, GetWeekRequest};
use earmark_daemon::Home;
use serde_json::json;
use tonic::Streaming;

use crate::daemon::connection::connect_or_start;
use crate::output::Output;

pub async fn day(home: &Home, date: Option<String>, output: &Output) -> Result<()> {
    let mut daemon = connect_or_start(home).await?;
    let replies = daemon.client.get_day(GetDayRequest { date: date.unwrap_or_default() }).await?;
    print_note(replies.into_inner(), |reply| reply.data, output).await
}

pub async fn week(home: &Home, date: Option<String>, output: &Output) -> Result<()> {
    let mut daemon = connect_or_start(home).await?;
    let replies = daemon.client.get_week(GetWeekRequest { date: date.unwrap_or_default() }).await?;
    print_note(replies.into_inner(), |reply| reply.data, output).await
}

async fn print_note<T>(mut replies: Streaming<T>, data: fn(T) -> Vec<u8>, output: &Output) -> Result<()> {
    let mut bytes = Vec::new();
    while let Some(reply) = replies.message().await? {
        bytes.extend(data(reply));
    }
    let note = String::from_utf8(bytes)?;
    output.print(&json!({"markdown": note}), note.lines())
}
