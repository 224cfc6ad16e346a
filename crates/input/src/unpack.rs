//! Compressed files and archives, known by their first bytes.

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

const REFUSED: [(&[u8], &str); 6] = [
    (b"\xfd7zXZ\0", "it is packed with xz; unpack it first"),
    (b"BZh91AY&SY", "it is packed with bzip2; unpack it first"),
    (b"7z\xbc\xaf", "it is a 7z archive; unpack it first"),
    (b"\x1f\x8b", "it is packed twice; unpack it first"),
    (b"\xff\xfeF\0L\0R\0\0\0", SPOILED),
    (b"\xff\xfeJ\0A\0V\0A\0 \0P\0R\0", SPOILED),
];
const SPOILED: &str = "it was saved as UTF-16 text, as PowerShell's > does, which spoils it; copy it again as a file";

/// The size of the user's file, and how much has come out of it.
struct Budget {
    packed: u64,
    unpacked: u64,
}

pub(crate) fn unpack(input: Input) -> io::Result<Vec<Input>> {
    let mut budget = Budget { packed: input.bytes().len() as u64, unpacked: 0 };
    let input = budget.decompress(input)?;
    if input.bytes().starts_with(b"PK\x03\x04") {
        unzip(&input, &mut budget)
    } else if matches!(input.bytes().get(257..263), Some(b"ustar\0" | b"ustar ")) {
        untar(&input, &mut budget)
    } else if let Some((_, why)) = REFUSED.iter().find(|(mark, _)| input.bytes().starts_with(mark)) {
        Err(io::Error::other(*why))
    } else {
        Ok(vec![input])
    }
}

impl Budget {
    fn decompress(&mut self, input: Input) -> io::Result<Input> {
        let bytes = input.bytes();
        match bytes {
            [0x1f, 0x8b, ..] => match crate::blocks::Blocks::new(bytes) {
                Some(blocks) => self.read(input.name(), blocks),
                None => self.read(input.name(), flate2::bufread::MultiGzDecoder::new(bytes)),
            },
            [0x04, 0x22, 0x4d, 0x18, ..] => {
                self.read(input.name(), Lz4Frames(lz4_flex::frame::FrameDecoder::new(bytes)))
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] => self.read(input.name(), zstd::Decoder::with_buffer(bytes)?),
            _ => Ok(input),
        }
    }

    fn read(&mut self, name: &str, mut stream: impl Read) -> io::Result<Input> {
        let (mut opening, stream): (_, &mut dyn Read) = (Vec::new(), &mut stream);
        stream.take(4).read_to_end(&mut opening)?;
        let (ratio, allowed) = LIMITS.iter().find(|it| it.0 == opening).map_or(TEXT_LIMIT, |it| (it.1, it.2));
        let limit = self.packed.saturating_mul(ratio).max(allowed).saturating_sub(self.unpacked);
        Input::from_stream(name, opening.chain(stream), limit).inspect(|it| self.unpacked += it.bytes().len() as u64)
    }

    /// `None` for the shadow that macOS adds of each file.
    fn member(&mut self, archive: &Input, path: &str, stream: impl Read) -> io::Result<Option<Input>> {
        if path.rsplit('/').next().is_some_and(|name| name.starts_with("._")) {
            return Ok(None);
        }
        let member = self.read(&format!("{}/{path}", archive.name()), stream)?;
        self.decompress(member).map(Some)
    }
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

fn unzip(input: &Input, budget: &mut Budget) -> io::Result<Vec<Input>> {
    let (mut archive, mut members) = (zip::ZipArchive::new(Cursor::new(input.bytes()))?, Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        if entry.is_file() {
            let path = entry.name().to_owned();
            members.extend(budget.member(input, &path, entry)?);
        }
    }
    Ok(members)
}

fn untar(input: &Input, budget: &mut Budget) -> io::Result<Vec<Input>> {
    let mut members: Vec<Input> = Vec::new();
    for entry in tar::Archive::new(input.bytes()).entries()? {
        match entry {
            Ok(entry) if entry.header().entry_type().is_file() => {
                let path = entry.path()?.display().to_string();
                members.extend(budget.member(input, &path, entry)?);
            }
            Ok(_) => {}
            Err(error) => {
                let loss = format!("the archive breaks off in or after this file ({error})");
                members.last_mut().ok_or(error)?.loss = Some(loss);
                return Ok(members);
            }
        }
    }
    if let Some(last) = members.last_mut() {
        last.loss = last.loss.take().or_else(|| input.loss.clone());
    }
    Ok(members)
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
    fn a_tar_archive_gives_its_files_and_says_where_it_is_cut() {
        let mut archive = tar::Builder::new(Vec::new());
        for (path, bytes) in [("a/._b", vec![1]), ("a/b.gz", gzip(b"text")), ("a/c", content())] {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            archive.append_data(&mut header, path, &bytes[..]).unwrap();
        }
        let whole = archive.into_inner().unwrap();
        let inputs = unpack(Input::from_bytes("x", gzip(&whole))).unwrap();
        let found: Vec<_> = inputs.iter().map(|input| (input.name(), input.bytes(), input.loss())).collect();
        assert!(found == [("x/a/b.gz", &b"text"[..], None), ("x/a/c", &content(), None)]);
        let cut = unpack(Input::from_bytes("x", whole[..whole.len() / 2].to_vec())).unwrap();
        assert!(cut[1].loss().unwrap().contains("breaks off"));
    }

    #[test]
    fn what_cannot_be_unpacked_is_named() {
        for (bytes, cause) in [(gzip(&gzip(b"a")), "twice"), (b"\xff\xfeF\0L\0R\0\0\0".to_vec(), "PowerShell")] {
            assert!(unpack(Input::from_bytes("x", bytes)).err().unwrap().to_string().contains(cause));
        }
    }

    #[test]
    fn a_stream_past_its_limit_is_refused() {
        let error = Input::from_stream("x", io::repeat(0), 4096).err().unwrap();
        assert!(error.to_string().contains("over 4096 bytes"));
    }
}
