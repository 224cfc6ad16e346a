//! Summing weights by raw stack id, then decoding only the stacks that have any.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Mutex;

use jheft_jfr::{Event, Reader};
use jheft_profile::{Frame, FrameId, Profile, ProfileBuilder, Weight};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::plan::{ChunkPlan, Plan, Weighing, factor_at};
use super::stacks::StackReader;
use super::{Shape, Timeline};
use crate::names;
use crate::query::{Cell, Groups, Path, Scope, Selector, fold, thread_field};

/// Each piece resolves its methods anew, so small pieces cost more than they gain.
const STACKS_PER_PIECE: usize = 512;

/// A weighing bound to its type.
struct Scale<'a> {
    weighing: &'a Weighing,
    amount: Option<Path<'a>>,
    times: Option<usize>,
    /// The weight is the event's own stretch of time, of which a filter or a slice may cover only a part.
    is_span: bool,
    thread: Option<usize>,
    stack: Option<usize>,
    targets: Vec<Path<'a>>,
    /// The thread's field, the stack's, then the targets', for those that there are.
    key_fields: Vec<usize>,
}

#[derive(Default, Clone, Copy)]
struct Sum {
    amount: f64,
    samples: u64,
}

#[derive(Default)]
struct Piece<'a> {
    sums: Groups<'a, Sum>,
    slices: Vec<f64>,
}

pub(super) fn weigh(scope: &Scope, plan: &Plan, shape: &Shape, mut timeline: Timeline) -> (Profile, Timeline) {
    let (builder, slices) = (ProfileBuilder::default(), Mutex::new(vec![0.0; timeline.weights.len()]));
    scope.recordings.map_chunks(|index, chunk| {
        let (reader, plan) = (chunk.reader(), &plan.chunks[index]);
        let (selectors, scales) = bind(scope, index, &reader, plan, shape);
        let stack_type = scales
            .iter()
            .zip(&selectors)
            .find_map(|(scale, selector)| Some(selector.ty.fields[scale.stack?].type_index));
        let (pieces, ()) = rayon::join(
            || {
                fold(&reader, &selectors, |piece: &mut Piece, at, event| {
                    piece.add(at, &selectors[at], &scales[at], plan, &timeline, event)
                })
            },
            || stack_type.into_iter().for_each(|ty| reader.prepare(&reader.metadata().types()[ty])),
        );
        for piece in &pieces {
            let mut slices = slices.lock().expect("no panic under the lock");
            slices.iter_mut().zip(&piece.slices).for_each(|(total, part)| *total += part);
        }
        let group = |(at, key, sum): (usize, _, _)| Group::new(&reader, at, &selectors[at], &scales[at], key, sum);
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
        groups.par_chunks(piece).for_each(|groups| resolve(&reader, groups, &selectors, &scales, shape, &builder));
    });
    timeline.weights =
        slices.into_inner().expect("no panic under the lock").iter().map(|slice| slice.round() as u64).collect();
    (builder.finish(plan.unit.clone()), timeline)
}

fn bind<'a>(
    scope: &'a Scope,
    chunk: usize,
    reader: &Reader<'a>,
    plan: &'a ChunkPlan,
    shape: &Shape,
) -> (Vec<Selector<'a>>, Vec<Scale<'a>>) {
    let types = plan
        .weighings
        .iter()
        .flat_map(|weighing| reader.chunk().present_named(&weighing.event).map(move |ty| (weighing, ty)));
    let bound = types.filter_map(|(weighing, ty)| {
        let path = |name: &String| Path::bind(reader.metadata(), ty, name);
        let amount = match &weighing.amount {
            Some(name) => Some(path(name)?),
            None => None,
        };
        let (thread, stack) = (
            thread_field(ty).filter(|_| shape.threads),
            ty.field_index("stackTrace").filter(|_| !shape.without_frames),
        );
        let targets: Vec<_> = weighing.target.iter().filter(|_| shape.targets).filter_map(path).collect();
        if shape.target_field.is_some() && targets.is_empty() {
            return None;
        }
        let key_fields: Vec<_> =
            thread.into_iter().chain(stack).chain(targets.iter().map(|target| target.index)).collect();
        let times = weighing.times.and_then(|name| ty.field_index(name));
        let read = key_fields.iter().copied().chain(times).chain(amount.as_ref().map(|amount| amount.index));
        let selector = scope.selector(chunk, ty, &weighing.conditions)?.reading(read);
        let is_span = weighing.amount.as_deref() == Some("duration");
        Some((selector, Scale { weighing, amount, times, is_span, thread, stack, targets, key_fields }))
    });
    bound.unzip()
}

impl<'a> Scale<'a> {
    #[inline(always)]
    fn weigh(&self, selector: &Selector, event: &Event<'a, '_>) -> Sum {
        let Weighing { floor, factors, corrections, .. } = self.weighing;
        let amount = self.amount.as_ref().map_or(1.0, |path| {
            match path.is_direct().then(|| event.integer(path.index)).flatten() {
                Some(whole) => whole as f64,
                None => path.value(event.object.reader(), event.raw[path.index]).number().unwrap_or(0.0),
            }
        });
        let times = self.times.and_then(|index| event.at(index).number()).unwrap_or(1.0).max(0.0);
        let factor = match **factors {
            [] => 1.0,
            [(_, factor)] => factor,
            _ => factor_at(factors, selector.time(event)).unwrap_or(1.0),
        };
        let corrected = if corrections.is_empty() { None } else { corrections.get(&event.object.offset).copied() };
        Sum {
            amount: corrected.unwrap_or(amount.max(*floor) * times * factor),
            samples: if self.amount.is_none() { times as u32 } else { 1 }.into(),
        }
    }
}

fn overlap(a: &Range<i64>, b: &Range<i64>) -> f64 {
    a.end.min(b.end).saturating_sub(a.start.max(b.start)).max(0) as f64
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
        if scale.weighing.only.as_ref().is_some_and(|only| !only.contains(&event.object.offset))
            || plan.muted.iter().any(|muted| muted.contains(&selector.time(event)))
        {
            return;
        }
        let Sum { mut amount, samples } = scale.weigh(selector, event);
        if selector.window.is_some() || !timeline.weights.is_empty() {
            let whole = selector.span(event);
            let mut span = selector
                .window
                .as_ref()
                .map_or(whole.clone(), |window| whole.start.max(window.start)..whole.end.min(window.end));
            if scale.is_span && !whole.is_empty() {
                amount *= overlap(&span, &whole) / overlap(&whole, &whole);
            } else if span.start > whole.start {
                // What is not time counts where it began, so that neighbouring ranges add up.
                return;
            } else {
                span.end = span.start.saturating_add(1);
            }
            self.spread(amount, &span, timeline);
        }
        let sum = self.sums.entry(at, &scale.key_fields, event, Sum::default);
        (sum.amount, sum.samples) = (sum.amount + amount, sum.samples + samples);
    }

    /// The first and last slice also take what lies before and after them.
    fn spread(&mut self, amount: f64, span: &Range<i64>, timeline: &Timeline) {
        let Some(last) = timeline.weights.len().checked_sub(1) else { return };
        self.slices.resize(last + 1, 0.0);
        let slice_at =
            |time: i64| ((time.saturating_sub(timeline.start_nanos) / timeline.slice_nanos).max(0) as usize).min(last);
        let edge =
            |slice: usize| timeline.start_nanos.saturating_add(timeline.slice_nanos.saturating_mul(slice as i64));
        for slice in slice_at(span.start)..=slice_at(span.end) {
            let bounds =
                if slice == 0 { i64::MIN } else { edge(slice) }..if slice == last { i64::MAX } else { edge(slice + 1) };
            self.slices[slice] += amount * overlap(span, &bounds) / overlap(span, span).max(1.0);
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
                let name = thread.map_or("no thread".into(), |thread| names::thread_name(&thread));
                let name = if name.is_empty() { "unnamed".into() } else { name };
                builder.frame(&Frame::label(if shape.without_frames { name.into() } else { format!("[{name}]") }))
            }));
        }
        if !shape.without_frames {
            let ty = scale.stack.map(|index| reader.metadata().value_type(&selectors[at].ty.fields[index]));
            stacks.append(ty.zip(stack).map(|(ty, offset)| reader.object(ty, offset.get())), &mut ids);
        }
        if shape.targets && (shape.without_frames || !scale.targets.is_empty()) {
            let key = &key[key.len() - scale.targets.len()..];
            ids.push(*targets.entry((at, key)).or_insert_with(|| {
                let mut names =
                    scale.targets.iter().zip(key).map(|(path, &raw)| Cell::of(&path.value(reader, raw)).text());
                builder.frame(&Frame::label(names.find(|name| !name.is_empty()).unwrap_or_else(|| "[none]".into())))
            }));
        }
        let amount = same.iter().map(|group| group.sum.amount).sum::<f64>().round() as u64;
        batch.add(&ids, Weight { amount, samples: same.iter().map(|group| group.sum.samples).sum() });
    }
}
