//! What one event weighs.

use std::ops::Range;

use jheft_jfr::{Event, Reader};

use super::Shape;
use super::families::HEAP_INTERVAL;
use super::plan::{ChunkPlan, Weighing};
use crate::names::NO_TARGET;
use crate::query::{Cell, Number, Path, Scope, Selector, thread_field};
use crate::settings::in_force;

/// A weighing bound to its type.
pub(crate) struct Scale<'a> {
    weighing: &'a Weighing,
    amount: Option<Path<'a>>,
    times: Option<usize>,
    object_size: Option<usize>,
    batch: Option<Batch>,
    /// The filter's time.
    window: Option<Range<i64>>,
    /// The weight is the event's own stretch of time, of which a filter or a slice may cover only a part.
    is_span: bool,
    pub thread: Option<usize>,
    pub stack: Option<usize>,
    pub targets: Vec<Path<'a>>,
    /// The thread's field, the stack's, then the targets', for those that there are.
    pub key_fields: Vec<usize>,
}

/// One event for many samples of a sleeping thread, which begins with the first of them.
struct Batch {
    length: Option<usize>,
    periods: Vec<(i64, f64)>,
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
        let row = plan.family.and_then(|family| family.rows.iter().find(|row| row.event == weighing.event));
        let object_size = row
            .filter(|row| row.amount.field() == weighing.amount.as_deref())
            .and_then(|row| ty.field_index(row.object_size?));
        let batch = row.filter(|_| times.is_some()).and_then(|row| {
            let length = ty.field_index(row.batch_length?);
            let settings = scope.recordings.settings().of_run(scope.run_of(chunk));
            Some(Batch { length, periods: row.interval()?.history(settings) })
        });
        let amounts = [amount.as_ref().map(|it| it.index), times, object_size, batch.as_ref().and_then(|it| it.length)];
        let read = key_fields.iter().copied().chain(amounts.into_iter().flatten());
        let mut selector = scope.selector(chunk, ty, &weighing.conditions)?.reading(read);
        // A selector would take a batch for an instant, and drop one that begins before the window.
        let window = if batch.is_some() { selector.window.take() } else { selector.window.clone() };
        let is_span = weighing.amount.as_deref() == Some("duration");
        let scale =
            Scale { weighing, amount, times, object_size, batch, window, is_span, thread, stack, targets, key_fields };
        Some((selector, scale))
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
        if self.window.is_none() && !is_timed {
            return Some((sum, 0..0));
        }
        let (window, start) = (self.window.as_ref().unwrap_or(&(i64::MIN..i64::MAX)), selector.time(event));
        let whole = match &self.batch {
            Some(batch) => batch.span(event, start, sum.samples),
            None if self.is_span => selector.span(event),
            None => start..start,
        };
        if whole.is_empty() {
            // What is not time counts where it began, so that neighbouring ranges add up.
            return window.contains(&start).then_some((sum, start..start.saturating_add(1)));
        }
        let span = start.max(window.start)..whole.end.min(window.end);
        sum.amount *= overlap(&span, &whole) / overlap(&whole, &whole);
        (!span.is_empty()).then_some((sum, span))
    }

    /// From the raw values of `targets`.
    pub fn target_label(&self, reader: &'a Reader<'a>, raw: &[u64]) -> String {
        let mut names = self.targets.iter().zip(raw).map(|(path, &raw)| Cell::of(&path.value(reader, raw)).text());
        names.find(|name| !name.is_empty()).unwrap_or_else(|| NO_TARGET.into())
    }

    #[inline(always)]
    fn weigh(&self, selector: &Selector, event: &Event<'a, '_>) -> Sum {
        let Weighing { floor, factors, corrections, .. } = self.weighing;
        let amount = match &self.amount {
            None => 1.0,
            Some(path) => path.number(event).map_or(0.0, Number::approximate),
        };
        let amount = self.chosen_size(event, amount).map_or(amount.max(*floor), |size| self.bytes_behind(size));
        let times = self.times.and_then(|index| event.at(index).number()).unwrap_or(1.0).max(0.0);
        let factor = match **factors {
            [] => 1.0,
            [(_, factor)] => factor,
            _ => in_force(factors, selector.time(event)).copied().unwrap_or(1.0),
        };
        let corrected = if corrections.is_empty() { None } else { corrections.get(&event.object.offset).copied() };
        Sum {
            amount: corrected.unwrap_or(amount * times * factor),
            samples: if self.amount.is_none() { times as u32 } else { 1 }.into(),
        }
    }

    fn heap_interval(&self) -> f64 {
        if self.weighing.floor > 0.0 { self.weighing.floor } else { HEAP_INTERVAL as f64 }
    }

    /// The object's size, if the heap sampler chose it. In place of a TLAB's size, async-profiler then writes the
    /// larger of that and the interval.
    #[inline(always)]
    fn chosen_size(&self, event: &Event<'a, '_>, amount: f64) -> Option<f64> {
        let index = self.object_size?;
        let size = event.integer(index).filter(|&size| size > 0)? as f64;
        let has_no_tlab = self.amount.as_ref().is_some_and(|path| path.index == index);
        (has_no_tlab || amount == size.max(self.heap_interval())).then_some(size)
    }

    /// The gaps between heap samples are exponential, so even an object as large as the interval is chosen only 63% of
    /// the time. It stands for its size over that chance. Where that changes little, the weight stays what other tools give.
    #[inline]
    fn bytes_behind(&self, size: f64) -> f64 {
        let interval = self.heap_interval();
        let usual = size.max(interval);
        let fair = if size < interval / 11.0 { usual } else { size / -(-size / interval).exp_m1() };
        if fair > usual * 1.05 { fair.round() } else { usual }
    }
}

impl Batch {
    /// From the first sample to the last.
    fn span(&self, event: &Event, start: i64, samples: u64) -> Range<i64> {
        let by_period = || (samples.saturating_sub(1) as f64 * in_force(&self.periods, start).unwrap_or(&0.0)) as i64;
        let length = self.length.and_then(|index| event.integer(index)).unwrap_or_else(by_period);
        start..start.saturating_add(length.max(1))
    }
}

pub(crate) fn thread_label(name: Option<&str>) -> &str {
    name.map_or("no thread", |name| if name.is_empty() { "unnamed" } else { name })
}

pub(crate) fn overlap(a: &Range<i64>, b: &Range<i64>) -> f64 {
    a.end.min(b.end).saturating_sub(a.start.max(b.start)).max(0) as f64
}
