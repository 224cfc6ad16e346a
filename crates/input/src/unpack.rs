//! Compressed files, known by their first bytes.

use std::io::{self, Cursor};

use crate::Input;

/// A heap of zeros reaches gzip's best, just over 1,000 times. Beyond that lies only a full disk.
const LARGEST_RATIO: u64 = 1100;
const ALWAYS_ALLOWED: u64 = 256 << 20;

pub(crate) fn unpack(input: Input) -> io::Result<Vec<Input>> {
    let (name, bytes) = (input.name(), input.bytes());
    let limit = (bytes.len() as u64).saturating_mul(LARGEST_RATIO).max(ALWAYS_ALLOWED);
    let unpacked = match bytes {
        [0x1f, 0x8b, ..] => match crate::blocks::Blocks::new(bytes) {
            Some(blocks) => Input::from_stream(name, blocks, limit)?,
            None => Input::from_stream(name, flate2::bufread::MultiGzDecoder::new(bytes), limit)?,
        },
        [0x04, 0x22, 0x4d, 0x18, ..] => {
            Input::from_stream(name, Lz4Frames(lz4_flex::frame::FrameDecoder::new(bytes)), limit)?
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Input::from_stream(name, zstd::Decoder::with_buffer(bytes)?, limit)?,
        [b'P', b'K', 3, 4, ..] => return unzip(name, bytes, limit),
        _ => return Ok(vec![input]),
    };
    Ok(vec![unpacked])
}

/// The decoder reports the end of each frame as the end of the stream; joined files have several.
struct Lz4Frames<'a>(lz4_flex::frame::FrameDecoder<&'a [u8]>);

impl io::Read for Lz4Frames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            if count > 0 || buffer.is_empty() || self.0.get_ref().is_empty() {
                return Ok(count);
            }
        }
    }
}

fn unzip(name: &str, bytes: &[u8], mut limit: u64) -> io::Result<Vec<Input>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut inputs = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        // The macOS Finder adds a shadow of each file.
        if entry.is_file() && !entry.name().starts_with("__MACOSX/") {
            let input = Input::from_stream(&format!("{name}/{}", entry.name()), entry, limit)?;
            limit -= input.bytes().len() as u64;
            inputs.push(input);
        }
    }
    Ok(inputs)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn content() -> Vec<u8> {
        (0..200_000u32).flat_map(|n| n.wrapping_mul(n).to_le_bytes()).collect()
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn lz4(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn zstd(bytes: &[u8]) -> Vec<u8> {
        zstd::encode_all(bytes, 1).unwrap()
    }

    #[test]
    fn joined_streams_unpack_whole() {
        for pack in [gzip, lz4, zstd] {
            let inputs = unpack(Input::from_bytes("x", pack(&content()).repeat(2))).unwrap();
            assert!(inputs[0].bytes() == content().repeat(2));
            assert_eq!(inputs[0].loss(), None);
        }
    }

    #[test]
    fn a_cut_stream_keeps_its_start_and_says_so() {
        let packed = gzip(&content());
        let inputs = unpack(Input::from_bytes("x", packed[..packed.len() / 2].to_vec())).unwrap();
        assert!(inputs[0].bytes().len() > 1000 && content().starts_with(inputs[0].bytes()));
        assert!(inputs[0].loss().unwrap().contains("unpacking stopped"));
    }

    #[test]
    fn a_stream_past_its_limit_is_refused() {
        let error = Input::from_stream("x", io::repeat(0), 4096).err().unwrap();
        assert!(error.to_string().contains("over 4096 bytes"));
    }
}
