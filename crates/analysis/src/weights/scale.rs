//! What one event weighs.

use std::ops::Range;

use jheft_jfr::{Event, Reader};

use super::Shape;
use super::plan::{ChunkPlan, Weighing};
use crate::query::{Cell, Path, Scope, Selector, thread_field};
use crate::settings::in_force;

/// A weighing bound to its type.
pub(crate) struct Scale<'a> {
    weighing: &'a Weighing,
    amount: Option<Path<'a>>,
    times: Option<usize>,
    /// The weight is the event's own stretch of time, of which a filter or a slice may cover only a part.
    is_span: bool,
    pub thread: Option<usize>,
    pub stack: Option<usize>,
    pub targets: Vec<Path<'a>>,
    /// The thread's field, the stack's, then the targets', for those that there are.
    pub key_fields: Vec<usize>,
}

#[derive(Default, Clone, Copy)]
pub(crate) struct Sum {
    pub amount: f64,
    pub samples: u64,
}

pub(crate) fn bind<'a>(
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
    /// What the event weighs inside the filter's time, and when; `None` if it does not count.
    #[inline(always)]
    pub fn weigh_within(
        &self,
        selector: &Selector,
        plan: &ChunkPlan,
        event: &Event<'a, '_>,
        is_timed: bool,
    ) -> Option<(Sum, Range<i64>)> {
        if self.weighing.only.as_ref().is_some_and(|only| !only.contains(&event.object.offset))
            || plan.muted.iter().any(|muted| muted.contains(&selector.time(event)))
        {
            return None;
        }
        let mut sum = self.weigh(selector, event);
        if selector.window.is_none() && !is_timed {
            return Some((sum, 0..0));
        }
        let whole = selector.span(event);
        let mut span = selector
            .window
            .as_ref()
            .map_or(whole.clone(), |window| whole.start.max(window.start)..whole.end.min(window.end));
        if self.is_span && !whole.is_empty() {
            sum.amount *= overlap(&span, &whole) / overlap(&whole, &whole);
        } else if span.start > whole.start {
            // What is not time counts where it began, so that neighbouring ranges add up.
            return None;
        } else {
            span.end = span.start.saturating_add(1);
        }
        Some((sum, span))
    }

    /// From the raw values of `targets`.
    pub fn target_label(&self, reader: &'a Reader<'a>, raw: &[u64]) -> String {
        let mut names = self.targets.iter().zip(raw).map(|(path, &raw)| Cell::of(&path.value(reader, raw)).text());
        names.find(|name| !name.is_empty()).unwrap_or_else(|| "[none]".into())
    }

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
            _ => in_force(factors, selector.time(event)).copied().unwrap_or(1.0),
        };
        let corrected = if corrections.is_empty() { None } else { corrections.get(&event.object.offset).copied() };
        Sum {
            amount: corrected.unwrap_or(amount.max(*floor) * times * factor),
            samples: if self.amount.is_none() { times as u32 } else { 1 }.into(),
        }
    }
}

pub(crate) fn thread_label(name: Option<&str>) -> &str {
    name.map_or("no thread", |name| if name.is_empty() { "unnamed" } else { name })
}

pub(crate) fn overlap(a: &Range<i64>, b: &Range<i64>) -> f64 {
    a.end.min(b.end).saturating_sub(a.start.max(b.start)).max(0) as f64
}
