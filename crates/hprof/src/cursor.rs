/// Bytes that are not what the format requires there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("at byte {offset}: expected {expected}")]
pub struct Malformed {
    pub offset: usize,
    pub expected: &'static str,
}

/// A position in a file, whose bytes end where the enclosing record does. Numbers are big-endian.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub position: usize,
    pub id_size: usize,
}

#[inline(always)]
pub(crate) fn number(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d, e, f, g, h] => u64::from_be_bytes([a, b, c, d, e, f, g, h]),
        [a, b, c, d] => u32::from_be_bytes([a, b, c, d]).into(),
        _ => bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)),
    }
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let taken = self.bytes.get(self.position..self.position.checked_add(length)?)?;
        self.position += length;
        Some(taken)
    }

    #[inline(always)]
    pub fn number(&mut self, size: usize) -> Option<u64> {
        self.take(size).map(number)
    }

    #[inline(always)]
    pub fn u32(&mut self) -> Option<u32> {
        Some(self.number(4)? as u32)
    }

    #[inline(always)]
    pub fn id(&mut self) -> Option<u64> {
        self.number(self.id_size)
    }
}
