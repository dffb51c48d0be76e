//! Uncompressed WAV. Neither hound nor symphonia reads RF64, big-endian files, or a header that was never finished.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Take};
use std::ops::Range;

use earmark_core::time::{Millis, SECOND};

use super::{Block, Cause, Decoder, Opened};
use crate::Converter;
use crate::pcm::Coding;

/// Enough for any real file, and an end to a damaged one.
const MAX_CHUNKS: usize = 256;
/// All that is needed of a chunk is this near its start.
const CHUNK_HEAD_BYTES: u64 = 512;
const BLOCK_BYTES: u64 = 1 << 16;
/// Where a broadcast WAV's `bext` chunk has its date and time.
const BEXT_DATE: Range<usize> = 320..330;
const BEXT_TIME: Range<usize> = 330..338;
const EXTENSIBLE: u64 = 0xfffe;

pub(super) struct Header {
    is_big_endian: bool,
    /// The `fmt ` chunk.
    format: Vec<u8>,
    data: Range<u64>,
    pub recorded_at: Option<String>,
}

fn read_at(file: &mut File, position: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(position))?;
    file.take(most).read_to_end(&mut bytes).map(|_| bytes)
}

impl Header {
    /// `None` if it is no WAV file.
    pub fn read(file: &mut File) -> Result<Option<Self>, Cause> {
        let opening = read_at(file, 0, 12)?;
        if !matches!(opening.get(..4), Some(b"RIFF" | b"RIFX" | b"RF64" | b"BW64"))
            || !opening.ends_with(b"WAVE")
        {
            return Ok(None);
        }
        let is_big_endian = opening.starts_with(b"RIFX");
        let mut header = Self { is_big_endian, format: Vec::new(), data: 0..0, recorded_at: None };
        let length = file.metadata()?.len();
        let promised_end = header.number(&opening, 4..8) + 8;
        let (mut position, mut long_size) = (opening.len() as u64, None);
        for _ in 0..MAX_CHUNKS {
            let chunk = read_at(file, position, CHUNK_HEAD_BYTES)?;
            let Some((head, rest)) = chunk.split_at_checked(8) else { break };
            let mut size = header.number(head, 4..8);
            let body = &rest[..rest.len().min(size as usize)];
            let text = String::from_utf8_lossy;
            position += 8;
            match &head[..4] {
                b"fmt " => header.format = body.to_vec(),
                b"ds64" => long_size = Some(header.number(body, 8..16)),
                b"bext" if body.len() >= BEXT_TIME.end && body[BEXT_DATE.start] != 0 => {
                    header.recorded_at =
                        Some(format!("{} {}", text(&body[BEXT_DATE]), text(&body[BEXT_TIME])));
                }
                b"ICRD" => _ = header.recorded_at.get_or_insert(text(body).trim_end_matches('\0').to_owned()),
                // A list's chunks follow its type, and are read like any others.
                b"LIST" if body.starts_with(b"INFO") => size = 4,
                b"data" => {
                    size = long_size.unwrap_or(size).min(length - position);
                    // A recorder that lost power or wrote to a pipe leaves a size that is too small, or none.
                    let follows = read_at(file, (position + size).next_multiple_of(2), 3)?;
                    let is_last = size == 0 || position + size >= promised_end;
                    if is_last && follows.len() == 3 && !follows.iter().all(u8::is_ascii_alphanumeric) {
                        size = length - position;
                    }
                    header.data = position..position + size;
                }
                _ => {}
            }
            position += size.next_multiple_of(2);
        }
        if header.format.len() < 16 || header.data.start == 0 {
            return Err("it ends before its WAV header does".into());
        }
        Ok(Some(header))
    }

    /// Zero where `bytes` is too short.
    fn number(&self, bytes: &[u8], field: Range<usize>) -> u64 {
        let digits = bytes.get(field).unwrap_or_default().iter();
        let add = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.is_big_endian { digits.fold(0, add) } else { digits.rev().fold(0, add) }
    }

    fn field(&self, field: Range<usize>) -> u64 {
        self.number(&self.format, field)
    }

    fn shape(&self) -> (u32, u16) {
        (self.field(4..8) as u32, self.field(2..4) as u16)
    }

    fn frame_bytes(&self) -> u64 {
        self.field(12..14)
    }

    /// `None` if the samples are compressed.
    pub fn coding(&self) -> Result<Option<Coding>, Cause> {
        let (rate, channels) = self.shape();
        Converter::new(rate, channels)?;
        let (width, bits) = (self.frame_bytes() / u64::from(channels), self.field(14..16));
        let tag = if self.field(0..2) == EXTENSIBLE { self.field(24..28) & 0xffff } else { self.field(0..2) };
        let is_consistent = width * u64::from(channels) == self.frame_bytes() && bits <= width * 8;
        Ok(Some(match (tag, width) {
            (1, 1) if is_consistent => Coding::Unsigned,
            // Only the plain header puts 24 bits at the low end of four bytes, as ALSA does.
            (1, 4) if is_consistent && bits == 24 && self.field(0..2) != EXTENSIBLE => Coding::Low24,
            (1, 2..=8) if is_consistent => Coding::Signed,
            (3, 4 | 8) if is_consistent => Coding::Float,
            (6, 1) if is_consistent => Coding::ALaw,
            (7, 1) if is_consistent => Coding::MuLaw,
            (1 | 3 | 6 | 7, _) => {
                let bytes = self.frame_bytes();
                return Err(
                    format!("its header puts {channels} channels of {bits} bits in {bytes} bytes").into()
                );
            }
            _ => return Ok(None),
        }))
    }

    pub fn open(self, mut file: File, coding: Coding) -> Result<Opened, Cause> {
        let bytes = self.data.end - self.data.start;
        file.seek(SeekFrom::Start(self.data.start))?;
        Ok(Opened {
            duration: (bytes / self.frame_bytes()) as Millis * SECOND / Millis::from(self.shape().0),
            recorded_at: self.recorded_at.clone(),
            decoder: Box::new(Samples { data: file.take(bytes), header: self, coding }),
        })
    }
}

struct Samples {
    header: Header,
    coding: Coding,
    data: Take<File>,
}

impl Decoder for Samples {
    fn next_block(&mut self) -> Result<Option<Block>, Cause> {
        let (shape, frame_bytes) = (self.header.shape(), self.header.frame_bytes());
        let mut bytes = Vec::new();
        (&mut self.data).take(BLOCK_BYTES.next_multiple_of(frame_bytes)).read_to_end(&mut bytes)?;
        let decode = |sample: &mut [u8]| {
            if self.header.is_big_endian {
                sample.reverse();
            }
            self.coding.decode(sample)
        };
        let samples: Vec<f32> =
            bytes.chunks_exact_mut(frame_bytes as usize / usize::from(shape.1)).map(decode).collect();
        Ok((!samples.is_empty()).then_some((shape, samples)))
    }
}
