//! Compressed files, known by their first bytes.

use std::io::{self, Cursor, Read};

use crate::Input;

/// How far a file may unpack, by how its content begins: so many times its size, or else so many bytes.
const LIMITS: [(&[u8], u64, u64); 2] = [
    // A heap of zeros reaches gzip's best, just over 1,000 times. Beyond that lies only a full disk.
    (b"JAVA", 1100, 256 << 20),
    // A recording is dense, and reading it takes memory for each of its constants.
    (b"FLR\0", 100, 32 << 20),
];
const TEXT_LIMIT: (u64, u64) = (300, 64 << 20);

pub(crate) fn unpack(input: Input) -> io::Result<Vec<Input>> {
    let (name, bytes) = (input.name(), input.bytes());
    let stream: Box<dyn Read> = match bytes {
        [0x1f, 0x8b, ..] => match crate::blocks::Blocks::new(bytes) {
            Some(blocks) => Box::new(blocks),
            None => Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
        },
        [0x04, 0x22, 0x4d, 0x18, ..] => Box::new(Lz4Frames(lz4_flex::frame::FrameDecoder::new(bytes))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::with_buffer(bytes)?),
        [b'P', b'K', 3, 4, ..] => return unzip(name, bytes),
        _ => return Ok(vec![input]),
    };
    Ok(vec![within_limit(name, stream, bytes.len(), 0)?])
}

/// `packed` is the size of the whole file, of which `unpacked` bytes have already come out.
fn within_limit(name: &str, mut stream: impl Read, packed: usize, unpacked: u64) -> io::Result<Input> {
    let mut opening = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut opening)?;
    let (ratio, allowed) = LIMITS.iter().find(|it| it.0 == opening).map_or(TEXT_LIMIT, |it| (it.1, it.2));
    let limit = (packed as u64).saturating_mul(ratio).max(allowed);
    Input::from_stream(name, opening.chain(stream), limit.saturating_sub(unpacked))
}

/// The decoder reports the end of each frame as the end of the stream; joined files have several.
struct Lz4Frames<'a>(lz4_flex::frame::FrameDecoder<&'a [u8]>);

impl Read for Lz4Frames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            if count > 0 || buffer.is_empty() || self.0.get_ref().is_empty() {
                return Ok(count);
            }
        }
    }
}

fn unzip(name: &str, bytes: &[u8]) -> io::Result<Vec<Input>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let (mut inputs, mut unpacked) = (Vec::new(), 0);
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        // The macOS Finder adds a shadow of each file.
        if entry.is_file() && !entry.name().starts_with("__MACOSX/") {
            let input = within_limit(&format!("{name}/{}", entry.name()), entry, bytes.len(), unpacked)?;
            unpacked += input.bytes().len() as u64;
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
