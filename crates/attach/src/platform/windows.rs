//! On Windows, attaching means running code inside the target, which is left to its own JDK's `jcmd.exe`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use sysinfo::Process;

use super::Access;
use crate::error::{Doing, Error};
use crate::jvm::{Jvm, is_launcher, processes};
use crate::perfdata::PerfData;

const NO_JCMD: &str = "its installation has no jcmd.exe; start it through `jheft record -- COMMAND` instead";

pub(crate) fn candidates() -> Option<Vec<u32>> {
    None
}

pub(crate) fn loaded_libraries(_pid: u32) -> Option<Vec<PathBuf>> {
    None
}

pub(crate) fn inspect(process: &Process) -> Option<(Access, Option<PerfData>)> {
    let (own_pid, temp) = (process.pid().as_u32(), std::env::temp_dir());
    let data = is_launcher(process).then(|| PerfData::find(&temp, own_pid))?;
    Some((Access { own_pid, temp, root: None, owner: None, obstacle: None }, data))
}

pub(crate) fn is_alive(pid: u32) -> bool {
    !processes(Some(&[pid])).processes().is_empty()
}

/// Beside `bin\java.exe`, or in the JDK around `jre\bin\java.exe`.
fn jcmd(jvm: &Jvm) -> Option<PathBuf> {
    jvm.executable
        .as_ref()?
        .ancestors()
        .skip(2)
        .take(2)
        .map(|home| home.join("bin").join("jcmd.exe"))
        .find(|path| path.is_file())
}

pub(crate) fn obstacle(jvm: &Jvm) -> Option<String> {
    jcmd(jvm).is_none().then(|| NO_JCMD.to_owned())
}

pub(crate) fn exchange(jvm: &Jvm, request: [&str; 4], _patience: Option<Duration>) -> Result<(bool, Vec<u8>), Error> {
    let ["jcmd", line, ..] = request else { return Err(jvm.refusal("async-profiler does not run on Windows")) };
    let jcmd = jcmd(jvm).ok_or_else(|| jvm.refusal(NO_JCMD))?;
    let output = Command::new(&jcmd)
        .arg(jvm.pid.to_string())
        .arg(line)
        .output()
        .doing(|| format!("cannot run {}", jcmd.display()))?;
    // Its first line is the pid.
    let reply = output.stdout.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
    Ok((output.status.success(), [reply, &output.stderr].concat()))
}

pub(crate) fn hand_over(_access: &Access, _path: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

/// The console gives Ctrl-C to the command too, so jheft has only to outlive it.
pub(crate) struct Forwarder;

impl Forwarder {
    pub fn new() -> io::Result<Self> {
        signal_hook::flag::register(signal_hook::consts::SIGINT, Default::default()).map(|_| Self)
    }

    pub fn forward_to(&mut self, _child: &Child) {}
}
