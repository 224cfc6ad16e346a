//! The bytes of a user's file, whether it is plain, compressed or piped in.
//!
//! [`Input::open`] maps a plain file, and unpacks gzip, zip, zstd and lz4, which it knows by their first bytes. A cut
//! stream gives what it holds and says so, one that unpacks beyond reason is refused, and a mapped file that shrinks
//! does not end the process.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("threads.txt.zst");
//! std::fs::write(&path, zstd::encode_all(&b"Full thread dump"[..], 1)?)?;
//! let input = jheft_input::Input::open(&path)?.remove(0);
//! assert_eq!(input.bytes(), b"Full thread dump");
//! assert!(input.loss().is_none() && !input.has_changed());
//! jheft_input::check_none_shrank()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocks;
#[cfg(unix)]
mod guard;
pub mod progress;
mod stamp;
mod unpack;

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::Mmap;
use tempfile::{SpooledData, SpooledTempFile};

pub use crate::stamp::Stamp;

/// Streams longer than this go to an unnamed temporary file, so that memory does not follow their size.
const LARGEST_IN_MEMORY: usize = 32 << 20;
/// So do all, once this much has been kept in memory, so that it does not follow their number either.
const MOST_IN_MEMORY: usize = 128 << 20;
static IN_MEMORY: AtomicUsize = AtomicUsize::new(0);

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
    stamp: Option<Stamp>,
}

enum Storage {
    Mapped {
        // Windows lets nobody shorten a mapped file.
        #[cfg(unix)]
        _guard: guard::Guard,
        map: Mmap,
    },
    Owned(Vec<u8>),
}

impl Input {
    /// Opens a file, or standard input for `-`. A zip archive gives one input for each file in it.
    pub fn open(path: &Path) -> Result<Vec<Self>, Error> {
        let piped = path == Path::new("-");
        let name = if piped { "stdin".to_owned() } else { path.display().to_string() };
        let stamp = if piped { None } else { Stamp::of(path) };
        let opened =
            if piped { Self::from_stream(&name, io::stdin().lock(), u64::MAX) } else { Self::from_file(&name, path) };
        let inputs = opened.and_then(unpack::unpack).map_err(|cause| Error { name, cause })?;
        Ok(inputs.into_iter().map(|input| Self { stamp: stamp.clone(), ..input }).collect())
    }

    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.to_owned(), storage: Storage::Owned(bytes), loss: None, stamp: None }
    }

    /// The same file, with its content translated.
    pub fn with_bytes(self, bytes: Vec<u8>) -> Self {
        let spooled = Self::from_stream(&self.name, &bytes[..], u64::MAX);
        Self { storage: spooled.map_or(Storage::Owned(bytes), |spooled| spooled.storage), ..self }
    }

    fn from_file(name: &str, path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Self::from_stream(name, file, u64::MAX);
        }
        Ok(Self { name: name.to_owned(), storage: map(name, &file)?, loss: None, stamp: None })
    }

    /// Keeps what came before a read error, since a cut archive still holds evidence.
    fn from_stream(name: &str, stream: impl Read, limit: u64) -> io::Result<Self> {
        let mut source = UntilError { stream, error: None }.take(limit);
        let mut spool =
            SpooledTempFile::new(MOST_IN_MEMORY.saturating_sub(IN_MEMORY.load(Relaxed)).min(LARGEST_IN_MEMORY));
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
            SpooledData::InMemory(bytes) => {
                IN_MEMORY.fetch_add(length as usize, Relaxed);
                Storage::Owned(bytes.into_inner())
            }
            SpooledData::OnDisk(file) => map(name, &file)?,
        };
        Ok(Self { name: name.to_owned(), storage, loss, stamp: None })
    }

    /// The name to use in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.storage {
            Storage::Mapped { map, .. } => map,
            Storage::Owned(bytes) => bytes,
        }
    }

    /// Why the content is incomplete, if it is.
    pub fn loss(&self) -> Option<&str> {
        self.loss.as_deref()
    }

    /// Whether the file has been written to, replaced or removed since it was opened. A mapped file's bytes change with
    /// it, and those past a new end read as zeros, so what was worked out from them since is not to be trusted.
    pub fn has_changed(&self) -> bool {
        self.stamp.as_ref().is_some_and(|stamp| !stamp.is_current())
    }

    /// Tells the same as [`Self::has_changed`], and outlives the input.
    pub fn stamp(&self) -> Option<&Stamp> {
        self.stamp.as_ref()
    }

    /// For a reader that moves forward from `start`.
    pub fn trail(&self, start: usize) -> Trail<'_> {
        Trail { input: self, unreleased: start..start }
    }

    /// Gives the pages of `range` back to the system. They stay readable.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn release(&self, range: Range<usize>) {
        #[cfg(unix)]
        if let Storage::Mapped { map, .. } = &self.storage {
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
        if offset < self.unreleased.end {
            // The reader begins another pass.
            self.input.release(std::mem::replace(&mut self.unreleased, offset..offset));
        }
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

#[cfg_attr(not(unix), expect(unused_variables))]
fn map(name: &str, file: &File) -> io::Result<Storage> {
    // SAFETY: readers check every bound, so a file that another process rewrites gives only wrong bytes. Of one that it
    // shortens, the guard gives zeros.
    let map = unsafe { Mmap::map(file) }?;
    Ok(Storage::Mapped {
        #[cfg(unix)]
        _guard: guard::Guard::new(name, &map)?,
        map,
    })
}

/// Fails if any file was cut short under its reader, which then read zeros. Ask before giving out a result.
pub fn check_none_shrank() -> Result<(), Error> {
    #[cfg(unix)]
    if let Some(name) = guard::first_that_shrank() {
        return Err(Error { name, cause: io::Error::other("the file shrank while it was being read") });
    }
    Ok(())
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

/// The files in a folder and the folders below it, in the order of their names. A folder below that cannot be listed
/// stands for itself, so that opening it tells why.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut entries = fs::read_dir(folder)
        .and_then(|entries| entries.collect::<io::Result<Vec<_>>>())
        .map_err(|cause| Error { name: folder.display().to_string(), cause })?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        // The entry's own type, so that a link to a folder cannot lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_in(&entry.path()).unwrap_or_else(|_| vec![entry.path()]));
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(files)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_shrinks_reads_as_zeros_and_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, vec![7; 1 << 20]).unwrap();
        let input = Input::open(file.path()).unwrap().remove(0);
        assert!(!input.has_changed() && check_none_shrank().is_ok());
        file.as_file().set_len(10).unwrap();
        assert_eq!(input.bytes().iter().map(|&byte| u32::from(byte)).sum::<u32>(), 70);
        assert!(input.has_changed());
        drop(input);
        assert_eq!(check_none_shrank().unwrap_err().name, file.path().display().to_string());
    }
}
