use std::borrow::Cow;

use crate::error::{Malformed, Parsed};
use crate::varints;

/// A position in a file. Its bytes end where the enclosing record does, so a wrong length cannot run past it.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    pub position: usize,
}

/// A string as it is stored.
pub(crate) enum Text<'a> {
    Null,
    Inline(Cow<'a, str>),
    Pooled(u64),
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    #[cold]
    pub fn expected(&self, expected: &'static str) -> Malformed {
        Malformed { offset: self.position, expected }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        let taken = self.rest().get(..length).ok_or_else(|| self.expected("more bytes in the record"))?;
        self.position += length;
        Ok(taken)
    }

    #[inline]
    pub fn byte(&mut self) -> Parsed<u8> {
        Ok(self.take(1)?[0])
    }

    /// A big-endian number of `length` bytes.
    #[inline]
    pub fn fixed(&mut self, length: usize) -> Parsed<u64> {
        Ok(self.take(length)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// Decodes without a branch on the length, which is unpredictable.
    #[inline(always)]
    pub fn varint(&mut self) -> Parsed<u64> {
        if let Some(word) = self.bytes.get(self.position..self.position + 8).and_then(<[u8]>::first_chunk) {
            let word = u64::from_le_bytes(*word);
            let ends = !word & 0x8080_8080_8080_8080;
            if ends != 0 {
                self.position += ends.trailing_zeros() as usize / 8 + 1;
                return Ok(varints::gather(word & (ends ^ (ends - 1))));
            }
        }
        self.short_varint()
    }

    /// Quicker than [`Self::varint`] where lengths repeat, as those of record sizes and type ids do.
    #[inline]
    pub fn short_varint(&mut self) -> Parsed<u64> {
        let mut number = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Ok(number | u64::from(self.byte()?) << 56)
    }

    /// A number of items, each of which takes at least a byte of what remains.
    #[inline]
    pub fn count(&mut self) -> Parsed<usize> {
        let start = *self;
        let count = self.short_varint()? as u32 as usize;
        if count > self.rest().len() {
            return Err(start.expected("a count that fits in the record"));
        }
        Ok(count)
    }

    #[inline]
    pub fn skip_varints(&mut self, count: usize) -> Parsed<()> {
        self.position = varints::skip(self.bytes, self.position, count)
            .ok_or_else(|| self.expected("more numbers in the record"))?;
        Ok(())
    }

    pub fn text(&mut self) -> Parsed<Text<'a>> {
        let start = *self;
        Ok(Text::Inline(match self.byte()? {
            0 => return Ok(Text::Null),
            1 => "".into(),
            2 => return self.varint().map(Text::Pooled),
            3 => java_utf8(self.counted_bytes()?),
            4 => {
                let count = self.count()?;
                match str::from_utf8(&self.rest()[..count]) {
                    Ok(text) if text.is_ascii() => {
                        self.position += count;
                        text.into()
                    }
                    _ => {
                        let units = (0..count).map(|_| self.short_varint().map(|unit| unit as u16));
                        String::from_utf16_lossy(&units.collect::<Parsed<Vec<_>>>()?).into()
                    }
                }
            }
            5 => self.counted_bytes()?.iter().map(|&byte| char::from(byte)).collect(),
            _ => return Err(start.expected("a string encoding")),
        }))
    }

    #[inline]
    pub fn skip_text(&mut self) -> Parsed<()> {
        let start = *self;
        match self.byte()? {
            0 | 1 => Ok(()),
            2 => self.skip_varints(1),
            3 | 5 => self.counted_bytes().map(drop),
            4 => self.count().and_then(|count| self.skip_varints(count)),
            _ => Err(start.expected("a string encoding")),
        }
    }

    #[inline]
    fn counted_bytes(&mut self) -> Parsed<&'a [u8]> {
        let count = self.count()?;
        self.take(count)
    }
}

/// The JVM writes its own names in modified UTF-8, where a character beyond U+FFFF is two three-byte surrogates.
pub(crate) fn java_utf8(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => cesu8::from_java_cesu8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn encode(mut number: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        while number >= 0x80 && bytes.len() < 8 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
        bytes
    }

    fn text(bytes: &[u8]) -> String {
        let Ok(Text::Inline(text)) = Cursor::new(bytes, 0).text() else { panic!("not inline text") };
        text.into_owned()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn varints_of_every_length_decode(number: u64, shift in 0..64u32, after: Vec<u8>) {
            let encoded = encode(number >> shift);
            let bytes = [&encoded[..], &after].concat();
            let mut cursor = Cursor::new(&bytes, 0);
            prop_assert_eq!(cursor.varint(), Ok(number >> shift));
            prop_assert_eq!(cursor.position, encoded.len());
        }
    }

    #[test]
    fn a_padded_varint_is_its_value() {
        assert_eq!(Cursor::new(&[0x85, 0x80, 0x80, 0, 9, 9, 9, 9], 0).varint(), Ok(5));
    }

    #[test]
    fn every_string_encoding_decodes() {
        assert_eq!(text(&[3, 2, 0xc3, 0xa9]), "é");
        assert_eq!(text(&[3, 6, 0xed, 0xa0, 0xbd, 0xed, 0xb8, 0x80]), "😀");
        assert_eq!(text(&[4, 2, b'a', 0xe9, 0x01]), "aé");
        assert_eq!(text(&[5, 1, 0xe9]), "é");
    }

    #[test]
    fn a_count_past_the_record_is_refused() {
        assert_eq!(Cursor::new(&[0xff, 0xff, 0x7f, 0], 0).count().unwrap_err().offset, 0);
    }
}
