//! `earmark mcp`: serving an assistant, and adding Earmark to its settings.

use std::net::SocketAddr;

use anyhow::{Result, anyhow, bail};
use earmark_daemon::{Home, TcpServer};
use earmark_mcp::Toolset;
use serde_json::json;

use crate::cli::installation::{Mcp, McpAction};
use crate::output::Output;
use crate::settings::Settings;
use crate::system::assistants::Assistant;
use crate::system::program::Invocation;
use crate::system::signals::stop_signal;
use crate::terminal::write_error;

pub async fn mcp(home: &Home, options: Mcp, output: &Output) -> Result<()> {
    let toolset = if options.tools == "all" { Toolset::All } else { Toolset::Default };
    match options.action {
        None => match options.http {
            Some(address) => serve_http(home, address, toolset).await,
            None => earmark_mcp::serve(home.socket(), toolset).await.map_err(|error| anyhow!(error)),
        },
        Some(McpAction::Install { client: None, .. }) => list_assistants(output),
        Some(McpAction::Install { client: Some(client), print }) => {
            install(client, &server_invocation(home, toolset)?, print, output)
        }
    }
}

async fn serve_http(home: &Home, address: SocketAddr, toolset: Toolset) -> Result<()> {
    let (settings, stop) = (Settings::load(home)?, stop_signal()?);
    let server = TcpServer::open_for("http", address, settings.tls_files()).map_err(tonic::Status::from)?;
    let scheme = if settings.tls_files().is_some() { "https" } else { "http" };
    write_error(&format!("Serving MCP at {scheme}://{}/mcp", server.address()?));
    tokio::select! {
        outcome = server.serve_mcp(home.socket(), earmark_mcp::http_service(home.socket(), toolset)) => Ok(outcome?),
        () = stop => Ok(()),
    }
}

/// How an assistant starts Earmark's MCP server.
pub fn server_invocation(home: &Home, toolset: Toolset) -> Result<Invocation> {
    let server = Invocation::of_earmark("mcp", home)?;
    Ok(match toolset {
        Toolset::Default => server,
        Toolset::All => server.with_arguments(&["--tools", "all"]),
    })
}

fn list_assistants(output: &Output) -> Result<()> {
    let (mut rows, mut clients) = (Vec::new(), Vec::new());
    for assistant in Assistant::all() {
        let state = match (assistant.earmark_program(), assistant.is_present()) {
            (Some(_), _) => "connected",
            (None, true) => "not connected",
            (None, false) => "not found",
        };
        let (name, title) = (assistant.name(), assistant.title());
        rows.push(format!("{name:<16}{title:<16}{state}"));
        clients.push(json!({"name": name, "title": title, "state": state}));
    }
    rows.push("To connect one, run `earmark mcp install NAME`.".to_owned());
    output.print(&json!({"clients": clients}), rows)
}

fn install(assistant: Assistant, server: &Invocation, only_print: bool, output: &Output) -> Result<()> {
    let instructions = assistant.manual_instructions(server);
    let data =
        json!({"file": assistant.settings_file()?, "command": server.words(), "installed": !only_print});
    if only_print {
        return output.print(&data, instructions.lines());
    }
    if let Err(error) = assistant.connect(server) {
        bail!("{error:#}\nTo do it yourself:\n{instructions}");
    }
    let title = assistant.title();
    let mut rows = vec![format!("{title} can ask Earmark once you have restarted it.")];
    if !server.arguments.iter().any(|argument| argument == "--tools") {
        rows.push("With `--tools all`, it can also work out what has changed and what you owe.".to_owned());
    }
    if assistant.must_be_quit_first() {
        rows.push(format!(
            "If it is running now, quit it first and run this again. A running {title} undoes the change."
        ));
    }
    output.print(&data, rows)
}
