//! A client's stream of messages, as an iterator for a thread that may block.

use earmark_api::{EnrollRequest, ImportAudioRequest, ImportRecordsRequest};
use earmark_core::message;
use earmark_core::speech::audio::from_pcm16;
use tokio::runtime::Handle;
use tonic::{Code, Streaming};

use super::limits::StallGuard;
use crate::runtime::error::{Error, Result};

pub(super) struct Piece {
    bytes: Vec<u8>,
    is_last: bool,
}

/// A message that carries a piece of an upload.
pub(super) trait UploadMessage {
    fn take_piece(&mut self) -> Piece;
}

impl UploadMessage for EnrollRequest {
    fn take_piece(&mut self) -> Piece {
        Piece { bytes: std::mem::take(&mut self.audio), is_last: self.last }
    }
}

impl UploadMessage for ImportAudioRequest {
    fn take_piece(&mut self) -> Piece {
        Piece { bytes: std::mem::take(&mut self.audio), is_last: self.last }
    }
}

impl UploadMessage for ImportRecordsRequest {
    fn take_piece(&mut self) -> Piece {
        Piece { bytes: std::mem::take(&mut self.data), is_last: self.last }
    }
}

/// The bytes of an upload, piece by piece.
///
/// A stream that ends without a last message gives an error, so that a client that died is not taken for a
/// short file.
pub(super) struct Upload<T> {
    messages: Streaming<T>,
    stall_guard: StallGuard,
    first_piece: Option<Piece>,
    has_ended: bool,
}

/// Waits for the first message, which has the call's options, and returns it with the upload.
pub(super) fn receive<T: UploadMessage>(
    mut messages: Streaming<T>,
    stall_guard: StallGuard,
) -> Result<(T, Upload<T>)> {
    let mut first = next_message(&mut messages, &stall_guard)?;
    let first_piece = Some(first.take_piece());
    Ok((first, Upload { messages, stall_guard, first_piece, has_ended: false }))
}

fn next_message<T>(messages: &mut Streaming<T>, stall_guard: &StallGuard) -> Result<T> {
    match Handle::current().block_on(stall_guard.wait_for(messages.message()))? {
        Ok(Some(message)) => Ok(message),
        // This is how tonic reports a message that is too large.
        Err(status) if status.code() == Code::OutOfRange => Err(Error::invalid(status.message())),
        Ok(None) | Err(_) => Err(Error::Interrupted),
    }
}

impl<T: UploadMessage> Iterator for Upload<T> {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let piece = match self.first_piece.take() {
            Some(piece) => Ok(piece),
            None => {
                next_message(&mut self.messages, &self.stall_guard).map(|mut message| message.take_piece())
            }
        };
        self.has_ended = !matches!(piece, Ok(Piece { is_last: false, .. }));
        Some(piece.map(|piece| piece.bytes))
    }
}

impl<T: UploadMessage> Upload<T> {
    pub fn into_samples(self) -> impl Iterator<Item = Result<Vec<f32>>> {
        self.map(|bytes| samples(&bytes?))
    }
}

pub(super) fn samples(bytes: &[u8]) -> Result<Vec<f32>> {
    if !bytes.len().is_multiple_of(2) {
        return Err(Error::invalid(message!(
            "[audio] has an odd number of bytes; send whole 16-bit samples"
        )));
    }
    Ok(from_pcm16(bytes))
}
