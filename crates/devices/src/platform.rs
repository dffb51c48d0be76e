//! The platform's own audio interface, through cpal: Core Audio on macOS, and ALSA on Linux.

use std::sync::Arc;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{
    BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig, SupportedStreamConfig,
};
use earmark_core::ports::Fault;

use crate::choice::{Device, Inventory, Kind, is_loopback_driver};
#[cfg(target_os = "linux")]
use crate::linux::kind_of;
use crate::ring::{Format, RingWriter, Signals, ring};
use crate::sound_system::{BLOCKS_PER_SECOND, SoundSystem, Stream};

const IS_ALSA: bool = cfg!(target_os = "linux");
/// A Bluetooth headset takes a few seconds to switch its microphone on.
const OPEN_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Platform {
    host: cpal::Host,
    /// The devices of the last inventory.
    devices: Vec<cpal::Device>,
}

impl Platform {
    pub fn new() -> Self {
        Self { host: cpal::default_host(), devices: Vec::new() }
    }

    fn add(&mut self, device: cpal::Device) -> Device {
        let id = id_of(&device);
        // On macOS, `to_string` panics for a device that has just been unplugged.
        let name =
            device.description().map_or_else(|_| id.clone(), |description| description.name().to_owned());
        let kind = if is_loopback_driver(&name) { Kind::Monitor } else { kind_of(&id) };
        let described = Device { name, id, kind };
        self.devices.push(device);
        described
    }
}

impl SoundSystem for Platform {
    fn inventory(&mut self) -> Result<Inventory, Fault> {
        let inputs =
            self.host.input_devices().map_err(|error| Fault(format!("cannot list microphones: {error}")))?;
        let mut inventory = Inventory {
            inputs: inputs.map(|device| self.add(device)).collect(),
            default_input: self.host.default_input_device().map(|device| self.add(device)),
            playback: None,
        };
        // On Core Audio, cpal can record from an output that has no inputs. ALSA has nothing like that.
        if !IS_ALSA && let Some(output) = self.host.default_output_device() {
            let has_input = output.supports_input();
            let device = self.add(output);
            inventory.playback =
                Some(if has_input { device } else { Device { kind: Kind::Monitor, ..device } });
        }
        Ok(inventory)
    }

    /// Listing ALSA's devices opens each of them, and so leaves out the one that is in use.
    fn can_list_while_open(&self) -> bool {
        !IS_ALSA
    }

    fn open(self: Box<Self>, device: &Device) -> Result<Stream, String> {
        let device = self.devices.iter().find(|known| id_of(known) == device.id).ok_or("it is gone")?;
        open_device(device).map_err(|error| error.to_string())
    }
}

fn id_of(device: &cpal::Device) -> String {
    device.id().map(|id| id.id().to_owned()).unwrap_or_default()
}

#[cfg(not(target_os = "linux"))]
fn kind_of(_id: &str) -> Kind {
    Kind::Microphone
}

fn open_device(device: &cpal::Device) -> Result<Stream, cpal::Error> {
    // An output that is recorded from has no input configuration.
    let native =
        device.default_input_config().or_else(|error| device.default_output_config().map_err(|_| error))?;
    let block = BufferSize::Fixed(native.sample_rate() / BLOCKS_PER_SECOND);
    // Not every device can deliver blocks of that size.
    start_stream(device, &native, block).or_else(|_| start_stream(device, &native, BufferSize::Default))
}

fn start_stream(
    device: &cpal::Device,
    native: &SupportedStreamConfig,
    buffer_size: BufferSize,
) -> Result<Stream, cpal::Error> {
    let build = match native.sample_format() {
        SampleFormat::I8 => build_stream::<i8>,
        SampleFormat::I16 => build_stream::<i16>,
        SampleFormat::I24 => build_stream::<cpal::I24>,
        SampleFormat::I32 => build_stream::<i32>,
        SampleFormat::I64 => build_stream::<i64>,
        SampleFormat::U8 => build_stream::<u8>,
        SampleFormat::U16 => build_stream::<u16>,
        SampleFormat::U24 => build_stream::<cpal::U24>,
        SampleFormat::U32 => build_stream::<u32>,
        SampleFormat::U64 => build_stream::<u64>,
        SampleFormat::F64 => build_stream::<f64>,
        // For any other format, the system is asked to convert to floats.
        _ => build_stream::<f32>,
    };
    let (writer, reader) = ring(Format { sample_rate: native.sample_rate(), channels: native.channels() });
    let stream = build(device, StreamConfig { buffer_size, ..native.config() }, writer)?;
    stream.play()?;
    Ok(Stream { ring: reader, _guard: Box::new(stream) })
}

fn build_stream<T: SizedSample>(
    device: &cpal::Device,
    config: StreamConfig,
    mut ring: RingWriter,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let signals = Arc::clone(&ring.signals);
    let on_data = move |samples: &[T], _: &cpal::InputCallbackInfo| {
        ring.write(samples.iter().map(|sample| sample.to_sample()));
    };
    let on_error = move |error| report_error(&signals, &error);
    device.build_input_stream(config, on_data, on_error, Some(OPEN_TIMEOUT))
}

fn report_error(signals: &Signals, error: &cpal::Error) {
    match error.kind() {
        // After an overrun or a change of route the stream goes on, but some audio is missing from it.
        ErrorKind::Xrun | ErrorKind::DeviceChanged => signals.report_lost_audio(),
        // The stream works without real-time priority.
        ErrorKind::RealtimeDenied => {}
        _ => signals.report_failure(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overrun_in_the_driver_leaves_a_gap_and_the_stream_goes_on() {
        let (mut writer, mut reader) = ring(Format { sample_rate: 8, channels: 1 });
        writer.write([1.0].into_iter());
        report_error(&writer.signals, &ErrorKind::Xrun.into());
        writer.write([2.0].into_iter());
        let before_gap = reader.read().unwrap();
        assert!(before_gap.gap_follows && before_gap.samples == [1.0]);

        report_error(&writer.signals, &ErrorKind::RealtimeDenied.into());
        assert!(!reader.read().unwrap().gap_follows);
        report_error(&writer.signals, &ErrorKind::DeviceNotAvailable.into());
        assert!(reader.read().is_err());
    }
}
