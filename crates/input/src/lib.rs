//! The bytes of a user's file, whether it is plain, compressed or piped in.
//!
//! [`Input::open`] maps a plain file, and unpacks gzip, zstd, lz4, zip and tar, which it knows by their first bytes. A cut
//! stream gives what it holds and says so, one that unpacks beyond reason is refused, and a mapped file that shrinks
//! does not end the process.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("threads.txt.zst");
//! std::fs::write(&path, zstd::encode_all(&b"Full thread dump"[..], 1)?)?;
//! let input = jheft_input::Input::open(&path)?.remove(0);
//! assert_eq!(input.bytes(), b"Full thread dump");
//! assert!(input.loss().is_none() && input.stamp().is_some_and(|stamp| stamp.is_current()));
//! jheft_input::check_none_shrank()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocks;
mod folder;
#[cfg(unix)]
mod guard;
pub mod progress;
mod stamp;
mod stream;
mod trail;
mod unpack;

use std::fs::File;
use std::io;
use std::path::Path;

use memmap2::Mmap;

pub use crate::folder::files_in;
pub use crate::stamp::Stamp;
pub use crate::trail::Trail;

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
    /// Opens a file, or standard input for `-`. An archive gives one input for each file in it.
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

    /// Tells whether the file has changed since it was opened. A mapped file's bytes change with it, and those past a
    /// new end read as zeros, so what was worked out from them since is not to be trusted.
    pub fn stamp(&self) -> Option<&Stamp> {
        self.stamp.as_ref()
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_shrinks_reads_as_zeros_and_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, vec![7; 1 << 20]).unwrap();
        let input = Input::open(file.path()).unwrap().remove(0);
        assert!(input.stamp().unwrap().is_current() && check_none_shrank().is_ok());
        file.as_file().set_len(10).unwrap();
        assert_eq!(input.bytes().iter().map(|&byte| u32::from(byte)).sum::<u32>(), 70);
        assert!(!input.stamp().unwrap().is_current());
        drop(input);
        assert_eq!(check_none_shrank().unwrap_err().name, file.path().display().to_string());
    }
}
