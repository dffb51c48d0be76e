//! Reads a recording a piece at a time, whatever its name says.

mod container;
mod mp4;
mod wav;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use earmark_core::ports::Fault;
use earmark_core::time::Millis;

use crate::Converter;

/// Why a file cannot be read, as a clause.
type Cause = Box<dyn std::error::Error>;

/// Interleaved samples, with their rate and channel count.
type Block = ((u32, u16), Vec<f32>);

trait Decoder: Send {
    fn next_block(&mut self) -> Result<Option<Block>, Cause>;
}

struct Opened {
    decoder: Box<dyn Decoder>,
    duration: Millis,
    recorded_at: Option<String>,
}

/// A recording, as pieces of mono audio at 16 kHz. A file that is cut off is read as far as it goes.
pub struct AudioFile {
    path: PathBuf,
    opened: Opened,
    converter: Option<((u32, u16), Converter)>,
    is_over: bool,
}

impl AudioFile {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let opened = guarded(path, || {
            let mut file = File::open(path)?;
            if !file.metadata()?.is_file() {
                return Err("it is not a regular file".into());
            }
            let Some(header) = wav::Header::read(&mut file)? else { return container::open(path) };
            match header.coding()? {
                Some(coding) => header.open(file, coding),
                None => Ok(Opened { recorded_at: header.recorded_at, ..container::open(path)? }),
            }
        })?;
        Ok(Self { path: path.to_owned(), opened, converter: None, is_over: false })
    }

    pub fn duration(&self) -> Millis {
        self.opened.duration
    }

    /// When the file's metadata says that it was recorded, in whatever form its writer chose.
    pub fn recorded_at(&self) -> Option<String> {
        self.opened.recorded_at.clone()
    }

    fn read_piece(&mut self) -> Result<Vec<f32>, Cause> {
        let block = self.opened.decoder.next_block()?;
        // Files that were joined may change their rate midway.
        let is_over = |(shape, _): &mut _| block.as_ref().is_none_or(|(next, _)| next != shape);
        let mut piece =
            self.converter.take_if(is_over).map(|(_, mut last)| last.finish()).unwrap_or_default();
        let Some((shape, samples)) = block else { return Ok(piece) };
        let (_, converter) = match &mut self.converter {
            Some(current) => current,
            none => none.insert((shape, Converter::new(shape.0, shape.1)?)),
        };
        piece.extend(converter.push(&samples));
        Ok(piece)
    }
}

impl Iterator for AudioFile {
    type Item = Result<Vec<f32>, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_over {
            return None;
        }
        let piece = guarded(&self.path.clone(), || self.read_piece());
        self.is_over = piece.is_err() || self.converter.is_none();
        Some(piece)
    }
}

/// A decoder's panic on one damaged file must not end a whole folder's import.
fn guarded<T>(path: &Path, read: impl FnOnce() -> Result<T, Cause>) -> Result<T, Fault> {
    let outcome = catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err("it is damaged".into()));
    outcome.map_err(|cause| Fault(format!("cannot read {}: {cause}", path.display())))
}
