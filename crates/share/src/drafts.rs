//! Half-written files, which a process that is told to stop removes first.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().expect("no panic under the lock")
}

/// Keeps a draft on the list until it is dropped.
pub struct Watch(PathBuf);

impl Drop for Watch {
    fn drop(&mut self) {
        drafts().retain(|draft| *draft != self.0);
    }
}

/// Makes a temporary file or folder, and puts it on the list.
pub fn watched<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<(T, Watch)> {
    let mut drafts = drafts();
    let draft = make()?;
    let path = draft.as_ref().to_owned();
    drafts.push(path.clone());
    Ok((draft, Watch(path)))
}

/// From now on, Ctrl-C and SIGTERM remove the drafts before they end the process.
pub fn remove_on_signal() -> io::Result<()> {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGINT, SIGTERM};

        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
        std::thread::Builder::new().spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            // The lock is held to the end, which stops a writer that finds its draft gone from reporting that.
            let drafts = drafts();
            for draft in drafts.iter().filter(|draft| std::fs::remove_file(draft).is_err()) {
                // Other threads may still be adding files to a folder.
                while std::fs::remove_dir_all(draft).is_err_and(|it| it.kind() == io::ErrorKind::DirectoryNotEmpty) {}
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        })?;
    }
    Ok(())
}
