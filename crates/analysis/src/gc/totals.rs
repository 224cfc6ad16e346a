//! What one run's collections add up to.

use std::ops::Range;

use serde::Serialize;

use super::{Collection, LiveSet};
use crate::query::{Scope, percentile};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub run: usize,
    pub collections: usize,
    pub recorded_nanos: i64,
    pub pauses: Pauses,
    /// Of the time recorded.
    pub paused_share: f64,
    /// From the heap's growth between summaries.
    pub allocated_bytes_per_second: Option<f64>,
    /// The collector frees memory between them too.
    pub allocation_is_lower_bound: bool,
    /// From the old generation's growth in young collections or, without figures for that, the heap's.
    pub promoted_bytes_per_second: Option<f64>,
    pub live_set: Option<LiveSet>,
    pub allocation_stalls: Stalls,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pauses {
    pub count: usize,
    pub total_nanos: i64,
    pub p50_nanos: i64,
    pub p95_nanos: i64,
    pub p99_nanos: i64,
    pub max_nanos: i64,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stalls {
    pub count: usize,
    pub total_nanos: i64,
    pub max_nanos: i64,
}

fn sum(numbers: impl Iterator<Item = i64>) -> i64 {
    numbers.fold(0, i64::saturating_add)
}

fn per_second(bytes: i64, nanos: i64) -> Option<f64> {
    (nanos > 0).then(|| bytes.max(0) as f64 * 1e9 / nanos as f64)
}

impl Totals {
    /// Each stall is its run, start and duration. Rates need `all` of the collections in the time recorded.
    pub(super) fn of(scope: &Scope, collections: &[Collection], stalls: &[(usize, i64, i64)], all: bool) -> Self {
        let neighbours = if all { collections } else { &[] };
        let run = collections[0].run;
        let spans: Vec<_> = scope.recordings.runs().all[run - 1]
            .stretches
            .iter()
            .map(|stretch| scope.clip(run - 1, &stretch.span))
            .collect();
        let recorded_nanos = sum(spans.iter().map(|span| span.end.saturating_sub(span.start).max(0)));
        let stalls = || {
            stalls
                .iter()
                .filter(|(of, start, _)| *of == run && spans.iter().any(|span| span.contains(start)))
                .map(|stall| stall.2)
        };
        let pauses = Pauses::of(collections);
        // What happened between a few close collections says nothing of the rest of the time.
        let is_typical = collections[collections.len() - 1].start_nanos.saturating_sub(collections[0].start_nanos)
            > recorded_nanos / 4;
        Self {
            run,
            collections: collections.len(),
            recorded_nanos,
            paused_share: pauses.total_nanos as f64 / recorded_nanos.max(1) as f64,
            pauses,
            allocated_bytes_per_second: allocation_rate(neighbours, &spans).filter(|_| is_typical),
            allocation_is_lower_bound: collections
                .iter()
                .any(|it| it.concurrent && it.name.as_deref() != Some("G1Old")),
            promoted_bytes_per_second: promoted_bytes(neighbours)
                .filter(|_| is_typical)
                .and_then(|bytes| per_second(bytes, recorded_nanos)),
            live_set: LiveSet::of(neighbours).filter(|_| is_typical),
            allocation_stalls: Stalls {
                count: stalls().count(),
                total_nanos: sum(stalls()),
                max_nanos: stalls().max().unwrap_or(0),
            },
        }
    }
}

impl Pauses {
    fn of(collections: &[Collection]) -> Self {
        let lengths = collections.iter().flat_map(|collection| {
            let unlisted =
                (collection.pauses.is_empty() && collection.pause_nanos > 0).then_some(collection.pause_nanos);
            collection.pauses.iter().map(|pause| pause.duration_nanos).chain(unlisted)
        });
        let mut lengths: Vec<_> = lengths.map(|nanos| nanos as f64).collect();
        let [p50_nanos, p95_nanos, p99_nanos, max_nanos] =
            [50.0, 95.0, 99.0, 100.0].map(|rank| percentile(&mut lengths, rank).unwrap_or(0.0) as i64);
        Self {
            count: lengths.len(),
            total_nanos: sum(collections.iter().map(|it| it.pause_nanos)),
            p50_nanos,
            p95_nanos,
            p99_nanos,
            max_nanos,
        }
    }
}

fn allocation_rate(collections: &[Collection], spans: &[Range<i64>]) -> Option<f64> {
    let mut heap: Vec<_> = collections.iter().flat_map(|collection| &collection.heap).copied().collect();
    heap.sort_by_key(|&(time, _)| time);
    let stretch = |time: i64| spans.partition_point(|span| span.start <= time);
    let steps = || heap.windows(2).filter(|pair| stretch(pair[0].0) == stretch(pair[1].0));
    let bytes = sum(steps().map(|pair| pair[1].1.saturating_sub(pair[0].1).max(0)));
    per_second(bytes, sum(steps().map(|pair| pair[1].0.saturating_sub(pair[0].0)))).filter(|_| collections.len() > 1)
}

fn promoted_bytes(collections: &[Collection]) -> Option<i64> {
    let growth = |collection: &Collection| {
        let [before, after] =
            [(0, collection.heap_before_bytes), (1, collection.heap_after_bytes)].map(|(when, heap)| {
                let old = collection.old_generation[when];
                old.used.or_else(|| Some(heap?.saturating_sub(old.young_used?)))
            });
        Some(after?.saturating_sub(before?).max(0))
    };
    let by_heap = || {
        let pairs = collections.windows(2).filter(|pair| pair[1].is_young());
        pairs
            .filter_map(|pair| Some(pair[1].heap_after_bytes?.saturating_sub(pair[0].heap_after_bytes?)))
            .reduce(i64::saturating_add)
    };
    collections.iter().filter(|it| it.is_young()).filter_map(growth).reduce(i64::saturating_add).or_else(by_heap)
}
