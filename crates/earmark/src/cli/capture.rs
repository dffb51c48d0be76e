//! The arguments of the commands that capture audio, or stop it.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::help;
use super::values::{duration_in_seconds, not_blank, number_above_zero};

#[derive(Args)]
#[group(id = "input", multiple = false)]
pub struct Input {
    /// Listen to the microphone with this name, or part of it [default: the system's]
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// Do not open a microphone. The daemon still answers, and takes imports and bridges
    #[arg(long)]
    pub no_mic: bool,
    /// Listen to this audio file at its normal speed, in place of a microphone
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub input: Input,
    /// Also capture what this computer plays, such as the other side of a call
    #[arg(long)]
    pub system_audio: bool,
    /// Also answer on this TCP address, such as 127.0.0.1:7700. Callers need a token
    #[arg(long, value_name = "ADDRESS")]
    pub listen: Option<String>,
    /// Transcribe with parakeet, a size of whisper, or a model file [default: auto]
    #[arg(long, value_name = "MODEL")]
    pub asr_model: Option<String>,
    /// Expect these languages, such as en or zh,en [default: auto]
    #[arg(long, value_name = "CODES")]
    pub language: Option<String>,
}

#[derive(Args)]
pub struct Pause {
    /// How long to pause, such as 30m or 2h [default: until `earmark resume`]
    #[arg(value_name = "DURATION", value_parser = duration_in_seconds)]
    pub seconds: Option<u32>,
}

#[derive(Args)]
pub struct SendAudio {
    /// The audio file to send. Without one, or with -, raw 16-bit little-endian mono is read from standard input
    pub file: Option<PathBuf>,
    /// Send a microphone of this computer, by its name or part of it [default: as in the settings]
    #[arg(long, value_name = "NAME", num_args = 0..=1, conflicts_with_all = ["file", "at", "rate", "omi"])]
    pub mic: Option<Option<String>>,
    /// Give this name to the wearable. Each name has its own memories and its own outbox
    #[arg(long, value_name = "NAME", default_value = "bridge")]
    pub device: String,
    /// Send to the daemon at this address, such as https://laptop:7700 [default: this home's daemon]
    #[arg(long, value_name = "URL", requires = "token")]
    pub to: Option<String>,
    /// Use this token from `earmark tokens create`. Prefer the variable, since other users can see a flag
    #[arg(long, env = "EARMARK_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// Trust this certificate, such as the daemon's own
    #[arg(long, value_name = "FILE", requires = "to")]
    pub ca: Option<PathBuf>,
    /// When the audio began [default: for a file, as import finds it; otherwise when it arrives]
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,
    /// Where the audio was captured, such as Seoul/Gangnam/Office
    #[arg(long, value_name = "PATH")]
    pub place: Option<String>,
    /// The sample rate of the audio on standard input
    #[arg(long, value_name = "HZ", default_value_t = 16_000)]
    pub rate: u32,
    /// Read an omi pendant's Bluetooth notifications, one per line in hex, that use this codec number
    #[arg(long, value_name = "CODEC", conflicts_with = "rate")]
    pub omi: Option<u8>,
    /// Keep at most this many hours of unsent audio. An hour takes 115 MB
    #[arg(long, value_name = "HOURS", default_value_t = 72.0, value_parser = number_above_zero)]
    pub outbox_hours: f64,
}

#[derive(Subcommand)]
pub enum Outbox {
    /// Show each stream's device, name, length and time (the default)
    #[command(after_help = help::OUTBOX_LIST)]
    List,
    /// Give a stream another time
    #[command(after_help = help::OUTBOX_REDATE)]
    Redate {
        #[command(flatten)]
        stream: OutboxStream,
        /// When the audio really began
        #[arg(long, value_name = "TIME")]
        at: String,
    },
    /// Delete a stream without sending it
    #[command(after_help = help::OUTBOX_DROP)]
    Drop(OutboxStream),
}

#[derive(Args)]
pub struct OutboxStream {
    /// The device, as `earmark outbox` names it
    pub device: String,
    /// The stream's name, or the start of it
    #[arg(value_parser = not_blank)]
    pub stream: String,
}
