//! Compressed recordings, through symphonia and libopus.

use std::fs::File;
use std::path::Path;

use earmark_core::time::{Millis, rfc3339};
use jiff::tz::TimeZone;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::StandardTag;
use symphonia::core::packet::Packet;

use super::{Block, Cause, Decoder, Opened, mp4};

const CONVERT: &str = "convert it with `ffmpeg -i FILE out.flac`";
/// Samples handed on at a time, at least. A packet may hold only a hundred.
const BLOCK_SAMPLES: usize = 1 << 15;

struct Track {
    format: Box<dyn FormatReader>,
    id: u32,
    decoder: Box<dyn AudioDecoder>,
    /// A block that was decoded, but has another shape than the one before.
    held: Option<Block>,
    /// The shape and length of the last packet that could be decoded.
    last: Option<((u32, u16), usize)>,
}

pub(super) fn open(path: &Path) -> Result<Opened, Cause> {
    let mut track = Track::open(path)?;
    let created = mp4::created(&File::open(path)?).map(|time| rfc3339(time, &TimeZone::UTC));
    Ok(Opened {
        duration: Track::open(path)?.measure()?,
        recorded_at: track.tagged_time().or(created),
        decoder: Box::new(track),
    })
}

fn first_track(format: &dyn FormatReader) -> Result<(u32, Box<dyn AudioDecoder>), Cause> {
    let track = format.default_track(TrackType::Audio).ok_or("it has no audio track")?;
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<symphonia_adapter_libopus::OpusDecoder>();
    let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
    let decoder = codecs.make_audio_decoder(parameters.ok_or("it has no audio track")?, &Default::default());
    Ok((track.id, decoder.map_err(|error| format!("its codec cannot be read ({error}); {CONVERT}"))?))
}

impl Track {
    fn open(path: &Path) -> Result<Self, Cause> {
        let source = MediaSourceStream::new(Box::new(File::open(path)?), Default::default());
        let probed = symphonia::default::get_probe().probe(
            &Default::default(),
            source,
            Default::default(),
            Default::default(),
        );
        let format = probed.map_err(|error| {
            format!("it is not WAV, FLAC, MP3, M4A, Ogg, Opus or WebM, or its header is damaged ({error}); {CONVERT}")
        })?;
        let (id, decoder) = first_track(&*format)?;
        Ok(Self { format, id, decoder, held: None, last: None })
    }

    /// `None` at the end, or where the file was cut off.
    fn next_packet(&mut self) -> Result<Option<Packet>, Cause> {
        loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.id => {}
                Err(Error::ResetRequired) => (self.id, self.decoder) = first_track(&*self.format)?,
                Err(Error::IoError(error)) if error.raw_os_error().is_none() => return Ok(None),
                Err(error) => return Err(format!("it is damaged ({error}); {CONVERT}").into()),
                Ok(packet) => return Ok(packet),
            }
        }
    }

    /// By its packets, since a browser's or a streamed file's header has no length.
    fn measure(mut self) -> Result<Millis, Cause> {
        let base = self.format.default_track(TrackType::Audio).and_then(|track| track.time_base);
        let base = base.ok_or("it has no time base")?;
        let mut length = 0;
        while let Some(packet) = self.next_packet()? {
            let start = base.calc_time_saturating(packet.pts).as_millis();
            length = length.max(start + base.calc_duration_saturating(packet.dur).as_millis());
        }
        Ok(Millis::try_from(length)?)
    }

    fn tagged_time(&mut self) -> Option<String> {
        let mut metadata = self.format.metadata();
        let revision = metadata.skip_to_latest()?;
        let tracks = revision.per_track.iter().flat_map(|track| &track.metadata.tags);
        let times = revision.media.tags.iter().chain(tracks).filter_map(|tag| match &tag.std {
            Some(StandardTag::RecordingDate(text) | StandardTag::RecordingTime(text)) => {
                Some(text.to_string())
            }
            _ if tag.raw.key.eq_ignore_ascii_case("creation_time") => Some(tag.raw.value.to_string()),
            _ => None,
        });
        // A bare year is no use.
        times.max_by_key(String::len).filter(|text| text.len() > "2026-03-05".len())
    }

    fn decode_packet(&mut self) -> Result<Option<Block>, Cause> {
        let mut failure = None;
        while let Some(packet) = self.next_packet()? {
            match (self.decoder.decode(&packet), self.last) {
                (Ok(decoded), _) => {
                    let shape = (decoded.spec().rate(), u16::try_from(decoded.spec().channels().count())?);
                    let mut samples = Vec::new();
                    decoded.copy_to_vec_interleaved(&mut samples);
                    self.last = Some((shape, samples.len()));
                    return Ok(Some((shape, samples)));
                }
                // Silence in a damaged packet's place keeps the times of what follows.
                (Err(_), Some((shape, length))) => return Ok(Some((shape, vec![0.0; length]))),
                (Err(error), None) => failure = Some(error),
            }
        }
        failure
            .map_or(Ok(None), |error| Err(format!("none of it can be decoded ({error}); {CONVERT}").into()))
    }
}

impl Decoder for Track {
    fn next_block(&mut self) -> Result<Option<Block>, Cause> {
        let mut block = self.held.take();
        while block.as_ref().is_none_or(|(_, samples)| samples.len() < BLOCK_SAMPLES) {
            match (&mut block, self.decode_packet()?) {
                (Some((shape, samples)), Some((next, more))) if *shape == next => samples.extend(more),
                (None, first @ Some(_)) => block = first,
                (_, other) => {
                    self.held = other;
                    break;
                }
            }
        }
        Ok(block)
    }
}
