//! Linux's sound servers, PulseAudio and PipeWire, and the ways in which ALSA leads to them.

mod alsa_routes;
mod server_address;
mod sound_server;

pub(crate) use alsa_routes::kind_of;
pub(crate) use sound_server::SoundServer;
