//! What each event weighs in each profile, for a caller that visits the events itself.

use std::sync::Mutex;

use jheft_jfr::{Event, Reader, Type};
use jheft_profile::Unit;
use rustc_hash::FxHashMap;

use super::plan::{ChunkPlan, Plan};
use super::scale::{Scale, bind};
use super::{ProfileKind, ProfileRequest, Shape};
use crate::error::Error;
use crate::query::{Filter, Memory, Scope, Selector};
use crate::recordings::Recordings;

pub struct Sampler<'a> {
    scope: Scope<'a>,
    plans: Vec<(ProfileKind, Plan<'a>)>,
}

pub struct ChunkSampler<'a> {
    /// By the type's index: each profile's position, and how it chooses and weighs.
    uses: Vec<Vec<(usize, &'a ChunkPlan, Selector<'a>, Scale<'a>)>>,
    /// By profile and raw stack, the sum of the weights that are not whole.
    fractional: Mutex<FxHashMap<(usize, Option<u64>), f64>>,
}

pub struct Sample {
    /// A position in [`Sampler::profiles`].
    pub profile: usize,
    /// Nanoseconds since the epoch.
    pub time: i64,
    pub weight: u64,
    /// The position of the event's field.
    pub thread: Option<usize>,
}

impl<'a> Sampler<'a> {
    pub fn new(recordings: &'a Recordings, profiles: &[ProfileKind], filter: &'a Filter) -> Result<Self, Error> {
        let plans = profiles.iter().map(|&kind| Ok((kind, Plan::new(recordings, &ProfileRequest::of(kind))?)));
        let plans = plans.filter(|plan| !matches!(plan, Err(Error::NoData(_)))).collect::<Result<_, _>>()?;
        Ok(Self { scope: Scope::new(recordings, filter, |_| true)?, plans })
    }

    /// Those that have events.
    pub fn profiles(&self) -> impl Iterator<Item = (ProfileKind, &Unit)> {
        self.plans.iter().map(|(kind, plan)| (*kind, &plan.unit))
    }

    pub fn of_chunk<'r>(&'r self, chunk: usize, reader: &Reader<'r>) -> ChunkSampler<'r> {
        let mut uses: Vec<_> = reader.metadata().types().iter().map(|_| Vec::new()).collect();
        for (profile, (_, plan)) in self.plans.iter().enumerate() {
            let (plan, shape) = (&plan.chunks[chunk], Shape { threads: true, ..Shape::default() });
            let (selectors, scales) = bind(&self.scope, chunk, reader, plan, &shape);
            for (selector, scale) in selectors.into_iter().zip(scales) {
                uses[selector.ty.index].push((profile, plan, selector, scale));
            }
        }
        ChunkSampler { uses, fractional: Mutex::default() }
    }
}

impl<'a> ChunkSampler<'a> {
    pub fn reads(&self, ty: &Type) -> bool {
        !self.uses[ty.index].is_empty()
    }

    /// The event must have all its fields decoded.
    #[inline]
    pub fn each_sample(&self, event: &Event<'a, '_>, memory: &mut Memory, mut visit: impl FnMut(Sample)) {
        for &(profile, plan, ref selector, ref scale) in &self.uses[event.object.ty.index] {
            if selector.accepts(event, memory)
                && let Some((sum, span)) = scale.weigh_within(selector, plan, event, true)
                && let weight @ 1.. = self.whole(sum.amount, (profile, scale.stack.map(|index| event.raw[index])))
            {
                visit(Sample { profile, time: span.start, weight, thread: scale.thread });
            }
        }
    }

    /// Rounding the running sum lets a stack's samples add up to what it weighs in the profile.
    #[inline]
    fn whole(&self, amount: f64, key: (usize, Option<u64>)) -> u64 {
        if amount as u64 as f64 == amount {
            return amount as u64;
        }
        let mut fractional = self.fractional.lock().expect("no panic under the lock");
        let sum = fractional.entry(key).or_default();
        let before = std::mem::replace(sum, *sum + amount);
        (sum.round() - before.round()) as u64
    }
}
