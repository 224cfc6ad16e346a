//! Whether a thread works, waits for work, or is held up.

use jheft_threaddump::{Dumps, Frame, StackId, State, Thread};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Activity {
    Lock,
    Future,
    /// For a connection or a permit.
    Resource,
    /// For a latch, a barrier, another thread's end or room in a queue.
    Handover,
    Running,
    Sleeping,
    Idle,
}

/// A worker that waits anywhere below one of these is idle.
const FETCHING_WORK: &[&str] =
    &["ThreadPoolExecutor.getTask", "ForkJoinPool.awaitWork", "QueuedThreadPool$Runner.idleJobPoll"];

/// Parts of frame names. The first rule with a frame in the waiting call decides.
const WAITS: [(Activity, &[&str]); 3] = [
    (Activity::Resource, &["Semaphore."]),
    (
        Activity::Future,
        &[
            "FutureTask.get",
            "FutureTask.awaitDone",
            "Future.get",
            "Future.join",
            "ForkJoinTask.",
            "Promise.await",
            "Promise.tryAwait",
            ".blockingGet",
            "BlockingCoroutine.joinBlocking",
            "StructuredTaskScope",
            "ExecutorCompletionService.take",
        ],
    ),
    (
        Activity::Handover,
        &["CountDownLatch.await", "CyclicBarrier.", "Phaser.", "Thread.join", "Queue.put", "Deque.put", "Queue.offer"],
    ),
];

/// Native calls in which a thread is runnable, and waits for work all the same.
const LISTENING: &[&str] = &[
    "takeVirtualThreadListToUnblock",
    "waitForSignal",
    "IPC.waitSemaphore",
    "XToolkit.waitForEvents",
    "getIoCompletionResult",
    "GetQueuedCompletionStatus",
    "EPoll.wait",
    "epollWait",
    "KQueue.poll",
    "kevent",
    ".poll0",
    ".accept",
    "socketAccept",
    "WEPoll.wait",
    "waitForReferencePendingList",
    "waitForProcessExit",
    "WatchService.poll",
    "Continuation.yield",
];

impl Activity {
    pub fn is_blocked(self) -> bool {
        self < Self::Running
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Lock => "waiting for a lock",
            Self::Future => "waiting for a future",
            Self::Resource => "waiting for a connection or permit",
            Self::Handover => "waiting for another thread",
            Self::Running => "running",
            Self::Sleeping => "sleeping",
            Self::Idle => "idle",
        }
    }
}

#[derive(Default)]
pub(super) struct Classifier(FxHashMap<(StackId, State), Activity>);

impl Classifier {
    pub fn of(&mut self, dumps: &Dumps, thread: &Thread, is_contending: bool) -> Activity {
        let by_stack = *self
            .0
            .entry((thread.stack, thread.state))
            .or_insert_with(|| classify(&dumps.frames(thread.stack).collect::<Vec<_>>(), thread.state));
        // Idle workers also take their queue's lock.
        if is_contending && !(by_stack == Activity::Idle && is_fetching_work(dumps.frames(thread.stack))) {
            Activity::Lock
        } else if by_stack == Activity::Idle && thread.carrying().is_some() {
            Activity::Running
        } else {
            by_stack
        }
    }
}

fn has(frame: &Frame, parts: &[&str]) -> bool {
    parts.iter().any(|part| frame.name.contains(part))
}

fn is_fetching_work<'a>(mut frames: impl Iterator<Item = &'a Frame>) -> bool {
    frames.any(|frame| has(frame, FETCHING_WORK))
}

/// Pools of connections are many, and name their methods alike.
pub(crate) fn is_borrowing(frame: &str) -> bool {
    let (class, method) = frame.rsplit_once('.').unwrap_or_default();
    let (class, method) = (crate::names::simple_name(class), method.to_lowercase());
    if ["ThreadPool", "ForkJoinPool", "WorkerPool", "TaskPool"].iter().any(|part| class.contains(part)) {
        return false;
    }
    let is_pool =
        ["Pool", "Connection", "DataSource"].iter().any(|part| class.contains(part)) && !class.ends_with("Queue");
    let begins = |verbs: &[&str]| verbs.iter().any(|verb| method.starts_with(verb));
    let takes = begins(&["get", "take", "acquire", "obtain", "lease", "await", "poll", "reserve"]);
    // A reader that waits for its connection's next message, or a pool's worker for its next task, is idle.
    let is_for_work = ["task", "job", "work", "message", "event", "request"].iter().any(|part| method.contains(part));
    takes && (is_pool && !is_for_work || method.contains("connection"))
        || begins(&["borrow"])
        || is_pool && begins(&["checkout"])
}

/// A pool's `take` may hand out objects or tasks. A thread that runs only the pool's own code waits for a task.
fn is_own_worker(waiting: &Frame, frames: &[&Frame]) -> bool {
    let is_own = |frame: &Frame| {
        frame.class().strip_prefix(waiting.class()).is_some_and(|nested| nested.is_empty() || nested.starts_with('$'))
    };
    ["take", "poll"].contains(&waiting.method())
        && frames.iter().all(|frame| is_own(frame) || !jheft_profile::is_site(&frame.name))
}

fn classify(frames: &[&Frame], state: State) -> Activity {
    // The waiting call is the JDK's frames at the leaf, and the two that call them.
    let site = frames.iter().position(|frame| jheft_profile::is_site(&frame.name));
    let call = &frames[..site.map_or(frames.len(), |site| frames.len().min(site + 2))];
    let is_in = |parts: &[&str]| call.iter().any(|frame| has(frame, parts));
    let is_listening = |leaf: &Frame| has(leaf, LISTENING) && (site != Some(0) || leaf.line.is_none());
    let is_waiting = frames.first().is_some_and(|leaf| has(leaf, &[".park", "Object.wait"]));
    match state {
        _ if frames.is_empty() => Activity::Idle,
        State::Blocked => Activity::Lock,
        _ if is_in(&["java.lang.Thread.sleep"]) => Activity::Sleeping,
        _ if !is_waiting && !is_listening(frames[0]) => Activity::Running,
        _ if !is_waiting || is_fetching_work(frames.iter().copied()) => Activity::Idle,
        _ if call.iter().any(|frame| is_borrowing(&frame.name) && !is_own_worker(frame, frames)) => Activity::Resource,
        _ => WAITS.iter().find(|(_, parts)| is_in(parts)).map_or(Activity::Idle, |(activity, _)| *activity),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_for_work_is_no_borrowing() {
        assert!(["a.Pool.getNetworkConnection", "a.Bag.borrow", "a.BufferPool.take"].into_iter().all(is_borrowing));
        assert!(!["a.ConnectionQueue.take", "a.Pool.getTask", "a.WorkerPool.take"].into_iter().any(is_borrowing));
    }

    #[test]
    fn a_pools_own_worker_is_idle_where_a_borrower_is_held_up() {
        let waiting_under = |caller: &str| {
            let frames = ["java.lang.Object.wait", "a.Pool.take", caller, "java.lang.Thread.run"]
                .map(|name| Frame { name: name.into(), line: None });
            classify(&frames.each_ref(), State::Waiting)
        };
        assert_eq!(waiting_under("a.Pool$Worker.run"), Activity::Idle);
        assert_eq!(waiting_under("a.Checkout.run"), Activity::Resource);
    }
}
