//! `earmark export` and `earmark share`.

use std::io;

use anyhow::{Context, Result};
use earmark_api::{ExportRequest, ShareRequest};
use earmark_daemon::Home;
use serde_json::json;

use super::line_ranges::all_ranges;
use crate::cli::files::{Export, Share};
use crate::daemon::connection::connect_or_start;
use crate::output::Output;
use crate::system::whole_file::WholeFile;
use crate::terminal;

pub async fn export(home: &Home, options: Export) -> Result<()> {
    let is_json = options.format == "records";
    let request = ExportRequest {
        time_from: options.period.time_from.unwrap_or_default(),
        time_to: options.period.time_to.unwrap_or_default(),
        format: options.format,
        memory_id: options.memory_id.unwrap_or_default(),
    };
    let mut daemon = connect_or_start(home).await?;
    let mut replies = daemon.client.export(request).await?.into_inner();
    // A reply may end in the middle of a character, so only whole lines are printed.
    let mut unfinished_line = Vec::new();
    while let Some(reply) = replies.message().await? {
        let Some(last_break) = reply.data.iter().rposition(|&byte| byte == b'\n') else {
            unfinished_line.extend(reply.data);
            continue;
        };
        let (whole_lines, rest) = reply.data.split_at(last_break + 1);
        unfinished_line.extend(whole_lines);
        print_lines(&unfinished_line, is_json)?;
        unfinished_line = rest.to_vec();
    }
    Ok(print_lines(&unfinished_line, is_json)?)
}

fn print_lines(bytes: &[u8], is_json: bool) -> io::Result<()> {
    let text = String::from_utf8_lossy(bytes);
    if is_json { text.lines().try_for_each(terminal::write_json) } else { terminal::write_rows(text.lines()) }
}

pub async fn share(home: &Home, options: Share, output: &Output) -> Result<()> {
    let Share { memory_id, name, out, lines } = options;
    let request = ShareRequest { memory_id, name, line_ranges: all_ranges(lines), ..Default::default() };
    let mut daemon = connect_or_start(home).await?;
    let mut replies = daemon.client.share(request).await?.into_inner();
    let mut contents = Vec::new();
    while let Some(reply) = replies.message().await? {
        contents.extend(reply.data);
    }
    let file = out.display().to_string();
    WholeFile::save(&out, &contents).with_context(|| format!("cannot write {file}"))?;
    let message =
        format!("Wrote {file}. It is plain text, without voices or audio. `earmark import` reads it.");
    output.print(&json!({"file": file}), [message])
}
