//! A file that appears only once it is complete.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that is being written. Until it is finished, any earlier file at its path stays as it was.
pub enum WholeFile {
    Staged {
        temporary: NamedTempFile,
        destination: PathBuf,
    },
    /// A pipe or a device must be written to, and cannot be replaced.
    Direct(File),
}

impl WholeFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) || path.starts_with("/dev") {
            return File::create(path).map(Self::Direct);
        }
        // If the path is a symbolic link, the file behind it is replaced, and the link stays.
        let destination = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let temporary = NamedTempFile::new_in(destination.with_file_name(""))?;
        Ok(Self::Staged { temporary, destination })
    }

    pub fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(bytes)?;
        file.finish()
    }

    /// Writes a file that belongs to another program. Its permissions stay, and a copy of what it held is
    /// kept beside it.
    pub fn save_keeping_a_copy(path: &Path, text: &str) -> io::Result<()> {
        let Ok(existing) = path.metadata() else {
            fs::create_dir_all(path.with_file_name(""))?;
            return Self::save(path, text.as_bytes());
        };
        let old_contents = fs::read(path)?;
        if old_contents != text.as_bytes() {
            Self::save(&path.with_added_extension("before-earmark"), &old_contents)?;
            Self::save(path, text.as_bytes())?;
        }
        fs::set_permissions(path, existing.permissions())
    }

    pub fn finish(self) -> io::Result<()> {
        if let Self::Staged { temporary, destination } = self {
            temporary.as_file().sync_all()?;
            temporary.persist(destination)?;
        }
        Ok(())
    }
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Staged { temporary, .. } => temporary.as_file_mut().write(bytes),
            Self::Direct(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
