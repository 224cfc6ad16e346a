//! Threads whose names differ only in a number.

use std::collections::BTreeMap;

use jheft_threaddump::{Dumps, Thread};
use serde::Serialize;

use super::{Activity, Snapshot, commonest, first_frames, label, site};

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pool {
    pub name: String,
    pub threads: Vec<String>,
    pub busy: usize,
    pub idle: usize,
    pub blocked: usize,
    /// What holds up most of the blocked members, and where.
    pub blocked_by: Option<Activity>,
    pub blocked_at: Option<String>,
    pub blocked_stack: Vec<String>,
    /// The number of dumps in which none of its workers could make progress.
    pub starved_in: usize,
}

/// The name without its last number, or with `*` for it if more follows. A changing state in brackets is no part of it.
pub(crate) fn pool_name(name: &str) -> Option<String> {
    let name =
        ["[ACTIVE] ", "[STANDBY] ", "[STUCK] "].iter().find_map(|state| name.strip_prefix(state)).unwrap_or(name);
    let name = name.strip_suffix(']').and_then(|name| name.rsplit_once(" [")).map_or(name, |(name, _)| name);
    let (through, after) = name.split_at(name.rfind(|c: char| c.is_ascii_digit())? + 1);
    let before = through.trim_end_matches(|c: char| c.is_ascii_digit());
    Some(if after.is_empty() {
        before.trim_end_matches(['-', '_', ' ', '#', '.', ':']).to_owned()
    } else {
        format!("{before}*{after}")
    })
}

fn is_worker(dumps: &Dumps, thread: &Thread) -> bool {
    dumps
        .frames(thread.stack)
        .rev()
        .take(5)
        .any(|frame| frame.name.contains("ThreadPoolExecutor") || frame.name.contains("ForkJoinWorkerThread"))
}

fn in_snapshot(snapshot: &Snapshot) -> impl Iterator<Item = Pool> {
    let Snapshot { dumps, dump, activities, .. } = snapshot;
    let mut groups: BTreeMap<String, Vec<(&Thread, Activity)>> = BTreeMap::new();
    for (thread, &activity) in dump
        .threads
        .iter()
        .zip(activities)
        .filter(|(thread, _)| !thread.is_virtual && dumps.frames(thread.stack).len() > 0)
    {
        // An executor's threads may all have one name, or none with a number.
        if let Some(name) =
            pool_name(&thread.name).or_else(|| is_worker(dumps, thread).then(|| thread.name.to_string()))
        {
            groups.entry(name).or_default().push((thread, activity));
        }
    }
    groups.into_iter().filter_map(|(name, mut members)| {
        // Unnamed threads have only their default name in common.
        if members.len() == 1 || name == "Thread" {
            members.retain(|(thread, _)| is_worker(dumps, thread));
        }
        let held_up = || members.iter().enumerate().filter(|(_, (_, activity))| activity.is_blocked());
        let typical =
            commonest(held_up().map(|(at, (thread, activity))| ((*activity, thread.stack), at))).map(|at| members[at]);
        let (blocked, idle) = (held_up().count(), members.iter().filter(|member| member.1 == Activity::Idle).count());
        (!members.is_empty()).then(|| Pool {
            name,
            threads: members.iter().map(|(thread, _)| label(thread)).collect(),
            busy: members.len() - idle - blocked,
            idle,
            blocked,
            blocked_by: typical.map(|(_, activity)| activity),
            blocked_at: typical.and_then(|(thread, _)| site(dumps, thread)),
            blocked_stack: typical.map_or_else(Vec::new, |(thread, _)| first_frames(dumps, thread)),
            starved_in: usize::from(
                blocked == members.len() && !dump.is_cut && (blocked > 1 || members[0].0.wait().is_some()),
            ),
        })
    })
}

/// All pools, then those that were starved, each as it last was. Both lists have the largest first.
pub(super) fn find(snapshots: &[Snapshot]) -> (Vec<Pool>, Vec<Pool>) {
    let (mut all, mut starved) = (BTreeMap::<String, Pool>::new(), BTreeMap::new());
    for mut pool in snapshots.iter().flat_map(in_snapshot) {
        let is_starved = pool.starved_in > 0;
        pool.starved_in += all.get(&pool.name).map_or(0, |earlier| earlier.starved_in);
        if is_starved {
            starved.insert(pool.name.clone(), pool.clone());
        }
        all.insert(pool.name.clone(), pool);
    }
    let [all, starved] = [all, starved].map(|pools| {
        let mut pools: Vec<_> = pools.into_values().collect();
        pools.sort_by_key(|pool| std::cmp::Reverse(pool.threads.len()));
        pools
    });
    (all, starved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pool_is_named_by_what_its_threads_share() {
        let names =
            ["pool-1-thread-12", "http-nio-8080-exec-3", "[STUCK] ExecuteThread: '6' for queue", "main"].map(pool_name);
        assert_eq!(
            names.each_ref().map(Option::as_deref),
            [Some("pool-1-thread"), Some("http-nio-8080-exec"), Some("ExecuteThread: '*' for queue"), None]
        );
    }
}
