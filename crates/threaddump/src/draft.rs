//! A thread while it is read, and the rules that make every dialect's account of it mean the same.

use crate::logged::Logged;
use crate::model::{
    Dump, Dumps, Frame, FrameId, Hold, Lock, LockId, Owner, StackId, State, Thread, Ties, Wait, WaitKind,
};

const LOCK_METHODS: [&str; 4] =
    ["ReentrantLock.", "ReentrantReadWriteLock$WriteLock.", "ReentrantReadWriteLock$ReadLock.", "StampedLock."];

#[derive(Default)]
pub(crate) struct Draft {
    pub thread: Thread,
    pub frames: Vec<FrameId>,
    pub ties: Ties,
    /// Before Java 17, "in Object.wait()" on a runnable thread is the only sign that it waits for a class.
    pub may_await_class: bool,
    /// Where a mounted virtual thread's frames begin in its carrier's.
    pub mounted: Option<usize>,
    pub has_state_line: bool,
    /// Only a part of one of its frames was there.
    pub is_broken: bool,
    pub logged: Logged,
}

impl Draft {
    pub fn hold(&mut self, lock: LockId, depth: Option<usize>) {
        self.ties.holds.push(Hold { lock, depth });
    }

    /// The first mention counts, since a thread waits in its leaf; a later one may add the owner.
    pub fn wait(&mut self, kind: WaitKind, lock: LockId, owner: Option<Owner>) {
        let wait = self.ties.wait.get_or_insert(Wait { kind, lock, owner: None });
        wait.owner = wait.owner.take().or(owner);
    }
}

impl Dumps {
    /// From `loader/module@version/pkg.Class.method(File.java:12)`.
    pub(crate) fn frame(&mut self, text: &str) -> FrameId {
        if let Some(&id) = self.spellings.get(text) {
            return id;
        }
        let (call, place) = text.split_once('(').unwrap_or((text, ""));
        let (class, method) = call.rsplit_once('.').unwrap_or(("", call));
        // After the last slash comes the class, unless that is a hidden class's number.
        let class = class.rsplit('/').find(|part| !part.starts_with(|c: char| c.is_ascii_digit())).unwrap_or_default();
        let line =
            place.rsplit_once(':').and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        let id = FrameId(self.frames.id(Frame { name: format!("{class}.{method}"), line }));
        self.spellings.insert(text.into(), id);
        id
    }

    pub(crate) fn stack(&mut self, frames: &[FrameId]) -> StackId {
        StackId(self.stacks.ids.get(frames).copied().unwrap_or_else(|| self.stacks.id(frames.into())))
    }

    pub(crate) fn lock_id(&mut self, id: &str, class: &str) -> LockId {
        // Neighbours mostly share their class, which is then stored once.
        let known =
            self.locks.values.iter().rev().take(8).find(|lock| *lock.class == *class).map(|lock| lock.class.clone());
        LockId(self.locks.id(Lock { id: id.into(), class: known.unwrap_or_else(|| class.into()) }))
    }

    /// From `<0x12> (a pkg.Class)`, `<pkg.Class@12>` or `pkg.Class@12`, with anything after it.
    pub(crate) fn parse_lock(&mut self, text: &str) -> Option<LockId> {
        let text = text.trim_start();
        let (inside, rest) = text
            .strip_prefix('<')
            .map_or_else(|| Some(text.split_once(' ').unwrap_or((text, ""))), |text| text.split_once('>'))?;
        if let Some((class, id)) = inside.rsplit_once('@') {
            return Some(self.lock_id(id, class));
        }
        let class = rest.trim_start().strip_prefix("(a ")?.split(')').next()?;
        Some(match class.strip_prefix("java.lang.Class for ") {
            Some(mirrored) => self.lock_id(inside, &format!("{mirrored}.class")),
            None => self.lock_id(inside, class),
        })
    }

    pub(crate) fn finish(&mut self, mut draft: Draft) {
        let leaf = draft.frames.first().map(|&frame| self.frame_at(frame));
        if draft.may_await_class
            && draft.thread.state == State::Runnable
            && leaf.is_some_and(|leaf| leaf.class() != "java.lang.Object")
        {
            draft.wait(WaitKind::ClassInitialisation, self.lock_id("initialisation", ""), None);
        }
        let stack = self.stack(&draft.frames);
        self.finish_with(Thread { stack, ..draft.thread }, draft.ties);
    }

    /// Adds the thread to the last dump.
    pub(crate) fn finish_with(&mut self, mut thread: Thread, mut ties: Ties) {
        let leaf = self.frames(thread.stack).next().map_or("", |frame| &frame.name);
        let (is_in_wait, is_parked) = (
            leaf.starts_with("java.lang.Object.wait"),
            leaf.ends_with("Unsafe.park") || leaf.starts_with("java.lang.VirtualThread.park"),
        );
        if thread.state == State::Unknown && !leaf.is_empty() {
            thread.state = match leaf {
                _ if leaf.starts_with("java.lang.Thread.sleep") || leaf.ends_with(".parkNanos") => State::TimedWaiting,
                _ if is_in_wait || is_parked => State::Waiting,
                _ if ties.carrying.is_some() => State::Runnable,
                _ => State::Unknown,
            };
        }
        // Without a reference, the monitor that `wait` released is the one taken last.
        if is_in_wait && ties.wait.is_none() {
            ties.wait = ties.holds.first().filter(|hold| hold.depth.is_some()).map(|hold| Wait {
                kind: WaitKind::Notification,
                lock: hold.lock,
                owner: None,
            });
        }
        if is_parked && ties.wait.is_none() {
            ties.wait = self.unnamed_lock(thread.stack).map(|lock| Wait { kind: WaitKind::Park, lock, owner: None });
        }
        // Old JVMs say "waiting to lock" of a monitor that a running native method holds.
        ties.wait.take_if(|wait| {
            wait.kind == WaitKind::Monitor
                && !matches!(thread.state, State::Blocked | State::Unknown)
                && !is_in_wait
                && !is_parked
        });
        if let Some(wait) = &mut ties.wait {
            wait.kind = match wait.kind {
                WaitKind::Notification | WaitKind::Monitor if is_parked && thread.state != State::Blocked => {
                    WaitKind::Park
                }
                WaitKind::Notification if thread.state == State::Blocked => WaitKind::Monitor,
                kind => kind,
            };
            ties.holds.retain(|hold| hold.lock != wait.lock || hold.depth.is_none());
        }
        thread.ties = (ties.wait.is_some() || !ties.holds.is_empty() || ties.carrying.or(ties.carrier).is_some())
            .then(|| Box::new(ties));
        self.last().threads.push(thread);
    }

    /// The dump that is being read.
    pub(crate) fn last(&mut self) -> &mut Dump {
        self.all.last_mut().expect("a dump is opened before it is read")
    }

    /// Some dumps name no locks at all. There, the call that takes one stands for it.
    fn unnamed_lock(&mut self, stack: StackId) -> Option<LockId> {
        let is_lock = |frame: &&Frame| {
            frame
                .name
                .strip_prefix("java.util.concurrent.locks.")
                .is_some_and(|rest| LOCK_METHODS.iter().any(|it| rest.starts_with(it)))
        };
        let mut frames = self.frames(stack).take(12);
        let class = frames.find(is_lock)?.class().split('$').next()?.to_owned();
        let caller = frames.find(|frame| !is_lock(frame))?.to_string();
        drop(frames);
        Some(self.lock_id(&format!("awaited in {caller}"), &class))
    }
}
