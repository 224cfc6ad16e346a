//! Which waits hold work up, and which are only a thread's way of waiting for work.

use super::case::{Case, IN_NATIVE, IO, LOCK, WALL};
use super::code::{Owner, source_method, without_line};
use super::recorded::Wanted;
use super::sites::{Site, Stack};

pub(super) const PORTS: Wanted = IO.with_target("port");
/// From here on, systems give out ports to the connecting side.
const FIRST_CLIENT_PORT: u32 = 32_768;
/// A read that takes longer than this on average waits for the next message, not for an answer.
const LONGEST_ANSWER_SECONDS: f64 = 5.0;

/// Idle workers queue for their queue's lock too.
const FETCHING_WORK: [&str; 7] = [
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
    "handleconnection", "handleclient", "keepalive", "heartbeat", "subscri", "receiver", "readerthread", "readloop", "mainloop", "processor.read", "inputbuffer.",
];

/// One thread alone that waits for permits is a producer that is being held back on purpose.
pub(super) fn contention_in(case: &Case) -> impl Fn(&Stack) -> bool + use<> {
    let is_permit = |stack: &Stack| stack.target().contains("Semaphore");
    let threads: rustc_hash::FxHashSet<_> = case.stacks(LOCK).filter(is_permit).map(|stack| stack.thread).collect();
    move |stack| !stack.has(&FETCHING_WORK) && (threads.len() > 1 || !is_permit(stack))
}

pub(super) fn is_socket(stack: &Stack) -> bool {
    stack.frames().take(8).any(is_socket_frame) && !stack.has(&[".accept", "socketAccept"])
}

pub(super) fn is_socket_frame(frame: &str) -> bool {
    SOCKETS.iter().any(|start| frame.starts_with(start))
}

/// Pipes and the terminal are read through the same classes. Their events have no path, and their streams a buffer.
pub(super) fn is_file(stack: &Stack) -> bool {
    let is_read = stack.frames().take(4).any(|frame| frame.starts_with("java.io.FileInputStream."));
    let is_pipe =
        stack.target() == "[none]" || stack.target().is_empty() && stack.has(&["BufferedInputStream.", "System$In."]);
    stack.frames().take(8).any(|frame| FILES.iter().any(|start| frame.starts_with(start))) && !(is_read && is_pipe)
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
pub(super) fn socket_sites(case: &Case) -> Vec<Site> {
    let accepting = case.sites_where(IN_NATIVE, |stack| stack.has(&["Net.accept", "socketAccept", "Impl.accept0"]));
    let ports = case.sites(PORTS);
    let is_idle = |site: &Site| {
        let ports = ports.iter().filter(|it| it.frame == site.frame).flat_map(|it| &it.targets);
        let ports: Vec<u32> = ports.filter_map(|(port, _)| port.parse().ok()).collect();
        let is_to_a_service = ports.first().is_some_and(|port| (1..FIRST_CLIENT_PORT).contains(port));
        let accepts = |method: &String| accepting.iter().any(|it| it.method == *method);
        let is_server = ports.len() > 2
            || is_serving(&site.method)
            || site.stack.iter().map(|it| source_method(it)).any(|it| accepts(&it));
        site.seconds() / site.samples as f64 > LONGEST_ANSWER_SECONDS || is_server && !is_to_a_service
    };
    case.sites_where(IO, is_socket).into_iter().filter(|site| !is_idle(site)).collect()
}

/// The sites that use files, by their events or, where thresholds hid more than that, by samples.
pub(super) fn file_sites(case: &Case) -> Vec<(Site, Wanted)> {
    let by = |wanted| case.sites_where(wanted, is_file).into_iter().map(move |site| (site, wanted));
    let mut sites: Vec<_> = by(IO).chain(by(WALL)).collect();
    sites.sort_by(|a, b| b.0.amount.total_cmp(&a.0.amount));
    let mut seen = rustc_hash::FxHashSet::default();
    sites.retain(|(site, _)| seen.insert(site.frame.clone()));
    sites
}

/// All the time in which work was held up.
pub(super) fn seconds(case: &Case) -> f64 {
    let locks = case.stacks(LOCK).filter(contention_in(case)).map(|stack| stack.weight.amount as f64 / 1e9);
    let files = file_sites(case).into_iter().map(|(site, _)| site);
    locks.chain(socket_sites(case).into_iter().chain(files).map(|site| site.seconds())).sum()
}
