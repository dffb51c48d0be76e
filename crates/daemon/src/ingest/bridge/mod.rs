//! Audio from bridges.
//!
//! Each packet says where in its stream it belongs. So it does not matter which connection brings a packet,
//! or how often.

mod message;
mod privacy_filter;
mod session;
mod streams;
mod zeros;

pub(crate) use message::{BridgeMessage, Payload, StreamKey};
pub(crate) use privacy_filter::PrivacyFilter;
pub(crate) use session::SessionContext;
pub(crate) use streams::Bridges;
