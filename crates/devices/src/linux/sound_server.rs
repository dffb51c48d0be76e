//! A client of PulseAudio's protocol, which PipeWire speaks too.
//!
//! cpal has such a client, but it cannot forbid the server to move a stream. When a microphone is unplugged,
//! the server moves its streams to another source, and that may be the monitor of the speakers.

use std::cmp::Reverse;
use std::ffi::{CStr, CString};
use std::io::{BufReader, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use earmark_core::ports::Fault;
use earmark_core::speech::audio::SAMPLE_RATE;
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    self, Command, CommandReply, ProtocolError, SampleFormat, SampleSpec, SourceInfo,
};

use super::alsa_routes::{self, DefaultRoute};
use super::server_address;
use crate::choice::{Device, Inventory, Kind};
use crate::ring::{Format, RingWriter, ring};
use crate::sound_system::{BLOCKS_PER_SECOND, SoundSystem, Stream};

/// A server answers within milliseconds, unless it is frozen.
const REPLY_TIMEOUT: Duration = Duration::from_secs(2);
/// Opening a source may have to wake it, which takes a Bluetooth headset a few seconds.
const OPEN_TIMEOUT: Duration = Duration::from_secs(5);
/// The server's name for the source that hears the default output.
const DEFAULT_MONITOR: &CStr = c"@DEFAULT_MONITOR@";
/// A message on this channel is a command. On any other channel it is audio.
const COMMAND_CHANNEL: u32 = u32::MAX;
/// Both servers refuse a cookie of another length, although PipeWire writes none and never looks at its bytes.
const COOKIE_BYTES: usize = 256;
const BYTES_PER_SAMPLE: usize = size_of::<f32>();

pub(crate) struct SoundServer {
    socket: BufReader<UnixStream>,
    protocol_version: u16,
    requests_sent: u32,
    default_source: CString,
}

impl SoundServer {
    /// Returns `None` if no server is running, or if it does not let Earmark in.
    pub fn connect() -> Result<Option<Self>, Fault> {
        alsa_routes::silence_errors();
        let sockets = server_address::sockets(|name| std::env::var(name).ok());
        let by_variables = sockets.iter().find_map(|socket| Some((UnixStream::connect(socket).ok()?, None)));
        let by_alsa = || {
            let DefaultRoute { socket, source } = alsa_routes::default_route()?;
            Some((UnixStream::connect(socket).ok()?, source))
        };
        let Some((socket, source)) = by_variables.or_else(by_alsa) else { return Ok(None) };
        let named_source = source.and_then(|name| CString::new(name).ok());
        let mut server = Self {
            socket: BufReader::new(socket),
            protocol_version: protocol::MAX_VERSION,
            requests_sent: 0,
            default_source: named_source.unwrap_or_else(|| protocol::DEFAULT_SOURCE.to_owned()),
        };
        match server.log_in() {
            Ok(()) => Ok(Some(server)),
            Err(ProtocolError::ServerError(_)) => Ok(None),
            Err(error) => Err(no_answer(&error)),
        }
    }

    fn log_in(&mut self) -> Result<(), ProtocolError> {
        self.socket.get_ref().set_read_timeout(Some(REPLY_TIMEOUT))?;
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let mut cookie = cookie.unwrap_or_default();
        cookie.resize(COOKIE_BYTES, 0);
        let reply: protocol::AuthReply = self.request(Command::Auth(protocol::AuthParams {
            version: protocol::MAX_VERSION,
            supports_shm: false,
            supports_memfd: false,
            cookie,
        }))?;
        self.protocol_version = reply.version.min(protocol::MAX_VERSION);

        let mut properties = protocol::Props::new();
        properties.set(protocol::Prop::ApplicationName, c"Earmark");
        self.request::<protocol::SetClientNameReply>(Command::SetClientName(properties))?;
        Ok(())
    }

    fn request<Reply: CommandReply>(&mut self, command: Command) -> Result<Reply, ProtocolError> {
        let version = self.protocol_version;
        protocol::write_command_message(self.socket.get_mut(), self.requests_sent, &command, version)?;
        self.requests_sent += 1;
        let (_sequence_number, reply) = protocol::read_reply_message(&mut self.socket, version)?;
        Ok(reply)
    }

    fn source(&mut self, name: &CStr) -> Result<Option<SourceInfo>, ProtocolError> {
        let query = protocol::GetSourceInfo { index: None, name: Some(name.to_owned()) };
        match self.request(Command::GetSourceInfo(query)) {
            Ok(source) => Ok(Some(source)),
            Err(ProtocolError::ServerError(protocol::PulseError::NoEntity)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn list_sources(&mut self) -> Result<Inventory, ProtocolError> {
        let mut sources: Vec<SourceInfo> = self.request(Command::GetSourceInfoList)?;
        sources.sort_by_key(|source| Reverse(priority(source)));
        let mut default_input = self.source(&self.default_source.clone())?.as_ref().map(describe);
        // A source that the user named in ALSA's settings is the user's own choice.
        if let Some(device) = &mut default_input
            && device.kind == Kind::Bluetooth
            && self.default_source.as_c_str() != protocol::DEFAULT_SOURCE
        {
            device.kind = Kind::Microphone;
        }
        Ok(Inventory {
            inputs: sources.iter().map(describe).collect(),
            default_input,
            playback: self.source(DEFAULT_MONITOR)?.as_ref().map(describe),
        })
    }

    fn record(mut self, source: &SourceInfo) -> Result<Stream, ProtocolError> {
        let sample_spec = SampleSpec { format: SampleFormat::Float32Le, ..source.sample_spec };
        let format = Format { sample_rate: sample_spec.sample_rate, channels: sample_spec.channels.into() };
        let bytes_per_frame = u32::from(format.channels) * BYTES_PER_SAMPLE as u32;
        let fragment_size = format.sample_rate / BLOCKS_PER_SECOND * bytes_per_frame;
        self.socket.get_ref().set_read_timeout(Some(OPEN_TIMEOUT))?;
        self.request::<protocol::CreateRecordStreamReply>(Command::CreateRecordStream(
            protocol::RecordStreamParams {
                sample_spec,
                channel_map: source.channel_map,
                source_index: Some(source.index),
                buffer_attr: BufferAttr { fragment_size, ..Default::default() },
                // With `no_move`, the server ends the stream when its source goes away.
                flags: StreamFlags { no_move: true, adjust_latency: true, ..Default::default() },
                ..Default::default()
            },
        ))?;
        // A source may be silent for any length of time. The reader notices a stall.
        self.socket.get_ref().set_read_timeout(None)?;

        let guard = DisconnectOnDrop(self.socket.get_ref().try_clone()?);
        let (mut writer, reader) = ring(format);
        std::thread::Builder::new().name("sound server".to_owned()).spawn(move || {
            let cause = match self.receive_audio(&mut writer) {
                Ok(()) => "it was unplugged, or the sound server ended the stream",
                Err(_) => "the sound server has stopped",
            };
            writer.signals.report_failure(cause.to_owned());
        })?;
        Ok(Stream { ring: reader, _guard: Box::new(guard) })
    }

    /// Plays mono audio at 16 kHz on the default output, and returns when it has been heard.
    pub fn play(mut self, audio: impl Iterator<Item = Vec<f32>>) -> Result<(), ProtocolError> {
        self.socket.get_ref().set_read_timeout(Some(OPEN_TIMEOUT))?;
        let stream: protocol::CreatePlaybackStreamReply =
            self.request(Command::CreatePlaybackStream(protocol::PlaybackStreamParams {
                sample_spec: SampleSpec {
                    format: SampleFormat::Float32Le,
                    channels: 1,
                    sample_rate: SAMPLE_RATE as u32,
                },
                channel_map: protocol::ChannelMap::mono(),
                cvolume: Some(protocol::ChannelVolume::norm(1)),
                sink_name: Some(protocol::DEFAULT_SINK.to_owned()),
                ..Default::default()
            }))?;
        // The server sets the pace. It says how many bytes it wants next.
        let mut bytes = audio.flatten().flat_map(f32::to_le_bytes);
        let mut wanted = stream.requested_bytes as usize;
        loop {
            let block: Vec<u8> = bytes.by_ref().take(wanted).collect();
            if !block.is_empty() {
                protocol::write_memblock(self.socket.get_mut(), stream.channel, &block, 0)?;
            }
            if block.len() < wanted {
                break;
            }
            wanted = match self.next_command()? {
                Command::Request(request) => request.length as usize,
                _ => 0,
            };
        }
        let (drain, version) = (Command::DrainPlaybackStream(stream.channel), self.protocol_version);
        protocol::write_command_message(self.socket.get_mut(), self.requests_sent, &drain, version)?;
        while !matches!(self.next_command()?, Command::Reply) {}
        Ok(())
    }

    fn next_command(&mut self) -> Result<Command, ProtocolError> {
        Ok(protocol::read_command_message(&mut self.socket, self.protocol_version)?.1)
    }

    /// Copies audio into the ring, until the server ends the stream or the connection closes.
    fn receive_audio(&mut self, ring: &mut RingWriter) -> Result<(), ProtocolError> {
        let mut message = Vec::new();
        loop {
            let descriptor = protocol::read_descriptor(&mut self.socket)?;
            message.resize(descriptor.length as usize, 0);
            self.socket.read_exact(&mut message)?;
            if descriptor.channel != COMMAND_CHANNEL {
                let (samples, _) = message.as_chunks::<BYTES_PER_SAMPLE>();
                ring.write(samples.iter().map(|&bytes| f32::from_le_bytes(bytes)));
                continue;
            }
            match Command::read_tag_prefixed(&mut message.as_slice(), self.protocol_version) {
                // If a server moves the stream although it must not, no audio of the other source is taken.
                Ok((_, Command::RecordStreamKilled(_) | Command::RecordStreamMoved(_))) => return Ok(()),
                Ok((_, Command::RecordStreamSuspended(change))) if change.suspended => {
                    ring.signals.report_lost_audio();
                }
                _ => {}
            }
        }
    }
}

impl SoundSystem for SoundServer {
    fn inventory(&mut self) -> Result<Inventory, Fault> {
        self.list_sources().map_err(|error| no_answer(&error))
    }

    fn can_list_while_open(&self) -> bool {
        true
    }

    fn open(mut self: Box<Self>, device: &Device) -> Result<Stream, String> {
        let name = CString::new(device.id.as_str()).map_err(|error| error.to_string())?;
        let source = self.source(&name).map_err(|error| error.to_string())?.ok_or("it is gone")?;
        self.record(&source).map_err(|error| error.to_string())
    }
}

/// Closing the connection ends its stream on the server, and wakes the thread that is reading it.
struct DisconnectOnDrop(UnixStream);

impl Drop for DisconnectOnDrop {
    fn drop(&mut self) {
        self.0.shutdown(Shutdown::Both).ok();
    }
}

fn describe(source: &SourceInfo) -> Device {
    Device {
        name: source.description.as_ref().unwrap_or(&source.name).to_string_lossy().into_owned(),
        id: source.name.to_string_lossy().into_owned(),
        kind: kind_of(source),
    }
}

fn kind_of(source: &SourceInfo) -> Kind {
    // Since version 0.5, WirePlumber puts a source of its own before a headset's, and only its name shows that.
    let is_bluetooth = property(source, c"device.bus") == Some("bluetooth")
        || property(source, c"device.api").is_some_and(|api| api.starts_with("bluez"))
        || source.name.to_bytes().starts_with(b"bluez_");
    if source.monitor_of_sink_index.is_some() {
        Kind::Monitor
    } else if is_bluetooth {
        Kind::Bluetooth
    } else {
        Kind::Microphone
    }
}

/// How much the source is preferred as the default. WirePlumber gives a number, and a sound card comes next.
fn priority(source: &SourceInfo) -> (u32, bool) {
    let number = property(source, c"priority.session").and_then(|number| number.parse().ok());
    (number.unwrap_or(0), source.card_index.is_some())
}

fn property<'a>(source: &'a SourceInfo, name: &CStr) -> Option<&'a str> {
    CStr::from_bytes_until_nul(source.props.get_bytes(name)?).ok()?.to_str().ok()
}

fn no_answer(error: &ProtocolError) -> Fault {
    Fault(format!("the sound server does not answer: {error}"))
}
