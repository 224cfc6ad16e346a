//! The line that begins a thread, in each text dialect.

use crate::lines::{after, leading_number, scaled};
use crate::model::{State, Thread};

#[derive(Clone, Copy, PartialEq, Default)]
pub(crate) enum Dialect {
    /// `"name" #1 prio=5 tid=0x1 nid=0x2 runnable`
    #[default]
    HotSpot,
    /// `"name" - Thread t@1`, `"name" Id=1 RUNNABLE` and their kin, all made from `ThreadInfo`.
    Management,
    /// `#1 "name" virtual`, from `Thread.dump_to_file`.
    Plain,
}

pub(crate) struct Header<'a> {
    pub dialect: Dialect,
    /// The length of what a log put before it.
    pub prefix: usize,
    pub thread: Thread,
    pub elapsed_nanos: Option<u64>,
    /// What follows the name.
    pub tail: &'a str,
}

const HOTSPOT_STATES: [(&str, State); 5] = [
    ("waiting for monitor entry", State::Blocked),
    ("in Object.wait", State::Waiting),
    ("runnable", State::Runnable),
    ("sleeping", State::TimedWaiting),
    ("waiting on condition", State::Waiting),
];

/// A name may hold quotes, so it ends at the first one that a header's fields follow.
pub(crate) fn parse<'a>(line: &'a str) -> Option<Header<'a>> {
    let open = line.find('"')?;
    let mut closes = line[open + 1..].match_indices('"').map(|(at, _)| open + 1 + at);
    let named = |close: usize, mut header: Header<'a>| {
        header.thread.name = line[open + 1..close].into();
        header
    };
    if let Some((prefix, id)) = line[..open].strip_suffix(' ').and_then(|before| before.rsplit_once('#'))
        && let (Ok(id), Some(close)) = (id.parse(), closes.clone().next_back())
        && let Some(header) = plain(&line[close + 1..], id, prefix.len())
    {
        return Some(named(close, header));
    }
    closes.find_map(|close| {
        let tail = line[close + 1..].strip_prefix(' ')?.trim_start();
        Some(named(close, hotspot(tail, open).or_else(|| management(tail, open))?))
    })
}

impl<'a> Header<'a> {
    pub fn new(dialect: Dialect, prefix: usize, id: Option<u64>, state: Option<State>, tail: &'a str) -> Self {
        Self {
            dialect,
            prefix,
            thread: Thread { id, state: state.unwrap_or_default(), ..Thread::default() },
            elapsed_nanos: None,
            tail,
        }
    }
}

fn hotspot(tail: &str, prefix: usize) -> Option<Header<'_>> {
    let is_header = ["#", "daemon ", "prio=", "os_prio=", "cpu=", "tid="].iter().any(|start| tail.starts_with(start));
    // The search for a quote goes first: it ends at the next, which keeps a line of many quotes linear.
    if !is_header || tail.contains('"') || !tail.contains("tid=") {
        return None;
    }
    // Without a Java id, the system's is moved out of the way of those that have one.
    let id = tail
        .strip_prefix('#')
        .and_then(leading_number)
        .or_else(|| Some(leading_number(after(tail, "nid=")?)? | 1 << 62));
    let state = HOTSPOT_STATES.iter().find(|(words, _)| tail.contains(words)).map(|(_, state)| *state);
    let mut header = Header::new(Dialect::HotSpot, prefix, id, state, tail);
    header.thread.cpu_nanos = after(tail, "cpu=").and_then(|millis| scaled(millis, 1e6));
    header.elapsed_nanos = after(tail, "elapsed=").and_then(|seconds| scaled(seconds, 1e9));
    Some(header)
}

fn management(tail: &str, prefix: usize) -> Option<Header<'_>> {
    if let Some(id) = tail.strip_prefix("- Thread t@") {
        return Some(Header::new(Dialect::Management, prefix, leading_number(id), None, tail));
    }
    let mut words = tail.split(' ').filter(|word| !matches!(*word, "daemon" | "in" | "") && !word.starts_with("prio="));
    let id = words.next().and_then(|word| word.strip_prefix("Id=").or(word.strip_prefix("id=")))?.parse().ok()?;
    let state = State::named(words.next()?.trim_start_matches("state="))?;
    Some(Header::new(Dialect::Management, prefix, Some(id), Some(state), tail))
}

fn plain(tail: &str, id: u64, prefix: usize) -> Option<Header<'_>> {
    let rest = tail.strip_prefix(" virtual");
    let state = rest.unwrap_or(tail).split_whitespace().next().map(State::named);
    let mut header =
        (state != Some(None)).then(|| Header::new(Dialect::Plain, prefix, Some(id), state.flatten(), ""))?;
    header.thread.is_virtual = rest.is_some();
    Some(header)
}
