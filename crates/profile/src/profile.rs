use std::ops::{AddAssign, Range};

use crate::builder::ProfileBuilder;
use crate::frame::{Frame, FrameId, FrameKind};
use crate::sort::sort;
use crate::unit::Unit;

/// A cost, and the number of samples that it rests on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Weight {
    pub amount: u64,
    pub samples: u64,
}

impl AddAssign for Weight {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.amount = self.amount.saturating_add(other.amount);
        self.samples = self.samples.saturating_add(other.samples);
    }
}

/// Distinct stacks with their weights, sorted by name from the root, so that equal input gives equal output.
///
/// Stacks lie flat in one list: interning a whole stack is one hash lookup, where a tree needs one for each frame.
pub struct Profile {
    pub unit: Unit,
    pub(crate) frames: Vec<Frame>,
    pub(crate) stack_frames: Vec<FrameId>,
    pub(crate) stacks: Vec<Stack>,
}

#[derive(Clone)]
pub(crate) struct Stack {
    pub frames: Range<usize>,
    /// How many frames from the root it has in common with the stack before it.
    pub shared: usize,
    pub weight: Weight,
}

impl Profile {
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// Each stack, root first.
    pub fn stacks(&self) -> impl ExactSizeIterator<Item = (&[FrameId], Weight)> + Clone {
        self.stacks.iter().map(|stack| (self.frames_of(stack), stack.weight))
    }

    #[inline]
    pub(crate) fn frames_of(&self, stack: &Stack) -> &[FrameId] {
        &self.stack_frames[stack.frames.clone()]
    }

    pub fn total(&self) -> Weight {
        let mut total = Weight::default();
        self.stacks.iter().for_each(|stack| total += stack.weight);
        total
    }

    /// The share of the weight in stacks that begin with this frame, after the thread if there is one.
    pub fn share_under(&self, root: &Frame) -> f64 {
        let Ok(root) = self.frames.binary_search(root) else { return 0.0 };
        let under = self.stacks().filter(|(stack, _)| stack.iter().take(2).any(|frame| frame.index() == root));
        under.map(|(_, weight)| weight.amount as f64).sum::<f64>() / self.total().amount as f64
    }

    /// Without the innermost chosen frame of each stack and its callers. Labels stay, as does a chosen frame that calls
    /// nothing.
    pub fn trimmed(&self, is_chosen: impl Fn(&Frame) -> bool) -> Self {
        let is_code = |frame: &Frame| frame.kind != FrameKind::Label || *frame == Frame::truncated();
        let marks: Vec<_> = self.frames.iter().map(|frame| (is_code(frame), is_chosen(frame))).collect();
        let builder = ProfileBuilder::default();
        builder.add_all(self, |stack, weight| {
            let is_code = |id: &FrameId| marks[id.index()].0;
            if let Some(first) = stack.iter().position(is_code)
                && let Some(chosen) = stack.iter().rposition(|id| marks[id.index()] == (true, true))
            {
                stack.drain(first..chosen + usize::from(stack.get(chosen + 1).is_some_and(is_code)));
            }
            weight
        });
        builder.finish(self.unit.clone())
    }

    /// Without each stack's first frame, such as its thread.
    pub fn without_roots(&self) -> Self {
        let builder = ProfileBuilder::default();
        builder.add_all(self, |stack, weight| {
            stack.remove(0);
            weight
        });
        builder.finish(self.unit.clone())
    }

    /// Turns each stack round, so that leaves become roots.
    pub fn reverse(&mut self) {
        for stack in &self.stacks {
            self.stack_frames[stack.frames.clone()].reverse();
        }
        sort(&mut self.stacks, &self.stack_frames);
    }
}
