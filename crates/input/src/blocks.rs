//! The JVM compresses a heap dump as many small gzip members, which can be unpacked in parallel.

use std::io::{self, Cursor, Read};

use flate2::bufread::GzDecoder;
use rayon::prelude::*;

/// How every member but the first begins.
const MEMBER: &[u8] = &[0x1f, 0x8b, 8, 0, 0, 0, 0, 0];
/// Far above the JVM's block size.
const LARGEST_BLOCK: u64 = 8 << 20;

pub(crate) struct Blocks<'a> {
    rest: &'a [u8],
    ready: std::collections::VecDeque<Cursor<Vec<u8>>>,
}

impl<'a> Blocks<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        bytes.get(10..)?.starts_with(b"HPROF BLOCKSIZE=").then(|| Self { rest: bytes, ready: Default::default() })
    }

    /// What looks like a member's start may be data, so only those count at which the member before ends.
    fn unpack_more(&mut self) -> io::Result<()> {
        let rest = self.rest;
        let later = memchr::memmem::find_iter(rest, MEMBER).filter(|&start| start > 0);
        let starts: Vec<_> = [0].into_iter().chain(later).take(8 * rayon::current_num_threads()).collect();
        let unpack = |&start: &usize| {
            let (mut decoder, mut block) =
                (GzDecoder::new(&rest[start..]).take(LARGEST_BLOCK), Vec::with_capacity(1 << 20));
            decoder.read_to_end(&mut block).map(|_| (block, decoder.into_inner().into_inner()))
        };
        for (&start, unpacked) in starts.iter().zip(starts.par_iter().map(unpack).collect::<Vec<_>>()) {
            match unpacked {
                _ if rest.len() - start != self.rest.len() => {}
                Ok((block, after)) => {
                    self.rest = after;
                    self.ready.push_back(Cursor::new(block));
                }
                Err(error) if self.ready.is_empty() => return Err(error),
                Err(_) => break,
            }
        }
        Ok(())
    }
}

impl Read for Blocks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.ready.front_mut().map(|block| block.read(buffer)).transpose()? {
                Some(0) if !buffer.is_empty() => drop(self.ready.pop_front()),
                Some(count) => return Ok(count),
                None if self.rest.is_empty() => return Ok(0),
                None => self.unpack_more()?,
            }
        }
    }
}
