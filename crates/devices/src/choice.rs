//! Decides which input to listen to. Nothing here touches a device.
//!
//! The rule that matters for privacy: what the computer plays is never taken as the microphone, unless the
//! user named that input itself.

use earmark_core::ports::Fault;
use earmark_core::text::quoted;

/// In a list of names, this stands for the system's default input.
const DEFAULT: &str = "default";
/// These drivers for macOS look like microphones, but give what was played into them.
const LOOPBACK_DRIVERS: [&str; 5] =
    ["blackhole", "soundflower", "loopback audio", "background music", "vb-cable"];
const NO_MICROPHONE: &str = "no microphone was found";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    /// The first of these inputs that is present, each by its name or id or a part of one. With no names, the
    /// system's default input.
    Microphone(Vec<String>),
    /// What the default output plays.
    Playback,
}

/// What an input hears.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has sound servers"))]
pub(crate) enum Kind {
    Microphone,
    /// A headset's microphone. While it is open, the headset plays everything in the quality of a telephone.
    Bluetooth,
    /// A copy of what one of the outputs plays, from a sound server or a loopback driver.
    Monitor,
    /// An ALSA device that leads to a sound server which Earmark cannot ask. It may be a monitor.
    Unknown,
    /// An ALSA plugin with no input behind it, such as a resampler.
    Plugin,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Device {
    /// The name that the system shows to people.
    pub name: String,
    pub id: String,
    pub kind: Kind,
}

/// The inputs that are present at one moment.
#[derive(Default)]
pub(crate) struct Inventory {
    /// Where the system ranks them, the best comes first.
    pub inputs: Vec<Device>,
    pub default_input: Option<Device>,
    /// The input that hears the default output.
    pub playback: Option<Device>,
}

/// An input, for the user to choose from.
pub struct Listing {
    pub name: String,
    pub id: String,
    /// Whether it hears what the computer plays, rather than the room.
    pub is_monitor: bool,
    pub is_default: bool,
    pub is_chosen: bool,
}

/// Whether `name` is that of a loopback driver, or has such a name in it.
pub(crate) fn is_loopback_driver(name: &str) -> bool {
    let name = name.to_lowercase();
    LOOPBACK_DRIVERS.iter().any(|driver| name.contains(driver))
}

impl Inventory {
    /// Ranks the input that is open first, so that it is kept when a headset becomes the default.
    pub fn prefer(&mut self, open_device: &Device) {
        self.inputs.sort_by_key(|device| device.id != open_device.id);
    }

    pub fn choose(&self, choice: &Choice) -> Result<&Device, Fault> {
        match choice {
            Choice::Microphone(names) if names.is_empty() => self.default_microphone(),
            Choice::Microphone(names) => {
                names.iter().find_map(|name| self.find(name)).ok_or_else(|| self.none_called(names))
            }
            Choice::Playback => self.playback(),
        }
    }

    fn playback(&self) -> Result<&Device, Fault> {
        match &self.playback {
            // Asked to record such an output, Core Audio gives its microphone instead.
            Some(device) if device.kind == Kind::Microphone => Err(Fault(format!(
                "what {} plays cannot be heard, because it has a microphone too; choose another output, or \
                 put it into a Multi-Output Device in Audio MIDI Setup and choose that",
                quoted(&device.name)
            ))),
            Some(device) => Ok(device),
            None if cfg!(target_os = "linux") => Err(Fault(
                "hearing what the computer plays needs PulseAudio or PipeWire, and an output".to_owned(),
            )),
            None => Err(Fault("hearing what the computer plays needs an output".to_owned())),
        }
    }

    /// The inputs that are worth showing to the user.
    fn shown_inputs(&self) -> impl Iterator<Item = &Device> {
        self.inputs.iter().filter(|device| device.kind != Kind::Plugin)
    }

    pub fn list(&self, choice: &Choice) -> Vec<Listing> {
        let chosen = self.choose(choice).ok();
        let listing = |device: &Device| Listing {
            name: device.name.clone(),
            id: device.id.clone(),
            is_monitor: device.kind == Kind::Monitor,
            is_default: self.default_input.as_ref().is_some_and(|default| default.id == device.id),
            is_chosen: chosen.is_some_and(|chosen| chosen.id == device.id),
        };
        self.shown_inputs().map(listing).collect()
    }

    fn default_microphone(&self) -> Result<&Device, Fault> {
        let Some(device) = &self.default_input else {
            return Err(Fault(NO_MICROPHONE.to_owned()));
        };
        match device.kind {
            Kind::Microphone => Ok(device),
            // The system makes a headset the default whenever it connects, so that was not the user's choice.
            Kind::Bluetooth => self.inputs.iter().find(|other| other.kind == Kind::Microphone).ok_or_else(|| {
                Fault(format!(
                    "the only microphone is the Bluetooth headset {name}, which plays in the quality of a \
                     telephone while it is listened to; plug in another, or set device = {name} to use it anyway",
                    name = quoted(&device.name)
                ))
            }),
            Kind::Plugin => Err(Fault(NO_MICROPHONE.to_owned())),
            Kind::Monitor => Err(Fault(format!(
                "the default input is {}, which is what this computer plays and not a microphone; \
                 plug one in, or choose one from `earmark devices`",
                quoted(&device.name)
            ))),
            Kind::Unknown => Err(Fault(format!(
                "the default input leads to a sound server that Earmark cannot reach, so it may be what this \
                 computer plays; set PULSE_SERVER to the server's socket, or set device = {} to use it anyway",
                quoted(&device.id)
            ))),
        }
    }

    fn find(&self, name: &str) -> Option<&Device> {
        let wanted = name.to_lowercase();
        let labels = |device: &Device| [device.name.to_lowercase(), device.id.to_lowercase()];
        let mut devices = self.inputs.iter().chain(&self.default_input);
        if let Some(device) = devices.find(|device| labels(device).contains(&wanted)) {
            return Some(device);
        }
        if wanted == DEFAULT {
            return self.default_microphone().ok();
        }
        // "USB" means a headset's microphone, and never "Monitor of USB Headset". Nor does "Monitor" alone,
        // which may mean the microphone in a display.
        let asks_for_monitor =
            wanted.starts_with("monitor of ") || wanted.ends_with(".monitor") || is_loopback_driver(&wanted);
        let kinds: &[Kind] =
            if asks_for_monitor { &[Kind::Monitor] } else { &[Kind::Microphone, Kind::Bluetooth] };
        let is_match = |device: &Device| labels(device).iter().any(|label| label.contains(&wanted));
        self.inputs.iter().find(|device| kinds.contains(&device.kind) && is_match(device))
    }

    fn none_called(&self, names: &[String]) -> Fault {
        if names == [DEFAULT]
            && let Err(fault) = self.default_microphone()
        {
            return fault;
        }
        let wanted: Vec<String> = names.iter().map(|name| quoted(name)).collect();
        let present: Vec<String> = self.shown_inputs().map(|device| format!("\"{}\"", device.name)).collect();
        let present = if present.is_empty() { "none".to_owned() } else { present.join(", ") };
        let mut message =
            format!("no microphone is called {}; the inputs are: {present}", wanted.join(" or "));
        if self.inputs.iter().any(|device| device.kind == Kind::Monitor) {
            message += "; a monitor is what this computer plays, and is used only if you give its whole name";
        }
        Fault(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(name: &str, id: &str, kind: Kind) -> Device {
        Device { name: name.to_owned(), id: id.to_owned(), kind }
    }

    fn monitor() -> Device {
        device("Monitor of USB Audio, Headset", "alsa_output.usb.monitor", Kind::Monitor)
    }

    /// The first input is the default.
    fn chosen(inputs: &[Device], names: &[&str]) -> Result<String, String> {
        let inventory =
            Inventory { inputs: inputs.to_vec(), default_input: inputs.first().cloned(), playback: None };
        let choice = Choice::Microphone(names.iter().map(|&name| name.to_owned()).collect());
        inventory.choose(&choice).map(|device| device.id.clone()).map_err(|fault| fault.0)
    }

    #[test]
    fn the_first_name_that_is_present_wins_and_a_whole_name_wins_over_a_part() {
        let inputs = [
            monitor(),
            device("USB Audio, Webcam", "webcam", Kind::Microphone),
            device("USB Audio, Headset", "headset", Kind::Microphone),
            device("USB", "plain", Kind::Microphone),
        ];
        assert_eq!(chosen(&inputs, &["lapel", "usb audio, head"]).unwrap(), "headset");
        assert_eq!(chosen(&inputs, &["default", "USB Audio"]).unwrap(), "webcam");
        assert_eq!(chosen(&inputs, &["usb"]).unwrap(), "plain");
        assert_eq!(chosen(&inputs[1..], &["default"]).unwrap(), "webcam");
    }

    #[test]
    fn a_monitor_is_not_taken_as_the_default_or_by_a_part_of_its_name() {
        for names in
            [&[][..], &["default"], &["USB Audio, Headset"], &["Monitor"], &[""], &["lapel", "default"]]
        {
            let error = chosen(&[monitor()], names).unwrap_err();
            assert!(error.contains("what this computer plays"), "{names:?}: {error}");
        }
    }

    #[test]
    fn a_monitor_is_taken_when_it_is_named_as_one() {
        for name in
            ["alsa_output.usb.monitor", "usb.monitor", "monitor of usb", "Monitor of USB Audio, Headset"]
        {
            assert_eq!(chosen(&[monitor()], &[name]).unwrap(), monitor().id);
        }
    }

    #[test]
    fn a_bluetooth_headset_is_used_only_when_it_is_named() {
        let inputs = [
            device("Buds", "bluez_input.0", Kind::Bluetooth),
            monitor(),
            device("Built-in", "built-in", Kind::Microphone),
            device("Webcam", "webcam", Kind::Microphone),
        ];
        assert_eq!(chosen(&inputs, &[]).unwrap(), "built-in");
        assert_eq!(chosen(&inputs, &["lapel", "default"]).unwrap(), "built-in");
        assert_eq!(chosen(&inputs, &["bud"]).unwrap(), "bluez_input.0");
        assert!(chosen(&inputs[..2], &[]).unwrap_err().contains("set device = \"Buds\""));

        let mut inventory =
            Inventory { inputs: inputs.to_vec(), default_input: Some(inputs[0].clone()), playback: None };
        inventory.prefer(&inputs[3]);
        assert_eq!(inventory.choose(&Choice::Microphone(Vec::new())).unwrap().id, "webcam");
    }

    #[test]
    fn a_loopback_driver_is_a_monitor_that_its_own_name_chooses() {
        assert!(is_loopback_driver("BlackHole 2ch") && !is_loopback_driver("MacBook Pro Microphone"));
        let inputs = [device("BlackHole 2ch", "BlackHole2ch_UID", Kind::Monitor)];
        assert!(chosen(&inputs, &[]).is_err() && chosen(&inputs, &["2ch"]).is_err());
        assert_eq!(chosen(&inputs, &["BlackHole"]).unwrap(), "BlackHole2ch_UID");
    }

    #[test]
    fn an_output_that_has_a_microphone_is_never_opened_for_what_it_plays() {
        let with =
            |kind| Inventory { playback: Some(device("Headset", "usb", kind)), ..Inventory::default() };
        assert!(with(Kind::Monitor).choose(&Choice::Playback).is_ok());
        assert!(
            with(Kind::Microphone).choose(&Choice::Playback).unwrap_err().0.contains("has a microphone too")
        );
    }

    #[test]
    fn an_input_that_may_be_a_monitor_needs_its_whole_name() {
        let inputs = [device("Default Audio Device", "default", Kind::Unknown)];
        assert!(chosen(&inputs, &[]).unwrap_err().contains("set device = \"default\""));
        assert!(chosen(&inputs, &["Audio"]).is_err());
        assert_eq!(chosen(&inputs, &["default"]).unwrap(), "default");
    }
}
