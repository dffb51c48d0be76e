//! Uncompressed samples.

use earmark_core::ports::Fault;
use earmark_core::speech::audio::from_pcm16;
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoder};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};
use symphonia::default::codecs::PcmDecoder;

use crate::convert::Converter;

/// Decodes whole samples that are written in `codec`, which is one of symphonia's PCM codecs.
pub(crate) fn decode(codec: AudioCodecId, bytes: &[u8]) -> symphonia::core::errors::Result<Vec<f32>> {
    // No sample depends on another, so the true rate and channels do not matter here.
    let mut parameters = AudioCodecParameters::new();
    parameters.for_codec(codec).with_sample_rate(1).with_channels(Channels::Discrete(1));
    let mut decoder = PcmDecoder::try_new(&parameters, &Default::default())?;
    let mut samples = Vec::new();
    decoder
        .decode(&Packet::new(0, Timestamp::ZERO, Duration::ZERO, bytes))?
        .copy_to_vec_interleaved(&mut samples);
    Ok(samples)
}

/// Bare 16-bit little-endian mono samples, in pieces that may split a sample.
pub struct RawPcm {
    converter: Converter,
    /// The first half of a sample whose second half is in the next piece.
    odd_byte: Option<u8>,
}

impl RawPcm {
    pub fn new(rate: u32) -> Result<Self, Fault> {
        Ok(Self { converter: Converter::new(rate, 1)?, odd_byte: None })
    }

    pub fn push(&mut self, bytes: &[u8]) -> Vec<f32> {
        let bytes = [self.odd_byte.take().as_slice(), bytes].concat();
        if bytes.len() % 2 == 1 {
            self.odd_byte = bytes.last().copied();
        }
        self.converter.push(&from_pcm16(&bytes))
    }

    pub fn finish(&mut self) -> Vec<f32> {
        self.converter.finish()
    }
}
