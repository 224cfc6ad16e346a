//! What every dialect comes to. Frames, stacks and locks are interned, since threads mostly repeat each other.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Default)]
pub struct Dumps {
    pub all: Vec<Dump>,
    pub(crate) frames: Interner<Frame>,
    pub(crate) stacks: Interner<Arc<[FrameId]>>,
    pub(crate) locks: Interner<Lock>,
    /// By a frame's text, which is then parsed once.
    pub(crate) spellings: FxHashMap<Box<str>, FrameId>,
}

#[derive(Default)]
pub struct Dump {
    pub file: String,
    /// Nanoseconds since the epoch. A time without a zone is taken as UTC.
    pub time: Option<i64>,
    /// How long the oldest thread had lived, which is finer than most dumps' times.
    pub uptime_nanos: Option<u64>,
    /// Tells this JVM's dumps of this dialect from others.
    pub process: Option<String>,
    pub threads: Vec<Thread>,
    /// The names of the executors and scopes that hold virtual threads.
    pub containers: Vec<String>,
    /// The owners of `java.util.concurrent` locks are listed.
    pub lists_synchronizers: bool,
    pub is_cut: bool,
    /// How many threads have lines that are not whole or not in order.
    pub broken_threads: usize,
}

#[derive(Default)]
pub struct Thread {
    pub name: Box<str>,
    /// Java's id or, in dumps without one, the system's.
    pub id: Option<u64>,
    pub state: State,
    pub stack: StackId,
    pub cpu_nanos: Option<u64>,
    pub is_virtual: bool,
    /// A position in [`Dump::containers`].
    pub container: Option<u32>,
    pub(crate) ties: Option<Box<Ties>>,
}

/// Apart from the thread, since a million virtual threads may have none.
#[derive(Default)]
pub(crate) struct Ties {
    pub wait: Option<Wait>,
    pub holds: Vec<Hold>,
    pub carrying: Option<u64>,
    pub carrier: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum State {
    New,
    Runnable,
    Blocked,
    Waiting,
    TimedWaiting,
    Terminated,
    #[default]
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Wait {
    pub kind: WaitKind,
    pub lock: LockId,
    /// Where the dump names it.
    pub owner: Option<Owner>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WaitKind {
    /// To enter a monitor.
    Monitor,
    /// In `Object.wait`, with the monitor released.
    Notification,
    /// Parked on a lock, a condition, a future or anything else.
    Park,
    /// For another thread to finish a class's static initialiser.
    ClassInitialisation,
}

#[derive(Debug, Clone)]
pub enum Owner {
    Id(u64),
    Name(String),
}

#[derive(Debug, Clone, Copy)]
pub struct Hold {
    pub lock: LockId,
    /// The frame that took it, counted from the leaf. Only monitors have one.
    pub depth: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Lock {
    /// An address, which changes when the collector moves the object, or an identity hash.
    pub id: Box<str>,
    /// Empty for a class's initialisation where the JVM does not say which class's.
    pub class: Arc<str>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    /// `pkg.Class.method`.
    pub name: String,
    pub line: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FrameId(pub u32);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StackId(pub(crate) u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LockId(pub(crate) u32);

pub(crate) struct Interner<T> {
    pub values: Vec<T>,
    pub ids: FxHashMap<T, u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), ids: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn id(&mut self, value: T) -> u32 {
        *self.ids.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }
}

impl Dumps {
    /// Leaf first.
    pub fn frames(&self, stack: StackId) -> impl DoubleEndedIterator<Item = &Frame> + ExactSizeIterator + Clone {
        self.stacks.values[stack.0 as usize].iter().map(|&frame| self.frame_at(frame))
    }

    pub(crate) fn frame_at(&self, frame: FrameId) -> &Frame {
        &self.frames.values[frame.0 as usize]
    }

    pub fn lock(&self, lock: LockId) -> &Lock {
        &self.locks.values[lock.0 as usize]
    }

    /// By their times, or their JVM's uptime, where all have one.
    pub fn sort(&mut self) {
        let all_have = |has: fn(&Dump) -> bool| self.all.iter().all(has);
        let (by_time, by_uptime) = (all_have(|dump| dump.time.is_some()), all_have(|dump| dump.uptime_nanos.is_some()));
        self.all.sort_by_key(|dump| (dump.time.filter(|_| by_time), dump.uptime_nanos.filter(|_| by_uptime)));
    }
}

impl Thread {
    pub fn wait(&self) -> Option<&Wait> {
        self.ties.as_ref()?.wait.as_ref()
    }

    pub fn holds(&self) -> &[Hold] {
        self.ties.as_ref().map_or(&[], |ties| &ties.holds)
    }

    /// For a virtual thread, the id of the thread that it is mounted on.
    pub fn carrier(&self) -> Option<u64> {
        self.ties.as_ref()?.carrier
    }

    /// The id of the virtual thread that is mounted on it.
    pub fn carrying(&self) -> Option<u64> {
        self.ties.as_ref()?.carrying
    }
}

impl State {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let all = [Self::New, Self::Runnable, Self::Blocked, Self::Waiting, Self::TimedWaiting, Self::Terminated];
        all.into_iter().find(|state| state.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["NEW", "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING", "TERMINATED", "UNKNOWN"][self as usize]
    }
}

impl Frame {
    pub fn class(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(class, _)| class)
    }

    pub(crate) fn is_root(&self) -> bool {
        self.name.ends_with("Thread.run") || self.method() == "main"
    }

    pub fn method(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)?;
        self.line.map_or(Ok(()), |line| write!(formatter, ":{line}"))
    }
}
