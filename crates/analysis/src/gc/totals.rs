//! What one run's collections add up to.

use std::ops::Range;

use serde::Serialize;

use super::Collection;
use crate::query::{Scope, percentile};

/// The live set is the floor of the heap's use, so its trend runs from the lowest point of the first such part to
/// that of the last.
const TREND_PARTS: usize = 4;
/// Only some young collections come near the floor, so a part needs several.
const FEWEST_YOUNG_PER_PART: usize = 5;

#[derive(Serialize)]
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pauses {
    pub count: usize,
    pub total_nanos: i64,
    pub p50_nanos: i64,
    pub p95_nanos: i64,
    pub p99_nanos: i64,
    pub max_nanos: i64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LiveSet {
    pub first_bytes: i64,
    pub last_bytes: i64,
    pub bytes_per_second: f64,
    /// Otherwise the figures come from young collections, and hold old garbage too.
    pub after_whole_heap_collections: bool,
}

#[derive(Serialize)]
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
    let is_young = |collection: &&Collection| !collection.young.is_empty() && collection.old.is_empty();
    let growth = |collection: &Collection| {
        let [before, after] =
            [(0, collection.heap_before_bytes), (1, collection.heap_after_bytes)].map(|(when, heap)| {
                let old = collection.old_generation[when];
                old.used.or_else(|| Some(heap?.saturating_sub(old.young_used?)))
            });
        Some(after?.saturating_sub(before?).max(0))
    };
    let by_heap = || {
        let pairs = collections.windows(2).filter(|pair| is_young(&&pair[1]));
        pairs
            .filter_map(|pair| Some(pair[1].heap_after_bytes?.saturating_sub(pair[0].heap_after_bytes?)))
            .reduce(i64::saturating_add)
    };
    collections.iter().filter(is_young).filter_map(growth).reduce(i64::saturating_add).or_else(by_heap)
}

/// The heap's use after each collection of the whole of it or, where those are few, after every one; and which it is.
pub(crate) fn live_points(collections: &[Collection]) -> (Vec<(i64, i64)>, bool) {
    let after = |collection: &Collection| Some((collection.start_nanos, collection.heap_after_bytes?));
    // G1's concurrent cycle only marks; the mixed collections after it free the old generation.
    let is_whole = |it: &&Collection| {
        it.name.as_deref().is_some_and(|name| name != "G1Old" && (!it.old.is_empty() || it.young.is_empty()))
    };
    match collections.iter().filter(is_whole).filter_map(after).collect::<Vec<_>>() {
        points if points.len() >= 3 => (points, true),
        _ => (collections.iter().filter_map(after).collect(), false),
    }
}

impl LiveSet {
    fn of(collections: &[Collection]) -> Option<Self> {
        let (points, after_whole_heap_collections) = live_points(collections);
        let fewest = if after_whole_heap_collections { 1 } else { FEWEST_YOUNG_PER_PART.min(points.len() / 2).max(1) };
        let parts = (points.len() / fewest).clamp(1, TREND_PARTS);
        let part = |index: usize| &points[index * points.len() / parts..(index + 1) * points.len() / parts];
        let floors: Vec<_> = (0..parts).filter_map(|index| part(index).iter().min_by_key(|point| point.1)).collect();
        let &[first, .., last] = floors.as_slice() else { return None };
        let bytes_per_second = (last.1 as f64 - first.1 as f64) * 1e9 / last.0.saturating_sub(first.0) as f64;
        (last.0 > first.0).then_some(Self {
            first_bytes: first.1,
            last_bytes: last.1,
            bytes_per_second,
            after_whole_heap_collections,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_live_set_follows_the_floor_of_a_sawtooth() {
        let young = |second: i64| Collection {
            start_nanos: second * 1_000_000_000,
            heap_after_bytes: Some(1000 + 10 * second + 500 * (second % 5)),
            ..Collection::default()
        };
        let live_set = LiveSet::of(&(0..40).map(young).collect::<Vec<_>>()).unwrap();
        assert!((live_set.bytes_per_second - 10.0).abs() < 1e-6 && live_set.first_bytes == 1000);
    }
}
