//! What differs between systems: telling a JVM from other processes, and reaching it.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(unix)]
pub(crate) use system::{candidates, inspect, is_alive, loaded_libraries};
#[cfg(unix)]
pub(crate) use unix::{Forwarder, exchange, exit_code, hand_over, obstacle};
#[cfg(windows)]
pub(crate) use windows::{
    Forwarder, candidates, exchange, exit_code, hand_over, inspect, is_alive, loaded_libraries, obstacle,
};

/// How a JVM's view of the system relates to ours.
#[cfg_attr(windows, expect(dead_code))]
pub(crate) struct Access {
    /// Its pid as it knows it, which differs in a container.
    pub own_pid: u32,
    /// Its temporary folder, as it names it.
    pub temp: PathBuf,
    /// Where we see its root, if it has other mounts than ours.
    pub root: Option<PathBuf>,
    /// Its user and group, if its user is not ours.
    pub owner: Option<(u32, u32)>,
    /// What the system shows that rules out attaching.
    pub obstacle: Option<&'static str>,
}

impl Access {
    /// Our name for one of the JVM's files.
    pub fn host_path(&self, path: &Path) -> PathBuf {
        self.root.as_ref().map_or_else(|| path.to_owned(), |root| root.join(path.strip_prefix("/").unwrap_or(path)))
    }
}
