//! Content that cannot be mapped where it is: a pipe, or what a decoder gives.

use std::io::{self, Read};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tempfile::{SpooledData, SpooledTempFile};

use crate::{Input, Storage, map};

/// Streams longer than this go to an unnamed temporary file, so that memory does not follow their size.
const LARGEST_IN_MEMORY: usize = 32 << 20;
/// So do all, once this much has been kept in memory, so that it does not follow their number either.
const MOST_IN_MEMORY: usize = 128 << 20;
static IN_MEMORY: AtomicUsize = AtomicUsize::new(0);

impl Input {
    /// Keeps what came before a read error, since a cut archive still holds evidence.
    pub(crate) fn from_stream(name: &str, stream: impl Read, limit: u64) -> io::Result<Self> {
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
