//! The counters that a JVM publishes in `hsperfdata_USER/PID`.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::Path;

/// Far above the JVM's own limit of 2 MiB. Anyone can put a file in the temporary folder.
const LARGEST: u64 = 4 << 20;

#[derive(Default)]
pub(crate) struct PerfData {
    pub texts: HashMap<String, String>,
    pub numbers: HashMap<String, i64>,
}

impl PerfData {
    /// A killed JVM leaves its file, so of several with this pid the newest counts.
    #[cfg(not(target_os = "linux"))]
    pub fn find(temp: &Path, pid: u32) -> Option<Self> {
        let folders = fs::read_dir(temp)
            .ok()?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("hsperfdata_"));
        let files = folders.map(|folder| folder.path().join(pid.to_string())).filter(|path| path.is_file());
        Self::read(&files.max_by_key(|path| path.metadata().and_then(|it| it.modified()).ok())?)
    }

    pub fn read(path: &Path) -> Option<Self> {
        let mut bytes = Vec::new();
        fs::File::open(path).ok()?.take(LARGEST).read_to_end(&mut bytes).ok()?;
        Self::parse(&bytes)
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let is_little = *bytes.strip_prefix(&[0xca, 0xfe, 0xc0, 0xc0])?.first()? == 1;
        let number = |bytes: &[u8], offset: usize, size: usize| {
            let (digits, add) = (bytes.get(offset..offset.checked_add(size)?)?.iter(), |sum: u64, byte: &u8| {
                sum << 8 | u64::from(*byte)
            });
            Some(if is_little { digits.rev().fold(0, add) } else { digits.fold(0, add) })
        };
        let text = |bytes: &[u8]| {
            String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
        };
        let (mut data, mut rest) = (Self::default(), bytes.get(number(bytes, 24, 4)? as usize..)?);
        for _ in 0..number(bytes, 28, 4)? {
            let entry;
            (entry, rest) = rest.split_at_checked(number(rest, 0, 4)? as usize)?;
            let (name, value) = (text(entry.get(number(entry, 4, 4)? as usize..)?), number(entry, 16, 4)? as usize);
            if number(entry, 8, 4)? > 0 {
                data.texts.insert(name, text(entry.get(value..)?));
            } else {
                data.numbers.insert(name, number(entry, value, 8)? as i64);
            }
        }
        Some(data)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.texts.get(name).map(String::as_str).filter(|text| !text.is_empty())
    }

    /// Where the collector keeps these counters up to date.
    pub fn heap_used(&self) -> Option<u64> {
        let spaces =
            self.numbers.iter().filter(|(name, _)| name.starts_with("sun.gc.generation.") && name.ends_with(".used"));
        Some(spaces.fold(0, |sum: u64, (_, &used)| sum.saturating_add(used as u64))).filter(|&used| used > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_read_and_damage_gives_nothing() {
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        let header = [&[0xca, 0xfe, 0xc0, 0xc0, 1, 2, 0, 1][..], &[0; 16], &words(&[32, 2])].concat();
        let file = [
            header,
            words(&[28, 20, 4, 0, 24]),
            b"a.b\0hi\0\0".into(),
            words(&[32, 20, 0, 0, 24]),
            b"n\0\0\0".into(),
            words(&[7, 0]),
        ]
        .concat();
        let data = PerfData::parse(&file).unwrap();
        assert_eq!((data.text("a.b"), data.numbers["n"]), (Some("hi"), 7));
        assert!((0..file.len()).all(|length| PerfData::parse(&file[..length]).is_none()));
    }
}
