//! Deletes kept audio when it has grown too old, and sooner when the disk runs short of space.

use earmark_core::model::ids::AudioId;
use earmark_core::time::Millis;

use crate::library::Library;
use crate::library::audio::AudioFiles;
use crate::library::retention::Retention;
use crate::runtime::disk_space::DiskSpace;
use crate::runtime::error::Result;

const FILES_PER_STEP: u32 = 1000;

pub(crate) struct AudioExpiry {
    pub library: Library,
    pub files: AudioFiles,
    pub retention: Retention,
    pub disk: DiskSpace,
    pub max_age: Millis,
}

impl AudioExpiry {
    /// It only reads one row while there is nothing to delete, so it can run every second.
    pub fn run(&self) -> Result<()> {
        self.delete_oldest(self.retention.oldest_audio_kept(self.max_age), u64::MAX)?;
        let freed = self.delete_oldest(Millis::MAX, self.disk.shortfall_for_kept_audio()?)?;
        if freed > 0 {
            tracing::warn!("the disk is nearly full, so the oldest {freed} bytes of kept audio were deleted");
        }
        Ok(())
    }

    /// Deletes audio from before `time`, oldest first, until `wanted_bytes` are freed. Returns how many were.
    fn delete_oldest(&self, time: Millis, wanted_bytes: u64) -> Result<u64> {
        let mut freed = 0;
        while freed < wanted_bytes {
            let mut ids: Vec<AudioId> = Vec::new();
            for (id, bytes) in self.library.read(|store| store.oldest_audio(time, FILES_PER_STEP))? {
                if freed < wanted_bytes {
                    ids.push(id);
                    freed += u64::from(bytes);
                }
            }
            if ids.is_empty() {
                break;
            }
            let _free_space = self.library.store().use_reserve();
            self.files.delete(&ids)?;
        }
        Ok(freed)
    }
}
