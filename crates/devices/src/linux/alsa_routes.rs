//! Finds out where ALSA's devices lead. Many of them are only plugins that pass on a sound server's audio.

use std::io;
use std::path::PathBuf;

use alsa::{Direction, Output, PCM};

use super::server_address::socket_of;
use crate::choice::Kind;

/// These come with ALSA, and only convert or discard audio.
const STOCK_PLUGINS: [&str; 11] = [
    "a52",
    "jack",
    "lavrate",
    "null",
    "oss",
    "samplerate",
    "speex",
    "speexrate",
    "upmix",
    "usbstream",
    "vdownmix",
];

/// Where ALSA's `default` device sends its clients, when it is the plugin for PulseAudio.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct DefaultRoute {
    pub socket: PathBuf,
    /// The source that the plugin is told to use in place of the server's default.
    pub source: Option<String>,
}

/// Without this, ALSA prints a screenful on this thread each time that a device cannot be opened.
pub(super) fn silence_errors() {
    Output::local_error_handler().ok();
}

/// What the ALSA device `id` hears.
pub(crate) fn kind_of(id: &str) -> Kind {
    if STOCK_PLUGINS.contains(&id.split(':').next().unwrap_or(id)) {
        return Kind::Plugin;
    }
    let do_not_block = true;
    match PCM::new(id, Direction::Capture, do_not_block) {
        Ok(device) if leads_to_sound_server(&device) => Kind::Unknown,
        // ALSA lists `default` and `pulse` even where there is no card and no server behind them.
        Err(error) if !id.contains("CARD=") && !is_busy(&error) => Kind::Plugin,
        _ => Kind::Microphone,
    }
}

fn is_busy(error: &alsa::Error) -> bool {
    io::Error::from_raw_os_error(error.errno().abs()).kind() == io::ErrorKind::ResourceBusy
}

/// Whether `device` is a sound server's plugin, or is built on one.
fn leads_to_sound_server(device: &PCM) -> bool {
    let Ok(mut description) = Output::buffer_open() else { return false };
    // Each plugin in the chain adds its name, such as "ALSA <-> PulseAudio PCM I/O Plugin".
    device.dump(&mut description).ok();
    let description = description.to_string();
    description.contains("PulseAudio") || description.contains("PipeWire")
}

/// The sound server that ALSA's settings name for the `default` device, if they name one.
pub(super) fn default_route() -> Option<DefaultRoute> {
    let mut settings = Output::buffer_open().ok()?;
    alsa::config::update_ref().ok()?.save(&mut settings).ok()?;
    find_default_route(&settings.to_string())
}

/// Returns each entry's full key, such as `pcm.default.type`, with its value.
///
/// ALSA saves one entry on each line. It writes a group either with braces or as a prefix with a dot.
fn entries(settings: &str) -> Vec<(String, &str)> {
    let (mut groups, mut entries) = (Vec::new(), Vec::new());
    for line in settings.lines().map(str::trim) {
        match line.split_once(' ') {
            Some((group, "{" | "[")) => groups.push(group),
            Some((key, value)) => entries.push(([&groups[..], &[key]].concat().join("."), value)),
            None if matches!(line, "{" | "[") => groups.push(""),
            None if matches!(line, "}" | "]") => drop(groups.pop()),
            None => {}
        }
    }
    entries
}

fn find_default_route(settings: &str) -> Option<DefaultRoute> {
    let entries = entries(settings);
    let value_of = |key: &str| {
        let (_, value) = entries.iter().find(|(full_key, _)| *full_key == format!("pcm.default.{key}"))?;
        Some(value.trim_matches(['\'', '"']))
    };
    if value_of("type")? != "pulse" {
        return None;
    }
    let socket = socket_of(value_of("server")?)?;
    Some(DefaultRoute { socket, source: value_of("device").map(str::to_owned) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(device: &str, entries: &[&str]) -> Option<DefaultRoute> {
        let entries: String = entries.iter().map(|entry| format!("\t\t{entry}\n")).collect();
        find_default_route(&format!("pcm {{\n\t{device} {{\n{entries}\t}}\n}}\n"))
    }

    #[test]
    fn only_a_default_device_with_a_local_server_is_a_route() {
        assert_eq!(
            route("default", &["type pulse", "server 'unix:/run/a b'", "device desk"]),
            Some(DefaultRoute { socket: "/run/a b".into(), source: Some("desk".to_owned()) })
        );
        assert!(find_default_route("pcm.default {\n\ttype pulse\n\tserver /run/pulse\n}\n").is_some());
        assert_eq!(route("default", &["type pulse", "server tcp:studio"]), None);
        assert_eq!(route("default", &["type pulse"]), None);
        assert_eq!(route("remote", &["type pulse", "server /run/pulse"]), None);
    }
}
