use std::ops::{AddAssign, Range};

use crate::frame::{Frame, FrameId};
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

    /// Turns each stack round, so that leaves become roots.
    pub fn reverse(&mut self) {
        for stack in &self.stacks {
            self.stack_frames[stack.frames.clone()].reverse();
        }
        sort(&mut self.stacks, &self.stack_frames);
    }
}
