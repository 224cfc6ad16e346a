//! What thread dumps say: who holds what, who waits, and what stays that way.

mod activity;
pub(crate) mod graph;
mod locks;
mod pools;
mod series;
mod stacks;

use jheft_input::Input;
use jheft_threaddump::{Dump, Dumps, State, Thread};
use serde::{Serialize, Serializer};

use crate::error::Error;
use crate::inputs::{InputKind, Inputs};
use crate::names;
pub use activity::Activity;
use graph::WaitGraph;
pub use locks::{ContendedLock, Deadlock};
pub use pools::Pool;
pub(crate) use pools::pool_name;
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

/// Whether a file is, or is a log that holds, a thread dump.
pub fn is_dump(bytes: &[u8]) -> bool {
    let mut dumps = Dumps::default();
    let is_real = |dumps: &Dumps| {
        dumps.all.iter().flat_map(|dump| &dump.threads).any(|thread| dumps.frames(thread.stack).len() > 0)
    };
    dumps.read("", bytes, &mut |_| ()).is_ok() && is_real(&dumps)
}

impl ThreadDumps {
    pub fn read(inputs: Inputs) -> Result<Self, Error> {
        let mut all = Self { dumps: Dumps::default(), warnings: Vec::new() };
        for argument in inputs.0 {
            let before = all.dumps.all.len();
            for input in argument.inputs {
                match input.map_err(Error::from).and_then(|input| all.add(input)) {
                    Err(error) if error.is_no_dump() && argument.is_collection => {}
                    Err(error) if argument.is_collection => all.warnings.push(error.to_string()),
                    result => result?,
                }
            }
            if all.dumps.all.len() == before {
                return Err(jheft_threaddump::Error::NoDump(argument.name).into());
            }
        }
        let cut = all.dumps.all.iter().filter(|dump| dump.is_cut);
        all.warnings.extend(
            cut.map(|dump| {
                format!("{}: a dump is cut; its {} complete threads are read", dump.file, dump.threads.len())
            }),
        );
        all.dumps.sort();
        Ok(all)
    }

    /// From the texts of a recording's events. One without a readable dump is no reason to lose the others.
    pub(crate) fn of_texts<'a>(file: &str, texts: impl Iterator<Item = &'a str>) -> Self {
        let mut dumps = Dumps::default();
        texts.for_each(|text| drop(dumps.read(file, text.as_bytes(), &mut |_| ())));
        dumps.sort();
        Self { dumps, warnings: Vec::new() }
    }

    fn add(&mut self, input: Input) -> Result<(), Error> {
        let name = input.name().to_owned();
        self.warnings.extend(input.loss().map(|loss| format!("{name}: {loss}")));
        if InputKind::of(&input) != InputKind::Recordings {
            jheft_input::progress::begin("reading", input.bytes().len() as u64);
            let mut trail = input.trail(0);
            let mut passed = |offset: usize| {
                jheft_input::progress::reach(offset as u64);
                trail.up_to(offset);
            };
            return Ok(self.dumps.read(&name, input.bytes(), &mut passed)?);
        }
        let (recording, before) = (jheft_jfr::Recording::read(input)?, self.dumps.all.len());
        for reader in recording.chunks().iter().map(|chunk| chunk.reader()) {
            // An event without a readable dump is no reason to lose the others.
            reader.each_named("jdk.ThreadDump", |event| {
                drop(self.dumps.read(&name, names::text(&event, "result").as_bytes(), &mut |_| ()))
            });
        }
        self.warnings.extend(recording.damage());
        if self.dumps.all.len() == before {
            return Err(Error::NoData(format!(
                "{name}: there is no thread dump in it; jdk.ThreadDump#period=10s records them"
            )));
        }
        Ok(())
    }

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
        let (dumps, snapshots) = (&self.dumps, self.snapshots());
        let (deadlock_details, (pools, starved_pools)) = (locks::deadlocks(&snapshots), pools::find(&snapshots));
        let (stuck_threads, cpu, growth) = series::compare(&snapshots);
        let shown =
            snapshots.iter().rfind(|it| it.dump.threads.iter().any(|thread| thread.is_virtual)).or(snapshots.last());
        ThreadReport {
            dumps: dumps
                .all
                .iter()
                .map(|dump| DumpSummary {
                    file: &dump.file,
                    time_nanos: dump.time,
                    cut: dump.is_cut,
                    threads: &dump.threads,
                })
                .collect(),
            contended_locks: locks::contended(&snapshots),
            deadlocks: deadlock_details.iter().map(|deadlock| deadlock.threads.clone()).collect(),
            deadlock_details,
            starved_pools,
            pools,
            stuck_threads,
            cpu,
            growth,
            stacks: shown.map(stacks::groups).unwrap_or_default(),
            containers: shown.map(stacks::containers).unwrap_or_default(),
            pinned: stacks::pinned(&snapshots),
        }
    }
}
