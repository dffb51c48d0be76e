//! What the daemon serves: gRPC on its Unix socket, the same with a WebSocket on TCP, and the page.
//!
//! This is the only stage that knows wire types. It converts each request, calls one other stage, and converts
//! the result back.

mod agent_tools;
mod auth;
mod calls;
mod commitments;
mod connections;
mod corrections;
mod errors;
mod forgetting;
mod ingest;
mod kept_audio;
mod limits;
mod mcp_gate;
mod methods;
mod page;
mod people;
mod reading;
mod replies;
mod routes;
mod service;
mod tcp;
mod tools;
mod transfers;
mod upload;
mod websocket;
mod week;
mod wire;

pub(crate) use routes::serve_unix;
pub(crate) use service::{Service, Stages};
pub use tcp::TcpServer;
