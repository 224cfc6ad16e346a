//! Threads by their stacks: groups, and virtual threads.

use std::collections::BTreeMap;

use jheft_threaddump::{Dumps, State, Thread};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Activity, Snapshot, label, site};

const NAMES_KEPT: usize = 100;

#[derive(Serialize)]
pub struct StackGroup {
    pub count: usize,
    /// The first hundred.
    pub threads: Vec<String>,
    pub state: State,
    pub activity: Activity,
    pub at: Option<String>,
    /// Leaf first.
    pub frames: Vec<String>,
}

/// The virtual threads of one executor or scope.
#[derive(Default, Serialize)]
pub struct Container {
    pub name: String,
    pub threads: usize,
    pub blocked: usize,
}

/// A virtual thread that waits without giving up its carrier.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pinned {
    pub virtual_thread_id: u64,
    pub carrier: Option<String>,
    pub at: Option<String>,
}

/// Largest first.
pub(super) fn groups(snapshot: &Snapshot) -> Vec<StackGroup> {
    let mut groups = BTreeMap::new();
    for (thread, &activity) in snapshot.dump.threads.iter().zip(&snapshot.activities) {
        let group = groups.entry((thread.stack, thread.state, activity)).or_insert_with(|| {
            let frames = snapshot.dumps.frames(thread.stack).map(ToString::to_string).collect();
            StackGroup {
                count: 0,
                threads: Vec::new(),
                state: thread.state,
                activity,
                at: site(snapshot.dumps, thread),
                frames,
            }
        });
        group.count += 1;
        group.threads.extend((group.count <= NAMES_KEPT).then(|| label(thread)));
    }
    let mut groups: Vec<_> = groups.into_values().filter(|group| !group.frames.is_empty()).collect();
    groups.sort_by_key(|group| (std::cmp::Reverse(group.count), group.activity));
    groups
}

pub(super) fn containers(snapshot: &Snapshot) -> Vec<Container> {
    let mut containers = BTreeMap::new();
    for (thread, activity) in
        snapshot.dump.threads.iter().zip(&snapshot.activities).filter(|(thread, _)| thread.is_virtual)
    {
        let name =
            || thread.container.map_or("(not given)".into(), |index| snapshot.dump.containers[index as usize].clone());
        let container =
            containers.entry(thread.container).or_insert_with(|| Container { name: name(), ..Container::default() });
        (container.threads, container.blocked) =
            (container.threads + 1, container.blocked + usize::from(activity.is_blocked()));
    }
    let mut containers: Vec<_> = containers.into_values().collect();
    containers.sort_by_key(|container| std::cmp::Reverse(container.threads));
    containers
}

/// Until Java 24 `Object.wait` pins too, and those dumps give a virtual thread no locks.
fn waits_on_carrier(dumps: &Dumps, thread: &Thread) -> bool {
    let mut frames = dumps.frames(thread.stack).take(3);
    let is_in_wait = frames.clone().next().is_some_and(|leaf| leaf.name.starts_with("java.lang.Object.wait"));
    frames.any(|frame| frame.method() == "parkOnCarrierThread")
        || is_in_wait && (thread.carrying().is_some() || thread.wait().is_none())
}

/// A text dump names the carriers, and a JSON dump has the virtual threads' stacks; each adds what it knows.
pub(super) fn pinned(snapshots: &[Snapshot]) -> Vec<Pinned> {
    let (mut carriers, mut sites) = (FxHashMap::default(), BTreeMap::new());
    for Snapshot { dumps, dump, .. } in snapshots {
        for thread in &dump.threads {
            let Some(id) = thread.carrying().or(thread.id.filter(|_| thread.is_virtual)) else { continue };
            // A carrier that has used no CPU time since the dump before is held by a thread that does not run.
            let is_still = thread.carrying().is_some()
                && carriers.insert(id, thread).is_some_and(|earlier: &Thread| {
                    (earlier.id, earlier.cpu_nanos) == (thread.id, thread.cpu_nanos) && thread.cpu_nanos.is_some()
                });
            if waits_on_carrier(dumps, thread) {
                sites.insert(id, site(dumps, thread));
                let carrier =
                    thread.carrier().and_then(|carrier| dump.threads.iter().find(|it| it.id == Some(carrier)));
                carriers.extend(carrier.map(|carrier| (id, carrier)));
            } else if is_still {
                sites.entry(id).or_default();
            }
        }
    }
    sites
        .into_iter()
        .map(|(id, at)| Pinned { virtual_thread_id: id, carrier: carriers.get(&id).map(|carrier| label(carrier)), at })
        .collect()
}
