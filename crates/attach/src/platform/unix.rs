//! HotSpot's attach protocol: a socket, which the JVM opens when it gets SIGQUIT and finds a trigger file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, lchown};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::{Access, system};
use crate::error::{Doing, Error};
use crate::interrupt;
use crate::jvm::Jvm;

pub(super) const OTHER_USER: &str = "it belongs to another user; run jheft as that user or as root";
/// The JVM closes the connection on a longer argument, without a word.
const LONGEST_ARGUMENT: usize = 1024;
/// Until it is this old, a JVM may not yet have its signal handler, or may drop the signal.
const STARTING: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn other_owner(user: u32, group: u32) -> Option<(u32, u32)> {
    // SAFETY: the call only reads the process's own id.
    (user != unsafe { libc::geteuid() }).then_some((user, group))
}

fn temp_file(access: &Access, prefix: &str) -> PathBuf {
    access.host_path(&access.temp).join(format!("{prefix}{}", access.own_pid))
}

/// Under `-Xrs` any handler is not the JVM's, but that of a program which embeds it.
fn may_signal(jvm: &Jvm) -> bool {
    system::catches_quit(jvm.pid) && !reduces_signals(jvm)
}

fn reduces_signals(jvm: &Jvm) -> bool {
    jvm.options.iter().any(|option| option == "-Xrs") || jvm.has_flag("ReduceSignalUsage")
}

fn why_deaf(jvm: &Jvm) -> &'static str {
    if reduces_signals(jvm) {
        "it runs with -Xrs and has no attach socket, so a signal could kill it; start it without -Xrs, or through \
         `jheft record -- COMMAND`"
    } else {
        "it does not handle SIGQUIT, so a signal could kill it; if it is still starting, try again in a moment"
    }
}

pub(crate) fn obstacle(jvm: &Jvm) -> Option<String> {
    let is_root = other_owner(0, 0).is_none();
    // Under -Xrs the socket opens within the first moments.
    let is_deaf = || {
        (reduces_signals(jvm) && jvm.has_started || jvm.uptime_seconds > STARTING.as_secs())
            && !may_signal(jvm)
            && !temp_file(&jvm.access, ".java_pid").exists()
    };
    let obstacle = jvm.access.obstacle.or((jvm.access.owner.is_some() && !is_root).then_some(OTHER_USER));
    obstacle.or_else(|| is_deaf().then(|| why_deaf(jvm))).map(str::to_owned)
}

/// Whether the JVM reports success, and its reply.
pub(crate) fn exchange(jvm: &Jvm, request: [&str; 4], patience: Option<Duration>) -> Result<(bool, Vec<u8>), Error> {
    if request.iter().any(|argument| argument.len() >= LONGEST_ARGUMENT) {
        return Err(jvm.refusal("the command is longer than the 1,024 bytes that a JVM takes"));
    }
    let mut socket = connect(&jvm.access).or_else(|_| wake(jvm))?;
    let mut reply = Vec::new();
    let sent = socket
        .set_read_timeout(patience)
        .and_then(|()| socket.write_all(format!("1\0{}\0", request.join("\0")).as_bytes()));
    sent.and_then(|()| socket.read_to_end(&mut reply)).doing(|| format!("JVM {} did not answer", jvm.pid))?;
    let end = reply
        .iter()
        .position(|&byte| byte == b'\n')
        .ok_or_else(|| jvm.refusal("it closed the connection without an answer"))?;
    let is_success = reply.drain(..=end).as_slice() == b"0\n";
    Ok((is_success, reply))
}

fn connect(access: &Access) -> io::Result<UnixStream> {
    let path = temp_file(access, ".java_pid");
    // Anyone can put a socket there.
    if other_owner(fs::symlink_metadata(&path)?.uid(), 0).map(|(user, _)| user) != access.owner.map(|(user, _)| user) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let Some((user, group)) = access.owner else { return UnixStream::connect(path) };
    // Java 8 talks only to its own user and group, not even to root.
    // SAFETY: these calls take no pointers, and root's ids are back before anything else is done.
    unsafe {
        let own_group = libc::getegid();
        let is_adopted = libc::setegid(group) == 0 && libc::seteuid(user) == 0;
        let socket = if is_adopted { UnixStream::connect(path) } else { Err(io::Error::last_os_error()) };
        if libc::seteuid(0) == 0 && libc::setegid(own_group) == 0 { socket } else { Err(io::Error::last_os_error()) }
    }
}

/// Removes the file when it is dropped, unless another client made it.
struct Trigger(Option<PathBuf>);

impl Trigger {
    fn create(access: &Access) -> io::Result<Self> {
        let path = temp_file(access, ".attach_pid");
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(Self(None)),
            created => {
                created.map(|_| Self(Some(path.clone()))).and_then(|trigger| hand_over(access, &path).map(|()| trigger))
            }
        }
    }
}

impl Drop for Trigger {
    fn drop(&mut self) {
        self.0.iter().for_each(|path| drop(fs::remove_file(path)));
    }
}

fn wake(jvm: &Jvm) -> Result<UnixStream, Error> {
    let _trigger =
        Trigger::create(&jvm.access).doing(|| format!("cannot write to the temporary folder of JVM {}", jvm.pid))?;
    let (start, mut signalled) = (Instant::now(), None::<Instant>);
    while start.elapsed() < PATIENCE && !interrupt::is_requested() && system::is_alive(jvm.pid) {
        if let Ok(socket) = connect(&jvm.access) {
            return Ok(socket);
        }
        let is_starting = Duration::from_secs(jvm.uptime_seconds) + start.elapsed() < STARTING;
        // A signal that does not open the socket makes the JVM print a thread dump, so repeat it only at its start.
        if signalled.is_none_or(|last| is_starting && last.elapsed() > Duration::from_secs(1)) {
            if may_signal(jvm) {
                // SAFETY: the call takes no pointers.
                unsafe { libc::kill(jvm.pid as i32, libc::SIGQUIT) };
                signalled = Some(Instant::now());
            } else if !is_starting {
                return Err(jvm.refusal(why_deaf(jvm)));
            }
        }
        std::thread::sleep((start.elapsed() / 4).clamp(Duration::from_micros(200), interrupt::POLL));
    }
    Err(jvm.refusal(match system::is_alive(jvm.pid) {
        false => "it has exited",
        true if interrupt::is_requested() => "interrupted",
        true => "it did not open its attach socket in 10 s; it may be hung, or the socket was deleted from its /tmp",
    }))
}

/// Makes a file of ours the JVM's.
pub(crate) fn hand_over(access: &Access, path: &Path) -> io::Result<()> {
    access.owner.map_or(Ok(()), |(user, group)| lchown(path, Some(user), Some(group)))
}

/// As a shell reports it.
pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// Passes on the signals that are meant for a launched command.
pub(crate) struct Forwarder(SignalsInfo<WithRawSiginfo>);

impl Forwarder {
    pub fn new() -> io::Result<Self> {
        SignalsInfo::new([libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGUSR1, libc::SIGUSR2])
            .map(Self)
    }

    pub fn forward_to(&mut self, child: &Child) {
        for signal in self.0.pending() {
            // SAFETY: the kernel filled in the record, and the child is not reaped, so its pid is still its own.
            // A signal from the terminal has no sender, and has reached the child already.
            unsafe {
                if signal.si_pid() != 0 {
                    libc::kill(child.id() as i32, signal.si_signo);
                }
            }
        }
    }
}
