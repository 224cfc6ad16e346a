//! What macOS says about a process.

use std::ffi::CStr;
use std::path::PathBuf;

use sysinfo::Process;

use super::Access;
use super::unix::other_owner;
use crate::jvm::is_launcher;
use crate::perfdata::PerfData;

/// The size of `kinfo_proc`, and the positions of its `p_sigignore` and `p_sigcatch`, in 32-bit words.
const PROCESS_WORDS: usize = 162;
const IGNORED: usize = 58;
const CAUGHT: usize = 59;

pub(crate) fn candidates() -> Option<Vec<u32>> {
    None
}

pub(crate) fn loaded_libraries(_pid: u32) -> Option<Vec<PathBuf>> {
    None
}

/// The JVM ignores `TMPDIR`.
fn user_temp() -> Option<PathBuf> {
    let mut buffer = [0u8; 1024];
    // SAFETY: the call writes at most the given length.
    unsafe { libc::confstr(libc::_CS_DARWIN_USER_TEMP_DIR, buffer.as_mut_ptr().cast(), buffer.len()) };
    Some(CStr::from_bytes_until_nul(&buffer).ok()?.to_str().ok()?.into())
}

pub(crate) fn inspect(process: &Process) -> Option<(Access, Option<PerfData>)> {
    if !is_launcher(process) {
        return None;
    }
    let (own_pid, temp) = (process.pid().as_u32(), user_temp()?);
    let owner = other_owner(**process.effective_user_id()?, *process.effective_group_id()?);
    let obstacle = owner.map(|_| "it belongs to another user; run jheft as that user");
    let data = PerfData::find(&temp, own_pid);
    Some((Access { own_pid, temp, root: None, owner, obstacle }, data))
}

fn kernel_record(pid: u32) -> Option<[u32; PROCESS_WORDS]> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROC, libc::KERN_PROC_PID, pid as i32];
    let (mut record, mut size) = ([0u32; PROCESS_WORDS], PROCESS_WORDS * 4);
    // SAFETY: the call writes at most `size` bytes to the record.
    let status =
        unsafe { libc::sysctl(name.as_mut_ptr(), 4, record.as_mut_ptr().cast(), &mut size, std::ptr::null_mut(), 0) };
    (status == 0 && size == PROCESS_WORDS * 4).then_some(record)
}

pub(crate) fn is_alive(pid: u32) -> bool {
    kernel_record(pid).is_some()
}

pub(super) fn catches_quit(pid: u32) -> bool {
    kernel_record(pid).is_some_and(|record| record[CAUGHT] & !record[IGNORED] & 1 << (libc::SIGQUIT - 1) != 0)
}
