//! Finds the samples in a WAV file, for symphonia to decode.
//!
//! The WAV readers of hound and symphonia refuse RF64 and big-endian files, believe a header that was never
//! finished, and skip the time of recording. So the chunks are read here.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Take};
use std::ops::Range;

use earmark_core::time::{Millis, SECOND};
use symphonia::core::codecs::audio::{AudioCodecId, well_known as codecs};

use super::decoder::{Block, Cause, Decoder, Layout, Metadata, OpenedFile, OpenedTrack};
use crate::convert::Converter;
use crate::pcm;

/// No real file has more chunks. The limit ends the search in a damaged one.
const MAX_CHUNKS: usize = 256;
/// A chunk starts with its name and its size, of four bytes each.
const CHUNK_HEADER_BYTES: usize = 8;
/// The file starts like a chunk, and then has `WAVE`.
const FILE_HEADER_BYTES: u64 = 12;
/// All that is needed from any chunk but the samples is this near to its start.
const CHUNK_PREFIX_BYTES: u64 = 512;
/// How much is decoded at a time.
const BLOCK_BYTES: u64 = 1 << 16;
/// Where the `bext` chunk of a broadcast WAV file has its date and its time.
const BEXT_DATE: Range<usize> = 320..330;
const BEXT_TIME: Range<usize> = 330..338;

// The codes by which the `fmt ` chunk says how samples are written.
const INTEGER_CODE: u16 = 1;
const FLOAT_CODE: u16 = 3;
const A_LAW_CODE: u16 = 6;
const MU_LAW_CODE: u16 = 7;
/// This one says that the chunk is longer, and has the real code further on.
const EXTENSIBLE_CODE: u16 = 0xfffe;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// The number in `field` of `bytes`. It is zero where `bytes` is too short.
    fn number(self, bytes: &[u8], field: Range<usize>) -> u64 {
        let digits = bytes.get(field).unwrap_or_default().iter();
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self {
            Self::Big => digits.fold(0, append),
            Self::Little => digits.rev().fold(0, append),
        }
    }
}

/// How one sample is written.
pub(super) struct Coding {
    codec: AudioCodecId,
    /// The bytes of the sample that the codec takes, counted from the least significant.
    bytes: Range<usize>,
}

/// What the `fmt ` chunk says.
pub(super) struct Format {
    code: u16,
    is_extensible: bool,
    layout: Layout,
    /// The size of one sample of every channel.
    frame_bytes: u64,
    bits_per_sample: u64,
}

impl Format {
    /// `None` if the chunk is too short.
    fn parse(chunk: &[u8], order: ByteOrder) -> Option<Self> {
        if chunk.len() < 16 {
            return None;
        }
        let field = |bytes| order.number(chunk, bytes);
        let is_extensible = field(0..2) as u16 == EXTENSIBLE_CODE;
        Some(Self {
            code: if is_extensible { field(24..28) as u16 } else { field(0..2) as u16 },
            is_extensible,
            layout: Layout { rate: field(4..8) as u32, channels: field(2..4) as u16 },
            frame_bytes: field(12..14),
            bits_per_sample: field(14..16),
        })
    }

    fn sample_bytes(&self) -> u64 {
        self.frame_bytes / u64::from(self.layout.channels)
    }

    /// How each sample is written. `None` if the samples are compressed.
    pub fn coding(&self) -> Result<Option<Coding>, Cause> {
        let Self { layout: Layout { rate, channels }, frame_bytes, bits_per_sample: bits, .. } = *self;
        Converter::check_layout(rate, channels)?;
        if ![INTEGER_CODE, FLOAT_CODE, A_LAW_CODE, MU_LAW_CODE].contains(&self.code) {
            return Ok(None);
        }
        let inconsistent =
            || format!("its header puts {channels} channels of {bits} bits in {frame_bytes} bytes");
        if !frame_bytes.is_multiple_of(channels.into()) || bits > self.sample_bytes() * 8 {
            return Err(inconsistent().into());
        }
        let width = self.sample_bytes() as usize;
        let (codec, bytes) = match (self.code, width) {
            (INTEGER_CODE, 1) => (codecs::CODEC_ID_PCM_U8, 0..1),
            (INTEGER_CODE, 2) => (codecs::CODEC_ID_PCM_S16LE, 0..2),
            // Only the plain header puts 24 bits at the low end of four bytes, as ALSA does.
            (INTEGER_CODE, 4) if bits == 24 && !self.is_extensible => (codecs::CODEC_ID_PCM_S24LE, 0..3),
            (INTEGER_CODE, 3) => (codecs::CODEC_ID_PCM_S24LE, 0..3),
            (INTEGER_CODE, 4..=8) => (codecs::CODEC_ID_PCM_S32LE, width - 4..width),
            (FLOAT_CODE, 4) => (codecs::CODEC_ID_PCM_F32LE, 0..4),
            (FLOAT_CODE, 8) => (codecs::CODEC_ID_PCM_F64LE, 0..8),
            (A_LAW_CODE, 1) => (codecs::CODEC_ID_PCM_ALAW, 0..1),
            (MU_LAW_CODE, 1) => (codecs::CODEC_ID_PCM_MULAW, 0..1),
            _ => return Err(inconsistent().into()),
        };
        Ok(Some(Coding { codec, bytes }))
    }
}

/// All of a WAV file but its samples.
pub(super) struct Header {
    order: ByteOrder,
    pub format: Format,
    /// Where in the file the samples are.
    data: Range<u64>,
    pub recorded_at: Option<String>,
}

impl Header {
    /// `None` if it is not a WAV file.
    pub fn read(file: &mut File) -> Result<Option<Self>, Cause> {
        let opening = read_at(file, 0, FILE_HEADER_BYTES)?;
        let order = match opening.get(..4) {
            _ if !opening.ends_with(b"WAVE") => return Ok(None),
            Some(b"RIFF" | b"RF64" | b"BW64") => ByteOrder::Little,
            Some(b"RIFX") => ByteOrder::Big,
            _ => return Ok(None),
        };
        let declared_end = order.number(&opening, 4..8) + CHUNK_HEADER_BYTES as u64;
        let (mut format, mut data, mut recorded_at) = (None, None, None);
        // RF64 gives the size of its samples in a chunk of its own, because that size may not fit in 32 bits.
        let mut long_data_size = None;
        let mut position = FILE_HEADER_BYTES;
        for _ in 0..MAX_CHUNKS {
            let chunk = read_at(file, position, CHUNK_PREFIX_BYTES)?;
            let Some((chunk_header, rest)) = chunk.split_at_checked(CHUNK_HEADER_BYTES) else { break };
            let mut size = order.number(chunk_header, 4..8);
            let body = &rest[..rest.len().min(size as usize)];
            let text = String::from_utf8_lossy;
            position += CHUNK_HEADER_BYTES as u64;
            match &chunk_header[..4] {
                b"fmt " => format = Format::parse(body, order),
                b"ds64" => long_data_size = Some(order.number(body, 8..16)),
                b"bext" if body.len() >= BEXT_TIME.end && body[BEXT_DATE.start] != 0 => {
                    recorded_at = Some(format!("{} {}", text(&body[BEXT_DATE]), text(&body[BEXT_TIME])));
                }
                b"ICRD" if recorded_at.is_none() => {
                    recorded_at = Some(text(body).trim_end_matches('\0').to_owned());
                }
                // A list's chunks follow its type, and are read like any others.
                b"LIST" if body.starts_with(b"INFO") => size = b"INFO".len() as u64,
                b"data" => {
                    size = true_data_size(file, position, long_data_size.unwrap_or(size), declared_end)?;
                    data = Some(position..position + size);
                }
                _ => {}
            }
            position += size.next_multiple_of(2);
        }
        match (format, data) {
            (Some(format), Some(data)) => Ok(Some(Self { order, format, data, recorded_at })),
            _ => Err("it ends before its WAV header does".into()),
        }
    }

    pub fn open(self, mut file: File, coding: Coding) -> Result<OpenedFile, Cause> {
        let Self { order, format, data, recorded_at } = self;
        let data_bytes = data.end - data.start;
        let frames = (data_bytes / format.frame_bytes) as i64;
        let duration: Millis = frames * SECOND / i64::from(format.layout.rate);
        file.seek(SeekFrom::Start(data.start))?;
        let decoder = SampleReader { data: file.take(data_bytes), order, format, coding };
        let metadata = Metadata { recorded_at, ..Metadata::default() };
        Ok(OpenedFile {
            tracks: vec![OpenedTrack::without_delay(decoder)],
            tracks_left_out: 0,
            duration,
            metadata,
        })
    }
}

/// The size of the samples that begin at `start`.
///
/// A recorder that lost power or wrote to a pipe declares a size that is too small, or none. That shows when
/// the header expects nothing after the samples, and what follows them is not the name of a chunk or a tag.
fn true_data_size(file: &mut File, start: u64, declared_size: u64, declared_end: u64) -> io::Result<u64> {
    /// An ID3 tag, which some programs append, has only three letters.
    const NAME_BYTES: u64 = 3;
    let rest_of_file = file.metadata()?.len() - start;
    let size = declared_size.min(rest_of_file);
    let following = read_at(file, (start + size).next_multiple_of(2), NAME_BYTES)?;
    let expects_nothing_more = size == 0 || start + size >= declared_end;
    let samples_follow =
        following.len() as u64 == NAME_BYTES && !following.iter().all(u8::is_ascii_alphanumeric);
    Ok(if expects_nothing_more && samples_follow { rest_of_file } else { size })
}

fn read_at(file: &mut File, position: u64, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(position))?;
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

struct SampleReader {
    data: Take<File>,
    order: ByteOrder,
    format: Format,
    coding: Coding,
}

impl Decoder for SampleReader {
    fn next_block(&mut self) -> Result<Option<Block>, Cause> {
        let mut bytes = Vec::new();
        let whole_frames = BLOCK_BYTES.next_multiple_of(self.format.frame_bytes);
        (&mut self.data).take(whole_frames).read_to_end(&mut bytes)?;
        let mut coded = Vec::new();
        for sample in bytes.chunks_exact_mut(self.format.sample_bytes() as usize) {
            if self.order == ByteOrder::Big {
                sample.reverse();
            }
            coded.extend_from_slice(&sample[self.coding.bytes.clone()]);
        }
        if coded.is_empty() {
            return Ok(None);
        }
        Ok(Some(Block { layout: self.format.layout, samples: pcm::decode(self.coding.codec, &coded)? }))
    }
}
