//! An open device.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, Device, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig};
use earmark_audio::{Converter, READ_INTERVAL};
use earmark_core::ports::{AudioSource, Delivery, Fault};
use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use crate::choice::{Choice, host, id_of, is_bare_alsa};

/// How long the reading thread may stall, on a slow disk say, before audio is lost.
const RING_SECONDS: usize = 20;
/// Left to itself, PulseAudio hands over two seconds at a time.
const CALLBACKS_PER_SECOND: u32 = 10;
/// Reads between two looks at whether another device should be heard: about 2 s.
const READS_PER_LOOK: u32 = 20;
const OPEN_TIMEOUT: Duration = Duration::from_secs(5);

/// What the audio callbacks have to tell the reader.
#[derive(Default)]
struct Signals {
    overflowed: AtomicBool,
    failure: OnceLock<String>,
}

/// The chosen device, at whatever rate, sample format and channel count it has. It follows a change of default.
pub struct Input {
    choice: Choice,
    name: String,
    id: String,
    is_on_bare_alsa: bool,
    reads: u32,
    ring: HeapCons<f32>,
    signals: Arc<Signals>,
    converter: Converter,
    _stream: cpal::Stream,
}

impl Input {
    pub fn open(choice: Choice) -> Result<Self, Fault> {
        let host = host();
        let device = choice.find(&host)?;
        let name = device.to_string();
        let failed = |error: cpal::Error| Fault(format!("cannot open \"{name}\": {error}"));
        let native =
            device.default_input_config().or_else(|error| device.default_output_config().map_err(|_| error));
        let native = native.map_err(failed)?;
        let converter = Converter::new(native.sample_rate(), native.channels())
            .map_err(|fault| Fault(format!("cannot use \"{name}\": {fault}")))?;

        let start = |buffer_size| {
            let config = StreamConfig { buffer_size, ..native.config() };
            let capacity = RING_SECONDS * config.sample_rate as usize * usize::from(config.channels);
            let (producer, ring) = HeapRb::new(capacity).split();
            let signals = Arc::new(Signals::default());
            let stream =
                build_stream(&device, config, native.sample_format(), producer, Arc::clone(&signals))?;
            stream.play()?;
            Ok((stream, ring, signals))
        };
        let (stream, ring, signals) = start(BufferSize::Fixed(native.sample_rate() / CALLBACKS_PER_SECOND))
            .or_else(|_: cpal::Error| start(BufferSize::Default))
            .map_err(failed)?;
        let (id, is_on_bare_alsa) = (id_of(&device), is_bare_alsa(&host));
        Ok(Self { choice, name, id, is_on_bare_alsa, reads: 0, ring, signals, converter, _stream: stream })
    }

    fn take(&mut self) -> Result<Delivery, Fault> {
        let gap_follows = self.signals.overflowed.load(Ordering::Acquire);
        let mut interleaved = vec![0.0; self.ring.occupied_len()];
        self.ring.pop_slice(&mut interleaved);
        if gap_follows {
            tracing::warn!("audio was lost: it could not be saved as fast as it came");
            self.signals.overflowed.store(false, Ordering::Release);
        }
        match self.signals.failure.get() {
            Some(cause) if interleaved.is_empty() => Err(Fault(format!("lost \"{}\": {cause}", self.name))),
            _ => Ok(Delivery { samples: self.converter.push(&interleaved), gap_follows }),
        }
    }

    fn is_superseded(&self) -> bool {
        let host = host();
        // Listing ALSA's devices opens each of them, and leaves out the one in use.
        if self.is_on_bare_alsa {
            return !is_bare_alsa(&host);
        }
        !self.choice.find(&host).is_ok_and(|device| id_of(&device) == self.id)
    }
}

impl AudioSource for Input {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn may_be_silent(&self) -> bool {
        self.choice == Choice::Playback
    }

    fn read(&mut self) -> Result<Delivery, Fault> {
        std::thread::sleep(READ_INTERVAL);
        self.reads += 1;
        if self.reads.is_multiple_of(READS_PER_LOOK) && self.is_superseded() {
            let last = self.take()?;
            *self = Self::open(self.choice.clone())?;
            return Ok(Delivery { gap_follows: true, ..last });
        }
        self.take()
    }
}

fn build_stream(
    device: &Device,
    config: StreamConfig,
    format: SampleFormat,
    ring: HeapProd<f32>,
    signals: Arc<Signals>,
) -> Result<cpal::Stream, cpal::Error> {
    let build = match format {
        SampleFormat::I8 => build_typed::<i8>,
        SampleFormat::I16 => build_typed::<i16>,
        SampleFormat::I24 => build_typed::<cpal::I24>,
        SampleFormat::I32 => build_typed::<i32>,
        SampleFormat::I64 => build_typed::<i64>,
        SampleFormat::U8 => build_typed::<u8>,
        SampleFormat::U16 => build_typed::<u16>,
        SampleFormat::U24 => build_typed::<cpal::U24>,
        SampleFormat::U32 => build_typed::<u32>,
        SampleFormat::U64 => build_typed::<u64>,
        SampleFormat::F64 => build_typed::<f64>,
        // For any other format the sound server is asked to convert.
        _ => build_typed::<f32>,
    };
    build(device, config, ring, signals)
}

fn build_typed<T: SizedSample>(
    device: &Device,
    config: StreamConfig,
    mut ring: HeapProd<f32>,
    signals: Arc<Signals>,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let failures = Arc::clone(&signals);
    // This runs on the audio thread, so it only copies. After an overflow it drops everything
    // until the reader has caught up, which leaves one gap at a known place.
    let on_data = move |samples: &[T], _: &cpal::InputCallbackInfo| {
        if signals.overflowed.load(Ordering::Acquire) || ring.vacant_len() < samples.len() {
            signals.overflowed.store(true, Ordering::Release);
        } else {
            ring.push_iter(samples.iter().map(|sample| to_float(*sample)));
        }
    };
    let on_error = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            failures.failure.get_or_init(|| error.to_string());
        }
    };
    device.build_input_stream(config, on_data, on_error, Some(OPEN_TIMEOUT))
}

fn to_float<T: SizedSample>(sample: T) -> f32
where
    f32: FromSample<T>,
{
    let value: f32 = sample.to_sample();
    // PulseAudio leaves the top byte of a 24-bit sample zero, so a negative one reads as 1 to 2.
    if T::FORMAT == SampleFormat::I24 && value >= 1.0 { value - 2.0 } else { value }
}
