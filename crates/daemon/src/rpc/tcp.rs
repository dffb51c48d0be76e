//! The TCP port, which is open only if the user has asked for one.

use earmark_core::message;

use std::convert::Infallible;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::extract::Request;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Router, middleware};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::auth::{self, Access, Authenticator};
use super::routes::grpc_routes;
use super::service::Service;
use super::{connections, mcp_gate, websocket};
use crate::runtime::error::{Error, Result};

/// A TCP port that is bound, and not yet served.
pub struct TcpServer {
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    access: Access,
}

impl TcpServer {
    /// `tls` has the PEM files of a certificate chain and of its key. Only a loopback address may go without.
    pub fn open(address: SocketAddr, tls: Option<(&Path, &Path)>) -> Result<Self> {
        Self::open_for("listen", address, tls)
    }

    /// The same for an address that the user gave as `argument`.
    pub fn open_for(argument: &str, address: SocketAddr, tls: Option<(&Path, &Path)>) -> Result<Self> {
        if tls.is_none() && !address.ip().to_canonical().is_loopback() {
            return Err(Error::invalid(message!(
                "[{}] is {}, which is not loopback; set tls_cert and tls_key",
                argument,
                address
            )));
        }
        let tls = tls.map(|(chain, key)| tls_acceptor(chain, key)).transpose()?;
        Self::bind(address, tls, Access::ByRole)
    }

    /// A port without TLS on any address. It has only the WebSocket, and takes only tokens with the role `send`.
    pub fn open_plain_websocket(address: SocketAddr) -> Result<Self> {
        Self::bind(address, None, Access::WebSocketOnly)
    }

    fn bind(address: SocketAddr, tls: Option<TlsAcceptor>, access: Access) -> Result<Self> {
        let listener = TcpListener::bind(address).map_err(Error::io(format!("listen on {address}")))?;
        Ok(Self { listener, tls, access })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        self.listener.local_addr().map_err(Error::io("find the port"))
    }

    pub(crate) async fn serve_with(self, service: Service) -> io::Result<()> {
        let service = service.for_tcp();
        let authenticator = Authenticator::new(
            service.stages.library.clone(),
            Arc::clone(&service.stages.clock),
            self.access,
        );
        let grpc = match self.access {
            Access::ByRole | Access::Local => grpc_routes(&service).await?.into_axum_router(),
            Access::WebSocketOnly => Router::new(),
        };
        let router = grpc
            .route(auth::WEBSOCKET_PATH, get(websocket::upgrade).with_state(service))
            .layer(middleware::from_fn_with_state(Arc::new(authenticator), auth::check));
        self.serve_router(router).await
    }

    /// Serves `mcp` at `/mcp`, to the callers whose token the daemon on `socket` accepts.
    pub async fn serve_mcp<S>(self, socket: PathBuf, mcp: S) -> io::Result<()>
    where
        S: tonic::codegen::Service<Request, Error = Infallible, Response: IntoResponse, Future: Send>,
        S: Clone + Send + Sync + 'static,
    {
        let gate = middleware::from_fn_with_state(socket, mcp_gate::check);
        self.serve_router(Router::new().nest_service("/mcp", mcp).layer(gate)).await
    }

    async fn serve_router(self, router: Router) -> io::Result<()> {
        self.listener.set_nonblocking(true)?;
        connections::accept(tokio::net::TcpListener::from_std(self.listener)?, self.tls, router).await;
        Ok(())
    }
}

fn tls_acceptor(chain: &Path, key: &Path) -> Result<TlsAcceptor> {
    let unusable = |path: &Path, cause: String| {
        Error::io(format!("use {} for TLS", path.display()))(io::Error::other(cause))
    };
    let certificates = CertificateDer::pem_file_iter(chain)
        .and_then(Iterator::collect)
        .map_err(|error| unusable(chain, error.to_string()))?;
    let private_key = PrivateKeyDer::from_pem_file(key).map_err(|error| unusable(key, error.to_string()))?;
    let mut config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(certificates, private_key))
        .map_err(|error| unusable(chain, error.to_string()))?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Arc::new(config).into())
}
