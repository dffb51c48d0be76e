//! The types and clients that are generated from `proto/`, and how to connect to a daemon.

mod names;

use std::error::Error as _;
use std::path::{Path, PathBuf};

use tonic::codegen::http::{HeaderMap, HeaderValue};
use tonic::metadata::MetadataMap;
use tonic::transport::{Channel, Endpoint};

pub use names::mark_names;

tonic::include_proto!("earmark.v1");

/// The description of the services, which the daemon offers through gRPC reflection.
pub const FILE_DESCRIPTOR_SET: &[u8] = tonic::include_file_descriptor_set!("descriptors");

pub type Client = earmark_client::EarmarkClient<Channel>;
pub type IngestClient = ingest_client::IngestClient<Channel>;

/// Nothing answers on the socket.
#[derive(Debug, thiserror::Error)]
#[error("no Earmark daemon answers at {} ({cause}); start one with `earmark run`", socket.display())]
pub struct NoDaemon {
    socket: PathBuf,
    cause: String,
}

/// Connects to the daemon that listens on `socket`.
pub async fn connect(socket: &Path) -> Result<Client, NoDaemon> {
    channel(socket).await.map(Client::new)
}

/// Opens a channel to the daemon on `socket`, which a client of any of its services can use.
pub async fn channel(socket: &Path) -> Result<Channel, NoDaemon> {
    let connected = async { Endpoint::try_from(format!("unix:{}", socket.display()))?.connect().await };
    connected.await.map_err(|error| NoDaemon { socket: socket.to_owned(), cause: root_cause(&error) })
}

/// A request on the Unix socket that has a token in this header may do only what that token may.
pub const TOKEN_HEADER: &str = "earmark-token";

/// A request that is made for the holder of `token`, or without one for the user.
pub fn on_behalf_of<T>(token: Option<&HeaderValue>, message: T) -> tonic::Request<T> {
    let mut headers = HeaderMap::new();
    if let Some(token) = token {
        headers.insert(TOKEN_HEADER, token.clone());
    }
    tonic::Request::from_parts(MetadataMap::from_headers(headers), tonic::Extensions::default(), message)
}

/// The message of the innermost cause. tonic's own message is only "transport error".
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |&cause| cause.source()).last().unwrap_or(error).to_string()
}

/// Why a call failed, in words for the user.
pub fn explain(status: &tonic::Status) -> String {
    explain_with_names(status, str::to_owned)
}

/// The same as [`explain`], with each argument, tool or field written as `spell` writes its name.
pub fn explain_with_names(status: &tonic::Status, spell: impl Fn(&str) -> String) -> String {
    // A status has a source only if the connection itself failed.
    match status.source() {
        None => names::message_with_names(status, spell),
        Some(_) => "the daemon stopped before it answered; start it again with `earmark run`".to_owned(),
    }
}
