//! The MCP shim: it offers the daemon's tools on standard input and output, and holds no state.

mod arguments;
mod tools;

use std::path::PathBuf;

use earmark_api::{connect, explain};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use serde_json::{Map, Value};

pub use tools::Toolset;
use tools::{Kind, Tool};

/// Serves one client until it closes standard input. Each call goes to the daemon on `socket`.
pub async fn serve(
    socket: PathBuf,
    toolset: Toolset,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    Shim { socket, toolset }.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

struct Shim {
    socket: PathBuf,
    toolset: Toolset,
}

impl Shim {
    /// The tool's text, or an error that the model can act on.
    async fn call(&self, tool: &Tool, given: Map<String, Value>) -> Result<String, String> {
        macro_rules! text_of {
            ($method:ident, $request:ident) => {{
                let request: earmark_api::$request = arguments::request(tool, given)?;
                // A connection for each call, so that the daemon may start or restart at any time.
                let mut daemon = connect(&self.socket).await.map_err(|error| error.to_string())?;
                daemon.$method(request).await.map(|reply| reply.into_inner().text)
            }};
        }
        let text = match tool.kind {
            Kind::GetContext => text_of!(get_context, GetContextRequest),
            Kind::ListMemory => text_of!(list_memory, ListMemoryRequest),
            Kind::SearchMemory => text_of!(search_memory, SearchMemoryRequest),
            Kind::FetchTranscript => text_of!(fetch_transcript, FetchTranscriptRequest),
            Kind::SaveNote => text_of!(save_note, SaveNoteRequest),
            Kind::QueryMemory => text_of!(query_memory, QueryMemoryRequest),
            Kind::RecallContext => text_of!(recall_context, RecallContextRequest),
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
        Ok(ListToolsResult::with_all_items(self.toolset.tools().map(Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.toolset.tools().find(|tool| tool.name == request.name) else {
            let known = self.toolset.tools().map(|tool| tool.name).collect::<Vec<_>>().join(", ");
            return Err(ErrorData::invalid_params(
                format!("no tool is called {:?}; use {known}", request.name),
                None,
            ));
        };
        Ok(match self.call(tool, request.arguments.unwrap_or_default()).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(problem) => CallToolResult::error(vec![ContentBlock::text(problem)]),
        }
        .into())
    }
}
