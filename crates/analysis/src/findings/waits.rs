//! Which waits hold work up, and which are only a thread's way of waiting for work.

use super::case::{Case, IN_NATIVE, IO, LOCK, WALL};
use super::code::{Owner, innermost, source_method, without_line};
use super::recorded::{Recorded, Wanted};
use super::sites::Site;
use super::stacks::{Sought, Stack, Stacks};
use crate::names::NO_TARGET;
use crate::threads::is_borrowing;

pub(super) const HOSTS: Wanted = IO.with_target("host|address");
pub(super) const PATHS: Wanted = IO.with_target("path");
pub(super) const PORTS: Wanted = IO.with_target("port");
const PARKS: Wanted = Wanted::events("jdk.ThreadPark").weighed_by("duration");
pub(super) const PAUSES: [Wanted; 2] = [PARKS, Wanted::events("jdk.JavaMonitorWait").weighed_by("duration")];
/// From here on, systems give out ports to the connecting side.
const FIRST_CLIENT_PORT: u32 = 32_768;
/// A read that takes longer than this on average waits for the next message, not for an answer.
const LONGEST_ANSWER_SECONDS: f64 = 5.0;
/// Pools of connections give up after half a minute by default.
const LONGEST_BORROW_SECONDS: f64 = 31.0;

/// Idle workers queue for their queue's lock too, and the recorder for its own.
const NO_WORK: [&str; 8] = [
    "jdk.jfr.internal.PlatformRecorder.",
    "ThreadPoolExecutor.getTask",
    "Queue.take",
    "Queue.poll",
    "Deque.take",
    "ReferenceQueue.",
    "TimerThread.mainLoop",
    "Socket.accept",
];
const SOCKETS: [&str; 5] =
    ["java.net.Socket", "sun.nio.ch.Socket", "sun.nio.ch.NioSocketImpl", "sun.nio.ch.Net.poll", "sun.security.ssl."];
/// Clients that leave the socket to a thread of their own, and park the caller until the answer is there.
const REMOTE_CALLS: [&str; 4] = [
    "jdk.internal.net.http.HttpClientImpl.send",
    "io.grpc.stub.ClientCalls.blockingUnaryCall",
    "Futures.awaitOrCancel",
    "kafka.clients.producer.internals.FutureRecordMetadata.get",
];
const FILES: [&str; 8] = [
    "java.io.FileInputStream.",
    "java.io.FileOutputStream.",
    "java.io.RandomAccessFile.",
    "java.io.FileDescriptor.sync",
    "sun.nio.ch.FileChannelImpl.",
    "java.io.UnixFileSystem.",
    "java.io.WinNTFileSystem.",
    "sun.nio.fs.UnixNativeDispatcher.",
];
/// Parts of the names of code that reads requests or messages as they come, in lower case.
#[rustfmt::skip]
const SERVING: &[&str] = &[
    "server", ".serve", "accept", "listen", "readrequest", "parserequest", "nextrequest", "handlemessages", "connectionhandler",
    "handleconnection", "handleclient", "keepalive", "heartbeat", "subscri", "longpoll", "receiver", "readerthread", "readloop", "mainloop", "processor.read", "inputbuffer.",
];

/// The sites where work is held up, heaviest first. Where several profiles may show one, each comes with its own.
#[derive(Default)]
pub(super) struct Waits {
    pub locks: Vec<Site>,
    pub sockets: Vec<(Site, Wanted)>,
    /// Thresholds hide short calls from events, but not from samples.
    pub files: Vec<(Site, Wanted)>,
    /// For a pool's connection or other object.
    pub pools: Vec<(Site, Wanted)>,
    pub seconds: f64,
}

impl Waits {
    pub fn of(case: &Case) -> Self {
        let (locks, sockets, files) =
            (case.sites_where(LOCK, is_contention(case.stacks(LOCK))), socket_sites(case), file_sites(case));
        let pools = pool_sites(case);
        let others = sockets.iter().chain(&files).chain(&pools).map(|(site, _)| site);
        let seconds = locks.iter().chain(others).map(Site::seconds).sum();
        Self { locks, sockets, files, pools, seconds }
    }
}

/// One thread alone that waits for permits is a producer that is being held back on purpose.
fn is_contention<'a>(stacks: impl Iterator<Item = Stack<'a>>) -> impl Fn(&Stack) -> bool {
    let (idle, is_permit) = (Sought::parts(&NO_WORK), |stack: &Stack| stack.target().contains("Semaphore"));
    let threads: rustc_hash::FxHashSet<_> = stacks.filter(is_permit).map(|stack| stack.thread).collect();
    move |stack| !stack.has(&idle) && (threads.len() > 1 || !is_permit(stack))
}

pub(crate) fn contended_nanos(recorded: &Recorded) -> f64 {
    let Some(locks) = recorded.profile(LOCK) else { return 0.0 };
    let code = recorded.code(&[]);
    let stacks = Stacks::new(&locks.profile, LOCK.has_threads(), &code);
    stacks.iter().filter(is_contention(stacks.iter())).map(|stack| stack.weight.amount as f64).sum()
}

/// Of a thread dump's stack.
pub(super) fn is_in_socket_call(frames: &[String]) -> bool {
    innermost(frames, 6).iter().any(|frame| is_socket(frame))
}

fn is_socket(frame: &str) -> bool {
    SOCKETS.iter().any(|start| frame.starts_with(start))
}

/// Of a thread dump's stack in a socket call, with the method that is blamed for it.
pub(super) fn waits_for_answer(case: &Case, site: &str, frames: &[String]) -> bool {
    let called = frames.iter().map(|frame| without_line(frame)).take_while(|frame| *frame != site);
    case.code.owner(site) == Owner::Application && !called.chain([site]).any(is_serving)
}

fn is_serving(method: &str) -> bool {
    let mut names = method.rsplit('.');
    let name = format!("{1}.{0}", names.next().unwrap_or_default(), names.next().unwrap_or_default()).to_lowercase();
    SERVING.iter().any(|part| name.contains(part))
}

/// The sites that wait for an answer on a socket.
fn socket_sites(case: &Case) -> Vec<(Site, Wanted)> {
    let accept = Sought::parts(&["Net.accept", "socketAccept", "Impl.accept0"]);
    let accepting = case.sites_where(IN_NATIVE, |stack| stack.has(&accept));
    let ports = case.sites(PORTS);
    let is_no_call = |site: &Site| !jheft_profile::is_site(&site.frame) || site.mean_seconds() > LONGEST_ANSWER_SECONDS;
    let is_idle = |site: &Site| {
        let ports = ports.iter().filter(|it| it.frame == site.frame).flat_map(|it| &it.targets);
        let ports: Vec<u32> = ports.filter_map(|(port, _)| port.parse().ok()).collect();
        // Each connection to a server comes from a port of its own, so threads that share one are clients.
        let is_to_a_service = ports.first().is_some_and(|port| (1..FIRST_CLIENT_PORT).contains(port))
            || ports.len() == 1 && site.threads.len() > 1;
        let accepts = |method: &String| accepting.iter().any(|it| it.method == *method);
        let is_server = ports.len() > 2
            || is_serving(&site.method)
            || site.stack.iter().map(|it| source_method(it)).any(|it| accepts(&it));
        is_no_call(site) || is_server && !is_to_a_service
    };
    let reading = case.sites(HOSTS).into_iter().filter(|site| !is_idle(site)).map(|site| (site, IO));
    let remote = Sought::parts(&REMOTE_CALLS);
    let parked = case.sites_where(PARKS, |stack| stack.has(&remote));
    let parked = parked.into_iter().filter(|site| !is_no_call(site) && !is_serving(&site.method));
    let mut sites: Vec<_> = reading.chain(parked.map(|site| (site, PARKS))).collect();
    sites.sort_by(|a, b| b.0.amount.total_cmp(&a.0.amount));
    sites
}

/// Of frames from the leaf. Such a wait is one on a queue or a condition, as an idle thread's is, so only the names of
/// its callers tell them apart. A pool of threads may have a `take` too.
pub(super) fn surely_borrows<'a>(frames: impl Iterator<Item = &'a str>) -> bool {
    let is_vague = |frame: &str| {
        [".take", ".poll", ".await"].iter().any(|it| frame.ends_with(it)) && !frame.contains("ConnectionPool")
    };
    frames.skip_while(|frame| !jheft_profile::is_site(frame)).take(2).any(|it| is_borrowing(it) && !is_vague(it))
}

fn pool_sites(case: &Case) -> Vec<(Site, Wanted)> {
    let is_lock = Sought::parts(&["Semaphore.", "Lock.lock", "ThreadPoolExecutor.getTask"]);
    let borrows = |stack: &Stack| {
        let is_waiting =
            stack.methods().next().is_some_and(|leaf| leaf.ends_with(".park") || leaf.contains("Object.wait"));
        is_waiting && surely_borrows(stack.methods()) && !stack.has(&is_lock)
    };
    let sites = |wanted| case.sites_where(wanted, borrows).into_iter().map(move |site| (site, wanted));
    let by_events = PAUSES.into_iter().flat_map(sites);
    let by_events =
        by_events.filter(|(site, _)| site.threads.len() > 1 && site.mean_seconds() < LONGEST_BORROW_SECONDS);
    match by_events.collect::<Vec<_>>() {
        // What takes more than the whole time is the wait of several threads.
        none if none.is_empty() => sites(WALL).filter(|(site, _)| site.seconds() > 1.1 * case.seconds).collect(),
        found => found,
    }
}

/// By a wall-clock profiler, which records no I/O.
pub(super) fn sampled_socket_site(case: &Case) -> Option<Site> {
    let accept = Sought::parts(&["Socket.accept", "SocketChannelImpl.accept"]);
    let is_reading = |stack: &Stack| stack.methods().take(6).any(is_socket) && !stack.has(&accept);
    let sites = case.profile(IN_NATIVE).is_none().then(|| case.sites_where(WALL, is_reading))?;
    sites.into_iter().find(|site| waits_for_answer(case, &site.frame, &site.stack))
}

fn file_sites(case: &Case) -> Vec<(Site, Wanted)> {
    let file = Sought::new(|frame: &str| FILES.iter().any(|start| frame.starts_with(start)));
    let (stream, buffer) =
        (Sought::parts(&["java.io.FileInputStream."]), Sought::parts(&["BufferedInputStream.", "System$In."]));
    let output = Sought::parts(&["OutputStream.", "PrintStream."]);
    // Pipes and the terminal are read as files are. Their events have no path, and their streams a buffer.
    let by_events = case.sites_where(PATHS, |stack| stack.target() != NO_TARGET || stack.near_leaf().has(&output));
    let is_file = |stack: Stack| stack.has(&file) && !(stack.has(&stream) && stack.has(&buffer));
    let by_samples = case.sites_where(WALL, |stack| is_file(stack.near_leaf()));
    let mut sites: Vec<_> =
        by_events.into_iter().map(|site| (site, IO)).chain(by_samples.into_iter().map(|site| (site, WALL))).collect();
    sites.sort_by(|a, b| b.0.amount.total_cmp(&a.0.amount));
    let mut seen = rustc_hash::FxHashSet::default();
    sites.retain(|(site, _)| seen.insert(site.frame.clone()));
    sites
}
