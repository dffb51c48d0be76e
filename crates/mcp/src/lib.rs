//! The MCP shim: it offers the daemon's tools on standard input and output, and holds no state.

mod arguments;
mod tools;

use std::path::PathBuf;

use earmark_api::{
    FetchTranscriptRequest, GetContextRequest, ListMemoryRequest, SearchMemoryRequest, connect, explain,
};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use arguments::Arguments;
use tools::{Kind, TOOLS};

/// Serves one client until it closes standard input. Each call goes to the daemon on `socket`.
pub async fn serve(socket: PathBuf) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    Shim { socket }.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

struct Shim {
    socket: PathBuf,
}

impl Shim {
    /// The tool's text, or an error that the model can act on.
    async fn call(&self, kind: Kind, arguments: &Arguments) -> Result<String, String> {
        // A connection for each call, so that the daemon may start or restart at any time.
        let mut daemon = connect(&self.socket).await.map_err(|error| error.to_string())?;
        let text = match kind {
            Kind::GetContext => {
                daemon.get_context(GetContextRequest {}).await.map(|reply| reply.into_inner().text)
            }
            Kind::ListMemory => {
                let request = ListMemoryRequest {
                    time_center: arguments.text("time_center")?,
                    time_from: arguments.text("time_from")?,
                    time_to: arguments.text("time_to")?,
                    limit: arguments.integer("limit")?,
                    cursor: arguments.text("cursor")?,
                };
                daemon.list_memory(request).await.map(|reply| reply.into_inner().text)
            }
            Kind::SearchMemory => {
                let request = SearchMemoryRequest {
                    query: arguments.text("query")?,
                    scope: arguments.text("scope")?,
                    time_from: arguments.text("time_from")?,
                    time_to: arguments.text("time_to")?,
                    limit: arguments.integer("limit")?,
                };
                daemon.search_memory(request).await.map(|reply| reply.into_inner().text)
            }
            Kind::FetchTranscript => {
                let request = FetchTranscriptRequest {
                    memory_id: arguments.text("memory_id")?,
                    time_anchor: arguments.text("time_anchor")?,
                    line_start: arguments.integer("line_start")?,
                    line_end: arguments.integer("line_end")?,
                    line_offset: arguments.integer("line_offset")?,
                };
                daemon.fetch_transcript(request).await.map(|reply| reply.into_inner().text)
            }
        };
        text.map_err(|status| explain(&status))
    }
}

impl ServerHandler for Shim {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("earmark", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(tools::Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            let known = TOOLS.map(|tool| tool.name).join(", ");
            return Err(ErrorData::invalid_params(
                format!("no tool is called {:?}; use {known}", request.name),
                None,
            ));
        };
        let outcome = async {
            self.call(tool.kind, &Arguments::check(tool, request.arguments.unwrap_or_default())?).await
        };
        Ok(match outcome.await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(problem) => CallToolResult::error(vec![ContentBlock::text(problem)]),
        }
        .into())
    }
}
