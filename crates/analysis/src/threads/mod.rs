//! What thread dumps say: who holds what, who waits, and what stays that way.

mod activity;
mod graph;
mod locks;
mod pools;
mod profile;
mod read;
mod series;
mod stacks;

use std::collections::BTreeMap;

use jheft_threaddump::{Dump, Dumps, State, Thread};
use serde::{Serialize, Serializer};

pub use activity::Activity;
pub(crate) use activity::is_borrowing;
use graph::WaitGraph;
pub use locks::{ContendedLock, Deadlock};
pub use pools::Pool;
pub(crate) use pools::pool_name;
pub use read::is_dump;
pub use series::{CpuUse, Growth, StuckThread};
pub use stacks::{Container, Pinned, StackGroup};

const FRAMES_KEPT: usize = 16;

pub struct ThreadDumps {
    dumps: Dumps,
    /// One line for each file that was cut or left out.
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadReport<'a> {
    /// By time.
    pub dumps: Vec<DumpSummary<'a>>,
    /// Most waiters first.
    pub contended_locks: Vec<ContendedLock>,
    /// The names in each cycle.
    pub deadlocks: Vec<Vec<String>>,
    pub deadlock_details: Vec<Deadlock>,
    pub starved_pools: Vec<Pool>,
    /// As they are in the last dump that has them.
    pub pools: Vec<Pool>,
    pub stuck_threads: Vec<StuckThread>,
    pub cpu: Vec<CpuUse>,
    pub growth: Vec<Growth>,
    /// Of the latest dump; of the latest with virtual threads, if any has them.
    pub stacks: Vec<StackGroup>,
    pub containers: Vec<Container>,
    pub pinned: Vec<Pinned>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DumpSummary<'a> {
    pub file: &'a str,
    /// On the JVM's own clock, as if that were UTC.
    pub time_nanos: Option<i64>,
    pub cut: bool,
    #[serde(serialize_with = "names_and_states")]
    pub threads: &'a [Thread],
}

fn names_and_states<S: Serializer>(threads: &[Thread], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Brief<'a> {
        name: &'a str,
        state: State,
        #[serde(rename = "virtual", skip_serializing_if = "std::ops::Not::not")]
        is_virtual: bool,
    }
    serializer.collect_seq(threads.iter().map(|thread| Brief {
        name: &thread.name,
        state: thread.state,
        is_virtual: thread.is_virtual,
    }))
}

/// One dump with what follows from it alone.
pub(crate) struct Snapshot<'a> {
    pub(crate) dumps: &'a Dumps,
    pub(crate) dump: &'a Dump,
    pub(crate) graph: WaitGraph,
    /// For each thread.
    pub(crate) activities: Vec<Activity>,
}

/// Virtual threads often have no name.
pub(crate) fn label(thread: &Thread) -> String {
    match thread.id {
        Some(id) if thread.name.is_empty() => format!("#{id}"),
        _ => thread.name.to_string(),
    }
}

/// Names may change with the work, where ids do not.
pub(crate) fn identity(thread: &Thread) -> (Option<u64>, &str) {
    (thread.id, if thread.id.is_some() { "" } else { &thread.name })
}

/// Of threads' keys and positions, the first position of the key that most have.
fn commonest<K: Ord>(threads: impl Iterator<Item = (K, usize)>) -> Option<usize> {
    let mut counts: BTreeMap<K, (usize, usize)> = BTreeMap::new();
    threads.for_each(|(key, at)| counts.entry(key).or_insert((0, at)).0 += 1);
    counts.into_values().max().map(|(_, first)| first)
}

/// The nearest application frame, or else the leaf.
pub(crate) fn site(dumps: &Dumps, thread: &Thread) -> Option<String> {
    let mut frames = dumps.frames(thread.stack);
    frames.clone().find(|frame| jheft_profile::is_site(&frame.name)).or_else(|| frames.next()).map(ToString::to_string)
}

/// From the leaf, as far as it takes to show some of the application.
fn first_frames(dumps: &Dumps, thread: &Thread) -> Vec<String> {
    let frames = dumps.frames(thread.stack);
    let site = frames.clone().position(|frame| jheft_profile::is_site(&frame.name)).unwrap_or(0);
    frames.take(FRAMES_KEPT.max(site + FRAMES_KEPT / 2)).map(ToString::to_string).collect()
}

impl ThreadDumps {
    pub(crate) fn snapshots(&self) -> Vec<Snapshot<'_>> {
        let (dumps, mut classifier) = (&self.dumps, activity::Classifier::default());
        let snapshots = dumps.all.iter().map(|dump| {
            let graph = WaitGraph::of(dumps, dump);
            let activities = (0..)
                .zip(&dump.threads)
                .map(|(index, thread)| classifier.of(dumps, thread, graph.is_contending(index)))
                .collect();
            Snapshot { dumps, dump, graph, activities }
        });
        snapshots.collect()
    }

    pub fn report(&self) -> ThreadReport<'_> {
        ThreadReport::of(&self.snapshots())
    }
}

impl<'a> ThreadReport<'a> {
    pub(crate) fn of(snapshots: &[Snapshot<'a>]) -> Self {
        let (deadlock_details, (pools, starved_pools)) = (locks::deadlocks(snapshots), pools::find(snapshots));
        let (stuck_threads, cpu, growth) = series::compare(snapshots);
        let shown =
            snapshots.iter().rfind(|it| it.dump.threads.iter().any(|thread| thread.is_virtual)).or(snapshots.last());
        let summary = |&Snapshot { dump, .. }: &Snapshot<'a>| DumpSummary {
            file: &dump.file,
            time_nanos: dump.time,
            cut: dump.is_cut,
            threads: &dump.threads,
        };
        Self {
            dumps: snapshots.iter().map(summary).collect(),
            contended_locks: locks::contended(snapshots),
            deadlocks: deadlock_details.iter().map(|deadlock| deadlock.threads.clone()).collect(),
            deadlock_details,
            starved_pools,
            pools,
            stuck_threads,
            cpu,
            growth,
            stacks: shown.map(stacks::groups).unwrap_or_default(),
            containers: shown.map(stacks::containers).unwrap_or_default(),
            pinned: stacks::pinned(snapshots),
        }
    }
}
