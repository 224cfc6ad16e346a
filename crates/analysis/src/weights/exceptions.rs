//! Counting each throw once, where the JDK reports some three times and others not at all.

use jheft_jfr::{Chunk, Object};
use rustc_hash::{FxHashMap, FxHashSet};

use super::families::{DATADOG_EXCEPTION, ERROR, EXCEPTION};
use super::plan::Plan;
use crate::names;
use crate::query::{Cell, Comparison, Condition};
use crate::recordings::Recordings;

/// A recording that the launch itself starts, this soon, saw the counter of throws start from zero. Before any other,
/// the program ran and the counter with it.
const AT_LAUNCH: i64 = 5_000_000_000;

/// Times, in no order.
#[derive(Default)]
struct Throws {
    error_classes: FxHashSet<String>,
    errors: Vec<i64>,
    /// Only where a throttle may have dropped some.
    exceptions: Vec<i64>,
    /// With the JDK's running total, in which an error counts twice.
    totals: Vec<(i64, i64)>,
    /// For Datadog's samples, by offset.
    scaled: FxHashMap<usize, f64>,
}

pub(super) fn count_each_once(recordings: &Recordings, plan: &mut Plan, scale: bool) {
    let is_throttled = |index: usize, chunk: &Chunk| {
        let history = plan.settings.of_run(recordings.runs().of_chunk[index]).history(EXCEPTION, "throttle");
        let can_be =
            chunk.metadata().named(EXCEPTION).any(|ty| ty.settings.iter().any(|setting| setting.name == "throttle"));
        scale && can_be && (history.is_empty() || history.iter().any(|(_, rate)| rate != "off"))
    };
    let mut by_chunk = recordings.map_chunks(|index, chunk| Throws::read(chunk, is_throttled(index, chunk)));
    for (index, throws) in by_chunk.iter_mut().enumerate() {
        if let Some(weighing) = plan.weighing(index, EXCEPTION) {
            weighing.conditions.extend(
                throws.error_classes.iter().map(|class| Condition::new("thrownClass", Comparison::NotEqual, class)),
            );
        }
        if let Some(weighing) = plan.weighing(index, DATADOG_EXCEPTION) {
            weighing.corrections = std::mem::take(&mut throws.scaled);
        }
    }
    for run in &recordings.runs().all {
        for stretch in &run.stretches {
            let mut all = Throws::default();
            for &chunk in &stretch.chunks {
                all.errors.append(&mut by_chunk[chunk].errors);
                all.exceptions.append(&mut by_chunk[chunk].exceptions);
                all.totals.append(&mut by_chunk[chunk].totals);
            }
            if run.launch.is_some_and(|start| stretch.span.start.saturating_sub(start) < AT_LAUNCH)
                && stretch.span.start == run.span.start
            {
                all.totals.push((stretch.span.start, 0));
            }
            if all.exceptions.is_empty() {
                continue;
            }
            let factors = all.factors();
            if factors.is_empty() {
                plan.note("A lower bound: the JDK may throttle these events, and there are no jdk.ExceptionStatistics to scale them by.");
            } else if factors.iter().any(|&(_, factor)| factor > 1.0) {
                plan.note(
                    "An estimate: the JDK throttled these events, so they are scaled to its own count of throws.",
                );
            }
            for &chunk in &stretch.chunks {
                plan.weighing(chunk, EXCEPTION).into_iter().for_each(|weighing| weighing.factors.clone_from(&factors));
            }
        }
    }
}

impl Throws {
    fn read(chunk: &Chunk, is_throttled: bool) -> Self {
        let (reader, mut throws) = (chunk.reader(), Self::default());
        let time = |event: &Object| event.get("startTime").integer().unwrap_or(0);
        let class = |event: &Object| Cell::of(&event.get("thrownClass")).text();
        reader.each_named(ERROR, |event| {
            throws.error_classes.insert(class(&event));
            throws.errors.push(time(&event));
        });
        if is_throttled {
            reader.each_named(EXCEPTION, |event| {
                throws.exceptions.extend((!throws.error_classes.contains(&class(&event))).then(|| time(&event)))
            });
            reader.each_named("jdk.ExceptionStatistics", |event| {
                throws.totals.extend(event.get("throwables").integer().map(|total| (time(&event), total)))
            });
        }
        let mut by_type: FxHashMap<_, (i64, Vec<usize>)> = FxHashMap::default();
        reader.each_named(DATADOG_EXCEPTION, |event| {
            by_type.entry(names::text(&event, "type")).or_default().1.push(event.offset)
        });
        reader.each_named("datadog.ExceptionCount", |event| {
            let count = &mut by_type.entry(names::text(&event, "type")).or_default().0;
            *count = count.saturating_add(event.get("count").integer().unwrap_or(0));
        });
        for (count, offsets) in by_type.values() {
            throws
                .scaled
                .extend(offsets.iter().map(|&offset| (offset, (*count as f64 / offsets.len() as f64).max(1.0))));
        }
        throws
    }

    /// The throws that each event stands for, between one total and the next, since the rate varies.
    fn factors(mut self) -> Vec<(i64, f64)> {
        self.totals.sort_unstable();
        self.errors.sort_unstable();
        self.exceptions.sort_unstable();
        let mut factors = Vec::new();
        let Some(mut from) = self.totals.first().copied() else { return factors };
        for &to in &self.totals[1..] {
            let between = |times: &[i64]| {
                (times.partition_point(|&time| time < to.0) - times.partition_point(|&time| time < from.0)) as f64
            };
            let (kept, thrown) = (between(&self.exceptions), to.1 as f64 - from.1 as f64 - 2.0 * between(&self.errors));
            if kept > 0.0 {
                // A throw on the very edge may be counted on one side and stamped on the other.
                factors.push((from.0, if thrown > kept + 2.0 { thrown / kept } else { 1.0 }));
                from = to;
            }
        }
        factors
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_does_not_scale_the_quiet_time_around_it() {
        let throws = Throws {
            errors: vec![12],
            exceptions: vec![1, 2, 11, 13, 35],
            totals: vec![(0, 0), (10, 2), (20, 1004), (30, 1054), (40, 1104)],
            ..Throws::default()
        };
        assert_eq!(throws.factors(), [(0, 1.0), (10, 500.0), (20, 100.0)]);
    }
}
