//! Threads by their stacks: groups, virtual threads, and a profile.

use std::collections::BTreeMap;

use jheft_profile::{Frame, FrameKind, ProfileBuilder, Unit, Weight};
use jheft_threaddump::{Dumps, State, Thread};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Activity, Snapshot, ThreadDumps, label, site};
use crate::error::Error;
use crate::names;
use crate::query::Pattern;
use crate::weights::{Events, ProfileKind, ProfileRequest, Weighed};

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

impl ThreadDumps {
    /// Each thread in each dump is one wall-clock sample.
    pub fn profile(&self, request: &ProfileRequest) -> Result<Weighed, Error> {
        let ProfileRequest { filter, shape, states, .. } = request;
        let has_event_filter = filter.from.or(filter.to).is_some()
            || !filter.conditions.is_empty()
            || filter.during.is_some()
            || filter.run.is_some();
        if request.events != Events::Profile(ProfileKind::Wall) || has_event_filter {
            return Err(Error::Invalid(
                "thread dumps give only -p wall, with --thread, --state, --include and --exclude".into(),
            ));
        }
        let matches = |patterns: &[Pattern], name: &str| patterns.iter().any(|pattern| pattern.matches(name));
        let is_in = |thread: &Thread, state: &String| {
            thread.state.name().eq_ignore_ascii_case(state) || state == "sleeping" && thread.state != State::Runnable
        };
        let mut counts: FxHashMap<_, u64> = FxHashMap::default();
        for thread in self.dumps.all.iter().flat_map(|dump| &dump.threads) {
            if (filter.threads.is_empty() || matches(&filter.threads, &thread.name))
                && (states.is_empty() || states.iter().any(|it| is_in(thread, it)))
            {
                *counts.entry((thread.stack, shape.threads.then_some(&thread.name))).or_default() += 1;
            }
        }
        let builder = ProfileBuilder::default();
        let mut batch = builder.batch();
        for ((stack, name), count) in counts {
            let has = |patterns| self.dumps.frames(stack).any(|frame| matches(patterns, &frame.name));
            let frames = self.dumps.frames(stack).rev().map(|frame| {
                let class = names::stable_class_name(frame.class());
                let named = Frame::method(
                    if shape.simple_names { names::simple_name(&class) } else { &class },
                    frame.method(),
                    FrameKind::Java,
                );
                Frame { line: frame.line.filter(|_| shape.lines).unwrap_or(0), ..named }
            });
            if frames.len() > 0 && (filter.include.is_empty() || has(&filter.include)) && !has(&filter.exclude) {
                let ids: Vec<_> = name
                    .map(|name| Frame::label(format!("[{name}]")))
                    .into_iter()
                    .chain(frames)
                    .map(|frame| builder.frame(&frame))
                    .collect();
                batch.add(&ids, Weight { amount: count, samples: count });
            }
        }
        drop(batch);
        let profile = shape.trimmed(builder.finish(Unit::samples()));
        if profile.stacks().len() == 0 {
            return Err(Error::NoData("no thread in the dumps has a stack that passes the filters".into()));
        }
        let notes = vec![format!("Each thread in each of {} dumps is one sample.", self.dumps.all.len())];
        Ok(Weighed { notes, ..Weighed::new(profile, ProfileKind::Wall.title()) })
    }
}
