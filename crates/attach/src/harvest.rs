//! Gathering what launched JVMs recorded: their files or, where one wrote none, its chunks.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::error::{Doing, Error};
use crate::workspace::{Product, Workspace};

/// Each JVM keeps its chunks here, in a folder named after the time and its pid.
pub(crate) const REPOSITORY: &str = "repository";
const HELD: &str = "held";

pub(crate) fn has_content(file: &Path) -> bool {
    file.metadata().is_ok_and(|it| it.len() > 0)
}

fn number_after(path: &Path, mark: &str) -> Option<u32> {
    path.file_name()?.to_str()?.rsplit_once(mark)?.1.split(['-', '.']).next()?.parse().ok()
}

/// A recording that ends by its own limit may be written to no file, and the JVM deletes its chunks when it exits. A link
/// outlasts that, and sees the rest of a chunk that is still being written.
pub(crate) fn hold_chunks(workspace: &Workspace, pid: u32) -> io::Result<()> {
    for folder in workspace.list(REPOSITORY).iter().filter(|folder| number_after(folder, "_") == Some(pid)) {
        let held = workspace.path().join(HELD).join(folder.file_name().unwrap_or_default());
        fs::create_dir_all(&held)?;
        for chunk in workspace.list(&folder.to_string_lossy()) {
            // Java 8 writes to a `.part`, which later replaces the empty `.jfr` that comes before it here.
            let link = held.join(chunk.file_stem().unwrap_or_default());
            if !has_content(&link) {
                let _ = fs::remove_file(&link);
                fs::hard_link(chunk, link)?;
            }
        }
    }
    Ok(())
}

/// By pid.
pub(crate) fn collect(workspace: &Workspace) -> Result<BTreeMap<u32, Product>, Error> {
    let mut recordings = BTreeMap::new();
    for path in workspace.list("").iter().filter(|path| has_content(path)) {
        if let Some(pid) = number_after(path, "pid-") {
            recordings.insert(pid, workspace.open(None, path)?);
        }
    }
    // A JVM that crashed or was killed leaves its repository.
    for folder in [REPOSITORY, HELD].into_iter().flat_map(|place| workspace.list(place)) {
        let Some(pid) = number_after(&folder, "_").filter(|pid| !recordings.contains_key(pid)) else { continue };
        let joined = workspace.path().join(format!("{pid}.jfr"));
        let join = |mut out: File| {
            workspace
                .list(&folder.to_string_lossy())
                .iter()
                .map(|chunk| io::copy(&mut File::open(chunk)?, &mut out))
                .sum::<io::Result<u64>>()
        };
        if File::create(&joined).and_then(join).doing(|| format!("cannot save the chunks in {}", folder.display()))? > 0
        {
            recordings.insert(pid, workspace.open(None, joined)?);
        }
    }
    Ok(recordings)
}
