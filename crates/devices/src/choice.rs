//! Which device to listen to.

use std::sync::{Arc, Mutex, PoisonError};

use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{Device, Host};
use earmark_core::ports::Fault;

/// Stands for the system's default input in a list of names.
const DEFAULT: &str = "default";
/// Ends the id of the PulseAudio or PipeWire source that hears an output.
const MONITOR: &str = ".monitor";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    /// The first that is there of these inputs, each by its name or id or a part of one. With none, the default.
    Microphone(Vec<String>),
    /// What the default output plays.
    Playback,
}

/// An input that is there now.
pub struct Listing {
    pub name: String,
    pub id: String,
    pub is_default: bool,
    pub is_chosen: bool,
}

pub fn list(choice: &Choice) -> Result<Vec<Listing>, Fault> {
    let host = host();
    let [default, chosen] =
        [host.default_input_device(), choice.find(&host).ok()].map(|device| device.as_ref().map(id_of));
    let listing = |device: &Device| {
        let id = id_of(device);
        let is = |other: &Option<String>| other.as_ref() == Some(&id);
        Listing { name: device.to_string(), is_default: is(&default), is_chosen: is(&chosen), id }
    };
    Ok(inputs(&host)?.iter().map(listing).collect())
}

/// The sound system. A server's connection is kept while it works, since closing one leaks its thread.
pub(crate) fn host() -> Arc<Host> {
    static KEPT: Mutex<Option<Arc<Host>>> = Mutex::new(None);
    // Left alone, ALSA prints a screenful on each attempt to open a device that is not there.
    #[cfg(target_os = "linux")]
    alsa::Output::local_error_handler().ok();
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let working = kept.take().filter(|host| !is_bare_alsa(host) && host.devices().is_ok());
    Arc::clone(kept.insert(working.unwrap_or_else(|| Arc::new(cpal::default_host()))))
}

pub(crate) fn is_bare_alsa(host: &Host) -> bool {
    host.id().name().eq_ignore_ascii_case("alsa")
}

pub(crate) fn id_of(device: &Device) -> String {
    device.id().map(|id| id.id().to_owned()).unwrap_or_default()
}

fn inputs(host: &Host) -> Result<Vec<Device>, Fault> {
    Ok(host.input_devices().map_err(|error| Fault(format!("cannot list microphones: {error}")))?.collect())
}

impl Choice {
    pub(crate) fn find(&self, host: &Host) -> Result<Device, Fault> {
        match self {
            Self::Microphone(names) if names.is_empty() => {
                host.default_input_device().ok_or_else(|| Fault("no microphone was found".to_owned()))
            }
            Self::Microphone(names) => first_named(host, names),
            Self::Playback => playback(host),
        }
    }
}

fn first_named(host: &Host, names: &[String]) -> Result<Device, Fault> {
    let mut inputs = inputs(host)?;
    // "USB" means the headset's microphone, not "Monitor of USB Headset".
    inputs.sort_by_key(|device| id_of(device).ends_with(MONITOR));
    let matching = |matches: &dyn Fn(&str) -> bool| {
        let is_it = |device: &&Device| {
            [device.to_string(), id_of(device)].iter().any(|name| matches(&name.to_lowercase()))
        };
        inputs.iter().find(is_it).cloned()
    };
    let named = |wanted: String| match wanted.as_str() {
        DEFAULT => host.default_input_device(),
        _ => matching(&|name| name == wanted).or_else(|| matching(&|name| name.contains(&wanted))),
    };
    names.iter().map(|name| name.to_lowercase()).find_map(named).ok_or_else(|| {
        let present: Vec<String> = inputs.iter().map(|device| format!("\"{device}\"")).collect();
        let present = if present.is_empty() { "none".to_owned() } else { present.join(", ") };
        Fault(format!("no microphone is called \"{}\"; the inputs are: {present}", names.join("\" or \"")))
    })
}

fn playback(host: &Host) -> Result<Device, Fault> {
    if is_bare_alsa(host) {
        return Err(Fault("hearing what the computer plays needs PulseAudio or PipeWire".to_owned()));
    }
    let output = host.default_output_device().ok_or_else(|| Fault("no sound output was found".to_owned()))?;
    let monitor = id_of(&output) + MONITOR;
    // Where there are no monitors, cpal records from the output itself.
    Ok(inputs(host)?.into_iter().find(|device| id_of(device) == monitor).unwrap_or(output))
}
