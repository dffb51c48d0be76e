//! The folder of kept audio, with one file for each row of the store's list.
//!
//! No transaction spans the two. A file is written inside the transaction that lists it, so a crash can only
//! leave a file that is not listed. Such files are deleted at each start, and after each deletion of lines.

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;

use earmark_core::model::ids::AudioId;
use earmark_core::ports::AudioCodec;
use earmark_core::speech::audio::samples_in;

use crate::library::handle::Library;
use crate::runtime::error::{Error, Result};
use crate::runtime::home::{PRIVATE_FOLDER, remove_if_present};

const EXTENSION: &str = ".opus";
/// A transaction deletes this many rows, which keeps it short and its log small.
const ROWS_PER_TRANSACTION: usize = 200;

#[derive(Clone)]
pub(crate) struct AudioFiles {
    pub library: Library,
    pub folder: PathBuf,
    pub codec: Arc<dyn AudioCodec>,
}

impl AudioFiles {
    /// Returns the samples, or an error if the file has gone or is damaged.
    pub fn read(&self, id: AudioId) -> Result<Vec<f32>> {
        let file = fs::read(self.path_of(id)).map_err(Error::io("read its file"))?;
        Ok(self.codec.decode(&file)?)
    }

    /// It must be called inside the transaction that lists `id`. If it fails, it leaves no file.
    pub(super) fn write(&self, id: AudioId, contents: &[u8]) -> Result<()> {
        let write = || {
            DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER).create(&self.folder)?;
            let mut file = File::create_new(self.path_of(id))?;
            file.write_all(contents)?;
            file.sync_data()
        };
        let outcome = write();
        if outcome.is_err() {
            remove_if_present(&self.path_of(id)).ok();
        }
        outcome.map_err(Error::io(format!("write in {}", self.folder.display())))
    }

    /// Deletes audio whose lines stay. The files go first, since on a full disk the store needs their space.
    pub fn delete(&self, ids: &[AudioId]) -> Result<()> {
        self.remove_files(ids)?;
        for some_ids in ids.chunks(ROWS_PER_TRANSACTION) {
            self.library.write(|store| store.delete_audio(some_ids))?;
        }
        Ok(())
    }

    /// Deletes the files that are not listed, and then the rows that have no file, as after restoring a backup.
    pub fn reconcile(&self) -> Result<()> {
        // The list is read first, so each of its files was written before the folder is read.
        let listed: HashSet<AudioId> = self.library.read(|store| store.audio_ids())?.into_iter().collect();
        let present = self.present().map_err(Error::io(format!("read {}", self.folder.display())))?;

        let mut unlisted = Vec::new();
        if !present.is_subset(&listed) {
            // Only a writer waits for the transaction that may be about to list one of these files.
            self.library.store().write(|store| -> Result<()> {
                for &id in present.difference(&listed) {
                    if !store.has_audio(id)? {
                        unlisted.push(id);
                    }
                }
                Ok(())
            })?;
        }
        self.remove_files(&unlisted)?;
        self.delete(&Vec::from_iter(listed.difference(&present).copied()))
    }

    /// Makes silent the parts that the store lists for that. Audio that cannot be written again is deleted instead.
    pub fn mute_requested_parts(&self) -> Result<()> {
        while let Some(id) = self.library.read(|store| store.next_audio_to_mute())? {
            match self.write_muted_copy(id) {
                Ok(true) => self.remove_files(&[id])?,
                Ok(false) => {}
                Err(_) => self.delete(&[id])?,
            }
        }
        Ok(())
    }

    /// The copy gets a new id, so a crash leaves one of the two files listed. Returns whether it was written.
    fn write_muted_copy(&self, id: AudioId) -> Result<bool> {
        let parts = self.library.read(|store| store.parts_to_mute(id))?;
        let mut audio = self.read(id)?;
        for part in &parts {
            let [start, end] =
                [part.start, part.end].map(|time| samples_in(time.max(0) as usize).min(audio.len()));
            audio[start..end].fill(0.0);
        }
        let contents = self.codec.encode(&audio)?;
        self.library.write(|store| {
            // Another line beside it may have been forgotten meanwhile, or another scrub may have done the work.
            if parts.is_empty() || store.parts_to_mute(id)? != parts {
                return Ok(false);
            }
            self.write(store.replace_with_muted_audio(id, contents.len())?, &contents)?;
            Ok(true)
        })
    }

    fn remove_files(&self, ids: &[AudioId]) -> Result<()> {
        let removed = ids.iter().try_for_each(|&id| remove_if_present(&self.path_of(id)));
        removed.map_err(Error::io(format!("delete audio in {}", self.folder.display())))
    }

    /// The ids of the files in the folder. A file with any other name is not Earmark's, and is left alone.
    fn present(&self) -> io::Result<HashSet<AudioId>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(HashSet::new()),
            entries => entries?,
        };
        let mut ids = HashSet::new();
        for entry in entries {
            ids.extend(entry?.file_name().to_str().and_then(id_in));
        }
        Ok(ids)
    }

    fn path_of(&self, id: AudioId) -> PathBuf {
        self.folder.join(name_of(id))
    }
}

fn name_of(id: AudioId) -> String {
    format!("{:016x}{EXTENSION}", id.0)
}

fn id_in(file_name: &str) -> Option<AudioId> {
    let id = AudioId(u64::from_str_radix(file_name.strip_suffix(EXTENSION)?, 16).ok()?.cast_signed());
    if name_of(id) == file_name { Some(id) } else { None }
}
