//! A path from a GC root as people read it: with field names, and the insides of collections and long chains folded.

use jheft_heap::hprof::RootKind;
use jheft_heap::{Link, ObjectId, Paths};
use serde::Serialize;

use super::Heap;

/// Of a longer path, after folding, the middle is left out.
const LONGEST: usize = 40;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Chain {
    /// The kind of GC root. None if no strong path leads to the object.
    pub root: Option<&'static str>,
    /// From the root to the object.
    pub path_to_root: Vec<Step>,
}

#[derive(Clone, Default, Serialize)]
pub struct Step {
    pub class: String,
    /// By which it refers to the next step.
    pub field: Option<String>,
    #[serde(rename = "static")]
    pub is_static: bool,
    /// How many objects the step stands for.
    pub repeats: usize,
    /// Where the field is a local variable, its method.
    #[serde(skip)]
    pub local_in: Option<String>,
}

/// Objects of one class that refer to each other in turn.
struct Run {
    first: ObjectId,
    last: ObjectId,
    length: usize,
}

impl Chain {
    /// The same classes and fields, however often each is repeated.
    fn is_like(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|chain| chain.path_to_root.iter().map(|step| (&step.class, &step.field)));
        own.eq(other)
    }
}

impl Heap<'_> {
    pub(super) fn chain(&self, paths: &Paths, target: ObjectId) -> Chain {
        self.chain_with(paths, target, true)
    }

    /// From the root to the target, which is a run of its own.
    fn runs(&self, paths: &Paths, target: ObjectId) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for object in paths.back_from(target) {
            let shape = self.graph.shape(object);
            match runs.as_mut_slice() {
                [_, .., run] if shape.mirror_of.is_none() && self.graph.class_of(run.first) == shape.class => {
                    (run.first, run.length) = (object, run.length + 1);
                }
                _ => runs.push(Run { first: object, last: object, length: 1 }),
            }
        }
        runs.reverse();
        runs
    }

    fn root_kind(&self, object: ObjectId) -> Option<RootKind> {
        let kinds = self.graph.roots.iter().filter(|(root, _)| *root == object).map(|(_, kind)| *kind);
        kinds.min_by_key(|kind| *kind == RootKind::JniGlobal)
    }

    fn step(&self, run: &Run, link: Option<Link>) -> Step {
        let shape = self.graph.shape(run.last);
        Step {
            class: self.name(shape.mirror_of.unwrap_or(shape.class)).to_owned(),
            field: link.as_ref().map(|link| self.link_text(link)),
            is_static: matches!(link, Some(Link::Static(_))),
            repeats: run.length,
            local_in: if let Some(Link::Local(serial, depth)) = link { self.frame_of(serial, depth) } else { None },
        }
    }

    /// Finding an element's index takes a search of its array.
    fn chain_with(&self, paths: &Paths, target: ObjectId, indices: bool) -> Chain {
        let runs = self.runs(paths, target);
        let (mut steps, mut is_in_collection): (Vec<Step>, bool) = (Vec::new(), false);
        let middle = LONGEST / 2..runs.len().saturating_sub(LONGEST / 2);
        for (index, run) in
            runs.iter().enumerate().filter(|(index, _)| !middle.contains(index) || *index == middle.start)
        {
            if middle.contains(&index) {
                let repeats = runs[middle.clone()].iter().map(|run| run.length).sum();
                steps.push(Step { class: "...".into(), field: Some("...".into()), repeats, ..Step::default() });
                is_in_collection = false;
                continue;
            }
            let class = self.graph.class_of(run.last);
            let is_inside = is_in_collection && self.is_plumbing(class);
            let is_any = self.census.class(class).is_array() && (!indices || is_inside);
            let link = runs.get(index + 1).map(|next| {
                if is_any { Link::Internal("[element]") } else { self.graph.link_between(run.last, next.first) }
            });
            match (steps.last_mut(), link) {
                (Some(collection), Some(link)) if is_inside => {
                    collection.field = Some(match link {
                        Link::Field(name) if matches!(&*name, "key" | "referent") => "[key]".into(),
                        Link::Field(name) if name.starts_with("val") => "[value]".into(),
                        _ => "[element]".into(),
                    });
                }
                (_, link) => {
                    steps.push(self.step(run, link));
                    is_in_collection = self.is_collection(run.last);
                }
            }
        }
        Chain { root: runs.first().and_then(|run| self.root_kind(run.first)).map(root_name), path_to_root: steps }
    }

    /// By its thread's serial number and its depth.
    fn frame_of(&self, serial: u32, depth: u32) -> Option<String> {
        self.frames(self.graph.threads.get(&serial)?.1.detail).into_iter().nth(depth as usize)
    }

    pub(crate) fn link_text(&self, link: &Link) -> String {
        match link {
            Link::Field(name) | Link::Static(name) => name.to_string(),
            Link::Element(index) => format!("[{index}]"),
            Link::Internal(text) => (*text).to_owned(),
            Link::Local(serial, depth) => {
                let name =
                    self.graph.threads.get(serial).and_then(|(thread, _)| self.name_of(*thread)).unwrap_or_default();
                let place = self.frame_of(*serial, *depth).map(|frame| format!(" in {frame}")).unwrap_or_default();
                format!("<local variable of thread \"{name}\"{place}>")
            }
        }
    }

    /// The paths that some objects share, the commonest first, each with the number that have it.
    pub(super) fn common_chains(&self, paths: &Paths, objects: &[ObjectId]) -> Vec<(Chain, usize)> {
        let mut chains: Vec<(Chain, usize)> = Vec::new();
        // Walking a chain of millions once is enough.
        let mut walked = 0;
        for &object in objects {
            let chain = self.chain_with(paths, object, objects.len() == 1);
            walked += paths.back_from(object).count();
            match chains.iter_mut().find(|(known, _)| known.is_like(&chain)) {
                Some((_, count)) => *count += 1,
                None => chains.push((chain, 1)),
            }
            if walked > self.graph.len().max(1 << 20) {
                break;
            }
        }
        chains.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        chains
    }
}

fn root_name(kind: RootKind) -> &'static str {
    match kind {
        RootKind::Thread => "thread",
        RootKind::SystemClass => "class",
        RootKind::Local | RootKind::JniLocal => "local variable",
        RootKind::JniGlobal => "JNI global reference",
        RootKind::Monitor => "monitor in use",
        RootKind::Other => "JVM internal",
    }
}

/// At most `count` items, evenly spread.
pub(super) fn spread<T: Copy>(items: &[T], count: usize) -> Vec<T> {
    items.iter().step_by(items.len().div_ceil(count).max(1)).copied().collect()
}
