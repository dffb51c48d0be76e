//! The page: the files in `web/`, and a gateway that passes their calls on to the daemon's gRPC service.

mod access;
mod assets;
mod gateway;
mod guards;
mod routes;

pub use access::Secrets;
pub use guards::Addresses;
pub use routes::Page;
