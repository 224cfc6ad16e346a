//! Interning frames and stacks from many threads at once.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard};

use hashbrown::HashTable;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::frame::{Frame, FrameId};
use crate::profile::{Profile, Stack, Weight};
use crate::sort::sort;
use crate::unit::Unit;

const FRAMES_PER_BATCH: usize = 8192;
const RESERVED_FRAMES: usize = 1 << 24;

#[derive(Default)]
pub struct ProfileBuilder {
    frames: Mutex<FxHashMap<Frame, FrameId>>,
    stacks: Mutex<StackTable>,
}

#[derive(Default)]
struct StackTable {
    frames: Vec<FrameId>,
    stacks: Vec<Stack>,
    /// Hashes with positions in `stacks`.
    index: HashTable<(u64, usize)>,
}

/// One thread's stacks, handed to the builder many at a time and when it is dropped.
pub struct Batch<'a> {
    builder: &'a ProfileBuilder,
    frames: Vec<FrameId>,
    stacks: Vec<(u64, Stack)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no panic under the lock")
}

/// Bytes hash and compare many at a time.
fn bytes(stack: &[FrameId]) -> &[u8] {
    bytemuck::cast_slice(stack)
}

impl ProfileBuilder {
    pub fn frame(&self, frame: &Frame) -> FrameId {
        let mut frames = lock(&self.frames);
        frames.get(frame).copied().unwrap_or_else(|| {
            let id = FrameId(frames.len() as u32);
            frames.insert(frame.clone(), id);
            id
        })
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch { builder: self, frames: Vec::new(), stacks: Vec::new() }
    }

    /// The frames by their ids, for a caller that keeps its stacks itself.
    pub fn into_frames(self) -> Vec<Frame> {
        let mut frames: Vec<_> = lock(&self.frames).drain().collect();
        frames.sort_unstable_by_key(|(_, id)| *id);
        frames.into_iter().map(|(frame, _)| frame).collect()
    }

    /// Adds another profile's stacks, after `change` has had its way with each and given its weight.
    pub fn add_all(&self, profile: &Profile, mut change: impl FnMut(&mut Vec<FrameId>, Weight) -> Weight) {
        let (mut ids, mut stack, mut batch) = (vec![None; profile.frames.len()], Vec::new(), self.batch());
        for (frames, weight) in profile.stacks() {
            frames.clone_into(&mut stack);
            let weight = change(&mut stack, weight);
            for id in &mut stack {
                *id = *ids[id.index()].get_or_insert_with(|| self.frame(&profile.frames[id.index()]));
            }
            batch.add(&stack, weight);
        }
    }

    pub fn finish(self, unit: Unit) -> Profile {
        let mut frames: Vec<_> = lock(&self.frames).drain().collect();
        frames.par_sort_unstable();
        let mut by_name = vec![FrameId(0); frames.len()];
        for (rank, (_, id)) in frames.iter().enumerate() {
            by_name[id.index()] = FrameId(rank as u32);
        }
        let StackTable { frames: mut stack_frames, mut stacks, .. } = std::mem::take(&mut *lock(&self.stacks));
        stack_frames.par_chunks_mut(1 << 16).for_each(|ids| ids.iter_mut().for_each(|id| *id = by_name[id.index()]));
        sort(&mut stacks, &stack_frames);
        Profile { unit, frames: frames.into_iter().map(|(frame, _)| frame).collect(), stack_frames, stacks }
    }
}

impl Batch<'_> {
    /// Adds a stack, root first. One without frames or without weight is left out.
    pub fn add(&mut self, stack: &[FrameId], weight: Weight) {
        if stack.is_empty() || weight.amount == 0 {
            return;
        }
        let frames = self.frames.len()..self.frames.len() + stack.len();
        self.frames.extend_from_slice(stack);
        self.stacks.push((FxBuildHasher.hash_one(bytes(stack)), Stack { frames, shared: 0, weight }));
        if self.frames.len() > FRAMES_PER_BATCH {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let StackTable { frames, stacks, index } = &mut *lock(&self.builder.stacks);
        // Untouched memory costs nothing, where growing step by step would copy. Small profiles can be very many.
        if frames.len() > RESERVED_FRAMES / 32 {
            frames.reserve(RESERVED_FRAMES.saturating_sub(frames.len()));
        }
        for (hash, stack) in self.stacks.drain(..) {
            let new = &self.frames[stack.frames.clone()];
            let is_same =
                |&(other, at): &(u64, usize)| other == hash && bytes(&frames[stacks[at].frames.clone()]) == bytes(new);
            if let Some(&(_, at)) = index.find(hash, is_same) {
                stacks[at].weight += stack.weight;
            } else {
                index.insert_unique(hash, (hash, stacks.len()), |&(hash, _)| hash);
                stacks.push(Stack { frames: frames.len()..frames.len() + new.len(), ..stack });
                frames.extend_from_slice(new);
            }
        }
        self.frames.clear();
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::FrameKind;

    /// Frames are `Class.method`, joined by spaces from the root.
    pub fn profile(stacks: &[(&str, u64)]) -> Profile {
        let builder = ProfileBuilder::default();
        for (stack, amount) in stacks {
            let frames = stack.split(' ').map(|name| name.rsplit_once('.').unwrap());
            let ids: Vec<_> =
                frames.map(|(class, method)| builder.frame(&Frame::method(class, method, FrameKind::Java))).collect();
            builder.batch().add(&ids, Weight { amount: *amount, samples: 1 });
        }
        builder.finish(Unit::Bytes)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn stacks_are_merged_and_sorted(stacks in prop::collection::vec(("(A\\.a ){0,18}([AB]\\.a ){0,2}[AB]\\.a", 1..100u64), 0..60)) {
            let mut expected = BTreeMap::new();
            stacks.iter().for_each(|(stack, amount)| *expected.entry(stack.clone()).or_insert(0) += amount);
            let built = profile(&stacks.iter().map(|(stack, amount)| (stack.as_str(), *amount)).collect::<Vec<_>>());
            let name = |id: &FrameId| built.frames()[id.index()].name.as_str();
            let found = built.stacks().map(|(ids, weight)| (ids.iter().map(name).collect::<Vec<_>>().join(" "), weight.amount));
            prop_assert_eq!(found.collect::<Vec<_>>(), expected.into_iter().collect::<Vec<_>>());
        }
    }
}
