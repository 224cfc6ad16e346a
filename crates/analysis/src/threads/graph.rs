//! Who waits for whom in one dump. A thread waits for at most one other, so chains and cycles take linear time.

use jheft_threaddump::{Dump, Dumps, Hold, LockId, Owner, WaitKind};
use rustc_hash::FxHashMap;

/// Threads are positions in the dump's list.
#[derive(Default)]
pub(crate) struct WaitGraph {
    /// Each thread that contends for a lock, with the lock and its owner.
    pub contenders: FxHashMap<usize, (LockId, Option<usize>)>,
    pub holders: FxHashMap<LockId, (usize, Hold)>,
    /// For a contender whose owner is known, where its chain ends.
    pub ends: FxHashMap<usize, End>,
    pub cycles: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    /// At a thread that waits for no other, this many steps away.
    Root(usize, usize),
    /// In or behind a cycle.
    Cycle(usize),
}

/// Conditions, queues, latches and futures are parked on too, and are no locks.
fn is_lock(class: &str) -> bool {
    class
        .strip_prefix("java.util.concurrent.locks.")
        .is_some_and(|name| name.starts_with("Reentrant") || name.starts_with("StampedLock"))
}

impl WaitGraph {
    pub fn of(dumps: &Dumps, dump: &Dump) -> Self {
        let (mut graph, threads) = (Self::default(), || dump.threads.iter().enumerate());
        // A monitor that is entered again is listed again; the outermost frame, which comes last, took it.
        graph.holders.extend(
            threads().flat_map(|(index, thread)| thread.holds().iter().map(move |hold| (hold.lock, (index, *hold)))),
        );
        let (mut by_id, mut by_name, mut initialisers) = (None, None, None);
        for (index, wait) in threads().filter_map(|(index, thread)| Some((index, thread.wait()?))) {
            let class = &*dumps.lock(wait.lock).class;
            let owner = graph.holders.get(&wait.lock).map(|(holder, _)| *holder).or_else(|| match &wait.owner {
                Some(Owner::Id(id)) => by_id
                    .get_or_insert_with(|| threads().map(|(at, it)| (it.id, at)).collect::<FxHashMap<_, _>>())
                    .get(&Some(*id))
                    .copied(),
                Some(Owner::Name(name)) => by_name
                    .get_or_insert_with(|| threads().map(|(at, it)| (&*it.name, at)).collect::<FxHashMap<_, _>>())
                    .get(&**name)
                    .copied(),
                None if wait.kind == WaitKind::ClassInitialisation => {
                    initialisers.get_or_insert_with(|| initialising(dumps, dump)).get(class).copied()
                }
                None => None,
            });
            if wait.kind != WaitKind::Notification && (wait.kind != WaitKind::Park || owner.is_some() || is_lock(class))
            {
                graph.contenders.insert(index, (wait.lock, owner));
            }
        }
        graph.follow_chains();
        graph
    }

    /// Each lock with the threads that contend for it, all in the dump's order.
    pub fn waiters(&self) -> Vec<(LockId, Vec<usize>)> {
        let mut waiters: FxHashMap<_, Vec<_>> = FxHashMap::default();
        self.contenders.iter().for_each(|(&thread, &(lock, _))| waiters.entry(lock).or_default().push(thread));
        waiters.values_mut().for_each(|threads| threads.sort_unstable());
        let mut waiters = Vec::from_iter(waiters);
        waiters.sort_unstable_by_key(|(_, threads)| threads[0]);
        waiters
    }

    pub fn is_contending(&self, thread: usize) -> bool {
        self.contenders.contains_key(&thread)
    }

    pub fn owner(&self, thread: usize) -> Option<usize> {
        self.contenders.get(&thread)?.1
    }

    fn follow_chains(&mut self) {
        let mut starts: Vec<_> = self.contenders.keys().copied().collect();
        starts.sort_unstable();
        for start in starts {
            let (mut path, mut on_path, mut current) = (Vec::new(), FxHashMap::default(), start);
            let mut end = loop {
                match (self.ends.get(&current), on_path.get(&current), self.owner(current)) {
                    (Some(end), ..) => break *end,
                    (_, Some(&position), _) => {
                        self.cycles.push(path[position..].to_vec());
                        break End::Cycle(self.cycles.len() - 1);
                    }
                    (.., None) => break End::Root(current, 0),
                    (.., Some(owner)) => {
                        on_path.insert(current, path.len());
                        path.push(std::mem::replace(&mut current, owner));
                    }
                }
            };
            for thread in path.into_iter().rev() {
                if let End::Root(_, steps) = &mut end {
                    *steps += 1;
                }
                self.ends.insert(thread, end);
            }
        }
    }
}

/// By class, the thread that runs its static initialiser.
fn initialising<'a>(dumps: &'a Dumps, dump: &Dump) -> FxHashMap<&'a str, usize> {
    let frames = dump
        .threads
        .iter()
        .enumerate()
        .flat_map(|(index, thread)| dumps.frames(thread.stack).map(move |frame| (frame, index)));
    frames.filter(|(frame, _)| frame.method() == "<clinit>").map(|(frame, index)| (frame.class(), index)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn chains_end_where_walking_them_does(owners in prop::collection::vec(0..14usize, 12)) {
            // Thread N holds lock N, and waits for that of `owners[N]`, unless that is its own or no one's.
            let next = |thread: usize| Some(owners[thread]).filter(|&owner| owner != thread && owner < owners.len());
            let text = (0..owners.len()).map(|thread| {
                let wait = next(thread).map(|owner| format!("- waiting to lock <{owner}> (a L)\n")).unwrap_or_default();
                format!("\"t\" - Thread t@{thread}\nat A.a(A.java:1)\n{wait}- locked <{thread}> (a L)\n\n")
            });
            let mut dumps = Dumps::default();
            dumps.read("x", text.collect::<String>().as_bytes(), &mut |_| ()).unwrap();
            let graph = WaitGraph::of(&dumps, &dumps.all[0]);
            for thread in (0..owners.len()).filter(|&thread| next(thread).is_some()) {
                let walk: Vec<_> = std::iter::successors(Some(thread), |&thread| next(thread)).take(20).collect();
                match graph.ends[&thread] {
                    End::Root(root, steps) => prop_assert_eq!((root, steps), (walk[walk.len() - 1], walk.len() - 1)),
                    End::Cycle(cycle) => prop_assert!(walk.len() == 20 && graph.cycles[cycle].contains(&walk[19])),
                }
            }
        }
    }
}
