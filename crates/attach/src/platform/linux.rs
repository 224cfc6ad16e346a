//! What `/proc` says about a process.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sysinfo::Process;

use super::Access;
use super::unix::other_owner;
use crate::jvm::is_launcher;
use crate::perfdata::PerfData;

struct Status(String);

impl Status {
    fn of(pid: u32) -> Option<Self> {
        read(pid, "status").map(Self)
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
            .unwrap_or_default()
            .split_whitespace()
    }

    fn number(&self, name: &str, position: usize) -> Option<u32> {
        self.values(name).nth(position)?.parse().ok()
    }

    fn state(&self) -> Option<&str> {
        self.values("State").next()
    }
}

fn read(pid: u32, file: &str) -> Option<String> {
    fs::read(format!("/proc/{pid}/{file}")).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Only a process with several threads can be a JVM, and each thread is a link in its `task` folder.
pub(crate) fn candidates() -> Option<Vec<u32>> {
    let processes = fs::read_dir("/proc").ok()?.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    Some(
        processes
            .filter(|pid: &u32| fs::metadata(format!("/proc/{pid}/task")).is_ok_and(|task| task.nlink() != 3))
            .collect(),
    )
}

/// The mapped files, named as the process names them.
pub(crate) fn loaded_libraries(pid: u32) -> Option<Vec<PathBuf>> {
    let maps = read(pid, "maps")?;
    let mut paths: Vec<_> =
        maps.lines().filter_map(|line| Some(line[line.find('/')?..].trim_end_matches(" (deleted)"))).collect();
    paths.dedup();
    Some(paths.into_iter().map(PathBuf::from).collect())
}

pub(crate) fn inspect(process: &Process) -> Option<(Access, Option<PerfData>)> {
    let pid = process.pid().as_u32();
    let (status, libraries) =
        (Status::of(pid).filter(|status| status.number("Tgid", 0) == Some(pid))?, loaded_libraries(pid));
    let has = |start: &str| {
        libraries.iter().flatten().filter_map(|path| path.file_name()?.to_str()).any(|name| name.starts_with(start))
    };
    if !if libraries.is_some() { has("libjvm.so") } else { is_launcher(process) } {
        return None;
    }
    let identity = |path: &Path| fs::metadata(path).ok().map(|it| (it.dev(), it.ino()));
    let root = PathBuf::from(format!("/proc/{pid}/root"));
    let is_shared = ["", "tmp"].iter().all(|path| identity(&root.join(path)) == identity(&Path::new("/").join(path)));
    let obstacle = match status.state() {
        _ if libraries.is_none() => Some(super::unix::OTHER_USER),
        _ if has("libj9vm") => {
            Some("it is OpenJ9, which has another attach protocol; `kill -3` makes it write a javacore")
        }
        Some("T" | "t") => Some("it is stopped; continue it first"),
        _ => None,
    };
    let own_pid = status.values("NSpid").last().and_then(|pid| pid.parse().ok()).unwrap_or(pid);
    let owner = other_owner(status.number("Uid", 1)?, status.number("Gid", 1)?);
    let access = Access { own_pid, temp: "/tmp".into(), root: (!is_shared).then_some(root), owner, obstacle };
    // Only a file that is mapped can be this JVM's, and not what a killed one left.
    let is_perf_data = |path: &&PathBuf| {
        path.parent()
            .and_then(|folder| folder.file_name()?.to_str())
            .is_some_and(|name| name.starts_with("hsperfdata_"))
    };
    let mapped = libraries.iter().flatten().filter(is_perf_data).find(|path| path.ends_with(own_pid.to_string()));
    let data = mapped.and_then(|path| PerfData::read(&access.host_path(path)));
    Some((access, data))
}

pub(crate) fn is_alive(pid: u32) -> bool {
    Status::of(pid)
        .is_some_and(|status| !matches!(status.state(), Some("Z" | "X")) || status.number("Threads", 0) > Some(1))
}

pub(super) fn catches_quit(pid: u32) -> bool {
    let has_quit = |status: &Status, mask| {
        Some(u64::from_str_radix(status.values(mask).next()?, 16).ok()? & 1 << (libc::SIGQUIT - 1) != 0)
    };
    Status::of(pid)
        .is_some_and(|status| has_quit(&status, "SigCgt") == Some(true) && has_quit(&status, "SigIgn") == Some(false))
}
