//! A whole home as one ZIP file: the database, the kept audio, the settings, and the list of imported files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use earmark_daemon::Home;
use tempfile::TempDir;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// The first entry. It holds the version of this layout.
const VERSION_ENTRY: &str = "earmark-home-version";
const VERSION: &str = "1";
const DATABASE: &str = "earmark.db";
const AUDIO: &str = "audio";

pub struct HomeWriter<W: Write>(ZipWriter<StreamWriter<W>>);

impl<W: Write> HomeWriter<W> {
    /// What is written to the result becomes the database.
    pub fn new(file: W) -> Result<Self> {
        let mut writer = Self(ZipWriter::new_stream(file));
        writer.start(VERSION_ENTRY)?;
        writer.0.write_all(VERSION.as_bytes())?;
        writer.start(DATABASE)?;
        Ok(writer)
    }

    pub fn database(&mut self) -> &mut impl Write {
        &mut self.0
    }

    /// Adds the other files of `home`.
    pub fn finish(mut self, home: &Home) -> Result<()> {
        for name in own_files(home.path())? {
            // Kept audio may expire meanwhile.
            let mut file = match File::open(home.path().join(&name)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                opened => opened.with_context(|| format!("cannot read {}", name.display()))?,
            };
            self.start(&name.to_string_lossy())?;
            io::copy(&mut file, &mut self.0)?;
        }
        self.0.finish()?;
        Ok(())
    }

    fn start(&mut self, name: &str) -> Result<()> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        Ok(self.0.start_file(name, options.large_file(true).unix_permissions(0o600))?)
    }
}

/// An archive whose files lie in a temporary folder of the home.
pub struct Unpacked(TempDir);

impl Unpacked {
    /// Returns `None` if `path` is no ZIP file. Every checksum is checked before the home is changed.
    pub fn from(path: &Path, home: &Home) -> Result<Option<Self>> {
        let mut start = [0; 2];
        if !path.is_file() || File::open(path)?.read_exact(&mut start).is_err() || start != *b"PK" {
            return Ok(None);
        }
        let mut archive = ZipArchive::new(File::open(path)?).context("it is damaged, or cut short")?;
        let version =
            io::read_to_string(archive.by_name(VERSION_ENTRY).context("it is not a copy of a home")?)?;
        if version != VERSION {
            bail!("a later Earmark has written it; upgrade this one");
        }
        let folder = TempDir::new_in(home.path())?;
        archive.extract(folder.path()).context("it is damaged, or the disk is full")?;
        fs::remove_file(folder.path().join(VERSION_ENTRY))?;
        Ok(Some(Self(folder)))
    }

    pub fn database(&self) -> PathBuf {
        self.0.path().join(DATABASE)
    }

    /// Moves all but the database into `home`.
    pub fn move_into(self, home: &Home) -> Result<()> {
        for name in own_files(self.0.path())? {
            let destination = home.path().join(&name);
            fs::create_dir_all(destination.with_file_name(""))?;
            fs::rename(self.0.path().join(name), destination)?;
        }
        Ok(())
    }
}

/// The paths of the kept audio, and of all files at the top but the databases. That includes keys for TLS.
fn own_files(home: &Path) -> Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for folder in ["", AUDIO].map(Path::new).into_iter().filter(|folder| home.join(folder).exists()) {
        for entry in fs::read_dir(home.join(folder))? {
            let entry = entry?;
            let is_database = [DATABASE, "spool."]
                .iter()
                .any(|start| entry.file_name().to_string_lossy().starts_with(start));
            if entry.path().is_file() && !is_database {
                names.push(folder.join(entry.file_name()));
            }
        }
    }
    Ok(names)
}
