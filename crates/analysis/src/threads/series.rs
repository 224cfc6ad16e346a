//! What changes, and what does not, from one dump of a JVM to the next.

use std::collections::BTreeMap;

use jheft_threaddump::{Dump, Thread};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::pools::pool_name;
use super::{Activity, Snapshot, identity, label, site};

/// A thread that is neither idle nor asleep, and has the same stack in every dump.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StuckThread {
    pub name: String,
    pub activity: Activity,
    pub at: Option<String>,
    pub dumps: usize,
    /// Tells spinning from waiting in a native call.
    pub cpu_nanos: Option<u64>,
}

/// Between the first dump and the last.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CpuUse {
    pub name: String,
    pub cpu_nanos: u64,
    /// Of one core.
    pub share: Option<f64>,
    pub at: Option<String>,
}

#[derive(Serialize)]
pub struct Growth {
    /// A pool, or none for all threads.
    pub pool: Option<String>,
    pub first: usize,
    pub last: usize,
}

pub(super) fn compare(snapshots: &[Snapshot]) -> (Vec<StuckThread>, Vec<CpuUse>, Vec<Growth>) {
    let mut by_process: BTreeMap<_, Vec<&Snapshot>> = BTreeMap::new();
    snapshots
        .iter()
        .filter(|it| !it.dump.is_cut)
        .for_each(|snapshot| by_process.entry(&snapshot.dump.process).or_default().push(snapshot));
    let (mut stuck, mut cpu, mut growth) = (Vec::new(), Vec::new(), Vec::new());
    for series in by_process.values().filter(|series| series.len() > 1) {
        let (first, last) = (series[0].dump, series[series.len() - 1]);
        let before: FxHashMap<_, _> = first.threads.iter().map(|thread| (identity(thread), thread)).collect();
        let used = |thread: &Thread| {
            thread.cpu_nanos?.checked_sub(before.get(&identity(thread)).map_or(Some(0), |it| it.cpu_nanos)?)
        };
        let mut unmoved: FxHashMap<_, _> =
            first.threads.iter().map(|thread| (identity(thread), (thread.stack, 0))).collect();
        for thread in series.iter().flat_map(|snapshot| &snapshot.dump.threads) {
            unmoved.entry(identity(thread)).and_modify(|(stack, times)| *times += usize::from(*stack == thread.stack));
        }
        let elapsed = elapsed_nanos(first, last.dump);
        for (thread, &activity) in last.dump.threads.iter().zip(&last.activities) {
            let is_unmoved = unmoved.get(&identity(thread)).is_some_and(|(_, times)| *times == series.len());
            let is_ours = || last.dumps.frames(thread.stack).any(|frame| jheft_profile::is_site(&frame.name));
            if is_unmoved && activity <= Activity::Running && is_ours() {
                stuck.push(StuckThread {
                    name: label(thread),
                    activity,
                    at: site(last.dumps, thread),
                    dumps: series.len(),
                    cpu_nanos: used(thread),
                });
            }
            if let Some(cpu_nanos @ 1..) = used(thread) {
                let share = elapsed.map(|elapsed| cpu_nanos as f64 / elapsed as f64);
                cpu.push(CpuUse { name: label(thread), cpu_nanos, share, at: site(last.dumps, thread) });
            }
        }
        growth.extend(grown(first, last.dump));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    stuck.retain(|thread| seen.insert((thread.name.clone(), thread.at.clone())));
    stuck.sort_by_key(|thread| (thread.activity != Activity::Running, thread.activity));
    cpu.sort_by_key(|thread| std::cmp::Reverse(thread.cpu_nanos));
    (stuck, cpu, growth)
}

fn elapsed_nanos(first: &Dump, last: &Dump) -> Option<u64> {
    let by_uptime = || last.uptime_nanos?.checked_sub(first.uptime_nanos?);
    by_uptime().or_else(|| Some(last.time?.abs_diff(first.time?))).filter(|&nanos| nanos > 0)
}

/// All threads first, then the pools that grew, by how much.
fn grown(first: &Dump, last: &Dump) -> Vec<Growth> {
    let mut counts: BTreeMap<Option<String>, [usize; 2]> = BTreeMap::new();
    for (side, dump) in [first, last].into_iter().enumerate() {
        counts.entry(None).or_default()[side] = dump.threads.len();
        dump.threads
            .iter()
            .filter_map(|thread| pool_name(&thread.name))
            .for_each(|pool| counts.entry(Some(pool)).or_default()[side] += 1);
    }
    let mut grown: Vec<_> = counts
        .into_iter()
        .filter(|(_, [first, last])| last > first)
        .map(|(pool, [first, last])| Growth { pool, first, last })
        .collect();
    grown.sort_by_key(|it| (it.pool.is_some(), std::cmp::Reverse(it.last - it.first)));
    grown
}
