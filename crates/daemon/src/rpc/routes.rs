//! The gRPC services, with health and reflection, and the Unix socket that they are served on.

use std::io;
use std::os::unix::net::UnixListener;
use std::sync::Arc;

use axum::middleware;
use earmark_api::FILE_DESCRIPTOR_SET;
use earmark_api::earmark_server::EarmarkServer;
use earmark_api::ingest_server::IngestServer;
use tokio_stream::wrappers::UnixListenerStream;
use tonic::service::Routes;

use super::auth::{self, Access, Authenticator};
use super::ingest::MAX_PACKET_BYTES;
use super::service::Service;
use crate::runtime::home::HomeHolder;

/// Answers on `listener` until the future is dropped.
pub(crate) async fn serve_unix(service: Service, listener: UnixListener) -> io::Result<()> {
    if service.stages.home.holder() == HomeHolder::Daemon {
        service.page.reopen().await;
    }
    listener.set_nonblocking(true)?;
    let incoming = UnixListenerStream::new(tokio::net::UnixListener::from_std(listener)?);
    let authenticator =
        Authenticator::new(service.stages.library.clone(), service.stages.clock.clone(), Access::Local);
    let router = grpc_routes(&service).await?.into_axum_router();
    let router = router.layer(middleware::from_fn_with_state(Arc::new(authenticator), auth::check));
    let server = tonic::transport::Server::builder().add_routes(Routes::from(router));
    server.serve_with_incoming(incoming).await.map_err(io::Error::other)
}

pub(super) async fn grpc_routes(service: &Service) -> io::Result<Routes> {
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<EarmarkServer<Service>>().await;
    reporter.set_serving::<IngestServer<Service>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    Ok(Routes::new(EarmarkServer::new(service.clone()))
        .add_service(IngestServer::new(service.clone()).max_decoding_message_size(MAX_PACKET_BYTES))
        .add_service(health)
        .add_service(reflection().build_v1().map_err(io::Error::other)?)
        // Python's reflection client knows only the older version.
        .add_service(reflection().build_v1alpha().map_err(io::Error::other)?))
}
