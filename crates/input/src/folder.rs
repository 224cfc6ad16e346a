//! What a folder stands for.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Error;

/// The files in a folder and the folders below it, in the order of their names. A folder below that cannot be listed
/// stands for itself, so that opening it tells why.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut entries = fs::read_dir(folder)
        .and_then(|entries| entries.collect::<io::Result<Vec<_>>>())
        .map_err(|cause| Error { name: folder.display().to_string(), cause })?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        // The entry's own type, so that a link to a folder cannot lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_in(&entry.path()).unwrap_or_else(|_| vec![entry.path()]));
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(files)
}
