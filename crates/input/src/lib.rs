//! The bytes of a user's file, whether it is plain, compressed or piped in.
//!
//! ```
//! let input = jheft_input::Input::from_bytes("note", b"hello".to_vec());
//! assert_eq!(input.bytes(), b"hello");
//! ```

mod blocks;
pub mod progress;
mod unpack;

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use tempfile::{SpooledData, SpooledTempFile};

/// Streams longer than this go to an unnamed temporary file, so that memory does not follow their size.
const LARGEST_IN_MEMORY: usize = 32 << 20;

const HUGE_PAGE: usize = 2 << 20;

/// A file that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {cause}")]
pub struct Error {
    pub name: String,
    pub cause: io::Error,
}

/// One file's content, decompressed.
pub struct Input {
    name: String,
    storage: Storage,
    loss: Option<String>,
}

enum Storage {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

impl Input {
    /// Opens a file, or standard input for `-`. A zip archive gives one input for each file in it.
    pub fn open(path: &Path) -> Result<Vec<Self>, Error> {
        let piped = path == Path::new("-");
        let name = if piped { "stdin".to_owned() } else { path.display().to_string() };
        let opened =
            if piped { Self::from_stream(&name, io::stdin().lock(), u64::MAX) } else { Self::from_file(&name, path) };
        opened.and_then(unpack::unpack).map_err(|cause| Error { name, cause })
    }

    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.to_owned(), storage: Storage::Owned(bytes), loss: None }
    }

    fn from_file(name: &str, path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Self::from_stream(name, file, u64::MAX);
        }
        Ok(Self { name: name.to_owned(), storage: map(&file)?, loss: None })
    }

    /// Keeps what came before a read error, since a cut archive still holds evidence.
    fn from_stream(name: &str, stream: impl Read, limit: u64) -> io::Result<Self> {
        let mut source = UntilError { stream, error: None }.take(limit);
        let mut spool = SpooledTempFile::new(LARGEST_IN_MEMORY);
        let length = io::copy(&mut io::BufReader::with_capacity(1 << 18, &mut source), &mut spool)?;
        if length == limit {
            return Err(io::Error::other(format!(
                "it unpacks to over {limit} bytes; unpack it first if that is right"
            )));
        }
        let loss = match source.into_inner().error {
            Some(error) if length == 0 => return Err(error),
            error => error.map(|error| format!("unpacking stopped after {length} bytes ({error})")),
        };
        let storage = match spool.into_inner() {
            SpooledData::InMemory(bytes) => Storage::Owned(bytes.into_inner()),
            SpooledData::OnDisk(file) => map(&file)?,
        };
        Ok(Self { name: name.to_owned(), storage, loss })
    }

    /// The name to use in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.storage {
            Storage::Mapped(map) => map,
            Storage::Owned(bytes) => bytes,
        }
    }

    /// Why the content is incomplete, if it is.
    pub fn loss(&self) -> Option<&str> {
        self.loss.as_deref()
    }

    /// For a reader that moves forward from `start`.
    pub fn trail(&self, start: usize) -> Trail<'_> {
        Trail { input: self, unreleased: start..start }
    }

    /// Gives the pages of `range` back to the system. They stay readable.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn release(&self, range: Range<usize>) {
        #[cfg(unix)]
        if let Storage::Mapped(map) = &self.storage {
            // The system maps whole huge pages, so what is touched at an edge brings in its neighbours.
            let range = range.start / HUGE_PAGE * HUGE_PAGE..range.end.next_multiple_of(HUGE_PAGE).min(map.len());
            // SAFETY: the mapping is read-only and backed by a file, so dropped pages come back unchanged.
            let _ = unsafe { map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len()) };
        }
    }
}

/// Releases the pages behind a reader, now and then and when it is dropped.
pub struct Trail<'a> {
    input: &'a Input,
    unreleased: Range<usize>,
}

impl Trail<'_> {
    #[inline]
    pub fn up_to(&mut self, offset: usize) {
        self.unreleased.end = offset;
        if self.unreleased.len() > 4 * HUGE_PAGE {
            self.input.release(std::mem::replace(&mut self.unreleased, offset..offset));
        }
    }
}

impl Drop for Trail<'_> {
    fn drop(&mut self) {
        self.input.release(self.unreleased.clone());
    }
}

fn map(file: &File) -> io::Result<Storage> {
    // SAFETY: readers check every bound, so a file that another process rewrites gives only wrong bytes. One that it
    // shortens ends this process with SIGBUS.
    unsafe { Mmap::map(file) }.map(Storage::Mapped)
}

/// Ends the stream at its first error, which it keeps.
struct UntilError<R> {
    stream: R,
    error: Option<io::Error>,
}

impl<R: Read> Read for UntilError<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.stream.read(buffer) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                self.error = Some(error);
                Ok(0)
            }
            result => result,
        }
    }
}

/// The files in a folder and the folders below it, in the order of their names.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut entries = fs::read_dir(folder)
        .and_then(|entries| entries.collect::<io::Result<Vec<_>>>())
        .map_err(|cause| Error { name: folder.display().to_string(), cause })?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        // The entry's own type, so that a link to a folder cannot lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_in(&entry.path())?);
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(files)
}
