//! A call tree, cut to what a flame graph can show.

use std::ops::Range;

use jheft_profile::{FrameId, FrameKind, Profile, ProfileBuilder, Unit, Weight};
use regex::RegexBuilder;
use serde::Serialize;

/// A frame narrower than one such part of the graph is about a pixel wide.
const PARTS: u64 = 1000;
/// So many of the heaviest matches are kept however light they are, to be stepped through.
const MATCHES: usize = 50;

#[derive(Debug, Clone, Default)]
pub struct FlameView {
    /// The names, or the ends of them, from the root to the frame that fills the width.
    pub focus: Vec<String>,
    pub query: String,
    pub regex: bool,
}

/// How stacks are rearranged before they are merged.
#[derive(Debug, Clone)]
pub enum Neighbours {
    /// Every stack, from its leaf.
    Inverted,
    /// The stacks through a method, from there to their roots.
    Callers(String),
    /// The stacks through a method, from there to their leaves.
    Callees(String),
}

/// Nodes in preorder. Each run of siblings that is left out is one node with frame -1, so that totals stay exact.
#[derive(Serialize)]
pub struct CutTree {
    pub unit: Unit,
    pub names: Vec<String>,
    pub kinds: Vec<FrameKind>,
    pub frame: Vec<i64>,
    pub depth: Vec<usize>,
    #[serde(rename = "self")]
    pub own: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Vec<f64>>,
    /// The weight of the stacks that hold a match, if there is a valid search.
    pub matched: Option<f64>,
}

impl Neighbours {
    pub fn of(&self, profile: &Profile) -> Profile {
        let is_chosen: Vec<_> = match self {
            Self::Inverted => Vec::new(),
            Self::Callers(name) | Self::Callees(name) => profile.frames().iter().map(|it| it.name == *name).collect(),
        };
        let (builder, is_chosen) = (ProfileBuilder::default(), |id: &FrameId| is_chosen[id.index()]);
        builder.add_all(profile, |stack, weight| {
            match self {
                Self::Inverted => stack.reverse(),
                Self::Callers(_) => {
                    stack.truncate(stack.iter().rposition(is_chosen).map_or(0, |at| at + 1));
                    stack.reverse();
                }
                Self::Callees(_) => drop(stack.drain(..stack.iter().position(is_chosen).unwrap_or(stack.len()))),
            }
            weight
        });
        builder.finish(profile.unit.clone())
    }
}

/// A node is a range of the sorted stacks and a depth, so its weight is a difference of two sums.
struct Cutter<'a> {
    profile: &'a Profile,
    stacks: Vec<&'a [FrameId]>,
    /// The weight before each stack, and that of all.
    sums: Vec<Weight>,
}

struct Node {
    /// None for a run that is left out.
    frame: Option<FrameId>,
    stacks: Range<usize>,
    /// The number of frames from the root to here.
    length: usize,
    is_towards_focus: bool,
    /// The lightest child that can be seen.
    least: u64,
}

impl<'a> Cutter<'a> {
    fn new(profile: &'a Profile) -> Self {
        let (mut sums, mut sum) = (vec![Weight::default()], Weight::default());
        sums.extend(profile.stacks().map(|(_, weight)| {
            sum += weight;
            sum
        }));
        Self { profile, stacks: profile.stacks().map(|(stack, _)| stack).collect(), sums }
    }

    fn weight(&self, stacks: &Range<usize>) -> Weight {
        let (start, end) = (self.sums[stacks.start], self.sums[stacks.end]);
        Weight { amount: end.amount - start.amount, samples: end.samples - start.samples }
    }

    /// The matches with no match above them, heaviest first: their weight, their first stack and their length.
    fn matches(&self, view: &FlameView) -> Option<Vec<(u64, usize, usize)>> {
        let source = if view.regex { view.query.clone() } else { regex::escape(&view.query) };
        let pattern = RegexBuilder::new(&source).case_insensitive(true).build().ok().filter(|_| !source.is_empty())?;
        let is_match: Vec<_> = self.profile.frames().iter().map(|frame| pattern.is_match(&frame.to_string())).collect();
        let (mut matches, mut start) = (Vec::new(), 0);
        while let Some(stack) = self.stacks.get(start) {
            let Some(at) = stack.iter().position(|id| is_match[id.index()]) else {
                start += 1;
                continue;
            };
            let end = start + self.stacks[start..].iter().take_while(|other| other.starts_with(&stack[..=at])).count();
            matches.push((self.weight(&(start..end)).amount, start, at + 1));
            start = end;
        }
        matches.sort_by_key(|(weight, ..)| std::cmp::Reverse(*weight));
        Some(matches)
    }

    /// The stacks that end in a node, and its children from left to right.
    fn divide(&self, node: &Node, view: &FlameView, matches: &[(u64, usize, usize)]) -> (Range<usize>, Vec<Node>) {
        let (Range { start: first, end }, length) = (node.stacks.clone(), node.length + 1);
        let own = first..first + self.stacks[first..end].partition_point(|stack| stack.len() < length);
        let (mut children, mut start): (Vec<Node>, _) = (Vec::new(), own.end);
        while start < end {
            let frame = self.stacks[start][node.length];
            let stacks = start..start + self.stacks[start..end].partition_point(|stack| stack[node.length] == frame);
            let amount = self.weight(&stacks).amount;
            let is_next = |name: &String| self.profile.frames()[frame.index()].to_string().ends_with(name);
            let is_towards_focus = node.is_towards_focus && view.focus.get(node.length).is_some_and(is_next);
            let is_kept = amount >= node.least
                || is_towards_focus
                || matches.iter().any(|(_, stack, whole)| stacks.contains(stack) && length <= *whole);
            let least = if is_towards_focus && length == view.focus.len() { amount / PARTS } else { node.least };
            start = stacks.end;
            match children.last_mut() {
                Some(run) if !is_kept && run.frame.is_none() => run.stacks.end = stacks.end,
                _ => children.push(Node { frame: is_kept.then_some(frame), stacks, length, is_towards_focus, least }),
            }
        }
        (own, children)
    }
}

impl CutTree {
    pub fn of(profile: &Profile, view: &FlameView) -> Self {
        Self::new(profile, view, None)
    }

    /// From what [`jheft_profile::Differential::both`] gives, perhaps rearranged.
    pub fn of_difference(both: &Profile, step: f64, view: &FlameView) -> Self {
        Self::new(both, view, Some(step))
    }

    fn new(profile: &Profile, view: &FlameView, step: Option<f64>) -> Self {
        let (cutter, scale) = (Cutter::new(profile), |amount: u64| amount as f64 * step.unwrap_or(1.0));
        let matches = cutter.matches(view);
        let matched = matches.as_ref().map(|matches| scale(matches.iter().map(|(weight, ..)| weight).sum()));
        let mut matches = matches.unwrap_or_default();
        matches.truncate(MATCHES);
        let (names, kinds, frame, depth, own) = Default::default();
        let before = step.map(|_| Vec::new());
        let mut tree = Self { unit: profile.unit.clone(), names, kinds, frame, depth, own, before, matched };
        let (stacks, least) = (0..cutter.stacks.len(), profile.total().amount / PARTS);
        let root = Node { frame: None, stacks, length: 0, is_towards_focus: true, least };
        let mut pending: Vec<_> = cutter.divide(&root, view, &matches).1.into_iter().rev().collect();
        let mut places = vec![None; profile.frames().len()];
        while let Some(node) = pending.pop() {
            let (own, children) =
                if node.frame.is_some() { cutter.divide(&node, view, &matches) } else { (node.stacks, Vec::new()) };
            pending.extend(children.into_iter().rev());
            tree.frame.push(node.frame.map_or(-1, |id| {
                *places[id.index()].get_or_insert_with(|| {
                    tree.names.push(profile.frames()[id.index()].to_string());
                    tree.kinds.push(profile.frames()[id.index()].kind);
                    tree.names.len() as i64 - 1
                })
            }));
            tree.depth.push(node.length - 1);
            let Weight { amount, samples } = cutter.weight(&own);
            let earlier = if step.is_some() { samples } else { 0 };
            tree.own.push(scale(amount.saturating_sub(earlier)));
            tree.before.iter_mut().for_each(|before| before.push(scale(earlier)));
        }
        tree
    }
}

#[cfg(test)]
mod tests {
    use jheft_profile::Frame;

    use super::*;

    fn example() -> Profile {
        let builder = ProfileBuilder::default();
        for (stack, amount) in [("a b", 9000), ("a c x", 3), ("a c y", 1), ("a d", 2), ("a e", 994)] {
            let ids: Vec<_> = stack.split(' ').map(|name| builder.frame(&Frame::label(name))).collect();
            builder.batch().add(&ids, Weight { amount, samples: 1 });
        }
        builder.finish(Unit::Bytes)
    }

    fn spelled(tree: &CutTree) -> String {
        let name = |frame: i64| usize::try_from(frame).map_or("_", |frame| &tree.names[frame]);
        let nodes =
            (0..tree.frame.len()).map(|at| format!("{}{}={}", tree.depth[at], name(tree.frame[at]), tree.own[at]));
        nodes.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn light_frames_are_merged_until_they_are_looked_at_or_found() {
        let cut = |view: FlameView| CutTree::of(&example(), &view);
        assert_eq!(spelled(&cut(FlameView::default())), "0a=0 1b=9000 1_=6 1e=994");
        let zoomed = cut(FlameView { focus: vec!["a".into(), "c".into()], ..FlameView::default() });
        assert_eq!(spelled(&zoomed), "0a=0 1b=9000 1c=0 2x=3 2y=1 1_=2 1e=994");
        let searched = cut(FlameView { query: "Y|D".into(), regex: true, ..FlameView::default() });
        assert_eq!(
            (spelled(&searched).as_str(), searched.matched),
            ("0a=0 1b=9000 1c=0 2_=3 2y=1 1d=2 1e=994", Some(3.0))
        );
    }

    #[test]
    fn callers_and_callees_start_at_the_method() {
        let around = |neighbours: Neighbours| spelled(&CutTree::of(&neighbours.of(&example()), &FlameView::default()));
        assert_eq!(around(Neighbours::Callers("c".into())), "0c=0 1a=4");
        assert_eq!(around(Neighbours::Callees("c".into())), "0c=0 1x=3 1y=1");
    }
}
