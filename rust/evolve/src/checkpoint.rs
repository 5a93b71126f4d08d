//! The container for every stored run, and the file that a run is saved to as it goes. See `docs/formats.md`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

const MAGIC: &[u8; 8] = b"PARSIMON";
/// The magic, the kind, the version and the body's length. These and the checksum stay put in every version.
const HEADER: usize = 8 + KIND + 4 + 8;
const KIND: usize = 12;
const CHECKSUM: usize = 4;

/// The least time between two saves.
const INTERVAL: Duration = Duration::from_secs(1);
/// A run works this many times as long as a save took before it saves again.
const PATIENCE: u32 = 10;
const DRAFT: &str = ".parsimon-draft";

/// Each message follows a subject such as "cannot resume from run.ckpt: ".
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not a run that parsimon stored")]
    Foreign,
    #[error("it is damaged: its end is missing")]
    Truncated,
    #[error("it is damaged")]
    Corrupt,
    #[error("it holds a {found} run, not a {wanted} run")]
    OtherKind { found: String, wanted: &'static str },
    #[error("a newer version of parsimon wrote it: it has format {found}, and this version reads format {known}")]
    Newer { found: u32, known: u32 },
    #[error("an older version of parsimon wrote it: it has format {found}, and this version reads format {known}")]
    Older { found: u32, known: u32 },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What a container holds.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// At most 12 bytes.
    pub kind: &'static str,
    /// Raise it whenever the layout or the meaning of the body changes.
    pub version: u32,
}

impl Format {
    pub fn encode(self, value: &impl Serialize) -> Vec<u8> {
        self.seal(&postcard::to_stdvec(value).expect("a stored run is plain data"))
    }

    /// Puts the header before `body`, and the checksum after it.
    pub fn seal(self, body: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(HEADER + body.len() + CHECKSUM);
        bytes.extend(MAGIC.iter().chain(format!("{:KIND$}", self.kind).as_bytes()));
        bytes.extend(self.version.to_le_bytes().into_iter().chain((body.len() as u64).to_le_bytes()));
        bytes.extend_from_slice(body);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// A checksum proves only that the bytes are as they were written, so the caller still checks the value.
    pub fn decode<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, Error> {
        match postcard::take_from_bytes(self.body(bytes)?) {
            Ok((value, [])) => Ok(value),
            _ => Err(Error::Corrupt),
        }
    }

    /// The first fields of the body alone.
    pub fn decode_start<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, Error> {
        postcard::from_bytes(self.body(bytes)?).map_err(|_| Error::Corrupt)
    }

    fn body(self, bytes: &[u8]) -> Result<&[u8], Error> {
        let (kind, found) = read_header(bytes, bytes.len() as u64)?;
        let (covered, checksum) = bytes.split_at(bytes.len() - CHECKSUM);
        if crc32fast::hash(covered).to_le_bytes() != checksum {
            return Err(Error::Corrupt);
        }
        match self.version {
            _ if kind != self.kind.as_bytes() => {
                Err(Error::OtherKind { found: kind.escape_ascii().to_string(), wanted: self.kind })
            }
            known if found > known => Err(Error::Newer { found, known }),
            known if found < known => Err(Error::Older { found, known }),
            _ => Ok(&covered[HEADER..]),
        }
    }
}

/// The kind and the version of a container that opens with `start` and has `size` bytes in all.
fn read_header(start: &[u8], size: u64) -> Result<(&[u8], u32), Error> {
    if start.iter().zip(MAGIC).any(|(found, wanted)| found != wanted) {
        return Err(Error::Foreign);
    }
    let fields = || {
        let (kind, rest) = start.get(MAGIC.len()..)?.split_first_chunk::<KIND>()?;
        let (version, rest) = rest.split_first_chunk()?;
        let (length, room) = (u64::from_le_bytes(*rest.first_chunk()?), size.checked_sub((HEADER + CHECKSUM) as u64)?);
        (length <= room).then_some((kind.trim_ascii_end(), u32::from_le_bytes(*version), length == room))
    };
    let (kind, version, is_whole) = fields().ok_or(Error::Truncated)?;
    is_whole.then_some((kind, version)).ok_or(Error::Corrupt)
}

/// The file that one run is saved to, and the time at which it next should be.
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    /// `None` until the first save.
    due: Option<Instant>,
}

impl Checkpoint {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        // A link is followed, and a later change of the working directory makes no difference.
        Self { path: path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or(path), due: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The bytes for [`Format::decode`], or `None` if there is no file yet. Reads only the head of a foreign file.
    pub fn load(&self) -> Result<Option<Vec<u8>>, Error> {
        let size = match fs::metadata(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(error.into()),
            Ok(metadata) if metadata.is_file() => metadata.len(),
            Ok(_) => return Err(Error::Foreign),
        };
        let (mut file, mut bytes) = (File::open(&self.path)?, Vec::new());
        (&file).take(HEADER as u64).read_to_end(&mut bytes)?;
        read_header(&bytes, size)?;
        file.read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    /// True at first, so that a path that cannot be written is found out early; then about once a second.
    pub fn is_due(&self) -> bool {
        self.due.is_none_or(|due| Instant::now() >= due)
    }

    /// Replaces the file with what `encode` makes. Whatever happens, the file is either the old one or the new one.
    pub fn save(&mut self, encode: impl FnOnce() -> Vec<u8>) -> io::Result<()> {
        let start = Instant::now();
        let (folder, name) = self.path.parent().zip(self.path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        let mut prefix = OsString::from(".");
        prefix.extend([name, DRAFT.as_ref()]);
        if self.due.is_none() {
            remove_drafts(folder, prefix.as_encoded_bytes());
        }
        let mut draft = tempfile::Builder::new().prefix(&prefix).make_in(folder, |path| File::create_new(path))?;
        if let Ok(earlier) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        draft.write_all(&encode())?;
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        // Makes the new name last through a power cut, on the systems that can open a folder.
        _ = File::open(folder).and_then(|folder| folder.sync_all());
        self.due = Some(Instant::now() + INTERVAL.max(PATIENCE * start.elapsed()));
        Ok(())
    }
}

/// Clears away what a process that was killed in the middle of a save left behind.
fn remove_drafts(folder: &Path, prefix: &[u8]) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix) {
            _ = fs::remove_file(entry.path());
        }
    }
}
