//! Earmark's MCP server. It offers the daemon's tools on standard input and output or over HTTP, and holds no state.

mod arguments;
mod server;
mod tools;

pub use server::{http_service, serve};
pub use tools::Toolset;
