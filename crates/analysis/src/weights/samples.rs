//! A profile's events one by one, each with the weight that the profile gives it.

use jheft_jfr::Reader;
use jheft_profile::{Frame, FrameId, ProfileBuilder, Unit};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::scale::bind;
use super::stacks::StackReader;
use super::{ProfileRequest, Shape};
use crate::error::Error;
use crate::names;
use crate::query::{Scope, fold};
use crate::recordings::Recordings;

/// The samples of one chunk.
pub struct Samples {
    pub chunk: usize,
    /// Counted from 1.
    pub run: usize,
    pub unit: Unit,
    /// By [`FrameId::index`].
    pub frames: Vec<Frame>,
    /// Root first.
    pub stacks: Vec<Vec<FrameId>>,
    pub threads: Vec<Option<String>>,
    pub samples: Vec<Sample>,
}

pub struct Sample {
    /// Nanoseconds since the epoch.
    pub time: i64,
    pub weight: u64,
    /// Positions in the lists of [`Samples`].
    pub stack: u32,
    pub thread: u32,
}

impl Recordings {
    /// Calls `visit` in parallel, once for each chunk that has samples.
    pub fn each_sample<E: From<Error> + Send>(
        &self,
        request: &ProfileRequest,
        visit: impl Fn(Samples) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let (plan, filter) = (Plan::new(self, request)?, request.whole_filter()?);
        let scope = Scope::new(self, &filter, |ty| plan.reads(ty))?;
        let shape = Shape { threads: true, ..request.shape.clone() };
        let results = self.map_chunks(|index, chunk| {
            let samples = read(&scope, &plan, &shape, index, &chunk.reader());
            if samples.samples.is_empty() { Ok(()) } else { visit(samples) }
        });
        results.into_iter().collect()
    }
}

fn read<'a>(scope: &'a Scope, plan: &'a Plan, shape: &Shape, chunk: usize, reader: &'a Reader<'a>) -> Samples {
    let (selectors, scales) = bind(scope, chunk, reader, &plan.chunks[chunk], shape);
    let pieces = fold(reader, &selectors, |events: &mut Vec<_>, at, event| {
        let scale = &scales[at];
        if let Some((sum, span)) = scale.weigh_within(&selectors[at], &plan.chunks[chunk], event, true) {
            let raw = |field: Option<usize>| field.map(|index| event.raw[index]);
            events.push((at, span.start, sum.amount, raw(scale.stack), raw(scale.thread)));
        }
    });
    let builder = ProfileBuilder::default();
    let mut stack_reader = StackReader::new(shape, &builder);
    let (mut stacks, mut threads, mut samples) = (Vec::new(), Vec::new(), Vec::new());
    let (mut stack_places, mut thread_places) = (FxHashMap::default(), FxHashMap::default());
    for (at, time, amount, stack, thread) in pieces.into_iter().flatten() {
        let object = |field: Option<usize>, raw| reader.value(&selectors[at].ty.fields[field?], raw?).object();
        let (stack, so_far) = stack_places.entry(stack).or_insert_with(|| {
            let mut frames = Vec::new();
            stack_reader.append(object(scales[at].stack, stack), &mut frames);
            stacks.push(frames);
            (stacks.len() as u32 - 1, 0f64)
        });
        let thread = *thread_places.entry(thread).or_insert_with(|| {
            threads.push(object(scales[at].thread, thread).map(|thread| names::thread_name(&thread).into_owned()));
            threads.len() as u32 - 1
        });
        // Rounding the running sum lets a stack's samples add up to what it weighs in the profile.
        let weight = ((*so_far + amount).round() - so_far.round()) as u64;
        *so_far += amount;
        samples.extend((weight > 0).then_some(Sample { time, weight, stack: *stack, thread }));
    }
    let (run, unit) = (scope.run_of(chunk) + 1, plan.unit.clone());
    Samples { chunk, run, unit, frames: builder.into_frames(), stacks, threads, samples }
}
