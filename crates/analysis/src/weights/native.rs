//! Pairing native allocations with their frees.

use rustc_hash::{FxHashMap, FxHashSet};

use super::families::MALLOC;
use super::plan::Plan;
use crate::recordings::Recordings;

pub(super) fn keep_unfreed(recordings: &Recordings, plan: &mut Plan) {
    if !recordings.has_events("profiler.Free") {
        plan.note("No frees were recorded, so every allocation counts as unfreed.");
    }
    for run in &recordings.runs().all {
        // By address, the chunk and offset of the event that allocated it.
        let mut unfreed = FxHashMap::default();
        for &chunk in &run.chunks {
            let (reader, mut calls) = (recordings.chunk(chunk).reader(), Vec::new());
            for (event, allocates) in [(MALLOC, true), ("profiler.Free", false)] {
                reader.each_named(event, |call| {
                    calls.push((call.get("startTime").integer(), call.offset, call.get("address").integer(), allocates))
                });
            }
            // At equal times, as in one realloc, the file has the order of the calls.
            calls.sort_unstable();
            for (_, offset, address, allocates) in calls {
                if allocates {
                    unfreed.insert(address, (chunk, offset))
                } else {
                    unfreed.remove(&address)
                };
            }
            plan.weighing(chunk, MALLOC).into_iter().for_each(|weighing| weighing.only = Some(FxHashSet::default()));
        }
        for (chunk, offset) in unfreed.into_values() {
            plan.weighing(chunk, MALLOC).and_then(|weighing| weighing.only.as_mut()).map(|only| only.insert(offset));
        }
    }
}
