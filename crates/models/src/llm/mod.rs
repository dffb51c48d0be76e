//! The chat model that a user may set up to read their memories.

mod completion;
mod endpoint;
mod request;

pub use endpoint::Endpoint;
