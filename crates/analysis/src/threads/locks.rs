//! Contended locks and deadlocks, each once however many dumps show it.

use std::collections::BTreeSet;

use jheft_threaddump::{LockId, State, WaitKind};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::graph::End;
use super::{Activity, Snapshot, commonest, first_frames, label, site};

/// As it is in the dump where most threads wait for it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ContendedLock {
    pub lock: String,
    pub class: String,
    pub owner: Option<String>,
    #[serde(skip)]
    owner_id: Option<u64>,
    /// Why the dump does not show the owner.
    pub owner_unknown: Option<&'static str>,
    /// Known only for a monitor.
    pub taken_at: Option<String>,
    pub owner_state: Option<State>,
    pub owner_activity: Option<Activity>,
    /// The owner's nearest application frame.
    pub owner_at: Option<String>,
    /// Its first frames from the leaf.
    pub owner_stack: Vec<String>,
    /// The thread at the end of the chain of owners, if the owner waits for a lock too.
    pub root_blocker: Option<String>,
    pub root_blocker_at: Option<String>,
    /// The number of owners up to and including that one.
    pub chain_length: usize,
    /// The owner is in a deadlock, or behind one.
    pub deadlocked: bool,
    pub waiters: Vec<String>,
    /// Where most of them wait.
    pub waiting_at: Option<String>,
    pub waiter_stack: Vec<String>,
    /// The number of dumps in which it is contended.
    pub dumps: usize,
    /// It is contended in several dumps, with the same owner in each.
    pub same_owner: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Deadlock {
    /// Each waits for the next, and the last for the first.
    pub threads: Vec<String>,
    /// For each thread, the class of the lock that it waits for.
    pub locks: Vec<String>,
    pub sites: Vec<Option<String>>,
    /// The first frames of the first threads.
    #[serde(skip)]
    pub stacks: Vec<Vec<String>>,
    pub stuck_behind: Vec<String>,
}

/// Ways to know a lock again after the collector has moved it, the surest first.
#[derive(PartialEq, Eq, Hash)]
enum Mark<'a> {
    Owner(&'a str, Option<u64>, Option<String>),
    Address(LockId),
    Waiter(&'a str, Option<u64>, Option<String>),
}

pub(super) fn contended(snapshots: &[Snapshot]) -> Vec<ContendedLock> {
    // With the position of the last dump that had it.
    let mut merged: Vec<(ContendedLock, usize)> = Vec::new();
    let mut known: FxHashMap<Mark, usize> = FxHashMap::default();
    for (position, snapshot) in snapshots.iter().enumerate() {
        for (lock, waiters) in snapshot.graph.waiters() {
            let (threads, class) = (&snapshot.dump.threads, &*snapshot.dumps.lock(lock).class);
            if class.is_empty() {
                continue;
            }
            let seen = describe(snapshot, lock, &waiters);
            let owner = snapshot
                .graph
                .owner(waiters[0])
                .map(|owner| Mark::Owner(class, threads[owner].id, seen.taken_at.clone()));
            let by_waiters = waiters
                .iter()
                .take(64)
                .map(|&waiter| Mark::Waiter(class, threads[waiter].id, site(snapshot.dumps, &threads[waiter])));
            let marks: Vec<_> = owner.into_iter().chain([Mark::Address(lock)]).chain(by_waiters).collect();
            let index = marks
                .iter()
                .find_map(|mark| known.get(mark).copied().filter(|&index| merged[index].1 != position))
                .unwrap_or(merged.len());
            known.extend(marks.into_iter().map(|mark| (mark, index)));
            match merged.get_mut(index) {
                Some((earlier, last)) => {
                    earlier.merge(seen);
                    *last = position;
                }
                None => merged.push((seen, position)),
            }
        }
    }
    let mut locks: Vec<_> = merged.into_iter().map(|(lock, _)| lock).collect();
    locks.sort_by_key(|lock| std::cmp::Reverse((lock.waiters.len(), lock.dumps)));
    locks
}

impl ContendedLock {
    fn merge(&mut self, later: Self) {
        let same_owner = (self.dumps == 1 || self.same_owner)
            && self.owner.is_some()
            && self.owner_id == later.owner_id
            && (self.owner_id.is_some() || self.owner == later.owner);
        let dumps = self.dumps + 1;
        if (later.owner.is_some(), later.waiters.len()) >= (self.owner.is_some(), self.waiters.len()) {
            *self = later;
        }
        (self.dumps, self.same_owner) = (dumps, same_owner);
    }
}

fn describe(snapshot: &Snapshot, lock: LockId, waiters: &[usize]) -> ContendedLock {
    let Snapshot { dumps, dump, graph, activities } = snapshot;
    let (threads, owner) = (&dump.threads, waiters.iter().find_map(|&waiter| graph.owner(waiter)));
    let (end, hold) = (waiters.iter().find_map(|waiter| graph.ends.get(waiter)), graph.holders.get(&lock));
    let root =
        end.and_then(|end| if let End::Root(root, steps @ 2..) = *end { Some((&threads[root], steps)) } else { None });
    let typical = commonest(waiters.iter().map(|&waiter| (threads[waiter].stack, waiter))).map(|at| &threads[at]);
    ContendedLock {
        lock: dumps.lock(lock).id.to_string(),
        class: dumps.lock(lock).class.to_string(),
        owner: owner.map(|owner| label(&threads[owner])),
        owner_id: owner.and_then(|owner| threads[owner].id),
        owner_unknown: owner.is_none().then(|| why_no_owner(snapshot, lock, waiters[0])),
        taken_at: hold
            .and_then(|(owner, hold)| dumps.frames(threads[*owner].stack).nth(hold.depth?))
            .map(ToString::to_string),
        owner_state: owner.map(|owner| threads[owner].state),
        owner_activity: owner.map(|owner| activities[owner]),
        owner_at: owner.and_then(|owner| site(dumps, &threads[owner])),
        owner_stack: owner.map_or_else(Vec::new, |owner| first_frames(dumps, &threads[owner])),
        root_blocker: root.map(|(root, _)| label(root)),
        root_blocker_at: root.and_then(|(root, _)| site(dumps, root)),
        chain_length: root.map_or(usize::from(owner.is_some()), |(_, steps)| steps),
        deadlocked: matches!(end, Some(End::Cycle(_))),
        waiters: waiters.iter().map(|&waiter| label(&threads[waiter])).collect(),
        waiting_at: typical.and_then(|waiter| site(dumps, waiter)),
        waiter_stack: typical.map_or_else(Vec::new, |waiter| first_frames(dumps, waiter)),
        dumps: 1,
        same_owner: false,
    }
}

fn why_no_owner(snapshot: &Snapshot, lock: LockId, waiter: usize) -> &'static str {
    let (class, is_parked) = (
        &snapshot.dumps.lock(lock).class,
        snapshot.dump.threads[waiter].wait().is_some_and(|wait| wait.kind == WaitKind::Park),
    );
    match (is_parked, snapshot.dump.lists_synchronizers) {
        _ if snapshot.dump.is_cut => "the dump is cut",
        (true, _) if class.contains("StampedLock") => "a StampedLock keeps no owner",
        (true, false) => {
            "this dump does not list the owners of such locks; take one with `jstack -l` or `jheft dump threads`"
        }
        (true, true) if class.contains("ReadWriteLock") => {
            "readers hold it, and no dump lists the holders of a read lock"
        }
        _ => "it was changing hands, or the dump does not list its owner, as for a virtual thread",
    }
}

pub(super) fn deadlocks(snapshots: &[Snapshot]) -> Vec<Deadlock> {
    let (mut seen, mut deadlocks) = (FxHashSet::default(), Vec::new());
    for Snapshot { dumps, dump, graph, .. } in snapshots.iter().rev() {
        let members: FxHashSet<_> = graph.cycles.iter().flatten().collect();
        let mut behind = vec![Vec::new(); graph.cycles.len()];
        for (thread, end) in graph.ends.iter().filter(|(thread, _)| !members.contains(thread)) {
            if let End::Cycle(cycle) = end {
                behind[*cycle].push(label(&dump.threads[*thread]));
            }
        }
        for (cycle, mut stuck_behind) in graph.cycles.iter().zip(behind) {
            let threads = || cycle.iter().map(|&thread| &dump.threads[thread]);
            if seen.insert(threads().map(|thread| (thread.id, &thread.name)).collect::<BTreeSet<_>>()) {
                stuck_behind.sort();
                let locks =
                    cycle.iter().map(|thread| dumps.lock(graph.contenders[thread].0).class.to_string()).collect();
                deadlocks.push(Deadlock {
                    threads: threads().map(label).collect(),
                    locks,
                    sites: threads().map(|it| site(dumps, it)).collect(),
                    stacks: threads().take(4).map(|it| first_frames(dumps, it)).collect(),
                    stuck_behind,
                });
            }
        }
    }
    deadlocks
}
