//! Summing weights by raw stack id, then decoding only the stacks that have any.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Mutex;

use jheft_jfr::{Event, Reader};
use jheft_profile::{Frame, FrameId, Profile, ProfileBuilder, Weight};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::plan::{ChunkPlan, Plan};
use super::scale::{Scale, Sum, bind, overlap, thread_label};
use super::stacks::StackReader;
use super::{Shape, Timeline};
use crate::names;
use crate::query::{Groups, Scope, Selector, fold};

/// Each piece resolves its methods anew, so small pieces cost more than they gain.
const STACKS_PER_PIECE: usize = 512;

#[derive(Default)]
struct Piece<'a> {
    sums: Groups<'a, Sum>,
    slices: Vec<f64>,
}

/// One profile in the making. Several can take their turns at one reader, which indexes a chunk's stacks only once.
pub(super) struct Weigher<'a> {
    scope: &'a Scope<'a>,
    plan: &'a Plan<'a>,
    shape: &'a Shape,
    timeline: Timeline,
    builder: ProfileBuilder,
    slices: Mutex<Vec<f64>>,
}

impl<'a> Weigher<'a> {
    pub fn new(scope: &'a Scope, plan: &'a Plan, shape: &'a Shape, timeline: Timeline) -> Self {
        let slices = Mutex::new(vec![0.0; timeline.weights.len()]);
        Self { scope, plan, shape, timeline, builder: ProfileBuilder::default(), slices }
    }

    pub fn read<'r>(&'r self, index: usize, reader: &'r Reader<'r>) {
        let (Self { scope, shape, timeline, builder, .. }, plan) = (self, &self.plan.chunks[index]);
        let (selectors, scales) = bind(scope, index, reader, plan, shape);
        if selectors.is_empty() {
            return;
        }
        let stack_type = scales
            .iter()
            .zip(&selectors)
            .find_map(|(scale, selector)| Some(selector.ty.fields[scale.stack?].type_index));
        let (pieces, ()) = rayon::join(
            || {
                fold(reader, &selectors, |piece: &mut Piece, at, event| {
                    piece.add(at, &selectors[at], &scales[at], plan, timeline, event)
                })
            },
            || stack_type.into_iter().for_each(|ty| reader.prepare(&reader.metadata().types()[ty])),
        );
        for piece in &pieces {
            let mut slices = self.slices.lock().expect("no panic under the lock");
            slices.iter_mut().zip(&piece.slices).for_each(|(total, part)| *total += part);
        }
        let group = |(at, key, sum): (usize, _, _)| Group::new(reader, at, &selectors[at], &scales[at], key, sum);
        let mut groups =
            pieces.par_iter().map(|piece| piece.sums.iter().map(group).collect()).reduce(Vec::new, |mut all, more| {
                if all.is_empty() {
                    all = more
                } else {
                    all.extend(more)
                }
                all
            });
        // In file order, each stack is decoded once, and the processor fetches it before it is needed.
        groups.par_sort_unstable_by_key(|group| (group.stack, group.at));
        let piece = groups.len().div_ceil(scope.recordings.threads_per_chunk()).max(STACKS_PER_PIECE);
        groups.par_chunks(piece).for_each(|groups| resolve(reader, groups, &selectors, &scales, shape, builder));
    }

    pub fn finish(mut self) -> (Profile, Timeline) {
        let slices = self.slices.into_inner().expect("no panic under the lock");
        self.timeline.weights = slices.iter().map(|slice| slice.round() as u64).collect();
        (self.builder.finish(self.plan.unit.clone()), self.timeline)
    }
}

impl<'a> Piece<'a> {
    #[inline(always)]
    fn add(
        &mut self,
        at: usize,
        selector: &Selector,
        scale: &Scale<'a>,
        plan: &ChunkPlan,
        timeline: &Timeline,
        event: &Event<'a, '_>,
    ) {
        let is_timed = !timeline.weights.is_empty();
        let Some((Sum { amount, samples }, span)) = scale.weigh_within(selector, plan, event, is_timed) else { return };
        if is_timed {
            timeline.spread(amount, &span, &mut self.slices);
        }
        let sum = self.sums.entry(at, &scale.key_fields, event, Sum::default);
        (sum.amount, sum.samples) = (sum.amount + amount, sum.samples + samples);
    }
}

impl Timeline {
    /// The first and last slice also take what lies before and after them.
    pub(crate) fn spread(&self, amount: f64, span: &Range<i64>, slices: &mut Vec<f64>) {
        let Some(last) = self.weights.len().checked_sub(1) else { return };
        slices.resize(last + 1, 0.0);
        let slice_at =
            |time: i64| ((time.saturating_sub(self.start_nanos) / self.slice_nanos).max(0) as usize).min(last);
        if span.end.wrapping_sub(span.start) == 1 {
            return slices[slice_at(span.start)] += amount;
        }
        let edge = |slice: usize| self.start_nanos.saturating_add(self.slice_nanos.saturating_mul(slice as i64));
        for (slice, total) in slices.iter_mut().enumerate().take(slice_at(span.end) + 1).skip(slice_at(span.start)) {
            let bounds =
                if slice == 0 { i64::MIN } else { edge(slice) }..if slice == last { i64::MAX } else { edge(slice + 1) };
            *total += amount * overlap(span, &bounds) / overlap(span, span).max(1.0);
        }
    }
}

/// The events of one type with the same thread, stack and target.
#[derive(Clone, Copy)]
struct Group<'k> {
    at: u32,
    /// Its offset, which is never zero.
    stack: Option<NonZeroUsize>,
    key: &'k [u64],
    sum: Sum,
}

impl<'k> Group<'k> {
    fn new<'a>(
        reader: &'a Reader<'a>,
        at: usize,
        selector: &Selector<'a>,
        scale: &Scale,
        key: &'k [u64],
        sum: &Sum,
    ) -> Self {
        let position = usize::from(scale.thread.is_some());
        let stack = scale.stack.and_then(|index| reader.value(&selector.ty.fields[index], key[position]).object());
        Self { at: at as u32, stack: stack.and_then(|stack| NonZeroUsize::new(stack.offset)), key, sum: *sum }
    }
}

fn resolve<'a>(
    reader: &'a Reader<'a>,
    groups: &[Group],
    selectors: &[Selector<'a>],
    scales: &[Scale<'a>],
    shape: &Shape,
    builder: &ProfileBuilder,
) {
    let (mut stacks, mut batch, mut ids) = (StackReader::new(shape, builder), builder.batch(), Vec::new());
    let (mut threads, mut targets): (FxHashMap<_, FrameId>, FxHashMap<_, FrameId>) = Default::default();
    let has_labels = shape.threads || shape.targets;
    let is_same = |a: &Group, b: &Group| a.stack == b.stack && (!has_labels || (a.at, a.key) == (b.at, b.key));
    for same in groups.chunk_by(is_same) {
        let (Group { stack, key, .. }, at) = (same[0], same[0].at as usize);
        let scale = &scales[at];
        ids.clear();
        if shape.threads {
            let field = scale.thread.map(|index| (index, key[0]));
            ids.push(*threads.entry((at, field)).or_insert_with(|| {
                let thread = field.and_then(|(index, raw)| reader.value(&selectors[at].ty.fields[index], raw).object());
                let name = thread.map(|thread| names::thread_name(&thread));
                let name = thread_label(name.as_deref());
                builder.frame(&Frame::label(if shape.without_frames { name.into() } else { format!("[{name}]") }))
            }));
        }
        if !shape.without_frames {
            let ty = scale.stack.map(|index| reader.metadata().value_type(&selectors[at].ty.fields[index]));
            stacks.append(ty.zip(stack).map(|(ty, offset)| reader.object(ty, offset.get())), &mut ids);
        }
        if shape.targets && (shape.without_frames || !scale.targets.is_empty()) {
            let key = &key[key.len() - scale.targets.len()..];
            let label = || builder.frame(&Frame::label(scale.target_label(reader, key)));
            ids.push(*targets.entry((at, key)).or_insert_with(label));
        }
        let amount = same.iter().map(|group| group.sum.amount).sum::<f64>().round() as u64;
        batch.add(&ids, Weight { amount, samples: same.iter().map(|group| group.sum.samples).sum() });
    }
}
