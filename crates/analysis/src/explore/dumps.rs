//! Thread dumps, thread by thread.

use std::collections::{BTreeMap, BTreeSet};

use jheft_threaddump::{LockId, State, Thread};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{Explorer, Page, Window};
use crate::error::Error;
use crate::names;
use crate::query::Filter;
use crate::threads::{Activity, Snapshot, ThreadDumps, ThreadReport, identity, label, site};

const THREAD_DUMP: &str = "jdk.ThreadDump";
/// Of those that wait for one lock and own none.
const WAITERS: usize = 50;

pub struct DumpExplorer<'a> {
    /// Without its dumps.
    pub report: ThreadReport<'a>,
    pub dumps: Vec<DumpCounts<'a>>,
    snapshots: Vec<Snapshot<'a>>,
    /// For each thread, blocked ones first, its position in each dump.
    rows: Vec<Vec<Option<usize>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DumpCounts<'a> {
    pub file: &'a str,
    pub time_nanos: Option<i64>,
    pub cut: bool,
    pub threads: usize,
    pub activities: BTreeMap<Activity, usize>,
}

#[derive(Serialize)]
pub struct Sighting {
    pub state: State,
    pub activity: Activity,
    pub at: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadRow {
    pub row: usize,
    pub name: String,
    #[serde(rename = "virtual")]
    pub is_virtual: bool,
    pub stuck: bool,
    pub cpu_nanos: Option<u64>,
    pub dumps: Vec<Option<Sighting>>,
}

#[derive(Serialize)]
pub struct ThreadHistory {
    pub name: String,
    pub dumps: Vec<Option<Moment>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Moment {
    #[serde(flatten)]
    pub sighting: Sighting,
    pub cpu_nanos: Option<u64>,
    /// Leaf first.
    pub frames: Vec<String>,
    pub waits_for: Option<Tie>,
    pub holds: Vec<Tie>,
}

#[derive(Serialize)]
pub struct Tie {
    pub lock: String,
    pub class: String,
    pub owner: Option<String>,
    /// Of the frame that took it.
    pub depth: Option<usize>,
}

/// The threads that wait for a lock or own one that is waited for. They and the locks name each other by position.
#[derive(Serialize)]
pub struct Waits {
    pub threads: Vec<Waiter>,
    pub locks: Vec<Contended>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Waiter {
    pub row: usize,
    pub name: String,
    #[serde(flatten)]
    pub sighting: Sighting,
    pub deadlocked: bool,
    pub waits_for: Option<usize>,
}

#[derive(Serialize)]
pub struct Contended {
    pub lock: String,
    pub class: String,
    pub owner: Option<usize>,
    pub waiters: usize,
}

impl<'a> Snapshot<'a> {
    fn counts(&self) -> DumpCounts<'a> {
        let (dump, mut activities) = (self.dump, BTreeMap::new());
        self.activities.iter().for_each(|&activity| *activities.entry(activity).or_default() += 1);
        DumpCounts {
            file: &dump.file,
            time_nanos: dump.time,
            cut: dump.is_cut,
            threads: dump.threads.len(),
            activities,
        }
    }

    fn sighting(&self, at: usize) -> Sighting {
        let thread = &self.dump.threads[at];
        Sighting { state: thread.state, activity: self.activities[at], at: site(self.dumps, thread) }
    }

    fn moment(&self, at: usize) -> Moment {
        let (thread, owner) = (&self.dump.threads[at], self.graph.owner(at).map(|it| label(&self.dump.threads[it])));
        let tie = |lock: LockId, owner, depth| {
            let lock = self.dumps.lock(lock);
            Tie { lock: lock.id.to_string(), class: lock.class.to_string(), owner, depth }
        };
        Moment {
            sighting: self.sighting(at),
            cpu_nanos: thread.cpu_nanos,
            frames: self.dumps.frames(thread.stack).map(ToString::to_string).collect(),
            waits_for: thread.wait().map(|wait| tie(wait.lock, owner, None)),
            holds: thread.holds().iter().map(|hold| tie(hold.lock, None, hold.depth)).collect(),
        }
    }
}

impl Explorer<'_> {
    pub fn has_thread_dumps(&self) -> bool {
        self.recordings.has_events(THREAD_DUMP)
    }

    /// Those that the JVM wrote into the recordings.
    pub fn thread_dumps(&self) -> ThreadDumps {
        let mut texts = Vec::new();
        for chunk in 0..self.readers.len() {
            self.reader(chunk).each_named(THREAD_DUMP, |event| texts.push(names::text(&event, "result")));
        }
        ThreadDumps::of_texts(&self.recordings.title(), texts.iter().map(|text| &**text))
    }
}

impl<'a> DumpExplorer<'a> {
    pub fn new(dumps: &'a ThreadDumps) -> Self {
        let (snapshots, mut known) = (dumps.snapshots(), FxHashMap::default());
        let mut rows: Vec<Vec<Option<usize>>> = Vec::new();
        for (position, Snapshot { dump, .. }) in snapshots.iter().enumerate() {
            // Without ids, threads of one name are told apart by their order.
            let mut namesakes = FxHashMap::default();
            for (at, thread) in dump.threads.iter().enumerate() {
                let identity = (&dump.process, identity(thread));
                let earlier = *namesakes.entry(identity).and_modify(|count| *count += 1).or_insert(0);
                let row = *known.entry((identity, earlier)).or_insert(rows.len());
                rows.resize(rows.len().max(row + 1), Vec::new());
                rows[row].resize(snapshots.len(), None);
                rows[row][position] = Some(at);
            }
        }
        rows.sort_by_cached_key(|row| {
            let seen = || row.iter().zip(&snapshots).filter_map(|(at, it)| Some(it.activities[(*at)?]));
            (std::cmp::Reverse(seen().filter(|activity| activity.is_blocked()).count()), seen().min())
        });
        let report = ThreadReport { dumps: Vec::new(), ..ThreadReport::of(&snapshots) };
        Self { report, dumps: snapshots.iter().map(Snapshot::counts).collect(), snapshots, rows }
    }

    fn appearances(&self, row: usize) -> impl DoubleEndedIterator<Item = (&Snapshot<'a>, &Thread)> {
        self.rows[row].iter().zip(&self.snapshots).filter_map(|(at, it)| Some((it, &it.dump.threads[(*at)?])))
    }

    fn latest(&self, row: usize) -> &Thread {
        self.appearances(row).next_back().expect("a row is made for a thread in a dump").1
    }

    /// The window finds text in names and frames.
    pub fn threads(&self, filter: &Filter, window: &Window) -> Page<ThreadRow> {
        let mut verdicts = FxHashMap::default();
        let mut passes = |&row: &usize| {
            let name = &self.latest(row).name;
            let mut has_frame = |(snapshot, thread): (&Snapshot, &Thread)| {
                let frames = || snapshot.dumps.frames(thread.stack).any(|frame| window.finds(&frame.name));
                *verdicts.entry(thread.stack).or_insert_with(frames)
            };
            filter.takes_thread(Some(name)) && (window.finds(name) || self.appearances(row).any(&mut has_frame))
        };
        let rows: Vec<_> = (0..self.rows.len()).filter(&mut passes).collect();
        let stuck: FxHashSet<_> = self.report.stuck_threads.iter().map(|thread| &thread.name).collect();
        let describe = |&row: &usize| {
            let (thread, dumps) = (self.latest(row), self.rows[row].iter().zip(&self.snapshots));
            let dumps = dumps.map(|(at, snapshot)| at.map(|at| snapshot.sighting(at))).collect();
            let name = label(thread);
            ThreadRow {
                row,
                stuck: stuck.contains(&name),
                name,
                is_virtual: thread.is_virtual,
                cpu_nanos: thread.cpu_nanos,
                dumps,
            }
        };
        Page { count: rows.len(), rows: window.of(&rows).iter().map(describe).collect() }
    }

    pub fn thread(&self, row: usize) -> Result<ThreadHistory, Error> {
        let places = self.rows.get(row).ok_or_else(|| Error::Invalid(format!("there is no thread {row}")))?;
        let dumps = places.iter().zip(&self.snapshots).map(|(at, snapshot)| at.map(|at| snapshot.moment(at)));
        Ok(ThreadHistory { name: label(self.latest(row)), dumps: dumps.collect() })
    }

    /// In one dump, by default the last.
    pub fn waits(&self, dump: Option<usize>) -> Result<Waits, Error> {
        let position = dump.unwrap_or(self.snapshots.len().saturating_sub(1));
        let snapshot =
            self.snapshots.get(position).ok_or_else(|| Error::Invalid(format!("there is no dump {position}")))?;
        let (graph, waiters) = (&snapshot.graph, snapshot.graph.waiters());
        let mut shown: BTreeSet<_> = graph.contenders.values().filter_map(|(_, owner)| *owner).collect();
        let others =
            waiters.iter().flat_map(|(_, all)| all.iter().filter(|thread| !shown.contains(thread)).take(WAITERS));
        shown.extend(others.copied().collect::<Vec<_>>());
        let shown = Vec::from_iter(shown);
        let locks: FxHashMap<_, _> = waiters.iter().map(|(lock, _)| lock).zip(0..).collect();
        let rows: FxHashMap<_, _> =
            (0..).zip(&self.rows).filter_map(|(row, places)| Some((places[position]?, row))).collect();
        let deadlocked: FxHashSet<_> = graph.cycles.iter().flatten().collect();
        let threads = shown.iter().map(|thread| Waiter {
            row: rows[thread],
            name: label(&snapshot.dump.threads[*thread]),
            sighting: snapshot.sighting(*thread),
            deadlocked: deadlocked.contains(thread),
            waits_for: graph.contenders.get(thread).and_then(|(lock, _)| locks.get(lock).copied()),
        });
        let locks = waiters.iter().map(|&(lock, ref waiters)| Contended {
            lock: snapshot.dumps.lock(lock).id.to_string(),
            class: snapshot.dumps.lock(lock).class.to_string(),
            owner: waiters.iter().find_map(|&waiter| shown.binary_search(&graph.owner(waiter)?).ok()),
            waiters: waiters.len(),
        });
        Ok(Waits { threads: threads.collect(), locks: locks.collect() })
    }
}
