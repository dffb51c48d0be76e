//! Decodes the omi pendant's Bluetooth notifications.
//!
//! A frame of audio is sent as one or more fragments. A notification has a 16-bit counter, the index of a
//! fragment in its frame, and that fragment's bytes.

use earmark_core::limits::MAX_OMI_FRAME_BYTES;
use earmark_core::ports::Fault;
use earmark_core::speech::audio::from_pcm16;
use symphonia::core::codecs::audio::well_known::CODEC_ID_PCM_MULAW;

use crate::convert::Converter;
use crate::opus::Opus;
use crate::pcm;

/// A notification whose counter is less than this far behind the latest is a repeat.
const REPEAT_WINDOW: u16 = 64;
/// After a longer jump of the counter, the pendant has restarted or was away. Only a clock can say for how long.
const MAX_LOST_NOTIFICATIONS: u16 = 1000;

enum Codec {
    Pcm16,
    MuLaw,
    Opus(Opus),
}

impl Codec {
    /// `None` if the frame is damaged.
    fn decode(&mut self, frame: &[u8]) -> Option<Vec<f32>> {
        match self {
            Self::Pcm16 => Some(from_pcm16(frame)),
            Self::MuLaw => pcm::decode(CODEC_ID_PCM_MULAW, frame).ok(),
            Self::Opus(opus) => opus.decode(frame).ok(),
        }
    }
}

/// The fragments of one frame that have arrived so far.
#[derive(Default)]
struct Frame {
    bytes: Vec<u8>,
    fragments: usize,
}

/// Joins fragments into frames, and decodes them. What was lost becomes silence of about its length.
pub struct Notifications {
    codec: Codec,
    converter: Converter,
    last_counter: Option<u16>,
    /// `None` when a fragment of the present frame is missing.
    frame: Option<Frame>,
    /// How many notifications since the last good frame gave no audio.
    lost_notifications: usize,
    fragments_of_last_frame: usize,
}

impl Notifications {
    /// `codec` is the number that the pendant reports.
    pub fn new(codec: u8) -> Result<Self, Fault> {
        let (codec, rate) = match codec {
            0 => (Codec::Pcm16, 16_000),
            1 => (Codec::Pcm16, 8000),
            10 => (Codec::MuLaw, 16_000),
            11 => (Codec::MuLaw, 8000),
            20 | 21 => (Codec::Opus(Opus::new()?), 16_000),
            other => return Err(Fault(format!("omi has no codec {other}; use 0, 1, 10, 11, 20 or 21"))),
        };
        Ok(Self {
            codec,
            converter: Converter::new(rate, 1)?,
            last_counter: None,
            frame: None,
            lost_notifications: 0,
            fragments_of_last_frame: 0,
        })
    }

    /// Returns the audio that `notification` completes. A frame is known to be whole once the next begins.
    pub fn push(&mut self, notification: &[u8]) -> Result<Vec<f32>, Fault> {
        let Some((&[counter_low, counter_high, index], fragment)) = notification.split_first_chunk() else {
            return Err(Fault("a notification has at least 3 bytes".to_owned()));
        };
        let counter = u16::from_le_bytes([counter_low, counter_high]);
        let missed = match self.last_counter {
            Some(last) if last.wrapping_sub(counter) < REPEAT_WINDOW => return Ok(Vec::new()),
            Some(last) => counter.wrapping_sub(last) - 1,
            None => 0,
        };
        self.last_counter = Some(counter);

        let mut audio = Vec::new();
        let continues_frame =
            missed == 0 && self.frame.as_ref().is_some_and(|frame| frame.fragments == usize::from(index));
        if !continues_frame {
            // If all that was missed are the first fragments of the new frame, the old frame lacks none.
            audio = self.end_frame(missed == u16::from(index));
            if missed <= MAX_LOST_NOTIFICATIONS {
                self.lost_notifications += usize::from(missed);
            }
            if index == 0 {
                self.frame = Some(Frame::default());
            }
        }
        match &mut self.frame {
            Some(frame) if frame.bytes.len() + fragment.len() > MAX_OMI_FRAME_BYTES => {
                return Err(Fault(format!(
                    "a frame is over the limit of {MAX_OMI_FRAME_BYTES} bytes; give each notification on its own"
                )));
            }
            Some(frame) => {
                frame.bytes.extend(fragment);
                frame.fragments += 1;
            }
            None => self.lost_notifications += 1,
        }
        Ok(audio)
    }

    /// Returns the audio that is still held. Nothing may be pushed afterwards.
    pub fn finish(&mut self) -> Vec<f32> {
        [self.end_frame(true), self.converter.finish()].concat()
    }

    /// Decodes the present frame, after silence for what was lost before it.
    ///
    /// A frame that may lack its end is used only if it has as many fragments as the one before.
    fn end_frame(&mut self, is_surely_whole: bool) -> Vec<f32> {
        let Some(frame) = self.frame.take() else { return Vec::new() };
        let is_usable = is_surely_whole || frame.fragments >= self.fragments_of_last_frame;
        let decoded = if is_usable { self.codec.decode(&frame.bytes) } else { None };
        let Some(samples) = decoded else {
            self.lost_notifications += frame.fragments;
            return Vec::new();
        };
        // Damaged notifications may follow each other without end, and the silence for them is held in memory.
        let lost_notifications = self.lost_notifications.min(2 * usize::from(MAX_LOST_NOTIFICATIONS));
        let silence = vec![0.0; lost_notifications * samples.len() / frame.fragments];
        self.lost_notifications = 0;
        self.fragments_of_last_frame = frame.fragments;
        self.converter.push(&[silence, samples].concat())
    }
}
