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

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Step {
    pub class: String,
    /// By which it refers to the next step.
    pub field: Option<String>,
    #[serde(rename = "static")]
    pub is_static: bool,
    /// How many objects the step stands for.
    pub repeats: usize,
}

impl Heap<'_> {
    pub(super) fn chain(&self, paths: &Paths, target: ObjectId) -> Chain {
        self.chain_with(paths, target, true)
    }

    /// Finding an element's index takes a search of its array.
    fn chain_with(&self, paths: &Paths, target: ObjectId, indices: bool) -> Chain {
        // Runs of one class, as their first object, their last, and their length.
        let mut runs: Vec<(ObjectId, ObjectId, usize)> = Vec::new();
        for object in paths.back_from(target) {
            let (shape, is_target_alone) = (self.graph.shape(object), runs.len() == 1);
            match runs.last_mut() {
                Some((first, _, length))
                    if !is_target_alone && shape.mirror_of.is_none() && self.graph.class_of(*first) == shape.class =>
                {
                    (*first, *length) = (object, *length + 1);
                }
                _ => runs.push((object, object, 1)),
            }
        }
        runs.reverse();
        let root = runs.first().and_then(|(first, ..)| {
            self.graph
                .roots
                .iter()
                .filter(|(root, _)| root == first)
                .min_by_key(|(_, kind)| *kind == RootKind::JniGlobal)
        });
        let (mut steps, mut is_in_collection): (Vec<Step>, bool) = (Vec::new(), false);
        let middle = LONGEST / 2..runs.len().saturating_sub(LONGEST / 2);
        for (index, &(_, last, repeats)) in
            runs.iter().enumerate().filter(|(index, _)| !middle.contains(index) || *index == middle.start)
        {
            if middle.contains(&index) {
                let repeats = runs[middle.clone()].iter().map(|(.., length)| length).sum();
                steps.push(Step { class: "...".into(), field: Some("...".into()), is_static: false, repeats });
                is_in_collection = false;
                continue;
            }
            let is_array = self.census.class(self.graph.class_of(last)).is_array();
            let is_any = is_array && (!indices || is_in_collection && self.is_plumbing(self.graph.class_of(last)));
            let link = runs.get(index + 1).map(|(next, ..)| {
                if is_any { Link::Internal("[element]") } else { self.graph.link_between(last, *next) }
            });
            match (steps.last_mut(), link) {
                (Some(collection), Some(link)) if is_in_collection && self.is_plumbing(self.graph.class_of(last)) => {
                    collection.field = Some(match link {
                        Link::Field(name) if matches!(&*name, "key" | "referent") => "[key]".into(),
                        Link::Field(name) if name.starts_with("val") => "[value]".into(),
                        _ => "[element]".into(),
                    });
                }
                (_, link) => {
                    let shape = self.graph.shape(last);
                    let class = self.name(shape.mirror_of.unwrap_or(shape.class)).to_owned();
                    let is_static = matches!(link, Some(Link::Static(_)));
                    steps.push(Step { class, is_static, field: link.map(|link| self.link_text(&link)), repeats });
                    is_in_collection = self.is_collection(last);
                }
            }
        }
        Chain { root: root.map(|(_, kind)| root_name(*kind)), path_to_root: steps }
    }

    pub(crate) fn link_text(&self, link: &Link) -> String {
        match link {
            Link::Field(name) | Link::Static(name) => name.to_string(),
            Link::Element(index) => format!("[{index}]"),
            Link::Internal(text) => (*text).to_owned(),
            Link::Local(serial, depth) => {
                let thread = self.graph.threads.get(serial);
                let frame = thread.and_then(|(_, root)| self.frames(root.detail).into_iter().nth(*depth as usize));
                let name = thread.and_then(|(thread, _)| self.name_of(*thread)).unwrap_or_default();
                format!(
                    "<local variable of thread \"{name}\"{}>",
                    frame.map(|frame| format!(" in {frame}")).unwrap_or_default()
                )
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
            let outline = |chain: &Chain| {
                chain.path_to_root.iter().map(|step| (step.class.clone(), step.field.clone())).collect::<Vec<_>>()
            };
            match chains.iter_mut().find(|(known, _)| outline(known) == outline(&chain)) {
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
