//! Telling whether a file is still the one that was read.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Clone, PartialEq)]
pub struct Stamp {
    path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    /// Only an ordinary file has one.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some(Self { path: path.to_owned(), length: metadata.len(), modified: metadata.modified().ok() })
    }

    pub fn is_current(&self) -> bool {
        Self::of(&self.path).as_ref() == Some(self)
    }
}
