//! The one list of settings. The parser, the template of `config.toml`, the names of the environment
//! variables and the check for unknown keys all come from it. To add a setting, add it here.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;
use earmark_core::text::ChineseScript;
use earmark_core::time::periods::QuietHours;
use earmark_models::FrontEnd;
use jiff::tz::TimeZone;

use super::parse::{self, SpeechEngine, SpeechModel};
use super::sources::Sources;
use super::template::{Entry, Section, Shown};
use crate::system::calendars::CalendarSource;

/// The most days in a setting. It is far longer than a life.
pub const MAX_DAYS: u32 = 100_000;
const HAS_GPU: bool = cfg!(any(feature = "cuda", feature = "metal", feature = "vulkan"));
const DEFAULT_ENGINE: &str = if HAS_GPU { r#""whisper.cpp""# } else { r#""onnxruntime""# };

/// Defines `Values`, which has a field for each setting, and `SECTIONS`, which describes them.
///
/// Each entry is `key: Type = Default(toml), parser;` or `key: Option<Type> = Example(toml), parser;`.
/// Its doc comment is what `config.toml` says about it. A default goes through the parser like any other
/// value, so the template cannot disagree with the program.
macro_rules! define_settings {
    (@read $sources:ident, $key:expr, Default($toml:expr), $parser:expr) => {
        $sources.read_or_default($key, $toml, $parser)
    };
    (@read $sources:ident, $key:expr, Example($toml:expr), $parser:expr) => {
        $sources.read($key, $parser)
    };
    ($($title:literal {
        $($(#[doc = $description:literal])+ $key:ident: $type:ty = $shown:ident($toml:expr), $parser:expr;)+
    })+) => {
        #[derive(Clone)]
        pub struct Values {
            $($($(#[doc = $description])+ pub $key: $type,)+)+
        }

        impl Values {
            pub(super) fn read(sources: &Sources) -> Result<Self> {
                Ok(Self {
                    $($($key: define_settings!(@read sources, stringify!($key), $shown($toml), $parser)?,)+)+
                })
            }
        }

        pub(super) const SECTIONS: &[Section] = &[$(Section {
            title: $title,
            entries: &[$(Entry {
                key: stringify!($key),
                description: &[$($description),+],
                shown: Shown::$shown($toml),
            }),+],
        }),+];
    };
}

define_settings! {
    "Listening" {
        /// Listen only to this microphone. Give its name, or part of it, as `earmark devices` shows it.
        /// By default, Earmark listens to the system's default microphone.
        device: Option<String> = Example(r#""USB Audio""#), parse::text;
        /// Listen to the first of these microphones that is plugged in, and to no other.
        /// On macOS, use it to keep Earmark away from Bluetooth headphones.
        preferred_devices: Option<Vec<String>> = Example(r#"["USB Audio", "Built-in"]"#), parse::names;
        /// Also capture what this computer plays, such as the other side of a call.
        system_audio: bool = Default("false"), parse::switch;
        /// Finish a memory after this many seconds without speech.
        gap_seconds: u32 = Default("180"), parse::number(1..=86_400);
        /// Show and read times in this zone. By default, Earmark uses the system's zone.
        timezone: Option<TimeZone> = Example(r#""Asia/Shanghai""#), parse::time_zone;
    }
    "Privacy and disk" {
        /// Pause listening every day during these periods.
        quiet_hours: Option<Vec<QuietHours>> = Example(r#"["22:00-07:00"]"#), parse::quiet_hours;
        /// Forget memories and notes when they are this many days old. By default, they are kept.
        retention_days: Option<u32> = Example("90"), parse::number(1..=MAX_DAYS);
        /// Keep the audio of speech for this many days, to play it or to hear it again. It takes up to 12 MB
        /// for each hour of speech, and holds other people's voices too. Lowering this deletes older audio.
        keep_audio_days: u32 = Default("0"), parse::number(0..=MAX_DAYS);
        /// Stop taking audio when this many minutes of speech are waiting to be recognised.
        backlog_minutes: u32 = Default("480"), parse::number(1..=100_000);
        /// Stop taking audio when the disk has fewer than this many megabytes free.
        min_free_mb: u32 = Default("200"), parse::number(0..=1_000_000_000);
    }
    "Folders and calendars" {
        /// Import the recordings and transcripts that arrive in these folders. The files stay as they are.
        import_folders: Option<Vec<PathBuf>> = Example(r#"["~/Sync/Recordings"]"#), parse::paths;
        /// Keep a note for each day and each week in this folder. It may be in an Obsidian vault.
        notes_folder: Option<PathBuf> = Example(r#""~/Vault/Earmark""#), parse::path;
        /// Name each conversation after the event that covers it. Give .ics files, or addresses to fetch.
        calendars: Option<Vec<CalendarSource>> = Example(r#"["~/work.ics"]"#), parse::calendars;
        /// Pause listening during each event that has one of these words in its title.
        calendar_pause_words: Option<Vec<String>> = Example(r#"["private"]"#), parse::names;
    }
    "Recognition" {
        /// The languages that are spoken: "auto", one code such as "en", or a list such as "zh,en".
        language: Vec<String> = Default(r#""auto""#), parse::languages;
        /// Write Chinese in "simplified" or "traditional" characters.
        chinese_script: ChineseScript = Default(r#""simplified""#), parse::choice;
        /// Spell these names and special words as they are written here. About 30 of them fit.
        vocabulary: Option<Vec<String>> = Example(r#"["Siobhan", "Kubernetes"]"#), parse::names;
        /// With "auto", Parakeet hears 25 European languages, and whisper hears the others. With "parakeet", speech
        /// also waits until Parakeet is there. For whisper alone, give its size or a path. The sizes are tiny, base,
        /// small, medium, large-v2, large-v3 and large-v3-turbo. A larger one makes fewer mistakes, and is slower.
        asr_model: SpeechModel = Default(r#""auto""#), parse::speech_model;
        /// Hear finished memories again with this larger model, on mains power. It takes the same values as
        /// asr_model, and needs keep_audio_days. Try "turbo".
        refine_model: Option<SpeechModel> = Default(r#""off""#), parse::speech_model_or_off;
        /// Run whisper with "onnxruntime" or "whisper.cpp". A build for a GPU uses whisper.cpp by default.
        asr_engine: SpeechEngine = Default(DEFAULT_ENGINE), parse::choice;
        /// Run a speech model on this many threads, but never on more than the computer has cores.
        /// More than 4 gain little, and cost battery.
        threads: u32 = Default("4"), parse::number(1..=256);
    }
    "Models" {
        /// Keep the models in this folder.
        models: PathBuf = Default(r#""models""#), parse::path;
        /// Never download a model.
        offline: bool = Default("false"), parse::switch;
        /// Use this ONNX Runtime library. By default, Earmark looks for one, and downloads it if there is none.
        onnxruntime: Option<PathBuf> = Example(r#""/usr/lib/libonnxruntime.so""#), parse::existing_path;
        /// Recognise voices with this 3D-Speaker or WeSpeaker model, in place of CAM++.
        voiceprint_model: Option<PathBuf> = Example(r#""voice.onnx""#), parse::existing_path;
        /// The kind of model that voiceprint_model is: "3d-speaker" or "wespeaker".
        voiceprint_front_end: FrontEnd = Default(r#""3d-speaker""#), parse::choice;
    }
    "A language model as the reader" {
        /// Have each conversation read by this OpenAI-compatible endpoint. Transcripts are sent to it.
        /// By default, Earmark sends nothing anywhere.
        summary_url: Option<String> = Example(r#""http://localhost:11434/v1""#), parse::text;
        /// Ask the endpoint for this model.
        summary_model: Option<String> = Example(r#""gpt-oss:20b""#), parse::text;
        /// Send this API key to the endpoint.
        summary_key: Option<String> = Example(r#""secret""#), parse::text;
        /// The model has a context of this many tokens. The default is 4096 on this computer, and 16384 elsewhere.
        summary_context_tokens: Option<u32> = Example("16384"), parse::number(4096..=2_000_000);
        /// Wait this many seconds for each reply from the endpoint.
        summary_timeout_seconds: u32 = Default("300"), parse::number(1..=3600);
    }
    "Wearables and other computers" {
        /// Also answer on this TCP address. Callers need a token from `earmark tokens create`.
        listen: Option<SocketAddr> = Example(r#""127.0.0.1:7700""#), parse::socket_address;
        /// Use TLS with this certificate chain. Any address other than loopback needs it.
        tls_cert: Option<PathBuf> = Example(r#""cert.pem""#), parse::path;
        /// The private key of that certificate.
        tls_key: Option<PathBuf> = Example(r#""key.pem""#), parse::path;
        /// Also take audio on this address over a WebSocket without TLS, from `send` tokens only.
        /// Anyone on that network can hear the audio, read its lines, and copy the token.
        plain_websocket: Option<SocketAddr> = Example(r#""192.168.1.20:7701""#), parse::socket_address;
    }
}

/// The key of every setting, in the order of the template.
pub fn keys() -> Vec<&'static str> {
    SECTIONS.iter().flat_map(|section| section.entries).map(|entry| entry.key).collect()
}
