//! An open input, which follows the user's choice as devices come and go.

use earmark_audio::{Converter, READ_INTERVAL};
use earmark_core::ports::{AudioSource, Delivery, Fault};

use crate::choice::{Choice, Device, Listing};
use crate::platform::Platform;
use crate::silence::SilenceFiller;
use crate::sound_system::{SoundSystem, Stream};

/// After this many reads, which take about 2 s, Earmark checks whether it should hear another device.
const READS_PER_CHECK: u32 = 20;

/// The inputs that are present now, with the one that `choice` picks.
pub fn list(choice: &Choice) -> Result<Vec<Listing>, Fault> {
    Ok(connect()?.inventory()?.list(choice))
}

fn connect() -> Result<Box<dyn SoundSystem>, Fault> {
    #[cfg(target_os = "linux")]
    if let Some(server) = crate::linux::SoundServer::connect()? {
        return Ok(Box::new(server));
    }
    Ok(Box::new(Platform::new()))
}

/// The chosen device, at whatever rate, sample format and channel count it has.
pub struct Input {
    choice: Choice,
    device: Device,
    stream: Stream,
    converter: Converter,
    /// It is set for an input that delivers nothing during silence.
    silence_filler: Option<SilenceFiller>,
    reads_since_check: u32,
}

impl Input {
    pub fn open(choice: Choice) -> Result<Self, Fault> {
        let mut system = connect()?;
        let device = system.inventory()?.choose(&choice)?.clone();
        let name = &device.name;
        let stream =
            system.open(&device).map_err(|cause| Fault(format!("cannot open \"{name}\": {cause}")))?;
        let converter = Converter::new(stream.ring.format.sample_rate, stream.ring.format.channels)
            .map_err(|fault| Fault(format!("cannot use \"{name}\": {fault}")))?;
        let stops_in_silence = cfg!(target_os = "macos") && choice == Choice::Playback;
        let silence_filler = stops_in_silence.then(SilenceFiller::default);
        Ok(Self { choice, device, stream, converter, silence_filler, reads_since_check: 0 })
    }

    fn take_audio(&mut self) -> Result<Delivery, Fault> {
        let name = &self.device.name;
        let contents = self.stream.ring.read().map_err(|cause| Fault(format!("lost \"{name}\": {cause}")))?;
        if contents.gap_follows {
            tracing::warn!("some audio from \"{name}\" was lost, because it was not read in time");
        }
        let mut samples = self.converter.push(&contents.samples);
        if let Some(filler) = &mut self.silence_filler {
            samples = filler.fill(samples);
        }
        Ok(Delivery { samples, gap_follows: contents.gap_follows })
    }

    /// Whether the choice now means another device, or none. If that cannot be found out, the stream goes on.
    fn is_superseded(&self) -> bool {
        let Ok(mut system) = connect() else { return false };
        if !system.can_list_while_open() {
            return false;
        }
        let Ok(mut inventory) = system.inventory() else { return false };
        inventory.prefer(&self.device);
        !inventory.choose(&self.choice).is_ok_and(|device| device.id == self.device.id)
    }
}

impl AudioSource for Input {
    fn name(&self) -> String {
        self.device.name.clone()
    }

    fn read(&mut self) -> Result<Delivery, Fault> {
        std::thread::sleep(READ_INTERVAL);
        self.reads_since_check += 1;
        if self.reads_since_check < READS_PER_CHECK {
            return self.take_audio();
        }
        self.reads_since_check = 0;
        if !self.is_superseded() {
            return self.take_audio();
        }
        let last_samples = self.take_audio()?.samples;
        *self = Self::open(self.choice.clone())?;
        Ok(Delivery { samples: last_samples, gap_follows: true })
    }
}
